//! What a shadow profile makes of an event.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use crate::client::events::{self, Tier};
use crate::client::wire::Input;
use crate::client::{CallContext, Verdict};
use crate::decide::{Unmatched, event};
use crate::table::Table;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShadowRecord {
    /// Empty, like the digest, if the shadow could not be judged.
    pub profile: String,
    pub digest: String,
    pub verdict: Verdict,
    pub basis: Basis,
    pub rule: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matched: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<Unmatched>,
}

impl ShadowRecord {
    pub const UNAVAILABLE: Self = Self {
        profile: String::new(),
        digest: String::new(),
        verdict: Verdict::Default,
        basis: Basis::Unavailable,
        rule: None,
        matched: Vec::new(),
        unmatched: Vec::new(),
    };

    /// Whether `table` has a shadow that could stop this event.
    pub fn is_due(table: &Table, input: &Input) -> bool {
        table.shadow.is_some() && !matches!(events::tier(input.name()), Tier::Inverted | Tier::Observe)
    }

    /// The redactions of the table that is `in_force` apply too.
    pub fn of(in_force: &Table, shadow: Option<&Table>, input: &Input, context: &CallContext<'_>) -> Self {
        let judged = shadow.and_then(|table| Some((table, event::judge(table, input, context).ok()?)));
        let Some((table, decision)) = judged else { return Self::UNAVAILABLE };
        let mut summary = event::summary(table, input, context, &decision);
        summary.unmatched.retain(|unmatched| event::may_be_logged(in_force, &unmatched.name));
        let (basis, rule) = Basis::of(&decision.enforced.cause);
        Self {
            profile: table.profile.clone(),
            digest: table.digest.clone(),
            verdict: decision.enforced.verdict,
            basis,
            rule: rule.map(String::from),
            matched: summary.matched.into_iter().map(String::from).collect(),
            unmatched: summary.unmatched,
        }
    }
}
