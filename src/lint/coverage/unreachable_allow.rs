//! `unreachable-allow`.

use super::ruleset::Ruleset;
use crate::client::Effect;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::UnreachableAllow,
    summary: "An allow that denies and asks cover entirely, alone or together",
    explanation: "\
A deny beats an ask and an ask beats an allow, however specific the allow is and wherever it stands. So an \
allow cannot make a hole in a broader deny: every call that it names is still stopped.

Make the deny narrower. In a policy, carve the calls out of it with `except { … }`.

The finding is proven over all calls, and names every rule that takes part. An allow that is covered only in \
part is normal. So is one that a profile inherits and then denies, and monitored or waived rules cover nothing.",
    bad: Example::Json(
        r#"{
  "permissions": {
    "allow": ["Bash(aws s3 ls *)"],
    "deny": ["Bash(aws *)"]
  }
}"#,
    ),
    good: Example::Json(
        r#"{
  "permissions": {
    "allow": ["Bash(aws s3 ls *)"],
    "deny": ["Bash(aws s3 rm *)"]
  }
}"#,
    ),
    check: |_| Vec::new(),
};

pub fn check(subject: &Subject<'_>, ruleset: &Ruleset<'_>) -> Vec<Diagnostic> {
    let help = match subject.policy {
        Some(_) => {
            "an allow never beats a deny or an ask: carve these calls out of it with `except { … }`, or remove the allow"
        }
        None => "an allow never beats a deny or an ask, however specific it is: narrow that rule, or remove the allow",
    };
    ruleset.unreachable(Effect::Allow, LINT.code, help)
}
