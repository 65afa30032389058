use super::written::{self, Native, path_tool, tool_exists};
use crate::client::rules::Spelling;
use crate::client::tools;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Severity, nearest};

pub const LINT: Lint = Lint {
    code: Code::UnknownTool,
    summary: "A rule on a tool that does not exist",
    explanation: "\
`Read ~/.ssh/**` names a tool called `Read ~/.ssh/**`. All that comes before a rule's `(` is the
tool's name, with its spaces and letter case. The client accepts the rule, and no call matches it.

In an allow this is a warning, because the call then only prompts. The bare name of a retired tool,
such as `MultiEdit`, is a warning too.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["Read ~/.ssh/**"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["Read(~/.ssh/**)"] } }"#),
    check,
};

/// What other agents call the client's tools.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("Shell", "Bash"), ("Sh", "Bash"), ("Run", "Bash"), ("Exec", "Bash"), ("Execute", "Bash"), ("Terminal", "Bash"),
    ("Command", "Bash"), ("Fetch", "WebFetch"), ("View", "Read"), ("ReadFile", "Read"), ("Update", "Edit"),
    ("WriteFile", "Edit"), ("Search", "Grep"),
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    written::natives(subject).iter().filter_map(in_native).collect()
}

pub(super) fn in_native(native: &Native<'_>) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let tool = &native.parsed.as_ref().ok().filter(|rule| !tool_exists(&rule.tool))?.tool;
    let in_vain = site.in_vain();
    if tools::RETIRED.contains(&tool.as_str()) {
        // Beside its heir the bare name is harmless, but a path under it is protection that is not there.
        let is_harmless = site.grants() || native.content().is_none_or(|content| content == "*");
        let finding = site.finding(LINT.code, format!("only older clients have `{tool}`, so `{text}` now {in_vain}"));
        let heir = path_tool(tool).map(|heir| text.replacen(tool, heir, 1));
        let help = heir.map_or("remove it".into(), |heir| format!("write `{heir}`, or remove it if that is there"));
        return Some(finding.severity(if is_harmless { Severity::Warning } else { Severity::Error }).help(help));
    }
    let meant = repair(text);
    let message = match meant.as_ref().is_some_and(|meant| meant.contains('(') && !text.contains('(')) {
        true => format!("with no parentheses, all of `{text}` is taken for a tool's name, so it {in_vain}"),
        false if tool == text => format!("no tool is called `{tool}`, so this rule {in_vain}"),
        false => format!("no tool is called `{tool}`, so `{text}` {in_vain}"),
    };
    let finding =
        site.finding(LINT.code, message).severity(if site.grants() { Severity::Warning } else { Severity::Error });
    if let Some(meant) = meant {
        return native.suggest(finding, &[meant]);
    }
    let synonym = SYNONYMS.iter().find(|(other, _)| other.eq_ignore_ascii_case(tool)).map(|&(_, ours)| ours);
    Some(finding.help(match synonym.or_else(|| nearest(tool, tools::BUILT_IN.iter().copied())) {
        Some(known) => format!("did you mean `{}`?", text.replacen(tool, known, 1)),
        None => "name a built-in tool, such as `Bash`, or an MCP tool as `mcp__server__tool`".into(),
    }))
}

/// The rule that was certainly meant, where only its letter case, spaces or brackets are wrong.
pub(super) fn repair(text: &str) -> Option<String> {
    let text = text.trim();
    let (typed, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let tool = *tools::BUILT_IN.iter().find(|known| known.eq_ignore_ascii_case(typed))?;
    let content = match rest.trim_start() {
        "" | ":*" | "*" => return Some(tool.to_owned()),
        bracketed if bracketed.starts_with('(') => Spelling::of(text).ok()?.content?,
        bracketed if bracketed.starts_with('[') => bracketed[1..].strip_suffix(']')?,
        _ => rest.strip_prefix([' ', ':'])?.trim_start(),
    };
    Some(format!("{}({content})", path_tool(tool).unwrap_or(tool)))
}
