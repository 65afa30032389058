//! `pepc show`.

use std::path::PathBuf;

use super::status::Status;
use crate::host::{Failure, terminal};
use crate::report::secrecy;
use crate::workspace::show;

/// List the rules that a profile ends up with, or for a repo, which profile has which rule
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc show policies/sre.kdl              With patterns, owners, controls and waivers
  pepc show std:git-safety                A built-in pack's real patterns
  pepc show . --format csv > rules.csv    Rules by profile, for an auditor")]
pub struct Args {
    /// A profile, a pack as std:NAME, a repo, or REF:PATH [default: the repo around this folder]
    policy: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Markdown,
    Csv,
    Json,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let inventory = show::inventory(args.policy.as_deref())?;
    match args.format {
        Format::Human => terminal::print(&inventory.human())?,
        Format::Markdown => terminal::print_data(&inventory.grid().markdown())?,
        Format::Csv => terminal::print_data(&inventory.grid().csv())?,
        Format::Json => terminal::print_data(&secrecy::json(&inventory))?,
    }
    Ok(Status::Success)
}
