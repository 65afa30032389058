//! Lints on how one rule is spelt. A rule gets one finding, under the lint that names its cause.

mod broad_allow;
mod dead_rule;
mod invalid_rule;
mod leaky_deny;
mod misplaced_wildcard;
mod path_anchor;
mod unknown_tool;
mod written;

pub(super) use written::Native;

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[
    &misplaced_wildcard::LINT,
    &invalid_rule::LINT,
    &dead_rule::LINT,
    &path_anchor::LINT,
    &leaky_deny::LINT,
    &broad_allow::LINT,
    &unknown_tool::LINT,
];
