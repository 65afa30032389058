//! The command line: one file for each subcommand.

mod arguments;
mod build;
mod check;
mod completions;
mod diff;
mod doctor;
mod explain;
mod fmt;
pub mod hook;
mod import;
mod init;
mod install;
mod lints;
mod lsp;
mod report;
mod schema;
mod serve;
mod show;
mod status;
mod suggest;
mod test;
mod trial_driver;
mod uninstall;

use std::ffi::OsString;

use clap::Parser;
use status::Status;

use crate::host::Failure;
use crate::host::terminal;

/// Check Claude Code settings, compile a policy to managed settings, and enforce it with a hook.
#[derive(Parser)]
#[command(name = "pepc", version, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    Check(check::Args),
    Import(import::Args),
    Init(init::Args),
    Build(build::Args),
    Test(test::Args),
    Show(show::Args),
    Fmt(fmt::Args),
    Diff(diff::Args),
    Install(install::Args),
    Doctor(doctor::Args),
    Uninstall(uninstall::Args),
    Explain(explain::Args),
    Report(report::Args),
    Suggest(suggest::Args),
    Hook(hook::Args),
    Serve(serve::Args),
    Lsp(lsp::Args),
    Lints(lints::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    TrialDriver(trial_driver::Args),
}

const EXAMPLES: &str = "\
Start here:
  pepc check .claude/settings.json     Lint the settings that you have
  pepc init fleet && cd fleet          Write a policy
  pepc build                           Check it, test it and write out/
  pepc diff                            Review a change
  sudo pepc install out/default/linux  Roll it out
  pepc explain --run 'git push -f'     Investigate a refusal

Exit codes: 0 success, 1 findings or a failed check, 2 a wrong call or an unreadable file.";

pub fn run(arguments: impl IntoIterator<Item = OsString>) -> Status {
    let result = match Command::parse_from(arguments) {
        Command::Init(args) => init::run(args),
        Command::Build(args) => build::run(args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Test(args) => test::run(args),
        Command::Show(args) => show::run(args),
        Command::Report(args) => report::run(args),
        Command::Suggest(args) => suggest::run(args),
        Command::Import(args) => import::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => uninstall::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Lints(args) => lints::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
        Command::TrialDriver(args) => trial_driver::run(args),
    };
    result.unwrap_or_else(|failure| match failure {
        Failure::Usage(message) => {
            terminal::error(&message);
            Status::Unusable
        }
        Failure::Findings(diagnostics) => {
            terminal::warn(&crate::report::human(&diagnostics));
            Status::Failed
        }
    })
}
