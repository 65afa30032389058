//! `redundant-rule`.

use super::ruleset::{Ruleset, WrittenTarget, with_cover};
use crate::lint::{Example, Lint};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::RedundantRule,
    summary: "A rule that others of its kind cover",
    explanation: "\
Other rules with the same effect match every call that this one does. It changes no verdict, and editing or \
removing it will not have the effect that a reader expects.

Of rules that cover each other, the later one is reported, so removing all that are reported is safe. A rule \
that is `final`, or gives its own reason, is not redundant beside one that does not.",
    bad: Example::Json(
        r#"{
  "permissions": {
    "allow": ["Bash(npm run *)", "Bash(npm run test:*)"]
  }
}"#,
    ),
    good: Example::Json(
        r#"{
  "permissions": {
    "allow": ["Bash(npm run *)", "Bash(npm ci)"]
  }
}"#,
    ),
    check: |_| Vec::new(),
};

pub fn check(ruleset: &Ruleset<'_>) -> Vec<Diagnostic> {
    let Ruleset { rules, coverage } = ruleset;
    let mut is_reported = vec![false; rules.len()];
    let mut findings = Vec::new();
    for (position, rule) in rules.iter().enumerate().rev().filter(|(_, rule)| !rule.is_in_pack()) {
        let is_peer = |at: usize| !is_reported[at] && can_replace(&rules[at], rule);
        let Some(cover) = coverage.cover(position, &is_peer).filter(|cover| !cover.weakens_deny) else { continue };
        is_reported[position] = true;
        let others = match cover.by[..] {
            [only] => format!("`{}` matches", rules[only]),
            _ => "other rules together match".into(),
        };
        let message = format!("{} `{rule}` changes nothing: {others} every call that it does", rule.effect);
        let finding = Diagnostic::new(LINT.code, rule.span.clone(), message).label("this adds nothing");
        findings.push(with_cover(finding, rules, &cover).help("remove it, unless the broader rule is the mistake"));
    }
    findings.reverse();
    findings
}

fn can_replace(peer: &WrittenTarget<'_>, covered: &WrittenTarget<'_>) -> bool {
    let says_as_much = peer.rule.zip(covered.rule).is_none_or(|(peer, covered)| {
        (peer.is_final || !covered.is_final) && (peer.reason.is_some() || covered.reason.is_none())
    });
    peer.effect == covered.effect && peer.counts_against(covered) && says_as_much
}
