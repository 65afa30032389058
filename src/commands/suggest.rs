//! `pepc suggest`.

use std::path::PathBuf;

use super::arguments::path_or_profile;
use super::status::Status;
use crate::host::Failure;
use crate::host::terminal::{self, Progress};
use crate::workspace::suggest;

/// Propose rules for the logged work that `default=deny` would stop
#[derive(clap::Args)]
#[command(after_help = "\
It prints `pass` rules. Review them, save them as a part, and `use` that in the profile. Calls that
a deny or an ask stops are left out.

Examples:
  pepc suggest policies/next/strict.kdl logs/ > policies/parts/everyday.kdl
  pepc suggest default ~/.claude/projects    From your own past sessions")]
pub struct Args {
    /// The profile that has, or is to get, `default=deny`
    #[arg(value_parser = path_or_profile())]
    policy: PathBuf,
    /// Logs, as `pepc report` takes them
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let mut progress = Progress::start();
    let suggestion =
        suggest::run(&args.policy, &args.logs, &mut |calls| progress.show(format_args!("read {calls} calls")))?;
    drop(progress);
    terminal::warn(&suggestion.unusable.as_warning());
    terminal::print_data(&suggestion.part)?;
    Ok(Status::Success)
}
