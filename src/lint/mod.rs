//! Lints: one file and one name each, with the documentation beside the check.

mod coverage;
pub mod missing_required_part;
mod policy;
mod rules;
mod sandbox;
mod settings;

use std::cmp::Reverse;
use std::sync::OnceLock;

use jiff::civil::Date;
pub use settings::{Syntax, claudeignore, managed_mcp};

use crate::client::settings::Scope;
use crate::client::{Effect, Platform};
use crate::parallel::side_by_side;
use crate::policy::{Ignore, Policy};
use crate::source::{Code, Diagnostic, Node, Span};

pub struct Lint {
    pub code: Code,
    /// One line: what it finds.
    pub summary: &'static str,
    /// Markdown: what really happens, and why the good form is right.
    pub explanation: &'static str,
    /// Tested to fire.
    pub bad: Example,
    /// Tested not to.
    pub good: Example,
    pub check: fn(&Subject<'_>) -> Vec<Diagnostic>,
}

pub enum Example {
    Json(&'static str),
    Kdl(&'static str),
}

/// One policy on one platform, or one settings file with its drop-ins.
pub struct Subject<'a> {
    pub scope: Scope,
    /// The settings as the client merges them. For a policy this is `policy.settings`.
    pub settings: &'a Node,
    /// Each file as written, before merging. For a policy it is `settings` alone.
    pub documents: &'a [Node],
    pub policy: Option<&'a Policy>,
    /// `None` for a settings file outside a built folder.
    pub platform: Option<Platform>,
    /// `None` in a build, whose result never depends on the clock.
    pub today: Option<Date>,
    /// Parsed once, for all the lints on a rule's spelling.
    natives: OnceLock<Vec<rules::Native<'a>>>,
}

impl<'a> Subject<'a> {
    /// A settings file in a built folder. `build` has already judged its policy, and said what it leaves out.
    fn is_built(&self) -> bool {
        self.policy.is_none() && self.platform.is_some()
    }

    fn rule_count(&self) -> usize {
        let listed = |effect: Effect| Some(self.settings.at(&["permissions", effect.into()])?.items().len());
        let in_policy = self.policy.iter().flat_map(|policy| policy.rules.iter()).map(|rule| rule.targets.len());
        Effect::NATIVE.into_iter().filter_map(listed).chain(in_policy).sum()
    }

    pub fn of_settings(settings: &'a Node, documents: &'a [Node], scope: Scope) -> Self {
        Self { scope, settings, documents, policy: None, platform: None, today: None, natives: OnceLock::new() }
    }

    pub fn of_policy(policy: &'a Policy, today: Option<Date>) -> Self {
        let documents = std::slice::from_ref(&policy.settings);
        Self {
            policy: Some(policy),
            platform: Some(policy.platform),
            today,
            ..Self::of_settings(&policy.settings, documents, Scope::Managed)
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Lint> {
    [rules::LINTS, coverage::LINTS, settings::LINTS, sandbox::LINTS, policy::LINTS, &[&missing_required_part::LINT]]
        .into_iter()
        .flatten()
        .copied()
}

/// Every finding that no `ignore` accepts, at its default level.
pub fn run(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = before_ignores(subject);
    if let Some(policy) = subject.policy {
        findings.retain(|finding| !is_accepted(finding, &policy.ignores));
    }
    findings
}

/// With fewer, a second thread and its heap cost more than they save.
const RULES_WORTH_A_THREAD: usize = 2000;

pub fn before_ignores(subject: &Subject<'_>) -> Vec<Diagnostic> {
    // The proofs take about as long as all the other lints.
    let halves: [fn(&Subject<'_>) -> Vec<Diagnostic>; 2] =
        [|subject| all().flat_map(|lint| (lint.check)(subject)).collect(), covered_rules];
    if subject.rule_count() < RULES_WORTH_A_THREAD {
        return halves.iter().flat_map(|half| half(subject)).collect();
    }
    side_by_side(&halves, |half| half(subject)).concat()
}

/// The findings on rules that other rules cover.
pub fn covered_rules(subject: &Subject<'_>) -> Vec<Diagnostic> {
    coverage::check(subject)
}

/// The lints about one rule. A cause comes before its consequences, whose findings would go with its repair.
const ON_ONE_RULE: [Code; 12] = [
    Code::ConfusableText,
    Code::InvalidRule,
    Code::UnknownTool,
    Code::MisplacedWildcard,
    Code::DeadRule,
    Code::Placeholder,
    Code::PathAnchor,
    Code::UnreachableAllow,
    Code::UnreachableAsk,
    Code::BroadAllow,
    Code::LeakyDeny,
    Code::RedundantRule,
];

/// Leaves each rule its gravest finding. `findings` must be in reading order, and stay so.
pub fn one_for_each_rule(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let rank = |finding: &Diagnostic| {
        Some((Reverse(finding.severity), ON_ONE_RULE.iter().position(|code| *code == finding.code)?))
    };
    let mut kept: Vec<Diagnostic> = Vec::new();
    // The place in `kept` of the latest finding on a rule.
    let mut latest: Option<usize> = None;
    for finding in findings {
        let overlaps = |other: &Span| other.source.name == finding.span.source.name && finding.span.start < other.end;
        match (rank(&finding), latest.filter(|at| overlaps(&kept[*at].span))) {
            (None, _) => kept.push(finding),
            (Some(_), None) => {
                latest = Some(kept.len());
                kept.push(finding);
            }
            (own, Some(at)) if own < rank(&kept[at]) => kept[at] = finding,
            (Some(_), Some(_)) => {}
        }
    }
    kept
}

/// Whether linting `policy` could find something that the same rules and settings on another system would not give.
pub fn depends_on_platform(policy: &Policy) -> bool {
    policy.platform == Platform::Console
        || (policy.platform == Platform::Windows && settings::concerns_windows(&policy.settings))
}

/// The finding's own place, then its related ones.
pub fn places(finding: &Diagnostic) -> impl Iterator<Item = &Span> {
    std::iter::once(&finding.span).chain(finding.related.iter().map(|label| &label.span))
}

/// Whether one of `ignores` names the finding's lint and holds its place.
pub fn is_accepted(finding: &Diagnostic, ignores: &[Ignore]) -> bool {
    let accepts = |ignore: &Ignore| {
        ignore.code == finding.code && ignore.within.as_ref().is_none_or(|node| node.contains(&finding.span))
    };
    finding.code.is_ignorable() && ignores.iter().any(accepts)
}
