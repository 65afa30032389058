//! Puts examples to a real client, with built files in force, and reports what it does.
//!
//! Outside, [`run`] lays out a sandbox and starts this same binary in it. Inside, [`driver`] plays both
//! the user and the model. A call that the client lets through has nothing to act on: the sandbox has no
//! shell, no programs and no network, and every path that an example can name is read-only.

mod client_binary;
pub mod driver;
pub mod mcp_stub;
mod model;
mod rehearsal;
mod sandbox;
mod session;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Built;
use crate::client::{ToolCall, Verdict, tools};
use crate::host::Failure;
use driver::Observation;
use rehearsal::Rehearsal;

/// What `client` does with each example, in the folder and home of [`crate::client::CallContext::example`].
pub fn run(client: &Path, built: &Built, examples: &[Example]) -> Result<Report, Failure> {
    if !cfg!(target_os = "linux") {
        return Err(Failure::Usage(
            "`--client` needs Linux and bubblewrap, to keep the client away from your files and network\n\
             Run it in Linux CI, a Linux virtual machine or WSL 2."
                .into(),
        ));
    }
    let client = client_binary::find(client)?;
    let rehearsal = Rehearsal::of(built, examples);
    let found = sandbox::run(&client, &rehearsal, examples)?;

    // A deny on a whole tool removes it. Only a run without the settings tells that from a tool
    // which this client never had.
    let lacked = examples.iter().zip(&found.observations).filter(|(_, seen)| **seen == Observation::NoSuchTool);
    let lacked: Vec<Example> = lacked.map(|(example, _)| example.clone()).collect();
    let mut unmanaged = match lacked.is_empty() {
        true => Vec::new().into_iter(),
        false => sandbox::run(&client, &Rehearsal::unmanaged(), &lacked)?.observations.into_iter(),
    };
    let outcomes = found.observations.into_iter().map(|seen| match seen {
        Observation::Settled(outcome) => outcome,
        Observation::NoSuchTool => match unmanaged.next() {
            Some(Observation::Settled(broken @ Outcome::Broken(_))) => broken,
            Some(Observation::Settled(_)) => Outcome::Denied("the settings remove this tool".into()),
            Some(Observation::NoSuchTool) | None => Outcome::Untestable("this client has no such tool here".into()),
        },
    });
    Ok(Report {
        version: found.version,
        warnings: found.warnings,
        notes: rehearsal.notes,
        outcomes: outcomes.collect(),
    })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Example {
    Call(ToolCall),
    /// A hook event's input, with its `hook_event_name`.
    Event(serde_json::Value),
}

impl Example {
    /// The server and the tool.
    fn mcp_tool(&self) -> Option<(&str, &str)> {
        tools::mcp_parts(&self.call()?.tool_name)
    }

    fn call(&self) -> Option<&ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Event(_) => None,
        }
    }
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
