//! The one evaluator behind `hook`, `serve`, `explain`, `test` and `diff`.

pub mod event;
pub mod regime;

use crate::client::{Place, ToolCall, Verdict};
use crate::table::{Rule, Table};

/// What a table makes of a tool call.
#[derive(Debug)]
pub struct Decision<'t> {
    /// What is enforced: monitored rules take no part, and under `pep mode=monitor` it is `Default`.
    pub enforced: Ruling<'t>,
    /// What would have been enforced with nothing in monitor mode, where that is stricter.
    pub monitored: Option<Ruling<'t>>,
}

#[derive(Clone, Debug)]
pub struct Ruling<'t> {
    pub verdict: Verdict,
    pub cause: Cause<'t>,
}

#[derive(Clone, Debug)]
pub enum Cause<'t> {
    Rule(&'t Rule),
    /// No rule matched `subject`, so the profile's default applies.
    Unmatched {
        subject: String,
    },
    /// `rule` may or may not match; `None` where the line cannot be read at all.
    CannotTell {
        rule: Option<&'t Rule>,
        why: String,
    },
    /// Nothing in the call needs a rule.
    Inert,
}

/// The call lacks what its tool needs, or is past a limit. The hook answers "policy unavailable".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Undecidable(pub String);

pub fn call<'t>(_table: &'t Table, _call: &ToolCall, _place: &Place<'_>) -> Result<Decision<'t>, Undecidable> {
    todo!()
}

/// Whether one rule's targets, less its exceptions, match the call. `None` is "cannot tell".
pub fn rule_matches(
    _table: &Table,
    _rule: &Rule,
    _call: &ToolCall,
    _place: &Place<'_>,
) -> Result<Option<bool>, Undecidable> {
    todo!()
}
