//! `unreachable-ask`.

use super::ruleset::Ruleset;
use crate::client::Effect;
use crate::lint::{Example, Lint};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::UnreachableAsk,
    summary: "An ask that denies cover entirely, alone or together",
    explanation: "\
A deny beats an ask, so nobody is prompted for these calls: they are refused. The client makes one exception, \
which pepc's hook closes: a Bash ask that spells out a command comes before a deny's wildcard, so that one \
command prompts where it was meant to be denied.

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
    check: |_| Vec::new(),
};

pub fn check(ruleset: &Ruleset<'_>) -> Vec<Diagnostic> {
    let help = "narrow the deny if a person should be able to approve these calls, or else remove the ask";
    ruleset.unreachable(Effect::Ask, LINT.code, help)
}
