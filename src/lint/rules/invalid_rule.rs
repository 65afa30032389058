use super::written::{self, Native};
use super::{misplaced_wildcard, unknown_tool};
use crate::client::rules::{Invalid, Spelling};
use crate::client::{Effect, tools};
use crate::lint::{Example, Lint, Subject};
use crate::pattern::command::{self, Piece};
use crate::pattern::{Flaw, host};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::InvalidRule,
    summary: "A rule that the client skips as malformed",
    explanation: "\
`WebFetch(https://paste.example.com)` is skipped. The client warns once at start-up, and goes on
without the rule.

- A rule is `Tool` or `Tool(content)`, with a capital letter and nothing after the `)`.
- WebFetch takes `domain:` and a host.
- A path has no `:*`.
- An MCP rule takes parentheses only in `deny` and `ask`, as `mcp__server__tool(name:value)`.

If every entry of a managed `deny` or `ask` list is invalid, the client also drops that file's
`allow` list. `--fix` leaves such a list alone, because a repair would bring those allows back.

In a policy, this lint also reports a malformed pattern.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["WebFetch(https://paste.example.com)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["WebFetch(domain:paste.example.com)"] } }"#),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = written::refused(subject, Flaw::Malformed, LINT.code);
    findings.extend(written::natives(subject).iter().filter_map(in_native));
    for (site, target) in written::targets(subject).filter(|(site, _)| site.effect == Effect::Allow) {
        if let Some(run) = target.plain_run()
            && run.contains('<')
            && command::parse(run).is_ok_and(|parsed| parsed.pieces.iter().any(|piece| matches!(piece, Piece::Name(_))))
        {
            let message = format!("a grant is a native rule, which has no `<name>`, so `{target}` allows nothing");
            findings
                .push(site.finding(LINT.code, message).help("allow it with `*`, and deny the rest with an `except`"));
        }
    }
    findings
}

pub(super) fn in_native(native: &Native<'_>) -> Option<Diagnostic> {
    if misplaced_wildcard::is_tool_glob(native) {
        return None;
    }
    let cause = *native.parsed.as_ref().err()?;
    let Native { site, text, .. } = *native;
    let (flaw, advice) = describe(cause);
    let shown = if text.trim().is_empty() { "this rule".to_owned() } else { format!("`{text}`") };
    let mut message = format!("{shown} {flaw}, so the client skips it and it {}", site.in_vain());
    if site.withholds_allow {
        message += &format!("; with no valid `{}` rule left, it drops this file's whole `allow` list too", site.effect);
    }
    let finding = site.finding(LINT.code, message);
    match repair(text, cause) {
        Some(meant) => native.suggest(finding, &[meant]),
        None => Some(finding.help(advice)),
    }
}

fn describe(cause: Invalid) -> (&'static str, &'static str) {
    match cause {
        Invalid::Empty => ("is empty", "remove it"),
        Invalid::EmptyContent => {
            ("has empty parentheses", "write a pattern in them, or the tool's name alone for all its calls")
        }
        Invalid::EmptyPrefix => ("has no command before `:*`", "write the command, as in `Bash(npm test *)`"),
        Invalid::Unclosed => {
            ("has no matching `(` and final `)`", "write it as `Tool(content)`; a backslash at the end is `\\\\`")
        }
        Invalid::TextAfterContent => {
            ("goes on after its `)`", "end the rule at the `)`, and put one rule in each string")
        }
        Invalid::LowerCaseTool => ("starts in lower case", "name a tool first, as in `Bash(npm test *)`"),
        Invalid::PrefixInPath => {
            ("has `:*`, which is only for Bash", "write `*` for any name, or `/**` for all of a folder")
        }
        Invalid::WildcardInSearch => {
            ("has a wildcard, which WebSearch does not take", "write `WebSearch` for all searches")
        }
        Invalid::NotADomain => ("does not start with `domain:`", "write `WebFetch(domain:example.com)`"),
        Invalid::UrlAsDomain => {
            ("holds a URL, not `domain:` and a host", "write `WebFetch(domain:example.com)`; no rule can name a path")
        }
        Invalid::ToolGlobInAllow => {
            ("reads as a tool's name with a `*` in it", "write it as `Tool(content)`, with the tool named in full")
        }
        Invalid::McpContent => (
            "has parentheses that an MCP rule cannot take",
            "leave them out; only a deny or an ask on one tool takes them, as `mcp__server__tool(name:value)`",
        ),
    }
}

/// The rule that was certainly meant.
fn repair(text: &str, cause: Invalid) -> Option<String> {
    match cause {
        Invalid::Unclosed => (text.contains('(') && !text.contains(')')).then(|| format!("{})", text.trim_end())),
        Invalid::TextAfterContent => {
            Some(text.trim_end_matches([' ', '\t', ',', ';']).to_owned()).filter(|it| it.ends_with(')'))
        }
        Invalid::LowerCaseTool | Invalid::ToolGlobInAllow => unknown_tool::repair(text),
        Invalid::NotADomain | Invalid::UrlAsDomain => {
            let content = Spelling::of(text).ok()?.content?.trim();
            let address = content.strip_prefix("domain:").unwrap_or(content);
            let name =
                address.split_once("://").map_or(address, |(_, name)| name).trim_end_matches('*').trim_end_matches('/');
            host::parse(name).ok().filter(|_| name.contains('.')).map(|host| format!("WebFetch(domain:{host})"))
        }
        Invalid::McpContent => text.strip_suffix("(*)").map(tools::mcp_spelling),
        Invalid::Empty
        | Invalid::EmptyContent
        | Invalid::EmptyPrefix
        | Invalid::PrefixInPath
        | Invalid::WildcardInSearch => None,
    }
}
