//! `pepc import`.

use std::path::PathBuf;

use super::Status;
use crate::compile::import;
use crate::host::{Failure, files, terminal};
use crate::source::json;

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
    let (settings, findings) = json::parse(&files::read_source(&args.file)?);
    let Some(settings) = settings.filter(|_| !findings.iter().any(|finding| finding.is_error())) else {
        return Err(findings.into());
    };
    terminal::print_data(&import::policy_text(&settings)?)?;
    Ok(Status::Success)
}
