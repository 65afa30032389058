//! The files that a prompt mentions as `@path`. The client attaches them with no tool call, and its own denies
//! cannot hold every rule: not one with a condition, and not `*.pem` less some names.

use crate::client::wire::Input;
use crate::client::{CallContext, Effect, Query, ToolCall, events};
use crate::pattern::Text;
use crate::shell::locate;
use crate::table::{Rule, Table, Target};

/// Whether a mention can get this event denied.
pub fn can_deny(table: &Table, event: &str) -> bool {
    let denies_reading = |rule: &Rule| {
        rule.effect == Effect::Deny
            && rule.status().is_ever_enforced()
            && rule.targets.iter().any(|target| matches!(target, Target::Read(_)))
    };
    event == events::USER_PROMPT && table.rules.iter().any(denies_reading)
}

/// A read of each that may exist. The client takes any other `@word` for text.
pub fn reads(input: &Input, place: &CallContext<'_>) -> Vec<ToolCall> {
    let prompt = if input.name() == events::USER_PROMPT { input.text("prompt") } else { None };
    let located =
        paths(prompt.unwrap_or_default()).map(|path| match (path.strip_prefix("~/"), (place.homes)().first()) {
            (Some(rest), Some(home)) => format!("{home}/{rest}"),
            _ => locate(Text::new(path), Text::new(place.cwd)).to_string(),
        });
    let exists = |path: &String| (place.facts)(Query::Exists { path }).is_none_or(|found| !found.is_empty());
    located.filter(exists).map(|path| ToolCall::read(&path)).collect()
}

/// `@a.pem`, `@"my key.pem"` and `@a.pem#L2`, at the start of a word and less any punctuation after it.
fn paths(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.match_indices('@').filter_map(|(at, _)| {
        let (before, after) = (prompt.get(..at)?, prompt.get(at + 1..)?);
        if before.ends_with(|c: char| !c.is_whitespace()) {
            return None;
        }
        let path = match after.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => {
                after.split(char::is_whitespace).next()?.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_')
            }
        };
        path.split('#').next().filter(|path| !path.is_empty())
    })
}
