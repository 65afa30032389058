//! What changes in behaviour from one policy to another.

mod allowed;
mod calls;
mod carriers;
mod events;
mod facts;
mod forms;
pub mod guards;
mod hooks;
mod samples;
mod sandbox;
mod settings;
mod table;
mod trial;
mod witness;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use self::calls::{changes as changes_in_calls, denies_an_allowed_call, widenings};
use crate::client::ToolCall;
use crate::decide::effective_policy::EffectivePolicy;

/// In the order in which a reviewer should meet them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    /// Something becomes possible, or stops being seen.
    Widen,
    /// It may widen: pepc cannot tell.
    Unknown,
    Narrow,
    Neutral,
}

impl Direction {
    /// For values that are ordered from strictest to loosest.
    pub fn between<T: Ord>(from: T, to: T) -> Self {
        match from.cmp(&to) {
            std::cmp::Ordering::Less => Self::Widen,
            std::cmp::Ordering::Equal => Self::Neutral,
            std::cmp::Ordering::Greater => Self::Narrow,
        }
    }

    pub fn may_widen(self) -> bool {
        matches!(self, Self::Widen | Self::Unknown)
    }

    fn reversed_if(self, is_reversed: bool) -> Self {
        match self {
            Self::Widen if is_reversed => Self::Narrow,
            Self::Narrow if is_reversed => Self::Widen,
            same => same,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A profile or a platform that only one side has.
    Profile,
    /// Tool calls get another verdict.
    Call,
    /// A rule is waived, monitored or explained differently.
    Rule,
    /// A rule, redaction or context under `on`.
    Event,
    Setting,
    /// What guards the policy against later edits: `final`, the level of a lint, or an `ignore`.
    Guard,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Change {
    pub direction: Direction,
    pub topic: Topic,
    /// The rule or the setting, as written.
    pub subject: String,
    /// What happens to it, in words.
    pub summary: String,
    /// For calls, the verdict before. For a setting, its value, or null where it was not set. For entries of a
    /// list, those that it loses.
    pub from: Value,
    /// The same after; for entries of a list, those that it gains.
    pub to: Value,
    /// A call that the evaluator gave `from` before and `to` after. A setting has none.
    pub witness: Option<ToolCall>,
    /// The facts that the example needs, as `explain --given` takes them. Any other is absent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// The rule that decided the witness before, if one did.
    pub from_rule: Option<String>,
    pub to_rule: Option<String>,
    /// It is to a rule that pepc derives from what the sandbox hides.
    #[serde(skip)]
    pub follows_from_sandbox: bool,
}

impl Change {
    pub fn new(direction: Direction, topic: Topic, subject: impl Into<String>, summary: impl Into<String>) -> Self {
        let (subject, summary) = (subject.into(), summary.into());
        let (from, to) = (Value::Null, Value::Null);
        Self {
            direction,
            topic,
            subject,
            summary,
            from,
            to,
            witness: None,
            given: Vec::new(),
            from_rule: None,
            to_rule: None,
            follows_from_sandbox: false,
        }
    }

    fn values(self, from: impl Serialize, to: impl Serialize) -> Self {
        Self { from: serde_json::json!(from), to: serde_json::json!(to), ..self }
    }
}

/// Every change, loosening first.
pub fn compare(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    with_other_changes(changes_in_calls(old, new), old, new)
}

/// As [`compare`], given what [`changes_in_calls`] found for these policies or for two that judge like them.
pub fn with_other_changes(mut changes: Vec<Change>, old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    let (old_table, new_table) = (old.table.as_ref(), new.table.as_ref());
    let mut of_table = table::changes(old_table, new_table);
    // Where a call shows the new default, that says it better.
    let shows_default = changes.iter().any(|change| change.subject.starts_with(table::DEFAULT));
    of_table.retain(|change| !(shows_default && change.subject == table::DEFAULT));
    changes.extend(of_table);
    changes.extend(events::changes(old_table, new_table));
    changes.extend(settings::changes(old, new));
    sandbox::review(&mut changes, old, new);
    changes.sort_by_key(|change| (change.direction, change.topic));
    changes
}
