use super::wording::any_of;
use crate::client::events::{self, Candidates, Event};
use crate::client::settings::hooks::{self, Matcher, Registration, Search};
use crate::client::tools;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node, Severity, nearest};

pub const LINT: Lint = Lint {
    code: Code::DeadMatcher,
    summary: "A hook whose matcher can match nothing",
    explanation: "\
The matcher `Bash(git push *)` never matches, so its hook never runs. A matcher sees only the tool's
name. To pick calls by their input, match the tool and give the hook an `if`.

Plain names, joined by `|` or `,`, are compared whole and with their letter case. Any other matcher
is a regular expression. So `*.ts` and `mcp__github` match nothing.

An event with no tool has its own few values, such as `startup` for `SessionStart`. One misspelt
name among working ones is a warning.",
    bad: Example::Json(
        r#"{ "hooks": { "PostToolUse": [{
  "matcher": "Bash(git push *)",
  "hooks": [{ "type": "command", "command": "/opt/notify" }]
}] } }"#,
    ),
    good: Example::Json(
        r#"{ "hooks": { "PostToolUse": [{
  "matcher": "Bash",
  "hooks": [{ "type": "command", "command": "/opt/notify", "if": "Bash(git push *)" }]
}] } }"#,
    ),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for hook in hooks::registrations(subject.settings) {
        let Some(&Event { candidates, .. }) = events::find(&hook.event.key) else { continue };
        match candidates {
            Candidates::WatchedFiles => findings.extend(watches_nothing(&hook)),
            Candidates::Open => {}
            _ => findings.extend(hook.entry.get("matcher").and_then(|matcher| judge(matcher, candidates))),
        }
        if candidates != Candidates::Tools {
            findings.extend(hook.handlers().iter().filter_map(|handler| handler.member("if")).map(|condition| {
                let message =
                    format!("`{}` has no tool call for `if` to match, so this hook never runs", hook.event.key.value);
                Diagnostic::new(LINT.code, condition.key.span.clone(), message).help("remove the `if`")
            }));
        }
    }
    findings
}

fn judge(node: &Node, candidates: Candidates) -> Option<Diagnostic> {
    let text = node.as_str()?;
    let dead = |cause: &str| {
        let finding =
            Diagnostic::new(LINT.code, node.span.clone(), format!("`{text}` {cause}, so this hook never runs"));
        finding.help(advice(text, candidates))
    };
    let matches_nothing =
        if candidates == Candidates::Tools { "matches no tool's name" } else { "matches no value of this event" };
    match Matcher::parse(text) {
        Matcher::Everything | Matcher::Undecided => None,
        Matcher::Malformed => Some(dead("is not a valid regular expression")),
        Matcher::Regex(search) if can_find(&search, text, candidates) => None,
        Matcher::Names(names) if names.iter().any(|name| exists(name, candidates)) => {
            let (typo, meant) = names.iter().find_map(|name| Some((name, correction(name, candidates)?)))?;
            let message = format!("`{typo}` {matches_nothing}, so this hook runs only for the other names");
            let finding = Diagnostic::new(LINT.code, node.span.clone(), message).severity(Severity::Warning);
            Some(finding.help(format!("did you mean `{meant}`?")))
        }
        Matcher::Regex(_) | Matcher::Names(_) => Some(dead(matches_nothing)),
    }
}

fn names(candidates: Candidates) -> Vec<&'static str> {
    match candidates {
        Candidates::OneOf(values) => values.into(),
        _ => hooks::tool_names().collect(),
    }
}

fn exists(name: &str, candidates: Candidates) -> bool {
    let mcp_parts = tools::mcp_parts(name);
    let is_mcp_tool = mcp_parts.is_some_and(|(server, tool)| !server.is_empty() && !tool.is_empty());
    (candidates == Candidates::Tools && is_mcp_tool && !name.contains(' ')) || names(candidates).contains(&name)
}

/// What a name that does not exist was meant to be. A retired tool's name is there for older clients.
fn correction(name: &str, candidates: Candidates) -> Option<String> {
    if exists(name, candidates) || tools::RETIRED.contains(&name) {
        return None;
    }
    match (name.strip_prefix(tools::MCP_PREFIX), candidates) {
        (Some(server), Candidates::Tools) => Some(format!("mcp__{}__.*", server.trim_end_matches('_'))),
        _ => nearest(name, names(candidates)).map(String::from),
    }
}

fn can_find(search: &Search, text: &str, candidates: Candidates) -> bool {
    // An MCP tool could be named `…Bashgit…` or `…mcp____get`, but that is not what these spellings mean.
    let is_mistaken = ruled_tool(text).is_some() || text.starts_with("mcp__*__");
    names(candidates).iter().any(|name| search.finds_in(name))
        || (candidates == Candidates::Tools && !is_mistaken && search.finds_in_some_mcp_tool())
}

/// The tool, if `text` is written like a permission rule.
fn ruled_tool(text: &str) -> Option<&str> {
    let (tool, _) = text.split_once(['(', ':', '.'])?;
    if tools::is_built_in(tool) && !text.contains(tools::MCP_PREFIX) { Some(tool) } else { None }
}

fn advice(text: &str, candidates: Candidates) -> String {
    if let Candidates::OneOf(values) = candidates {
        return format!("write {}", any_of(&values.iter().map(|value| format!("`{value}`")).collect::<Vec<_>>()));
    }
    if let Some(tool) = ruled_tool(text) {
        return format!("match `{tool}`, and narrow it with a permission rule in the handler's `if`");
    }
    if text.contains('*') {
        return "a matcher is a regular expression, where any text is `.*`".into();
    }
    correction(text, candidates).map_or_else(
        || "name tools as in `Edit|Write` or `mcp__github__.*`; an empty matcher matches all".into(),
        |meant| format!("did you mean `{meant}`?"),
    )
}

fn watches_nothing(hook: &Registration<'_>) -> Option<Diagnostic> {
    // pepc registers its own hook on every event, for files that some other hook has the client watch.
    let is_pep = |handler: &Node| {
        handler.get("args").is_some_and(|args| args.items().iter().any(|a| a.as_str() == Some("--event")))
    };
    let names_files = hook.entry.get("matcher").is_some_and(|matcher| matcher.as_str() != Some(""));
    if names_files || hook.handlers().iter().all(|handler| is_pep(handler) || handler.get("url").is_some()) {
        return None;
    }
    let message = "this matcher names no file to watch, so the hook runs only if another hook has the client watch one";
    let finding = Diagnostic::new(LINT.code, hook.event.key.span.clone(), message).severity(Severity::Warning);
    Some(finding.help("list the files in the matcher, as in `.env|.envrc`"))
}
