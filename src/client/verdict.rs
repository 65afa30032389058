//! What a rule says, and what becomes of a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a rule does. Ordered by precedence: the least one that matches wins.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    Deny,
    Ask,
    Allow,
    Pass,
}

impl Effect {
    /// The effects that the client has a `permissions` list for, each named as it displays.
    pub const NATIVE: [Self; 3] = [Self::Deny, Self::Ask, Self::Allow];

    pub fn restricts(self) -> bool {
        matches!(self, Self::Deny | Self::Ask)
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Deny => Verdict::Deny,
            Self::Ask => Verdict::Ask,
            Self::Allow => Verdict::Allow,
            Self::Pass => Verdict::Default,
        }
    }
}

/// What becomes of a call. Ordered from strictest to loosest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Deny,
    Ask,
    /// The client's own prompts and modes apply.
    Default,
    Allow,
}
