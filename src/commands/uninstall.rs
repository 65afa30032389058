//! `pepc uninstall`.

use std::path::PathBuf;

use super::install::listed;
use super::status::Status;
use crate::fleet::{Change, Root, uninstall};
use crate::host::Failure;
use crate::host::terminal::{self, GOOD};
use crate::source::printable;

/// Take the installed policy off this machine
#[derive(clap::Args)]
#[command(after_help = "\
It removes what `pepc install` wrote, and puts back the .before-pepc copies. Logs stay.

Examples:
  sudo pepc uninstall                 From this machine
  pepc uninstall --root /mnt/image    From an image")]
pub struct Args {
    /// Work on the machine that is laid out under this folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let done = uninstall::run(&Root::new(args.root.as_deref())?)?;
    let ending = match &done.still_hooked_by {
        Some(source) => format!("{} still runs the hook. Remove it, and run this again.", printable(source)),
        None if done.changes.iter().all(|(change, _)| *change == Change::Kept) => {
            "Nothing of pepc's is installed.".into()
        }
        None => format!("{GOOD}Uninstalled{GOOD:#}."),
    };
    terminal::print(&format!("{}{ending}\n", listed(&done.changes)))?;
    Ok(Status::failed_if(done.still_hooked_by.is_some()))
}
