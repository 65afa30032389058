use rustc_hash::FxHashSet;

use super::reading::{error_in_policy, is_on};
use super::wording::Syntax;
use crate::client::Version;
use crate::client::events::{self, Event, Tier};
use crate::client::settings::{Scope, hooks, release};
use crate::lint::{Example, Lint, Subject};
use crate::policy::Policy;
use crate::source::{Code, Diagnostic, Node, Span};

pub const LINT: Lint = Lint {
    code: Code::HookFailsOpen,
    summary: "A gate hook that lets calls through when it breaks",
    explanation: "\
Your `PreToolUse` hook crashes, and the call goes ahead. The same happens if the hook is missing,
times out or prints something invalid. `\"onFailure\": \"block\"` makes the client refuse the call
instead.

- Clients before 2.1.295 ignore `onFailure`. So managed settings also need `requiredMinimumVersion`.
- An `async` hook cannot block at all.
- `disableAllHooks` also turns off the managed hooks.

In managed settings, this lint covers the other events that a hook can stop, such as
`UserPromptSubmit`. A broken hook that blocks there can lock people out. So give
`\"onFailure\": \"continue\"` to a hook that only adds context.

This is an error in a policy, and a warning in JSON.",
    bad: Example::Json(
        r#"{
  "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "/opt/guard" }] }] }
}"#,
    ),
    good: Example::Json(
        r#"{
  "requiredMinimumVersion": "2.1.295",
  "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "/opt/guard", "onFailure": "block" }] }] }
}"#,
    ),
    check,
};

const FLOOR: &str = "requiredMinimumVersion";

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let pep = subject.policy.and_then(Policy::hook).map(|pep| &pep.span);
    let (mut first_hook, mut first_gate) = (pep, pep);
    let handlers = hooks::registrations(subject.settings).flat_map(|hook| hook.handlers());
    let guards: FxHashSet<_> = handlers.filter(|handler| blocks_on_failure(handler)).map(program).collect();
    let is_undecided = |handler: &Node| {
        subject.scope == Scope::Managed && handler.get("onFailure").is_none() && !guards.contains(&program(handler))
    };
    let mut findings = Vec::new();
    for hook in hooks::registrations(subject.settings) {
        let Some(event) = events::find(&hook.event.key) else { continue };
        for handler in hook.handlers() {
            first_hook.get_or_insert(&hook.event.key.span);
            let could_block = takes_on_failure(handler) && background(handler).is_none();
            let is_gate = match event.tier {
                _ if !event.honours_on_failure => false,
                Tier::ToolGate => blocks_on_failure(handler) || could_block,
                Tier::StateGate | Tier::LifecycleGate => {
                    blocks_on_failure(handler) || (could_block && is_undecided(handler))
                }
                Tier::OutputGate | Tier::Inverted | Tier::Observe => false,
            };
            if is_gate {
                first_gate.get_or_insert(&hook.event.key.span);
                findings.extend(open_handler(subject, event, handler));
            }
        }
    }
    findings.extend(first_gate.and_then(|gate| old_clients(subject, gate)));
    findings.extend(all_disabled(subject, first_hook));
    findings.into_iter().map(|finding| finding.severity(error_in_policy(subject))).collect()
}

fn program(handler: &Node) -> Option<&str> {
    ["command", "url", "tool"].iter().find_map(|key| handler.get(key)?.as_str())
}

fn blocks_on_failure(handler: &Node) -> bool {
    handler.get("onFailure").and_then(Node::as_str) == Some("block")
}

fn takes_on_failure(handler: &Node) -> bool {
    matches!(handler.get("type").and_then(Node::as_str), Some("command" | "http" | "mcp_tool"))
}

/// The key that makes the handler run in the background.
fn background(handler: &Node) -> Option<&Span> {
    let mut keys = ["async", "asyncRewake"].into_iter().filter_map(|key| handler.member(key));
    keys.find(|member| member.node.as_bool() == Some(true)).map(|member| &member.key.span)
}

fn open_handler(subject: &Subject<'_>, event: &Event, handler: &Node) -> Option<Diagnostic> {
    let Event { name: event, tier, .. } = *event;
    if let Some(key) = background(handler) {
        let message =
            format!("this `{event}` hook runs in the background, so it blocks nothing, whatever `onFailure` says");
        return Some(Diagnostic::new(LINT.code, key.clone(), message).help("remove this key"));
    }
    if blocks_on_failure(handler) {
        return None;
    }
    let place = ["onFailure", "command", "url", "tool"].iter().find_map(|key| handler.get(key)).unwrap_or(handler);
    let setting = |value: &str| Syntax::of(subject).setting(&["onFailure"], &value.into());
    let mut help = format!("give the handler `{}`", setting("block"));
    let mut outcome = "the call goes ahead";
    if tier != Tier::ToolGate {
        help += &format!(", or `{}` if it never refuses anything", setting("continue"));
        outcome = "what it would have refused goes ahead";
    }
    let message = format!("if this `{event}` hook is missing, crashes or times out, {outcome}");
    Some(Diagnostic::new(LINT.code, place.span.clone(), message).help(help))
}

fn old_clients(subject: &Subject<'_>, gate: &Span) -> Option<Diagnostic> {
    let (floor, needed) = (subject.settings.get(FLOOR), Version::ON_FAILURE);
    if subject.scope != Scope::Managed || floor.and_then(Node::as_str).and_then(release) >= Some(needed) {
        return None;
    }
    let message = format!(
        "clients before {needed} may start, and they ignore `onFailure`: on them a broken hook lets every call through"
    );
    let finding = match floor {
        Some(floor) => Diagnostic::new(LINT.code, floor.span.clone(), message).related(gate.clone(), "the gate hook"),
        None => Diagnostic::new(LINT.code, gate.clone(), message).label(format!("a gate hook, with no `{FLOOR}`")),
    };
    Some(finding.help(format!("{}, or a later version", Syntax::of(subject).advise(&[FLOOR], needed.to_string()))))
}

fn all_disabled(subject: &Subject<'_>, hook: Option<&Span>) -> Option<Diagnostic> {
    let switch = subject.settings.member("disableAllHooks").filter(|switch| is_on(subject, &[&switch.key]))?;
    let (message, help) = match subject.scope {
        Scope::Managed => (
            "`disableAllHooks` also turns off the managed hooks, in this file and in every drop-in",
            "remove it; `allowManagedHooksOnly` stops everyone else's hooks and keeps the managed ones",
        ),
        Scope::Project | Scope::User => {
            ("`disableAllHooks` also turns off this file's own hooks", "remove it, or the hooks")
        }
    };
    let finding = Diagnostic::new(LINT.code, switch.key.span.clone(), message).help(help);
    match hook {
        Some(hook) => Some(finding.related(hook.clone(), "never runs")),
        // A managed JSON file may be deployed beside drop-ins that are not in view.
        None if subject.scope == Scope::Managed && subject.policy.is_none() => Some(finding),
        None => None,
    }
}
