//! `pepc test`.

use std::path::PathBuf;

use super::arguments::path_or_profile;
use super::status::Status;
use crate::host::{Failure, terminal};
use crate::parallel::side_by_side;
use crate::report::test_data::{ProfileTests, TestRun};
use crate::report::{secrecy, test as report};
use crate::workspace::tests;

/// Run the policy's tests
#[derive(clap::Args)]
#[command(after_help = "\
In a `test` block, a literal call is an example. A call with a wildcard is a claim about every call
that it matches: pepc proves it, or shows a counterexample.

Examples:
  pepc test                               Every profile of this repo
  pepc test sre                           One profile
  pepc test --client \"$(which claude)\"    On a real client too, with no network or account")]
pub struct Args {
    /// Profiles by name or as .kdl files, or packs as std:NAME [default: all of this repo's profiles]
    #[arg(value_name = "PROFILE", value_parser = path_or_profile())]
    files: Vec<PathBuf>,
    /// Also put the examples to this client binary, in a sandbox (Linux, with bubblewrap)
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
    /// Give the client the files in this built folder, in place of a fresh build
    #[arg(long, value_name = "DIR", requires = "client")]
    built: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Junit,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let profiles = tests::load(&args.files, args.client.is_some())?;
    // A trial takes a while, so people get each result as it comes.
    let tell = |text: String| if args.format == Format::Human { terminal::print(&text) } else { Ok(()) };
    let mut run = TestRun::default();
    for (builds, (results, unreached)) in profiles.iter().zip(side_by_side(&profiles, |builds| tests::review(builds))) {
        let Some(first) = builds.first() else { continue };
        let (profile, all) = (&first.policy.profile, tests::on_any_platform(builds));
        tell(
            report::failures(profile, &results, builds.len()) + &report::summary(profile, &all, &results, &unreached),
        )?;
        let mut of_profile = ProfileTests::new(profile, &all, &results, &unreached);
        if let Some(client) = &args.client {
            let trials = tests::on_client(client, args.built.as_deref(), builds, &results)?;
            tell(report::trials(profile, &trials))?;
            of_profile.add_trials(&trials);
        }
        run.profiles.push(of_profile);
    }
    run.passed = run.profiles.iter().flat_map(|profile| &profile.tests).all(|test| test.passed);
    match args.format {
        Format::Human => {}
        Format::Json => terminal::print_data(&secrecy::json(&run))?,
        Format::Junit => terminal::print_data(&run.junit())?,
    }
    Ok(Status::failed_if(!run.passed))
}
