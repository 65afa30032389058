//! `pepc lints`.

use strum::VariantNames;

use super::status::Status;
use crate::host::{Failure, terminal};
use crate::lint;
use crate::report::lints;
use crate::source::{Code, nearest};

/// List the lints, or explain one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc lints                      Every lint, with its level
  pepc lints unreachable-allow    What it finds and why, with examples")]
pub struct Args {
    /// The lint to explain
    name: Option<String>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let text = match args.name {
        None => lints::list(),
        Some(name) => {
            lints::page(lint::all().find(|lint| name.parse() == Ok(lint.code)).ok_or_else(|| unknown(&name))?)
        }
    };
    terminal::print_own_words(&text)?;
    Ok(Status::Success)
}

fn unknown(name: &str) -> Failure {
    let advice = match nearest(name, Code::VARIANTS.iter().copied()) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "`pepc lints` lists them all.".into(),
    };
    Failure::Usage(format!("there is no lint `{name}`\n{advice}"))
}
