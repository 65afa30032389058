//! Lints on settings and hook registrations.

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[];
