use super::reading::is_on;
use super::wording::Syntax;
use crate::client::settings::Scope;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Member};

pub const LINT: Lint = Lint {
    code: Code::WeakLock,
    summary: "A control that users can get round, or that drops a built-in one",
    explanation: "\
Your managed `allowedMcpServers` lists one server. A user adds another in their own settings, and
the client joins the two lists. `allowManagedMcpServersOnly` makes it use only yours.
`allowedHttpHookUrls` needs `allowManagedHooksOnly` for the same reason.

One rule in `autoMode.soft_deny` replaces all the built-in rules of that list. Add the entry
`\"$defaults\"` to keep them. The other lists under `autoMode` work the same way.",
    bad: Example::Json(r#"{ "allowedMcpServers": [{ "serverName": "github" }] }"#),
    good: Example::Json(r#"{ "allowedMcpServers": [{ "serverName": "github" }], "allowManagedMcpServersOnly": true }"#),
    check,
};

/// A list that the client joins across files, the setting that keeps others from using that, and what they can add.
const JOINED_LISTS: [(&str, &str, &str); 2] = [
    ("allowedMcpServers", "allowManagedMcpServersOnly", "server"),
    ("allowedHttpHookUrls", "allowManagedHooksOnly", "address"),
];
const DEFAULTS: &str = "$defaults";
const AUTO_MODE_LISTS: [&str; 4] = ["hard_deny", "soft_deny", "allow", "environment"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::from_iter(JOINED_LISTS.into_iter().filter_map(|list| open_list(subject, list)));
    // The client takes no `autoMode` from a project, which is another lint's finding.
    if subject.scope != Scope::Project
        && let Some(auto_mode) = subject.settings.get("autoMode")
    {
        findings.extend(AUTO_MODE_LISTS.iter().filter_map(|name| without_defaults(auto_mode.member(name)?)));
    }
    findings
}

fn open_list(subject: &Subject<'_>, (name, lock, entry): (&str, &str, &str)) -> Option<Diagnostic> {
    let list = subject.settings.member(name)?;
    if subject.scope != Scope::Managed || is_on(subject, &[lock]) {
        return None;
    }
    let message = format!("without `{lock}`, a user or a project can add any {entry} to this list");
    Some(Diagnostic::new(LINT.code, list.key.span.clone(), message).help(Syntax::of(subject).advise(&[lock], true)))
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
