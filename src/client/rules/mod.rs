//! A model of how the client matches its own permission rules, quirks included.

use super::{Effect, Place, ToolCall, Verdict};

/// The `permissions` lists of one settings document.
pub struct RuleSet {}

/// What the client's rules alone make of a call.
pub struct Prediction {
    pub verdict: Verdict,
    /// The deciding rule, as written.
    pub rule: Option<(Effect, String)>,
}

impl RuleSet {
    pub fn from_settings(_settings: &serde_json::Value, _scope: super::settings::Scope) -> Self {
        todo!()
    }

    pub fn predict(&self, _call: &ToolCall, _place: &Place<'_>) -> Prediction {
        todo!()
    }
}
