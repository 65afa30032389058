//! What git's own files say of a repository. No program is started.

use std::fs;
use std::path::{Path, PathBuf};

/// Git's files of one line are far shorter.
const MAX_FILE: u64 = 1 << 20;

/// One checkout: the main one, or a linked worktree.
pub struct Checkout<'a> {
    root: &'a Path,
    git_folder: PathBuf,
}

impl<'a> Checkout<'a> {
    pub fn holding(folder: &'a Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(root: &'a Path) -> Option<Self> {
        let mut git_folder = root.join(".git");
        if !fs::metadata(&git_folder).ok()?.is_dir() {
            git_folder = fs::canonicalize(root.join(read(&git_folder)?.strip_prefix("gitdir:")?.trim())).ok()?;
        }
        Some(Self { root, git_folder })
    }

    /// The git folder that all the repository's checkouts share.
    fn common_folder(&self) -> &Path {
        let worktrees = self.git_folder.parent().filter(|parent| parent.ends_with("worktrees"));
        match worktrees.and_then(Path::parent) {
            Some(common) if !self.git_folder.ends_with(".git") => common,
            _ => &self.git_folder,
        }
    }
}

/// The folders that are `project` in the other checkouts of its repository.
pub fn worktrees(project: &str) -> Option<Vec<String>> {
    let checkout = Checkout::holding(Path::new(project))?;
    let common = checkout.common_folder();
    let records = fs::read_dir(common.join("worktrees")).ok()?;
    let mut roots: Vec<_> = records.filter_map(|record| linked_root(&record.ok()?.path())).collect();
    if common != checkout.git_folder {
        // Any folder can claim to be a worktree. The repository must agree.
        if !roots.contains(&fs::canonicalize(checkout.root).ok()?) {
            return None;
        }
        if common.ends_with(".git") {
            roots.extend(common.parent().map(Path::to_owned));
        }
    }
    let within = Path::new(project).strip_prefix(checkout.root).ok()?;
    Some(roots.iter().map(|root| root.join(within).to_string_lossy().into_owned()).collect())
}

/// The worktree that a record in `.git/worktrees` names, if that worktree names the record in turn.
fn linked_root(record: &Path) -> Option<PathBuf> {
    let root = fs::canonicalize(record.join(read(&record.join("gitdir"))?.trim()).parent()?).ok()?;
    if Checkout::at(&root)?.git_folder == fs::canonicalize(record).ok()? { Some(root) } else { None }
}

/// Only a regular file, since opening a pipe would wait.
fn read(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_file() && metadata.len() <= MAX_FILE { fs::read_to_string(path).ok() } else { None }
}
