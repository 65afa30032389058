//! Puts examples to a real client, with built files in force, and reports what it does.
//!
//! Outside, [`run`] lays out a sandbox and starts this same binary in it. Inside, [`driver`] plays both
//! the user and the model. A call that the client lets through has nothing to act on: the sandbox has no
//! shell, no programs and no network, and every path that an example can name is read-only.
//!
//! `program` claims get a sandbox of their own, with a real shell. There the client runs one fixed script.

mod client_binary;
pub mod driver;
mod example;
mod layout;
pub mod mcp_stub;
mod model;
mod program;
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
    let (programs, calls): (Vec<Example>, Vec<Example>) = examples.iter().cloned().partition(Example::is_program);
    let mut report = try_calls(&client, &Staging::of(built, examples), &calls)?;
    if programs.is_empty() {
        return Ok(report);
    }
    let staging = Staging::for_programs(built);
    let mut of_programs = sandbox::run(&client, &staging, &programs)?.observations.into_iter().map(|seen| match seen {
        Observation::Settled(outcome) => outcome,
        Observation::NoSuchTool => Reaction::Untestable("this client has no shell tool here".into()),
    });
    let mut of_calls = std::mem::take(&mut report.outcomes).into_iter();
    let next = |example: &Example| if example.is_program() { of_programs.next() } else { of_calls.next() };
    report.outcomes = examples.iter().filter_map(next).collect();
    report.notes.extend(staging.notes);
    for (example, outcome) in examples.iter().zip(&report.outcomes) {
        if let (Example::Program(deed), Reaction::Denied(why)) = (example, outcome)
            && why == program::DROPPED
        {
            let file = deed.text("file_path").unwrap_or_default();
            report.notes.push(format!("a program's write to {file} seems to work, and is thrown away"));
        }
    }
    Ok(report)
}

fn try_calls(client: &Path, staging: &Staging, examples: &[Example]) -> Result<Report, Failure> {
    let found = sandbox::run(client, staging, examples)?;

    // A deny on a whole tool removes it. Only a run without the settings tells that from a tool
    // which this client never had.
    let lacked = examples.iter().zip(&found.observations).filter(|(_, seen)| **seen == Observation::NoSuchTool);
    let lacked: Vec<Example> = lacked.map(|(example, _)| example.clone()).collect();
    let mut unmanaged = Vec::new().into_iter();
    if !lacked.is_empty() {
        unmanaged = sandbox::run(client, &Staging::unmanaged(), &lacked)?.observations.into_iter();
    }
    let outcomes = found.observations.into_iter().map(|seen| match seen {
        Observation::Settled(outcome) => outcome,
        Observation::NoSuchTool => match unmanaged.next() {
            Some(Observation::Settled(broken @ Reaction::Broken(_))) => broken,
            Some(Observation::Settled(_)) => Reaction::Denied("the settings remove this tool".into()),
            Some(Observation::NoSuchTool) | None => Reaction::Untestable("this client has no such tool here".into()),
        },
    });
    Ok(Report {
        version: found.version,
        warnings: found.warnings,
        notes: staging.notes.clone(),
        outcomes: outcomes.collect(),
    })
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
