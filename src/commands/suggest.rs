//! `pepc suggest`.

use std::path::PathBuf;

use super::status::Status;
use crate::host::Failure;
use crate::host::terminal::{self, Progress};
use crate::workspace::suggest;

/// Print `pass` rules that let the logged work through a policy's default
///
/// The output is a KDL part, to review and then `use`. Calls that a deny or an ask stops play no part in
/// it. A LOG is whatever `pepc report` reads; an audit log needs no content.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc suggest policies/strict.kdl logs/ > everyday.kdl
  pepc suggest policies/default.kdl ~/.claude/projects      From your own past sessions")]
pub struct Args {
    /// The profile that has, or is to get, `default=deny`
    policy: PathBuf,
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
