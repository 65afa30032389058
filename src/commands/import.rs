//! `pepc import`.

use std::path::PathBuf;

use super::status::Status;
use crate::compile::import;
use crate::host::settings::Settings;
use crate::host::{Failure, files, terminal};

/// Print a settings file as a KDL policy that builds to the same settings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mkdir policies && pepc import managed-settings.json > policies/default.kdl
  pepc diff managed-settings.json policies/default.kdl      Confirm that nothing changed")]
pub struct Args {
    #[arg(value_name = "FILE.json")]
    file: PathBuf,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let settings = Settings::read(&[args.file], &files::read)?.merged()?;
    terminal::print_data(&import::policy_text(&settings)?)?;
    Ok(Status::Success)
}
