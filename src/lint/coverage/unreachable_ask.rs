//! `unreachable-ask`.

use super::ruleset::Ruleset;
use crate::client::Effect;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::UnreachableAsk,
    summary: "An ask that denies cover entirely, alone or together",
    explanation: "\
A deny beats an ask, however specific the ask is. Nobody is ever prompted for these calls: they are refused.

If a person should be able to approve them, make the deny narrower. In a policy, carve them out of it with \
`except { … }`.",
    bad: Example::Json(
        r#"{
  "permissions": {
    "ask": ["Bash(kubectl apply *)"],
    "deny": ["Bash(kubectl *)"]
  }
}"#,
    ),
    good: Example::Json(
        r#"{
  "permissions": {
    "ask": ["Bash(kubectl apply *)"],
    "deny": ["Bash(kubectl delete *)"]
  }
}"#,
    ),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    Ruleset::unreachable(
        subject,
        Effect::Ask,
        LINT.code,
        "an ask never beats a deny: narrow the deny, or remove the ask",
    )
}
