//! `pepc show`.

use std::path::PathBuf;

use super::arguments::path_or_profile;
use super::status::Status;
use crate::host::{Failure, terminal};
use crate::report::secrecy;
use crate::workspace::show;

/// List a profile's rules, or which profile has which rule
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc show                             A table of rules by profile
  pepc show sre                         Each rule's patterns, its waiver, and who enforces it
  pepc show std:git-safety              The rules of a built-in pack
  pepc show --format csv > rules.csv    For an auditor")]
pub struct Args {
    /// A profile, a pack as std:NAME, a repo, or REF:PATH [default: the repo around this folder]
    #[arg(value_parser = path_or_profile())]
    policy: Option<PathBuf>,
    /// How to print the result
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
