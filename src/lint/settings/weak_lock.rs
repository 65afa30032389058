use super::reading::is_on;
use super::wording::Syntax;
use crate::client::settings::Scope;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Member};

pub const LINT: Lint = Lint {
    code: Code::WeakLock,
    summary: "A control that users can get round, or that drops a built-in one",
    explanation: "\
The client joins the `allowedMcpServers` lists of all its settings files. Without `allowManagedMcpServersOnly`, anyone
can add a server to the managed list in a file of their own.

A list under `autoMode` takes the place of the client's own, unless it has the entry `\"$defaults\"`. So adding one
rule to `soft_deny` can remove all the built-in ones.",
    bad: Example::Json(r#"{ "allowedMcpServers": [{ "serverName": "github" }] }"#),
    good: Example::Json(r#"{ "allowedMcpServers": [{ "serverName": "github" }], "allowManagedMcpServersOnly": true }"#),
    check,
};

const MCP_LOCK: &str = "allowManagedMcpServersOnly";
const DEFAULTS: &str = "$defaults";
const AUTO_MODE_LISTS: [&str; 4] = ["hard_deny", "soft_deny", "allow", "environment"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::from_iter(open_server_list(subject));
    // The client takes no `autoMode` from a project, which is another lint's finding.
    if subject.scope != Scope::Project
        && let Some(auto_mode) = subject.settings.get("autoMode")
    {
        findings.extend(AUTO_MODE_LISTS.iter().filter_map(|name| without_defaults(auto_mode.member(name)?)));
    }
    findings
}

fn open_server_list(subject: &Subject<'_>) -> Option<Diagnostic> {
    let list = subject.settings.member("allowedMcpServers")?;
    if subject.scope != Scope::Managed || is_on(subject, &[MCP_LOCK]) {
        return None;
    }
    let message = format!("without `{MCP_LOCK}`, a user or a project can add any server to this list");
    Some(Diagnostic::new(LINT.code, list.key.span.clone(), message).help(Syntax::of(subject).advise(&[MCP_LOCK], true)))
}

fn without_defaults(list: &Member) -> Option<Diagnostic> {
    let entries = list.node.items();
    if entries.is_empty() || entries.iter().any(|entry| entry.as_str() == Some(DEFAULTS)) {
        return None;
    }
    let message = format!("this list replaces all of auto mode's built-in `{}` entries", list.key.value);
    Some(
        Diagnostic::new(LINT.code, list.key.span.clone(), message)
            .help(format!("add the entry `\"{DEFAULTS}\"` to keep them")),
    )
}
