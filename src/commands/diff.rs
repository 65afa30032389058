//! `pepc diff`.

use std::path::{Path, PathBuf};

use super::status::Status;
use crate::host::Failure;
use crate::host::terminal::{self, Progress};
use crate::parallel::side_by_side;
use crate::report::diff::{self, Report};
use crate::report::secrecy;
use crate::source::printable;
use crate::workspace::diff::{Pair, Side, changes, pairs, replay};

/// Show what a change allows or stops, with example calls
#[derive(clap::Args)]
#[command(after_help = "\
A side is a git ref, a .kdl policy, a settings file, a policy repo, a built folder, or REF:PATH.
Rules are compared by the calls that they match, so a new order or spelling is no change.

Examples:
  pepc diff                                  Your edits since the last commit
  pepc diff origin/main --fail-on widen      In CI: fail if something new is allowed
  pepc diff origin/main --format markdown    For a pull request comment
  pepc diff old.json new.json                Two settings files
  pepc diff --replay ~/.claude/projects      What the change would have done to past calls")]
pub struct Args {
    /// What is in force now [default: HEAD]
    old: Option<PathBuf>,
    /// What would replace it [default: this repo's work tree]
    new: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit 1 on a change that may allow more (widen), or on any change (change)
    #[arg(long, value_enum, value_name = "KIND", hide_possible_values = true)]
    fail_on: Option<Gate>,
    /// Judge past calls on both sides, from the client's transcripts or audit logs with content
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
    Markdown,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Gate {
    Widen,
    Change,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let (old, new) = (args.old.as_deref().or(Some(Path::new("HEAD"))), args.new.as_deref());
    let mut sides = side_by_side(&[(old, new), (new, old)], |&(own, other)| Side::load(own, other));
    let (old, new) = (naming_the_ref(sides.remove(0), old)?, naming_the_ref(sides.remove(0), new)?);
    let pairs = pairs(&old, &new)?;

    let changes = changes(&pairs, [&old, &new]);
    let compared = pairs.iter().zip(changes).map(|(pair, changes)| (pair.profile(), pair.platform(), changes));
    let mut report = Report::new(&old.name, &new.name, compared.collect());
    if !args.replay.is_empty() {
        let mut progress = Progress::start();
        let mut show = |calls| progress.show(format_args!("replayed {calls} calls"));
        report.replay = Some(replay(&args.replay, &pairs, &mut show)?);
    }
    if args.text {
        report.text = Some(pairs.iter().map(Pair::text_diff).collect());
    }

    match args.format {
        Format::Human => terminal::print(&diff::human(&report))?,
        Format::Markdown => terminal::print_data(&diff::markdown(&report))?,
        Format::Json => terminal::print_data(&secrecy::json(&report))?,
    }
    Ok(Status::failed_if(match args.fail_on {
        None => false,
        Some(Gate::Widen) => report.changes.iter().any(|listed| listed.change.direction.may_widen()),
        Some(Gate::Change) => !report.changes.is_empty(),
    }))
}

/// Findings at a git ref name files that may be sound on disk.
fn naming_the_ref(side: Result<Side, Failure>, argument: Option<&Path>) -> Result<Side, Failure> {
    if let (Err(Failure::Findings(_)), Some(reference)) = (&side, argument.filter(|path| !path.exists())) {
        terminal::warn(&format!("These files are as {} has them:\n", printable(&reference.to_string_lossy())));
    }
    side
}
