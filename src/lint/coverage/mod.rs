//! Lints on rules that other rules cover.

mod redundant_rule;
mod ruleset;
mod unreachable_allow;
mod unreachable_ask;

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[&unreachable_allow::LINT, &unreachable_ask::LINT, &redundant_rule::LINT];
