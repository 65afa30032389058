//! The files that a prompt mentions as `@path`. The client attaches them with no tool call, and its own denies
//! cannot hold every rule: not one with a condition, and not `*.pem` less some names.

use crate::client::wire::Input;
use crate::client::{CallContext, Effect, Query, events, mentions};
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

/// The place of each that may exist. The client takes any other `@word` for text.
pub fn files(input: &Input, place: &CallContext<'_>) -> Vec<String> {
    let prompt = if input.name() == events::USER_PROMPT { input.text("prompt") } else { None };
    let located = mentions::paths(prompt.unwrap_or_default()).map(|path| {
        match (path.strip_prefix("~/"), (place.homes)().first()) {
            (Some(rest), Some(home)) => format!("{home}/{rest}"),
            _ => locate(Text::new(path), Text::new(place.cwd)).to_string(),
        }
    });
    let exists = |path: &String| (place.facts)(Query::Exists { path }).is_none_or(|found| !found.is_empty());
    located.filter(exists).collect()
}
