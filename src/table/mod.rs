//! The decision table: all that the hook knows of a policy.
//!
//! It holds no file names or line numbers, so moving a rule or editing a comment changes no byte.

mod local_hook;
mod status;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::client::wire::decode_json;
use crate::client::{Effect, Platform};
pub use local_hook::LocalHook;
pub use status::Status;

pub const FILE_NAME: &str = "pep-table.json";
pub const FORMAT_VERSION: u32 = 1;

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
    /// Absent when the decision log is off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrappers: Vec<String>,
    pub rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventPolicy>,
}

impl Table {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Invalid> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let text = decode_json(bytes).ok_or(Invalid::Encoding)?;
        match serde_json::from_str::<Self>(&text) {
            Ok(table) if table.version == FORMAT_VERSION => Ok(table),
            Ok(table) => Err(Invalid::Version(table.version)),
            Err(error) if error.is_eof() => Err(Invalid::Cut),
            // Another version may well have other fields.
            Err(error) => match serde_json::from_str(&text) {
                Ok(Header { version }) if version != FORMAT_VERSION => Err(Invalid::Version(version)),
                _ => Err(Invalid::Malformed(error)),
            },
        }
    }

    /// What the policy says under `on "<event>"`.
    pub fn on<'t>(&'t self, event: &str) -> impl Iterator<Item = &'t EventPolicy> + Clone {
        self.events.iter().filter(move |policy| policy.event == event)
    }
}

/// Why some bytes are not a table. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("is empty or cut short; install it again")]
    Cut,
    #[error("is cut short or is not UTF-8; build and install it again")]
    Encoding,
    #[error(
        "has format version {0}, {age} than this pepc's {FORMAT_VERSION}; install the pepc that built it",
        age = if *.0 > FORMAT_VERSION { "newer" } else { "older" }
    )]
    Version(u32),
    #[error("is not a decision table ({0}); build and install it again")]
    Malformed(serde_json::Error),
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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub reason: String,
    /// The last day, in UTC, on which the rule is lifted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
}

impl Rule {
    pub fn status(&self) -> Status {
        Status::new(self.mode, self.waiver.as_ref())
    }
}

/// One pattern, in the policy's own spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Target {
    Run(String),
    /// A `run` pattern under conditions: in each `with` list, some argument matches some entry.
    RunWith {
        run: String,
        with: Vec<Vec<String>>,
    },
    Read(String),
    Edit(String),
    Fetch(String),
    /// `tool` is `*` for a whole server.
    Mcp {
        server: String,
        tool: String,
    },
    Tool(String),
    Native(String),
    /// Under an event: the input's field (`a.b` for a nested one) holds a match of the regex.
    Field {
        name: String,
        regex: String,
    },
}

impl std::fmt::Display for Target {
    /// As a policy would write it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Run(pattern) => write!(f, "run {pattern:?}"),
            Self::RunWith { run, with } => {
                let list =
                    |flags: &Vec<String>| flags.iter().fold("with".to_owned(), |all, flag| format!("{all} {flag:?}"));
                write!(f, "run {run:?} {{ {} }}", with.iter().map(list).collect::<Vec<_>>().join("; "))
            }
            Self::Read(pattern) => write!(f, "read {pattern:?}"),
            Self::Edit(pattern) => write!(f, "edit {pattern:?}"),
            Self::Fetch(pattern) => write!(f, "fetch {pattern:?}"),
            Self::Mcp { server, tool } if tool == "*" => write!(f, "mcp {server:?}"),
            Self::Mcp { server, tool } => write!(f, "mcp {server:?} {tool:?}"),
            Self::Tool(name) => write!(f, "tool {name:?}"),
            Self::Native(rule) => write!(f, "native {rule:?}"),
            Self::Field { name, regex } => write!(f, "field {name:?} regex={regex:?}"),
        }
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
