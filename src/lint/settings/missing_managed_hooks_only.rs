use super::reading::is_on;
use super::wording::Syntax;
use crate::client::settings::{Scope, hooks};
use crate::lint::{Example, Lint, Subject};
use crate::policy::Policy;
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::MissingManagedHooksOnly,
    summary: "Managed hooks without `allowManagedHooksOnly`",
    explanation: "\
Your managed hook approves a call. A hook from a cloned repository then rewrites that call. Such a
hook can also answer prompts in the user's place.

`allowManagedHooksOnly` stops every hook but yours. pepc never sets it for you, because it also
stops projects' formatters and people's status lines. Set it, or accept the finding with a reason.",
    bad: Example::Json(
        r#"{
  "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "/opt/guard" }] }] }
}"#,
    ),
    good: Example::Json(
        r#"{
  "allowManagedHooksOnly": true,
  "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "/opt/guard" }] }] }
}"#,
    ),
    check,
};

const LOCK: &str = "allowManagedHooksOnly";

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if subject.scope != Scope::Managed || is_on(subject, &[LOCK]) {
        return Vec::new();
    }
    let pep = subject.policy.and_then(Policy::hook);
    let has_handlers = hooks::registrations(subject.settings).any(|hook| !hook.handlers().is_empty());
    let own_hooks = if has_handlers { subject.settings.member("hooks").map(|hooks| &hooks.key.span) } else { None };
    let Some(hooks) = pep.map(|pep| &pep.span).or(own_hooks) else { return Vec::new() };

    let message = "managed hooks are set without `allowManagedHooksOnly`, so a project's own hook can rewrite a call \
                   after they have judged it, or answer their asks";
    let label = if pep.is_some() { "this profile installs a managed hook" } else { "the managed hooks" };
    let advice = Syntax::of(subject).advise(&[LOCK], true);
    let finding = match subject.settings.get(LOCK) {
        Some(lock) => Diagnostic::new(LINT.code, lock.span.clone(), message)
            .label("the lock is off")
            .related(hooks.clone(), label),
        None => Diagnostic::new(LINT.code, hooks.clone(), message).label(label),
    };
    vec![finding.help(format!("{advice}; it also stops projects' own hooks and personal status lines"))]
}
