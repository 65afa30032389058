//! `pepc diff`.

mod pairs;
mod replay;
mod side;

use std::path::PathBuf;

use super::Status;
use crate::host::{Failure, terminal};
use crate::report::diff::{self, Report};

/// Show what a change makes possible, with an example call for each difference
///
/// Each side is a policy (.kdl), a settings file (.json), a policy repo, a built folder (out/, one
/// profile's or one platform's), a git ref, or REF:PATH. Rules are compared by the calls that they
/// match, so a reordering or another spelling is no change.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc diff                               HEAD against the work tree
  pepc diff origin/main --fail-on widen   The merge gate
  pepc diff origin/main --format markdown > comment.md
  pepc diff old.json new.json
  pepc diff HEAD .claude/settings.json    One file against its last commit
  pepc diff --replay ~/.claude/projects   What the change would have done to past calls")]
pub struct Args {
    /// What is in force now [default: HEAD]
    old: Option<PathBuf>,
    /// What would replace it [default: this repo's work tree]
    new: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit 1 on such a change
    #[arg(long, value_enum)]
    fail_on: Option<Gate>,
    /// Judge past calls on both sides: audit logs with content, the client's transcripts, or folders of them
    #[arg(long, value_name = "FILE", num_args = 1..)]
    replay: Vec<PathBuf>,
    /// End with the text diff of the built files
    #[arg(long)]
    text: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    /// For a pull request comment
    Markdown,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Gate {
    /// One that widens, or of which pepc cannot tell
    Widen,
    /// Any at all
    Change,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let (old, new) = side::load(args.old.as_deref(), args.new.as_deref())?;
    let pairs = pairs::of(&old, &new)?;

    let changes = pairs::changes(&pairs);
    let compared = pairs.iter().zip(changes).map(|(pair, changes)| (pair.profile(), pair.platform(), changes));
    let mut report = Report::new(&old.name, &new.name, compared.collect());
    if !args.replay.is_empty() {
        report.replay = Some(replay::run(&args.replay, &pairs)?);
    }
    if args.text {
        report.text = Some(pairs.iter().map(pairs::Pair::text_diff).collect());
    }

    match args.format {
        Format::Human => terminal::print(&diff::human(&report))?,
        Format::Markdown => terminal::print_data(&diff::markdown(&report))?,
        Format::Json => terminal::print_data(&diff::json(&report))?,
    }
    Ok(Status::failed_if(match args.fail_on {
        None => false,
        Some(Gate::Widen) => report.changes.iter().any(|listed| listed.change.direction.may_widen()),
        Some(Gate::Change) => !report.changes.is_empty(),
    }))
}
