use super::entries;
use crate::client::sandbox::{LOCKS, Lock, START_LOCK};
use crate::client::settings::Scope;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node};

pub const LINT: Lint = Lint {
    code: Code::UnlockedSandbox,
    summary: "A managed sandbox that a user, a project or the model can lift",
    explanation: "\
With only `\"enabled\": true`, the model can ask to run a command outside the sandbox. Nobody is
prompted if an allow rule matches. A user can also exclude commands, reopen hidden paths and add
hosts.

One managed setting closes each of these ways out. The finding lists the missing ones. A policy's
`sandbox` node sets them all.",
    bad: Example::Json(r#"{ "sandbox": { "enabled": true, "failIfUnavailable": true } }"#),
    good: Example::Kdl("sandbox"),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let Some(block) = subject.settings.get("sandbox") else { return Vec::new() };
    if subject.scope != Scope::Managed || subject.is_built() {
        return Vec::new();
    }
    if entries::node(subject).is_some() {
        return overridden(block);
    }
    let (Some(enabled), true) = (block.get("enabled"), entries::is_enabled(subject)) else { return Vec::new() };
    let sandbox = block.to_json();
    // `sandbox-fails-open` is about the first, and an explicit value is at least out of the user's hands.
    let is_missing = |lock: &&Lock| {
        lock.path != START_LOCK.path
            && if lock.value { !lock.is_set(&sandbox) } else { lock.stated(&sandbox).is_null() }
    };
    let mut missing: Vec<&Lock> = LOCKS.iter().filter(is_missing).collect();
    missing.extend(
        LOCKS.iter().filter(|lock| lock.path == ["allowUnsandboxedCommands"] && *lock.stated(&sandbox) == true),
    );
    let Some(first) = missing.first() else { return Vec::new() };
    let settings: Vec<String> = missing.iter().map(|lock| format!("{}: {}", lock.name(), lock.value)).collect();
    let help = match subject.policy {
        Some(_) => "write a `sandbox` node, which sets every lock and lowers the denies".to_owned(),
        None => format!("under `sandbox`, set {}", settings.join(", ")),
    };
    vec![
        Diagnostic::new(LINT.code, enabled.span.clone(), format!("this sandbox can be lifted: {}", first.lift))
            .help(help),
    ]
}

/// What `settings` takes back from a `sandbox` node.
fn overridden(block: &Node) -> Vec<Diagnostic> {
    const SWITCHES: [Lock; 2] = [
        Lock { path: &["enabled"], value: true, lift: "no rule holds for programs" },
        Lock { path: &["filesystem", "disabled"], value: false, lift: "no rule on files holds for programs" },
    ];
    let finding = |lock: &Lock| {
        let stated = block.at(lock.path).filter(|stated| stated.as_bool() == Some(!lock.value))?;
        let message = format!("this overrides the `sandbox` node, so {}", lock.lift);
        Some(Diagnostic::new(LINT.code, stated.span.clone(), message).help("remove it"))
    };
    SWITCHES.iter().chain(&LOCKS).filter_map(finding).collect()
}
