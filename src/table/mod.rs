//! The decision table: all that the hook knows of a policy.
//!
//! It holds no file names or line numbers, so moving a rule or editing a comment changes no byte.

mod condition;
mod file;
mod index;
mod local_hook;
mod rules;
mod shadow;
mod status;
mod target;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::client::{Effect, Platform};
pub use condition::{Condition, Conditions, Fact};
pub use file::{Invalid, Screens};
pub use index::{Group, Search};
pub use local_hook::LocalHook;
pub use rules::Rules;
pub use shadow::Shadow;
pub use status::Status;
pub use target::Target;

pub const FILE_NAME: &str = "pep-table.json";
pub const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The format's version. A binary refuses a table newer than itself.
    pub version: u32,
    /// Identifies the policy: `sha256:` and the hash of the settings and the rest of this table.
    pub digest: String,
    pub profile: String,
    pub platform: Platform,
    pub default: Fallback,
    pub unsure: Unsure,
    pub mode: Mode,
    /// Where to ask for an exception. Every refusal ends with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contact: Option<String>,
    /// Absent when the decision log is off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrappers: Vec<String>,
    #[schemars(with = "Vec<Rule>")]
    pub rules: Rules,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventPolicy>,
    /// The table of a profile whose verdicts are only logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Box<Table>>")]
    pub shadow: Option<Shadow>,
    /// Lets the hook read only the rules that a call concerns. It is ignored once the file has been edited.
    #[serde(default, rename = "index", skip_serializing)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub screens: Screens,
}

impl Table {
    /// `None` also where it cannot be read.
    pub fn shadow_table(&self) -> Option<Self> {
        Self::from_json(self.shadow.as_ref()?.0.get().as_bytes()).ok()
    }

    /// What the policy says under `on "<event>"`.
    pub fn on<'t>(&'t self, event: &str) -> impl Iterator<Item = &'t EventPolicy> + Clone {
        self.events.iter().filter(move |policy| policy.event == event)
    }
}

/// What a call gets when no rule matches it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Fallback {
    #[default]
    Deny,
    Ask,
    Client,
}

/// What a call gets when a deny rule may or may not match it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Unsure {
    #[default]
    Ask,
    Deny,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    #[default]
    Enforce,
    /// Record what would have happened, and do nothing.
    Monitor,
}

impl Mode {
    pub fn enforces(&self) -> bool {
        *self == Self::Enforce
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    /// Absolute or under `~/`. Absent means the user's state folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Whether records hold commands, paths and prompts.
    pub content: bool,
    /// Whether records also go to the system log.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub syslog: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The operator's name for it, or its effect and first target. Unique in the table.
    pub id: String,
    pub effect: Effect,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Mode::enforces")]
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
    /// Any one of them matches. A rule under an event with none matches every such event.
    pub targets: Vec<Target>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Target>,
    #[serde(default, rename = "if", skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub reason: String,
    /// The last day, in UTC, on which the rule is lifted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
    /// If there are any, the rule is lifted only where one of them applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<Exemption>,
}

/// A waiver for some users, or up to a time of day.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exemption {
    /// Names in which `*` is any text. Empty for everyone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<String>,
    /// The first moment at which the rule applies again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub ends: Option<Timestamp>,
}

impl Rule {
    pub fn status(&self) -> Status {
        Status::new(self.mode, self.waiver.as_ref())
    }

    /// Whether it puts a `!` rule in the client's list. One that is waived or monitored puts nothing there.
    pub fn negates(&self) -> bool {
        self.status() == Status::Enforced && self.targets.iter().any(Target::is_negation)
    }
}

/// Everything that the policy says under `on "<event>"`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventPolicy {
    pub event: String,
    /// Denies, and allows that open a gate which is shut by default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redactions: Vec<Redaction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Redaction {
    pub id: String,
    pub regex: String,
    #[serde(default, skip_serializing_if = "Mode::enforces")]
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
}

impl Redaction {
    pub fn status(&self) -> Status {
        Status::new(self.mode, self.waiver.as_ref())
    }
}
