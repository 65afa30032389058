//! Why a verdict was reached.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decide::Cause;

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Rule,
    /// No rule matched, or none was needed.
    Default,
    CannotTell,
    /// A fault: the policy could not be applied.
    Unavailable,
    /// A request that `serve` turned away for its token or its address. It is no call.
    Unauthorized,
}

impl Basis {
    /// With the id of the rule that decided, or that was in doubt.
    pub(super) fn of<'t>(cause: &Cause<'t>) -> (Self, Option<&'t str>) {
        match *cause {
            Cause::Rule(rule) => (Self::Rule, Some(&rule.id)),
            Cause::CannotTell { rule, .. } => (Self::CannotTell, rule.map(|rule| rule.id.as_str())),
            Cause::Unmatched { .. } | Cause::Inert => (Self::Default, None),
        }
    }
}
