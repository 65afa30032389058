//! `pepc test`.

use std::path::PathBuf;

use super::status::Status;
use crate::host::parallel::side_by_side;
use crate::host::{Failure, terminal};
use crate::report::test::{self as report, Checked};
use crate::workspace::tests;

/// Run the policy's tests; with --client, on a real client too
///
/// A literal target in a `test` block is an example. One with a wildcard is a claim about every call
/// that it matches, which is proven or refuted with a counterexample.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc test                               Every profile of this repo
  pepc test policies/sre.kdl
  pepc test std:secrets                   A built-in pack's own tests
  pepc test --client \"$(which claude)\"    Approve a client release: no network, no account")]
pub struct Args {
    /// Profiles, or packs as std:NAME [default: all of this repo's profiles]
    #[arg(value_name = "FILE.kdl")]
    files: Vec<PathBuf>,
    /// Also put the examples to this client binary, in a sandbox (Linux, with bubblewrap)
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
    /// Give the client the files in this built folder, in place of a fresh build
    #[arg(long, value_name = "DIR", requires = "client")]
    built: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let profiles = tests::load(&args.files, args.client.is_some())?;
    let mut has_failed = false;
    for (builds, (results, unreached)) in profiles.iter().zip(side_by_side(&profiles, |builds| tests::review(builds))) {
        let Some(first) = builds.first() else { continue };
        let profile = &first.policy.profile;
        terminal::print(&report::failures(profile, &results, builds.len()))?;
        terminal::print(&report::summary(profile, &first.policy.tests, &results, &unreached))?;
        has_failed |= !results.iter().all(Checked::holds);
        if let Some(client) = &args.client {
            let trials = tests::on_client(client, args.built.as_deref(), builds, &results)?;
            terminal::print(&report::trials(profile, &trials))?;
            has_failed |= !trials.agree();
        }
    }
    Ok(Status::failed_if(has_failed))
}
