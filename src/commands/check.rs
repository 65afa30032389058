//! `pepc check`.

use std::path::PathBuf;

use super::status::Status;
use crate::client::settings::Scope;
use crate::host::{Failure, files, terminal};
use crate::report::{self, Findings};
use crate::source::{Diagnostic, Severity};
use crate::workspace::check::{self, CheckResult};
use crate::workspace::project::Layers;

/// Find rules and settings that do not do what they seem to
#[derive(clap::Args)]
#[command(after_help = "\
A PATH is a settings file, a .kdl policy, or a folder to search for them. `-` is standard input.
A managed-settings.json is checked together with its managed-settings.d.

Examples:
  pepc check .claude/settings.json       One project's settings
  pepc check . --user --managed          A project, with all the settings that apply to it
  pepc check ~/src --format json         Every settings file in a tree
  pepc check --strict --format github    In CI, with annotations

`pepc lints` lists what it looks for.
Exit codes: 0 passed, 1 errors, 2 a wrong call or an unreadable file.")]
pub struct Args {
    /// What to check [default: the policy repo around the current folder, or its .claude]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Whose settings a JSON file holds: managed, project or user [default: what its path shows, or managed]
    #[arg(long, hide_possible_values = true)]
    scope: Option<Scope>,
    /// With `-` for standard input, the path that its text stands in for
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    layers: Layers,
    /// Apply the repairs that are certain and allow nothing new
    #[arg(long)]
    fix: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Sarif,
    Github,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let CheckResult { files, findings, repaired, mut obstacles } =
        match files::piped(&args.paths, args.stdin_filename.clone())? {
            Some(_) if args.fix => return Err(Failure::Usage("--fix needs a file to write to".into())),
            Some((path, bytes)) => check::of_text(&path, &bytes, args.scope),
            None => check::run(&args.paths, args.scope, &args.layers, args.fix),
        };
    if files > 0 || !findings.is_empty() {
        print(&args, files, &findings, &repaired)?;
    }
    if let Some(last) = obstacles.pop() {
        obstacles.iter().for_each(|obstacle| terminal::error(obstacle));
        return Err(Failure::Usage(last));
    }
    let failing = if args.strict { Severity::Warning } else { Severity::Error };
    Ok(Status::failed_if(findings.iter().any(|finding| finding.severity >= failing)))
}

fn print(args: &Args, files: usize, findings: &[Diagnostic], repaired: &[Diagnostic]) -> Result<(), Failure> {
    let repairs = report::repairs(repaired);
    if args.format == Format::Human {
        let summary = report::summary(files, findings, args.fix);
        return terminal::print(&[report::human(findings), repairs, summary].concat());
    }
    terminal::warn(&repairs);
    let findings = Findings::new(findings);
    terminal::print_data(&match args.format {
        Format::Sarif => report::sarif(&findings),
        Format::Github => report::github(&findings),
        Format::Json | Format::Human => findings.to_json(),
    })
}
