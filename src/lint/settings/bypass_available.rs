use super::wording::Syntax;
use crate::client::settings::{Scope, in_force};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::BypassAvailable,
    summary: "Bypass mode left on",
    explanation: "\
Anyone can start the client with `--dangerously-skip-permissions`. Deny and ask rules still hold
then. Every other call runs with no prompt, so your allow list limits nothing.

In a project's or a user's settings, this lint reports only a `defaultMode` that starts every
session that way.",
    bad: Example::Json(r#"{ "permissions": { "allow": ["Bash(npm test)"] } }"#),
    good: Example::Json(
        r#"{ "permissions": { "allow": ["Bash(npm test)"], "disableBypassPermissionsMode": "disable" } }"#,
    ),
    check,
};

const LOCK: [&str; 2] = ["permissions", "disableBypassPermissionsMode"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if in_force(subject.settings, &LOCK, subject.scope).is_some() {
        return Vec::new();
    }
    let advice = Syntax::of(subject).advise(&LOCK, "disable");
    let default_mode = subject.settings.at(&["permissions", "defaultMode"]);
    if let Some(mode) = default_mode.filter(|mode| mode.as_str() == Some("bypassPermissions")) {
        let message =
            "this asks for bypass mode, where every call that no rule denies or asks about runs with no prompt";
        return vec![
            Diagnostic::new(LINT.code, mode.span.clone(), message).help(format!("choose another mode, and {advice}")),
        ];
    }
    if subject.scope != Scope::Managed {
        return Vec::new();
    }
    let place = match (subject.policy, subject.settings.member("permissions")) {
        (Some(policy), _) => policy.origin.clone(),
        (None, Some(permissions)) => permissions.key.span.clone(),
        (None, None) => subject.settings.span.source.span(subject.settings.span.start..subject.settings.span.start + 1),
    };
    let message = "bypass mode is available: with `--dangerously-skip-permissions`, whatever is not denied or asked \
                   about runs with no prompt";
    vec![Diagnostic::new(LINT.code, place, message).help(advice)]
}
