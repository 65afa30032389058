//! `pepc fmt`.

use std::path::PathBuf;

use super::status::Status;
use crate::host::{Failure, Shown, files, terminal};
use crate::source::{Source, printable};
use crate::workspace::format;
use crate::workspace::repo::Repo;

/// Format policy files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc fmt                                Format this repo's profiles and parts
  pepc fmt --check                        In CI: fail if any file would change")]
pub struct Args {
    /// KDL files, folders of them, or `-` to print standard input formatted [default: this repo's policies]
    paths: Vec<PathBuf>,
    /// With `-` for standard input, the path that its text stands in for
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    if let Some((path, bytes)) = files::piped(&args.paths, args.stdin_filename)? {
        let source = Source::decode(path.to_string_lossy(), &bytes)?;
        let text = format::formatted(&source)?;
        if !args.check {
            terminal::print_data(&text)?;
        }
        return Ok(Status::failed_if(args.check && text != source.text));
    }
    let roots = if args.paths.is_empty() { vec![Repo::current()?.policies()] } else { args.paths };
    let changes = format::unformatted(&roots)?;
    if !args.check {
        files::sweep_beside(changes.iter().map(|(path, _)| path));
    }
    for (path, bytes) in &changes {
        if !args.check {
            files::rewrite(path, bytes).map_err(Failure::io("write", path))?;
        }
        let verb = if args.check { "needs `pepc fmt`:" } else { "formatted" };
        terminal::print(&format!("{verb} {}\n", printable(&path.shown())))?;
    }
    Ok(Status::failed_if(args.check && !changes.is_empty()))
}
