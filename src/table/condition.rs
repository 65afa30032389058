//! `when` and `unless`: the facts on which a deny or an ask depends.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A rule applies where `when` holds and `unless` does not. A block holds when all of its lines do.
/// An empty block stands for one that was not written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<Condition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless: Vec<Condition>,
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.when.is_empty() && self.unless.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Condition> {
        self.when.iter().chain(&self.unless)
    }
}

/// One line. It holds when any of its patterns matches, and an absent fact matches none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub fact: Fact,
    /// Paths for `file` and `tracked-in`, regexes for `input`, and otherwise names in which `*` is any text.
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, strum::AsRefStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fact {
    /// The checked-out git branch.
    Branch,
    /// Any remote of the repo, as `host/path`.
    Remote,
    /// Any path that exists.
    File,
    /// The value of this variable.
    Env(String),
    /// The context that `kubectl` or `helm` would use.
    KubeContext,
    /// The subagent's type.
    Agent,
    /// The permission mode.
    Mode,
    /// The account that runs the hook.
    User,
    /// This field of the tool's input; `a.b` names a nested one.
    Input(String),
    /// Any folder in which git tracks a file that none of these paths match. Only the sandbox's own rules have it.
    TrackedIn(Vec<String>),
}

impl Fact {
    /// Whether the event carries it, so that a remote hook knows it too.
    pub fn is_in_event(&self) -> bool {
        match self {
            Self::Agent | Self::Mode | Self::Input(_) => true,
            Self::Branch | Self::Remote | Self::File | Self::Env(_) | Self::KubeContext | Self::User => false,
            Self::TrackedIn(_) => false,
        }
    }
}

impl fmt::Display for Fact {
    /// As a policy would write it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Env(name) | Self::Input(name) => write!(f, "{} {name:?}", self.as_ref()),
            _ => f.write_str(self.as_ref()),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = if matches!(self.fact, Fact::Input(_)) { "regex=" } else { "" };
        write!(f, "{}", self.fact)?;
        self.patterns.iter().try_for_each(|pattern| write!(f, " {key}{pattern:?}"))
    }
}
