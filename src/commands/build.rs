//! `pepc build`.

use std::path::PathBuf;

use super::Status;
use crate::compile::config::Config;
use crate::compile::{self, Build};
use crate::host::output::{Files, Plan};
use crate::host::parallel::side_by_side;
use crate::host::repo::{self, Repo};
use crate::host::terminal::{self, BAD, GOOD};
use crate::host::{Failure, files};
use crate::report;
use crate::source::{Diagnostic, printable};

/// Check the profiles, run their tests, then write everything or nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc build                              Build every profile of this repo into out/
  pepc build policies/sre.kdl --out /tmp/try
  pepc build --check                      In CI: fail if out/ is stale")]
pub struct Args {
    /// Profiles to build [default: all of this repo's]
    #[arg(value_name = "FILE.kdl")]
    files: Vec<PathBuf>,
    /// Where to write [default: the repo's out/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if the output is not up to date
    #[arg(long)]
    check: bool,
    /// Name every rule in the summary
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let repo = match args.files.first() {
        None => Repo::current()?,
        Some(first) => Repo::around(first.parent().unwrap_or(first))?
            .unwrap_or(Repo { root: PathBuf::new(), config: Config::default() }),
    };
    let paths = if args.files.is_empty() { repo.profiles()? } else { args.files.clone() };
    let Some(Compiled { profiles, built }) = compile_all(&paths)? else { return Ok(Status::Failed) };

    let out = args.out.unwrap_or_else(|| repo.out());
    let plan = Plan::new(&out, &built, args.files.is_empty())?;
    let shown = printable(&out.to_string_lossy()).into_owned();
    if args.check {
        return report_staleness(&plan, &shown);
    }
    plan.apply()?;
    let summaries: Vec<String> = profiles.iter().map(|builds| report::build::summary(builds, args.verbose)).collect();
    let counts = format!(
        "{} written, {} unchanged, {} removed",
        plan.writes.len(),
        built.len() - plan.writes.len(),
        plan.removals.len()
    );
    terminal::print(&format!("{}\n{GOOD}built{GOOD:#} {shown}: {counts}\n", summaries.join("\n")))?;
    Ok(Status::Success)
}

struct Compiled {
    profiles: Vec<Vec<Build>>,
    built: Files,
}

/// `None` after reporting why nothing can be built.
fn compile_all(paths: &[PathBuf]) -> Result<Option<Compiled>, Failure> {
    check_names(paths)?;
    let (mut profiles, mut findings, mut built) = (Vec::new(), Vec::new(), Files::new());
    let check = |path: &PathBuf| -> Result<_, Failure> {
        Ok(compile::check(&files::read_source(path)?, &Repo::config_for(path)?, &files::read, None))
    };
    for checked in side_by_side(paths, check) {
        let (builds, found) = checked?;
        findings.extend(found);
        for build in &builds {
            let place = |name| format!("{}/{}/{name}", build.policy.profile, build.policy.platform);
            match build.files() {
                Ok(files) => built.extend(files.into_iter().map(|(name, bytes)| (place(name), bytes))),
                Err(finding) => findings.push(finding),
            }
        }
        profiles.push(builds);
    }
    let findings = compile::distinct(findings);
    terminal::warn(&report::human(&findings));
    let refusal = if findings.iter().any(|finding| !finding.code.is_ignorable()) {
        "repair the errors above"
    } else if findings.iter().any(Diagnostic::is_error) {
        "repair the errors above, or accept one with ignore=\"lint-name\" on its node"
    } else {
        let failures: String =
            side_by_side(&profiles, |builds| super::test::failures(builds)).into_iter().flatten().collect();
        if failures.is_empty() {
            return Ok(Some(Compiled { profiles, built }));
        }
        terminal::warn(&failures);
        "the policy fails its own tests"
    };
    terminal::warn(&format!("{BAD}nothing was written{BAD:#}: {refusal}\n"));
    Ok(None)
}

/// A profile's name is its folder, on file systems that ignore case too.
fn check_names(paths: &[PathBuf]) -> Result<(), Failure> {
    let name = |path: &PathBuf| path.file_stem().map(|stem| stem.to_string_lossy().to_lowercase());
    for (index, path) in paths.iter().enumerate() {
        let shown = path.display();
        if !repo::is_profile_name(path) {
            let advice =
                "Name a .kdl file whose name does not start with a dot; `pepc import` makes one from settings JSON.";
            return Err(Failure::Usage(format!("{shown} is not a profile\n{advice}")));
        }
        if name(path).is_some_and(|name| name.contains(char::is_control)) {
            return Err(Failure::Usage(format!("the name of {path:?} holds a control character: rename the file")));
        }
        if let Some(twin) = paths[..index].iter().find(|earlier| name(earlier) == name(path)) {
            return Err(Failure::Usage(format!(
                "{} and {shown} would share an output folder: rename one",
                twin.display()
            )));
        }
    }
    Ok(())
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
