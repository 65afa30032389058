//! A model of how the client matches its own permission rules, quirks included.

mod command;
mod domain;
mod first;
mod path;
mod rule;
pub mod spell;
mod wildcard;
mod wrappers;

pub use command::{CommandPattern, Operator};
pub use domain::DomainPattern;
pub use path::{Access, Anchor, PathPattern, Segment, Token};
pub use rule::{Dead, Form, Invalid, Parameter, Rule, Spelling};
pub use wildcard::Piece;
pub use wrappers::ignored_by_allow;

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
