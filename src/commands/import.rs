//! `pepc import`.

use std::path::PathBuf;

use super::status::Status;
use crate::client::settings::Scope;
use crate::host::{Failure, terminal};
use crate::workspace::import;

/// Turn a settings file into a policy that builds to the same settings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mkdir policies && pepc import managed-settings.json > policies/default.kdl
  pepc diff managed-settings.json policies/default.kdl    Confirm that nothing changed")]
pub struct Args {
    /// A settings file. managed-settings.json comes with its drop-ins
    #[arg(value_name = "FILE.json")]
    file: PathBuf,
    /// Whose settings a JSON file holds: managed, project or user [default: what its path shows, or managed]
    #[arg(long, hide_possible_values = true)]
    scope: Option<Scope>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    terminal::print_data(&import::policy_text(&args.file, args.scope)?)?;
    Ok(Status::Success)
}
