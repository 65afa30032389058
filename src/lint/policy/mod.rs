//! Lints on what only the policy language can say.

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[];
