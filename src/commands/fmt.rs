//! `pepc fmt`.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Status;
use crate::host::repo::{self, Repo};
use crate::host::{Failure, files, terminal};
use crate::policy::kdl;
use crate::source::printable;

/// Lay policy files out in the standard way, keeping every comment
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc fmt                                Format this repo's profiles and parts
  pepc fmt --check                        In CI: fail if any file would change")]
pub struct Args {
    /// KDL files, or folders of them [default: this repo's policies]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let roots = if args.paths.is_empty() { vec![Repo::current()?.policies()] } else { args.paths };
    let (mut changes, mut findings) = (Vec::new(), Vec::new());
    for root in &roots {
        for path in policy_files(root)? {
            let source = files::read_source(&path)?;
            let faults_before = findings.len();
            kdl::parse(&source, &mut findings);
            let formatted = (findings.len() == faults_before).then(|| kdl::format(&source.text));
            changes.extend(formatted.filter(|text| *text != source.text).map(|text| (path, source.encode(&text))));
        }
    }
    if !findings.is_empty() {
        return Err(findings.into());
    }
    for (path, bytes) in &changes {
        if !args.check {
            files::rewrite(path, bytes).map_err(Failure::io("write", path))?;
        }
        let verb = if args.check { "needs `pepc fmt`:" } else { "formatted" };
        terminal::print(&format!("{verb} {}\n", printable(&path.to_string_lossy())))?;
    }
    Ok(Status::failed_if(args.check && !changes.is_empty()))
}

fn policy_files(root: &Path) -> Result<Vec<PathBuf>, Failure> {
    if root.is_file() && !repo::is_kdl(root) {
        return Err(Failure::Usage(format!("{} is not a .kdl file, and only those can be formatted", root.display())));
    }
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut paths = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let path = entry.map_err(|error| Failure::io("read", root)(error.into()))?.into_path();
        paths.extend(Some(path).filter(|path| repo::is_kdl(path) && path.is_file()));
    }
    Ok(paths)
}
