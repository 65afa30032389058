//! Native rules as targets.

use super::line::Line;
use crate::client::rules::{self, Anchor, Form};
use crate::client::settings::Scope;
use crate::client::{Effect, Platform, tools};
use crate::lower::native;
use crate::pattern::{command, host, name, path};
use crate::policy::Rule;
use crate::policy::kdl::quote;
use crate::source::Source;
use crate::table::Target;

pub fn block(effect: Effect, rules: &[String], scope: Scope) -> Vec<Line> {
    if rules.is_empty() {
        return Vec::new();
    }
    let line = |rule: &String| Line { plain: plain(effect, rule), ..Line::new(1, format!("native {}", quote(rule))) };
    let targets: Vec<Line> = rules.iter().map(|rule| line(&as_managed(effect, rule, scope))).collect();
    let would_gain_twins = effect.restricts()
        && targets.iter().any(|line| line.plain.as_ref().is_some_and(|text| text.starts_with("run ")));
    let mut lines = vec![Line::default()];
    if would_gain_twins {
        lines.push(Line::new(0, "// Without powershell=#false, Windows also gets a PowerShell rule for each `run`."));
    }
    lines.push(Line::opening(0, format!("{effect}{}", if would_gain_twins { " powershell=#false" } else { "" })));
    lines.extend(targets);
    lines.push(Line::new(0, "}"));
    lines
}

/// In a user's own settings `/x` starts at `~/.claude`, and in managed ones at the project.
pub fn as_managed(effect: Effect, rule: &str, scope: Scope) -> String {
    match rules::Rule::parse(rule, effect).map(|parsed| parsed.form) {
        Ok(Form::Path(_, path)) if scope == Scope::User && path.anchor == Anchor::Settings && !path.is_negated => {
            rule.replacen('/', "~/.claude/", 1)
        }
        _ => rule.into(),
    }
}

/// A plain target, only where lowering it gives `rule` back to the letter.
fn plain(effect: Effect, rule: &str) -> Option<String> {
    let (keyword, values, target) = candidate(effect, rule)?;
    let lowered =
        native::of_target(&Rule::unnamed(effect, Vec::new(), Source::new("", "").span(0..0)), &target, Platform::Linux);
    let line = values.iter().fold(keyword.to_owned(), |line, value| format!("{line} {}", quote(value)));
    if lowered.needed(false) == [rule] { Some(line) } else { None }
}

fn candidate(effect: Effect, rule: &str) -> Option<(&'static str, Vec<String>, Target)> {
    if rule.contains(|c: char| c.is_control() || c == '\\') {
        return None;
    }
    let one = |keyword, value: String, make: fn(String) -> Target| Some((keyword, vec![value.clone()], make(value)));
    match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some(("Bash", content)) if command::validate(content).is_ok() => one("run", content.into(), Target::run),
        Some(("Read", content)) => one("read", plain_path(effect, content)?, Target::Read),
        Some(("Edit", content)) => one("edit", plain_path(effect, content)?, Target::Edit),
        Some(("WebFetch", content)) => one(
            "fetch",
            content.strip_prefix("domain:").filter(|name| host::validate(name).is_ok())?.into(),
            Target::Fetch,
        ),
        _ if name::validate(rule).is_err() => None,
        _ => match rule.strip_prefix(tools::MCP_PREFIX) {
            Some(names) => {
                let values: Vec<String> = names.splitn(2, "__").map(str::to_owned).collect();
                let target =
                    Target::Mcp { server: values[0].clone(), tool: values.get(1).map_or("*", String::as_str).into() };
                if values.iter().any(String::is_empty) { None } else { Some(("mcp", values, target)) }
            }
            None => one("tool", rule.into(), Target::Tool),
        },
    }
}

fn plain_path(effect: Effect, content: &str) -> Option<String> {
    let pattern = match content.strip_prefix("//**/") {
        Some(anywhere) if effect.restricts() => anywhere.to_owned(),
        _ if content.starts_with("//") => content[1..].to_owned(),
        _ if content.starts_with('/') => format!(".{content}"),
        _ if content.starts_with("~/") => content.to_owned(),
        _ => return None,
    };
    path::validate(&pattern).ok().map(|_| pattern)
}
