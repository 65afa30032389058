//! Lints on rules that other rules cover.

mod redundant_rule;
mod ruleset;
mod unreachable_allow;
mod unreachable_ask;

use super::{Lint, Subject};
use crate::source::Diagnostic;
use ruleset::Ruleset;

pub(super) const LINTS: &[&Lint] = &[&unreachable_allow::LINT, &unreachable_ask::LINT, &redundant_rule::LINT];

/// The findings of all three, which share one analysis.
pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let ruleset = Ruleset::of(subject);
    let mut findings = unreachable_allow::check(subject, &ruleset);
    findings.extend(unreachable_ask::check(&ruleset));
    findings.extend(redundant_rule::check(&ruleset));
    findings
}
