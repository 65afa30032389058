//! What is put to the client, and what comes back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::client::{ToolCall, Verdict, tools};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Example {
    Call(ToolCall),
    /// What a program does, as the call that would do the same.
    Program(ToolCall),
    /// A hook event's input, with its `hook_event_name`.
    Event(serde_json::Value),
}

impl Example {
    /// The server and the tool.
    pub(super) fn mcp_tool(&self) -> Option<(&str, &str)> {
        tools::mcp_parts(&self.call()?.tool_name)
    }

    pub(super) fn is_program(&self) -> bool {
        matches!(self, Self::Program(_))
    }

    pub(super) fn call(&self) -> Option<&ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Program(_) | Self::Event(_) => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Findings {
    pub version: String,
    pub warnings: Vec<String>,
    pub observations: Vec<Observation>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum Observation {
    Settled(Reaction),
    NoSuchTool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", content = "detail", rename_all = "kebab-case")]
pub enum Reaction {
    /// With the client's words.
    Denied(String),
    /// With the client's reason, if it gave one.
    Prompted(Option<String>),
    WouldRun,
    /// The example cannot be put to a client, for this reason.
    Untestable(String),
    /// The client stopped, hung or would not start, or the hook could not decide.
    Broken(String),
}

impl Reaction {
    /// `None` where the example was not put to the client. Under `default` the client may prompt, or
    /// find the call harmless by itself.
    pub fn agrees_with(&self, verdict: Verdict) -> Option<bool> {
        Some(match self {
            Self::Untestable(_) => return None,
            Self::Broken(_) => false,
            Self::Denied(_) => verdict == Verdict::Deny,
            Self::Prompted(_) => matches!(verdict, Verdict::Ask | Verdict::Default),
            Self::WouldRun => matches!(verdict, Verdict::Allow | Verdict::Default),
        })
    }
}

/// Follows "the client".
impl std::fmt::Display for Reaction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Denied(words) => write!(f, "denied it ({words})"),
            Self::Prompted(Some(reason)) => write!(f, "prompted ({reason})"),
            Self::Prompted(None) => write!(f, "prompted"),
            Self::WouldRun => write!(f, "would run it"),
            Self::Untestable(why) => write!(f, "was not asked: {why}"),
            Self::Broken(why) => write!(f, "gave no verdict: {why}"),
        }
    }
}
