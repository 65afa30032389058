//! Puts examples to a real client, with built files in force, and reports what it does.
//!
//! Outside, [`run`] lays out a sandbox and starts this same binary in it. Inside, [`driver`] plays both
//! the user and the model. A call that the client lets through has nothing to act on: the sandbox has no
//! shell, no programs and no network, and every path that an example can name is read-only.

mod client_binary;
pub mod driver;
mod example;
mod layout;
pub mod mcp_stub;
mod model;
mod sandbox;
mod session;
mod staging;

use std::path::Path;

use super::Built;
use crate::host::Failure;
use example::Observation;
pub use example::{Example, Reaction};
use staging::Staging;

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
    let staging = Staging::of(built, examples);
    let found = sandbox::run(&client, &staging, examples)?;

    // A deny on a whole tool removes it. Only a run without the settings tells that from a tool
    // which this client never had.
    let lacked = examples.iter().zip(&found.observations).filter(|(_, seen)| **seen == Observation::NoSuchTool);
    let lacked: Vec<Example> = lacked.map(|(example, _)| example.clone()).collect();
    let mut unmanaged = Vec::new().into_iter();
    if !lacked.is_empty() {
        unmanaged = sandbox::run(&client, &Staging::unmanaged(), &lacked)?.observations.into_iter();
    }
    let outcomes = found.observations.into_iter().map(|seen| match seen {
        Observation::Settled(outcome) => outcome,
        Observation::NoSuchTool => match unmanaged.next() {
            Some(Observation::Settled(broken @ Reaction::Broken(_))) => broken,
            Some(Observation::Settled(_)) => Reaction::Denied("the settings remove this tool".into()),
            Some(Observation::NoSuchTool) | None => Reaction::Untestable("this client has no such tool here".into()),
        },
    });
    Ok(Report { version: found.version, warnings: found.warnings, notes: staging.notes, outcomes: outcomes.collect() })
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
    pub outcomes: Vec<Reaction>,
}
