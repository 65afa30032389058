//! `pepc build`.

use std::path::PathBuf;

use super::arguments::path_or_profile;
use super::status::Status;
use crate::host::files::{Disk, expand_wildcards};
use crate::host::terminal::{self, BAD, GOOD};
use crate::host::{Failure, Shown};
use crate::report;
use crate::source::{Diagnostic, printable};
use crate::workspace::build::{self, Compiled, Plan};
use crate::workspace::repo::Repo;

/// Check and test the profiles, then write the files to deliver
#[derive(clap::Args)]
#[command(after_help = "\
A profile is one team's whole policy: a .kdl file in policies/. If any profile has an error or a
failing test, nothing is written.

Examples:
  pepc build                       Build every profile into out/
  pepc build sre --out /tmp/try    Build one somewhere else
  pepc build --check               In CI: fail if out/ is stale

Next, `pepc diff` shows what your edit changes, and `pepc install` puts a build in force.")]
pub struct Args {
    /// Profiles to build, by name or as .kdl files [default: all of this repo's]
    #[arg(value_name = "PROFILE", value_parser = path_or_profile())]
    files: Vec<PathBuf>,
    /// Where to write [default: the repo's out/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if the output is not up to date
    #[arg(long)]
    check: bool,
    /// Say who enforces each rule, and explain what is left open
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(mut args: Args) -> Result<Status, Failure> {
    args.files = expand_wildcards(&args.files);
    let repo = match args.files.first() {
        None => Repo::current()?,
        Some(first) => Repo::around(&Disk, first.parent().unwrap_or(first))?.unwrap_or(Repo::unconfigured("".as_ref())),
    };
    let compiled = build::compile_all(&if args.files.is_empty() { repo.profiles(&Disk)? } else { args.files.clone() })?;
    terminal::warn(&(report::human(&compiled.findings) + &compiled.failed_tests));
    if let Some(refusal) = refusal(&compiled) {
        terminal::warn(&format!("{BAD}nothing was written{BAD:#}: {refusal}\n"));
        return Ok(Status::Failed);
    }
    let Compiled { profiles, files: built, .. } = compiled;

    let out = args.out.unwrap_or_else(|| repo.out());
    let plan = Plan::new(&out, &built, args.files.is_empty())?;
    let shown = printable(&out.shown()).into_owned();
    if args.check {
        return report_staleness(&plan, &shown);
    }
    plan.apply()?;
    let summary = if args.verbose {
        profiles.iter().map(|builds| report::build::details(builds)).collect::<Vec<_>>().join("\n")
    } else {
        report::build::overview(&profiles, &plan.outcomes())
    };
    let counts = format!(
        "{} written, {} unchanged, {} removed",
        plan.writes.len(),
        built.len() - plan.writes.len(),
        plan.removals.len()
    );
    terminal::print(&format!("{summary}\n{GOOD}built{GOOD:#} {shown}: {counts}\n"))?;
    Ok(Status::Success)
}

/// Why nothing can be built, if so.
fn refusal(compiled: &Compiled) -> Option<&'static str> {
    if compiled.findings.iter().any(|finding| !finding.code.is_ignorable()) {
        Some("repair the errors above")
    } else if compiled.findings.iter().any(Diagnostic::is_error) {
        Some("repair the errors above, or accept one with ignore=\"lint-name\" on its node")
    } else if !compiled.failed_tests.is_empty() {
        Some("the policy fails its own tests")
    } else {
        None
    }
}

fn report_staleness(plan: &Plan<'_>, out: &str) -> Result<Status, Failure> {
    let outdated = plan.writes.iter().map(|(name, _)| format!("  missing or changed: {}\n", printable(name)));
    let stale: String =
        outdated.chain(plan.removals.iter().map(|name| format!("  no longer built: {}\n", printable(name)))).collect();
    if stale.is_empty() {
        terminal::print(&format!("{out} is {GOOD}up to date{GOOD:#}\n"))?;
    } else {
        terminal::print(&format!("{out} is {BAD}stale{BAD:#}\n{stale}Run `pepc build`, and commit the result.\n"))?;
    }
    Ok(Status::failed_if(!stale.is_empty()))
}
