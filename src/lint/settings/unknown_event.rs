use super::misplaced_setting;
use super::reading::is_comment;
use crate::client::Version;
use crate::client::events::{self, EVENTS};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node, Severity, Spanned, nearest};

pub const LINT: Lint = Lint {
    code: Code::UnknownEvent,
    summary: "A hook on an event that the client does not have",
    explanation: "\
A hook on `SessionBegin` never runs, because the event is called `SessionStart`. The client drops
the entry. Letter case matters.",
    bad: Example::Json(r#"{ "hooks": { "SessionBegin": [{ "hooks": [{ "type": "command", "command": "date" }] }] } }"#),
    good: Example::Json(
        r#"{ "hooks": { "SessionStart": [{ "hooks": [{ "type": "command", "command": "date" }] }] } }"#,
    ),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let registered = subject.documents.iter().filter_map(|document| document.get("hooks")).flat_map(Node::members);
    let registered = registered.filter(|member| !misplaced_setting::is_setting(member)).filter_map(|member| {
        // The client warns about a comment here, but nothing is lost.
        let severity = if is_comment(member) { Severity::Warning } else { Severity::Error };
        Some(report(&member.key)?.severity(severity))
    });
    let governed = subject.policy.into_iter().flat_map(|policy| &policy.events);
    registered.chain(governed.filter_map(|block| report(&block.event))).collect()
}

fn report(name: &Spanned<String>) -> Option<Diagnostic> {
    if events::find(name).is_some() {
        return None;
    }
    let message = format!("client {} has no event `{}`, so nothing under it ever runs", Version::MEASURED, name.value);
    let help = match nearest(name, EVENTS.iter().map(|event| event.name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the events are {}", EVENTS.iter().map(|event| event.name).collect::<Vec<_>>().join(", ")),
    };
    Some(Diagnostic::new(LINT.code, name.span.clone(), message).help(help))
}
