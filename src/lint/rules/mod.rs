//! Lints on how one rule is spelt. A rule gets one finding, under the lint that names its cause.

mod broad_allow;
mod dead_rule;
mod invalid_rule;
mod leaky_deny;
mod misplaced_wildcard;
mod path_anchor;
mod unknown_tool;
mod written;

pub(super) use written::{Native, natives};

use super::Lint;
use crate::source::Diagnostic;

pub(super) const LINTS: &[&Lint] = &[
    &misplaced_wildcard::LINT,
    &invalid_rule::LINT,
    &dead_rule::LINT,
    &path_anchor::LINT,
    &leaky_deny::LINT,
    &broad_allow::LINT,
    &unknown_tool::LINT,
];

/// What keeps a rule from working, for one that is about to be advised.
fn error_in(native: &Native<'_>) -> Option<Diagnostic> {
    let checks = [invalid_rule::in_native, unknown_tool::in_native, dead_rule::in_native];
    let fault = checks.into_iter().find_map(|check| check(native));
    fault.or_else(|| misplaced_wildcard::in_native(native).filter(Diagnostic::is_error))
}
