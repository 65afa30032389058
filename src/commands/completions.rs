//! `pepc completions`.

use clap::CommandFactory;

use super::status::Status;
use crate::host::{Failure, terminal};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc completions bash > ~/.local/share/bash-completion/completions/pepc
  pepc completions zsh > ~/.zfunc/_pepc")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    // The generators offer hidden subcommands too.
    let all = super::Command::command();
    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = clap::Command::new("pepc").version(env!("CARGO_PKG_VERSION")).subcommands(public);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "pepc", &mut script);
    terminal::print_data(&String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}
