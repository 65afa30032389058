use super::reading::is_on;
use crate::client::Platform;
use crate::client::settings::{Scope, hooks, release};
use crate::lint::{Example, Lint, Subject};
use crate::policy::Policy;
use crate::source::{Code, Diagnostic, Node, Span};

pub const LINT: Lint = Lint {
    code: Code::ImpossibleSetting,
    summary: "Settings under which the client cannot start or work",
    explanation: "\
A `requiredMaximumVersion` below the `requiredMinimumVersion` fits no client. Each value is valid
alone, and together they lock everyone out. There are two more such cases.

- `sandbox.failIfUnavailable` stops the client on native Windows, which has no sandbox. In a policy,
  set it under `platform \"linux\" \"macos\"`.
- `wslInheritsWindowsSettings` gives WSL a hook with a Windows path, which it cannot run. Install
  the Linux build inside WSL instead.",
    bad: Example::Json(r#"{ "requiredMinimumVersion": "2.1.358", "requiredMaximumVersion": "2.1.300" }"#),
    good: Example::Json(r#"{ "requiredMinimumVersion": "2.1.300", "requiredMaximumVersion": "2.1.358" }"#),
    check,
};

const MUST_SANDBOX: [&str; 2] = ["sandbox", "failIfUnavailable"];
const WSL_INHERITS: [&str; 1] = ["wslInheritsWindowsSettings"];

/// Whether the settings may give a finding on Windows that they give nowhere else.
pub fn concerns_windows(settings: &Node) -> bool {
    settings.at(&MUST_SANDBOX).is_some() || settings.at(&WSL_INHERITS).is_some()
}

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if subject.scope != Scope::Managed {
        return Vec::new();
    }
    [no_version_fits(subject), sandbox_on_windows(subject), windows_hook_in_wsl(subject)]
        .into_iter()
        .flatten()
        .collect()
}

fn no_version_fits(subject: &Subject<'_>) -> Option<Diagnostic> {
    let (floor, ceiling) =
        (subject.settings.get("requiredMinimumVersion")?, subject.settings.get("requiredMaximumVersion")?);
    let (oldest, newest) = (release(floor.as_str()?)?, release(ceiling.as_str()?)?);
    if oldest <= newest {
        return None;
    }
    let message = format!("no client is at least {oldest} and at most {newest}, so none can start");
    let finding = Diagnostic::new(LINT.code, ceiling.span.clone(), message).related(floor.span.clone(), "the minimum");
    Some(finding.help("raise the maximum, or lower the minimum"))
}

fn sandbox_on_windows(subject: &Subject<'_>) -> Option<Diagnostic> {
    let is_turned_off = subject.settings.at(&["sandbox", "enabled"]).and_then(Node::as_bool) == Some(false);
    if subject.platform != Some(Platform::Windows) || is_turned_off || !is_on(subject, &MUST_SANDBOX) {
        return None;
    }
    let message = "native Windows has no sandbox, so with the sandbox enabled the client refuses to start there";
    let finding = Diagnostic::new(LINT.code, subject.settings.at(&MUST_SANDBOX)?.span.clone(), message);
    Some(finding.help("set it only for the other systems: in a policy, under `platform \"linux\" \"macos\"`"))
}

fn windows_hook_in_wsl(subject: &Subject<'_>) -> Option<Diagnostic> {
    // Only the Windows settings are inherited, and a file of no known platform may be those.
    if subject.platform.is_some_and(|platform| platform != Platform::Windows) || !is_on(subject, &WSL_INHERITS) {
        return None;
    }
    let hook = windows_hook(subject)?;
    let message = "WSL would inherit a hook with a Windows path, which it cannot run: \
                   a hook that fails closed then stops every call, and any other guards nothing";
    let finding = Diagnostic::new(LINT.code, subject.settings.at(&WSL_INHERITS)?.span.clone(), message);
    Some(finding.related(hook.clone(), "the Windows hook").help("remove it, and give WSL its own Linux settings"))
}

fn windows_hook<'a>(subject: &Subject<'a>) -> Option<&'a Span> {
    let local_pep = subject.policy.and_then(Policy::hook).filter(|pep| pep.url.is_none());
    let is_windows_path = |command: &&Node| {
        let program = command.as_str().unwrap_or_default().trim_start_matches(['"', '\'', '&', ' ']);
        let has_drive = |word: &str| matches!(word.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]);
        program.starts_with(['%', '\\']) || program.split([' ', '"', '\'']).any(has_drive)
    };
    let handlers = hooks::registrations(subject.settings).flat_map(|hook| hook.handlers());
    let mut commands = handlers.filter_map(|handler| handler.get("command"));
    local_pep.map(|pep| &pep.span).or_else(|| commands.find(is_windows_path).map(|command| &command.span))
}
