//! `pepc install`.

use std::path::PathBuf;

use super::status::Status;
use crate::fleet::{Change, Root, install};
use crate::host::terminal::{self, GOOD};
use crate::host::{Failure, Shown};
use crate::source::printable;

/// Put a built profile in force on this machine
#[derive(clap::Args)]
#[command(after_help = "\
It installs the hook's binary, the decision table and the settings. If a step fails, nothing changes.
Settings that pepc did not write are kept as managed-settings.json.before-pepc.

Examples:
  sudo pepc install out/default/linux                               On this machine
  pepc install out/sre/macos --root pkg-root --binary pepc-macos    For a macOS package

Next, `pepc doctor` confirms that the policy is in force.")]
pub struct Args {
    /// One profile's folder for one platform, such as out/default/linux
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Lay the files out under this folder, for an image or a package of any platform
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The pepc to install as the hook; another system needs its own [default: this one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let root = Root::new(args.root.as_deref())?;
    let installed = install::run(&args.folder, &root, args.binary.as_deref()).map_err(|failure| match failure {
        // Only a failed read or write could leave doubt about the machine.
        Failure::Usage(message) if message.starts_with("cannot ") => Failure::Usage(format!(
            "{message}\nNothing was changed. Installing takes free space and, on a machine, root or an administrator."
        )),
        other => other,
    })?;

    let mut text = listed(&installed.changes);
    let what = installed.profile.map_or("the settings".into(), |profile| format!("`{}`", printable(&profile)));
    let option = args.root.map(|root| format!(" --root {}", printable(&root.to_string_lossy()))).unwrap_or_default();
    text += &format!(
        "{GOOD}Installed{GOOD:#} {what} for {}. Confirm that it is in force with `pepc doctor{option}`.\n",
        installed.platform
    );
    terminal::print(&text)?;
    Ok(Status::Success)
}

pub(super) fn listed(changes: &[(Change, PathBuf)]) -> String {
    let line = |(change, path): &(Change, PathBuf)| format!("{change:>9}  {}\n", printable(&path.shown()));
    changes.iter().map(line).collect()
}
