//! `pepc report`.

use std::path::PathBuf;

use clap::ValueEnum;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::arguments::path_or_profile;
use super::status::Status;
use crate::host::Failure;
use crate::host::terminal::{self, Progress};
use crate::report::census::{self, Grouping};
use crate::report::secrecy;
use crate::workspace::census::{Options, take};
use crate::workspace::selection::Selection;

/// Count what was stopped in the logs
#[derive(clap::Args)]
#[command(after_help = "\
A LOG is an audit log, one of the client's transcripts or a file of hook events, plain or gzipped.
A folder stands for the .jsonl files below it, and `-` for standard input. Each call counts once.

Examples:
  pepc report ~/.local/state/pepc    This account's own log, by rule
  pepc report logs/ --by user --since 7d
  pepc report logs/ --policy .       Also unused rules, and machines with an old build
  pepc report logs/ --format html > report.html")]
pub struct Args {
    /// Log files, or folders of them
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// What the rows count by
    #[arg(long, value_enum, default_value_t)]
    by: Grouping,
    /// Leave out earlier calls: a date, a time such as 2027-03-01T14:00:00Z, or an age such as 12h, 7d or 4w
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// The profile or repo that should be in force. It also judges calls that have no record
    #[arg(long, value_parser = path_or_profile())]
    policy: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Csv,
    Html,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let policies = args.policy.map(|path| Selection::open(&path)?.load()).transpose()?.unwrap_or_default();
    let mut groupings = vec![args.by];
    if args.format == Format::Html {
        groupings.extend(Grouping::value_variants().iter().filter(|by| **by != args.by));
    }
    let mut progress = Progress::start();
    let options = Options { groupings, since: args.since, policies: &policies };
    let census = take(&args.logs, &options, &mut |calls| progress.show(format_args!("read {calls} calls")))?;
    drop(progress);
    match args.format {
        Format::Human => terminal::print(&census.human())?,
        Format::Json => terminal::print_data(&secrecy::json(&census))?,
        Format::Html => terminal::print_data(&census::html(&census))?,
        Format::Csv => {
            terminal::print_data(&census.csv())?;
            terminal::warn(&census.unusable.as_warning());
        }
    }
    Ok(Status::Success)
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let start_of_day = || TimeZone::UTC.to_timestamp(text.parse::<Date>().ok()?.into()).ok();
    let ago = || {
        let (unit, minutes) =
            [('m', 1), ('h', 60), ('d', 24 * 60), ('w', 7 * 24 * 60)].into_iter().find(|it| text.ends_with(it.0))?;
        let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
        Timestamp::now().checked_sub(SignedDuration::from_mins(i64::from(count) * minutes)).ok()
    };
    // A date would also parse from a time with no zone, and lose its hour.
    let day = if text.contains(':') { None } else { start_of_day() };
    text.parse()
        .ok()
        .or(day)
        .or_else(ago)
        .ok_or("write a date (2027-03-01), a time (2027-03-01T14:00:00Z) or an age (12h, 7d, 4w)")
}
