//! What really happens to a call: the client's own rules and the hook together.

use crate::client::settings::Scope;
use crate::client::{Place, ToolCall, Verdict};
use crate::table::Table;

/// Everything that is in force on a machine. A bare settings file has no table.
pub struct Regime {
    pub settings: serde_json::Value,
    pub table: Option<Table>,
}

pub struct Outcome {
    pub verdict: Verdict,
    /// The deciding rule's id, or a native rule as written.
    pub rule: Option<String>,
}

impl Regime {
    pub fn new(_settings: serde_json::Value, _scope: Scope, _table: Option<Table>) -> Self {
        todo!()
    }

    pub fn judge(&self, _call: &ToolCall, _place: &Place<'_>) -> Outcome {
        todo!()
    }
}
