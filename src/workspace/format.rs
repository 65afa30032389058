//! Finds the policy files that are not laid out in the standard way.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::repo;
use crate::host::{Failure, Shown, files};
use crate::policy::kdl;
use crate::source::{Diagnostic, Source};

/// Each such file at or below `roots`, with the bytes that it should have. It fails if any file does not parse.
pub fn unformatted(roots: &[PathBuf]) -> Result<Vec<(PathBuf, Vec<u8>)>, Failure> {
    let (mut changes, mut findings) = (Vec::new(), Vec::new());
    for root in &files::expand_wildcards(roots) {
        for path in policy_files(root)? {
            let source = files::read_source(&path, &files::read)?;
            match formatted(&source) {
                Ok(text) if text == source.text => {}
                Ok(text) => changes.push((path, source.encode(&text))),
                Err(faults) => findings.extend(faults),
            }
        }
    }
    if findings.is_empty() { Ok(changes) } else { Err(findings.into()) }
}

pub fn formatted(source: &Arc<Source>) -> Result<String, Vec<Diagnostic>> {
    let mut findings = Vec::new();
    kdl::parse(source, &mut findings);
    if findings.is_empty() { Ok(kdl::format(&source.text)) } else { Err(findings) }
}

fn policy_files(root: &Path) -> Result<Vec<PathBuf>, Failure> {
    if root.is_file() && !repo::is_kdl(root) {
        return Err(Failure::Usage(format!("{} is not a .kdl file, and only those can be formatted", root.shown())));
    }
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !files::is_hidden(entry.path());
    let mut paths = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        paths.push(entry.map_err(|error| Failure::io("read", root)(error.into()))?.into_path());
    }
    paths.retain(|path| repo::is_kdl(path) && path.is_file());
    Ok(paths)
}
