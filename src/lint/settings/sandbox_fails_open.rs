use super::reading::is_on;
use super::wording::Syntax;
use crate::client::Platform;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::SandboxFailsOpen,
    summary: "A sandbox without `failIfUnavailable`",
    explanation: "\
A machine lacks bubblewrap, so the sandbox cannot start. The client prints a warning, and runs
commands with no sandbox. With `failIfUnavailable` it refuses to start instead.

Native Windows has no sandbox, so that setting always stops the client there. A policy's `sandbox`
node sets it only for Linux and macOS.",
    bad: Example::Json(r#"{ "sandbox": { "enabled": true } }"#),
    good: Example::Json(r#"{ "sandbox": { "enabled": true, "failIfUnavailable": true } }"#),
    check,
};

const ENABLED: [&str; 2] = ["sandbox", "enabled"];
const GUARD: [&str; 2] = ["sandbox", "failIfUnavailable"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let is_windows = subject.platform == Some(Platform::Windows);
    let fails_open = is_on(subject, &ENABLED) && !is_on(subject, &GUARD) && !is_windows;
    let place = subject.settings.at(&GUARD).or_else(|| subject.settings.at(&ENABLED));
    let (true, Some(place)) = (fails_open, place) else { return Vec::new() };
    let message = "where the sandbox cannot start, the client only warns, and runs commands without it";
    let help = format!("{}, except for native Windows", Syntax::of(subject).advise(&GUARD, true));
    vec![Diagnostic::new(LINT.code, place.span.clone(), message).help(help)]
}
