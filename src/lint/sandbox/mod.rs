//! Lints on the client's OS sandbox, as a `sandbox` node or as settings.

mod bare_exclusion;
mod costly_sandbox_glob;
mod entries;
mod host_conflict;
mod skipped_by_sandbox;
mod unlocked_sandbox;

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[
    &skipped_by_sandbox::LINT,
    &unlocked_sandbox::LINT,
    &host_conflict::LINT,
    &bare_exclusion::LINT,
    &costly_sandbox_glob::LINT,
];
