//! Lints on how one rule is spelt.

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[];
