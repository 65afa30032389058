//! What a rule is about.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::client::rules;

/// One pattern, in the policy's own spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredTarget", into = "StoredTarget")]
pub enum Target {
    /// For each list in `with`, some argument matches some entry.
    Run {
        pattern: String,
        with: Vec<Vec<String>>,
    },
    Read(String),
    Edit(String),
    /// The removal of a whole tree.
    Remove(String),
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

impl Target {
    pub fn run(pattern: impl Into<String>) -> Self {
        Self::Run { pattern: pattern.into(), with: Vec::new() }
    }

    /// A native rule such as `Read(!x)`, which takes paths out of those before it.
    pub fn is_negation(&self) -> bool {
        matches!(self, Self::Native(text) if rules::is_negation(text))
    }

    /// The pattern of a `run` that has no `with`.
    pub fn plain_run(&self) -> Option<&str> {
        match self {
            Self::Run { pattern, with } if with.is_empty() => Some(pattern),
            _ => None,
        }
    }
}

impl fmt::Display for Target {
    /// As a policy would write it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run { pattern, with } if with.is_empty() => write!(f, "run {pattern:?}"),
            Self::Run { pattern, with } => {
                let list =
                    |flags: &Vec<String>| flags.iter().fold("with".to_owned(), |all, flag| format!("{all} {flag:?}"));
                write!(f, "run {pattern:?} {{ {} }}", with.iter().map(list).collect::<Vec<_>>().join("; "))
            }
            Self::Read(pattern) => write!(f, "read {pattern:?}"),
            Self::Edit(pattern) => write!(f, "edit {pattern:?}"),
            Self::Remove(pattern) => write!(f, "remove {pattern:?}"),
            Self::Fetch(pattern) => write!(f, "fetch {pattern:?}"),
            Self::Mcp { server, tool } if tool == "*" => write!(f, "mcp {server:?}"),
            Self::Mcp { server, tool } => write!(f, "mcp {server:?} {tool:?}"),
            Self::Tool(name) => write!(f, "tool {name:?}"),
            Self::Native(rule) => write!(f, "native {rule:?}"),
            Self::Field { name, regex } => write!(f, "field {name:?} regex={regex:?}"),
        }
    }
}

/// A target as the file spells it, where the usual `run` is a bare string.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum StoredTarget {
    Run(String),
    RunWith { run: String, with: Vec<Vec<String>> },
    Read(String),
    Edit(String),
    Remove(String),
    Fetch(String),
    Mcp { server: String, tool: String },
    Tool(String),
    Native(String),
    Field { name: String, regex: String },
}

impl From<StoredTarget> for Target {
    fn from(stored: StoredTarget) -> Self {
        match stored {
            StoredTarget::Run(pattern) => Self::run(pattern),
            StoredTarget::RunWith { run, with } => Self::Run { pattern: run, with },
            StoredTarget::Read(pattern) => Self::Read(pattern),
            StoredTarget::Edit(pattern) => Self::Edit(pattern),
            StoredTarget::Remove(pattern) => Self::Remove(pattern),
            StoredTarget::Fetch(pattern) => Self::Fetch(pattern),
            StoredTarget::Mcp { server, tool } => Self::Mcp { server, tool },
            StoredTarget::Tool(name) => Self::Tool(name),
            StoredTarget::Native(rule) => Self::Native(rule),
            StoredTarget::Field { name, regex } => Self::Field { name, regex },
        }
    }
}

impl From<Target> for StoredTarget {
    fn from(target: Target) -> Self {
        match target {
            Target::Run { pattern, with } if with.is_empty() => Self::Run(pattern),
            Target::Run { pattern, with } => Self::RunWith { run: pattern, with },
            Target::Read(pattern) => Self::Read(pattern),
            Target::Edit(pattern) => Self::Edit(pattern),
            Target::Remove(pattern) => Self::Remove(pattern),
            Target::Fetch(pattern) => Self::Fetch(pattern),
            Target::Mcp { server, tool } => Self::Mcp { server, tool },
            Target::Tool(name) => Self::Tool(name),
            Target::Native(rule) => Self::Native(rule),
            Target::Field { name, regex } => Self::Field { name, regex },
        }
    }
}
