//! Puts examples to a real client, with built files in force, and reports what it does.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Built;
use crate::client::{ToolCall, Verdict};
use crate::host::Failure;

/// What `client` does with each example, in the folder and home of [`crate::client::Place::example`].
pub fn run(_client: &Path, _built: &Built, _examples: &[Example]) -> Result<Report, Failure> {
    todo!()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Example {
    Call(ToolCall),
    /// A hook event's input, with its `hook_event_name`.
    Event(serde_json::Value),
}

#[derive(Debug)]
pub struct Report {
    /// The release that the client says it is.
    pub version: String,
    /// What the client printed about its settings.
    pub warnings: Vec<String>,
    /// Where the trial differs from a real machine.
    pub notes: Vec<String>,
    /// One for each example, in order.
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", content = "detail", rename_all = "kebab-case")]
pub enum Outcome {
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

impl Outcome {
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
impl std::fmt::Display for Outcome {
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
