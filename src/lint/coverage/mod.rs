//! Lints on rules that other rules cover.

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[];
