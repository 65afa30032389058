//! `pepc hook`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args as _, FromArgMatches};

use super::status::Status;
use crate::host::Failure;
use crate::pep;

/// Answer one hook event (the client runs this)
#[derive(clap::Args)]
#[command(after_help = "\
It reads the event from standard input, and prints a deny, an ask or `{}`. If it cannot decide, it
denies a tool call as \"policy unavailable\". `pepc build` registers it in the settings.

Examples:
  pepc hook --table out/default/linux/pep-table.json < event.json

To try a call by hand, use `pepc explain`.")]
pub struct Args {
    /// The decision table, a built pep-table.json
    #[arg(long, value_name = "FILE")]
    table: PathBuf,
    /// The event that is expected, so that unreadable input is still answered in the right form
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    pep::hook::run(&args.table, args.event.as_deref())
}

/// Runs the hook, and does not return, if the command line is for it. Every tool call comes this way, so
/// the spelling that `build` registers skips the argument parser, which would add a third to the time.
pub fn intercept() {
    let arguments: Vec<_> = std::env::args_os().collect();
    let [_, command, options @ ..] = arguments.as_slice() else { return };
    if command != "hook" {
        return;
    }
    match options {
        [flag, table] if flag == "--table" && !is_flag(table) => pep::hook::run(Path::new(table), None),
        [flag, table, event_flag, event] if flag == "--table" && event_flag == "--event" && !is_flag(event) => {
            pep::hook::run(Path::new(table), event.to_str())
        }
        _ => refuse_if_wrong(options),
    }
}

fn is_flag(argument: &OsString) -> bool {
    argument.as_encoded_bytes().starts_with(b"-")
}

/// A client needs an answer in its own form; a person at a terminal gets the usual message.
#[cold]
fn refuse_if_wrong(options: &[OsString]) {
    let command = Args::augment_args(clap::Command::new("hook").no_binary_name(true));
    let parsed = command.try_get_matches_from(options).and_then(|matches| Args::from_arg_matches(&matches));
    if let Err(error) = parsed
        && error.use_stderr()
        && !io::stdin().is_terminal()
    {
        let event = options.iter().skip_while(|option| *option != "--event").nth(1).and_then(|event| event.to_str());
        let problem = format!("wrong command line ({}); use `pepc hook --table FILE [--event NAME]`", error.kind());
        pep::hook::refuse_command_line(&problem, event);
    }
}
