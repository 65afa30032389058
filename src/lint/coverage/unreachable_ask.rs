//! `unreachable-ask`.

use rustc_hash::FxHashMap;

use super::ruleset::Ruleset;
use crate::analysis::{describe, spelt_out_asks};
use crate::client::{CallContext, Effect, Verdict};
use crate::decide::effective_policy::EffectivePolicy;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node};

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

pub fn check(subject: &Subject<'_>, ruleset: &mut Ruleset<'_>) -> Vec<Diagnostic> {
    let help = "narrow the deny if a person should be able to approve these calls, or else remove the ask";
    let mut findings = ruleset.unreachable(Effect::Ask, LINT.code, help);
    if findings.is_empty() || subject.policy.is_some() {
        return findings;
    }
    let policy = EffectivePolicy::new(subject.settings.to_json(), subject.scope, None);
    let written =
        subject.documents.iter().filter_map(|document| document.at(&["permissions", "ask"])).flat_map(Node::items);
    let rule_at: FxHashMap<_, _> = written.filter_map(|entry| Some((entry.span.key(), entry.as_str()?))).collect();
    let command_of: FxHashMap<_, _> = spelt_out_asks(&policy).collect();
    for finding in &mut findings {
        if let Some((rule, call)) = rule_at.get(&finding.span.key()).and_then(|rule| command_of.get_key_value(rule))
            && policy.judge(call, &CallContext::example()).verdict == Verdict::Ask
        {
            finding.message = format!(
                "ask `{rule}` lies wholly inside a deny, and punches a hole in it: the client prompts for exactly `{}`",
                describe(call)
            );
            finding.label = Some("this weakens the deny".into());
        }
    }
    findings
}
