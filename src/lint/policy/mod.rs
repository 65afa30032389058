//! Lints on what only the policy language can say.

mod dead_facts;
mod expired_waiver;
mod finals;
mod policy_conflict;
mod unenforceable_rule;

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[&unenforceable_rule::LINT, &expired_waiver::LINT, &policy_conflict::LINT];
