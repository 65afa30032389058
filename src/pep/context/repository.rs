//! What git's own files say of a repository. No program is started.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{read, read_bytes};
use super::git_config::Config;
use super::index;
use super::links::is_remote;
use crate::pattern::remote;

/// The largest index that is read, which lists about two million files.
const MAX_INDEX: u64 = 256 << 20;

/// One checkout: the main one, or a linked worktree.
pub struct Checkout<'a> {
    pub root: &'a Path,
    git_folder: PathBuf,
}

impl<'a> Checkout<'a> {
    pub fn holding(folder: &'a Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(root: &'a Path) -> Option<Self> {
        if is_remote(&root.to_string_lossy()) {
            return None;
        }
        let mut git_folder = root.join(".git");
        if !fs::metadata(&git_folder).ok()?.is_dir() {
            git_folder = resolve(root.join(read(&git_folder)?.strip_prefix("gitdir:")?.trim()))?;
        }
        Some(Self { root, git_folder })
    }

    /// Empty for a detached head, and `None` where it cannot be read.
    pub fn branch(&self) -> Option<Vec<String>> {
        match read(&self.git_folder.join("HEAD"))?.trim().strip_prefix("ref: refs/heads/") {
            // The real one is in a reftable.
            Some(".invalid") => None,
            name => Some(name.into_iter().map(str::to_owned).collect()),
        }
    }

    /// Also one that `git checkout` would make from `origin`.
    pub fn has_branch(&self, name: &str) -> bool {
        let names = [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
        let is_packed = |packed: String| {
            packed
                .lines()
                .filter_map(|line| line.split_once(' '))
                .any(|(_, packed)| names.iter().any(|name| name == packed))
        };
        names.iter().any(|name| self.common_folder().join(name).is_file())
            || read(&self.common_folder().join("packed-refs")).is_some_and(is_packed)
    }

    /// Each as `host/path`, both as it is written and as git rewrites it.
    pub fn remotes(&self, home: Option<&str>) -> Option<Vec<String>> {
        let config = Config::with_global(&self.common_folder().join("config"), home)?;
        let mut urls = Vec::new();
        for (_, url) in config.get("remote", "url").chain(config.get("remote", "pushurl")) {
            urls.push(url.to_owned());
            for key in ["insteadof", "pushinsteadof"] {
                let short_names = config.get("url", key).filter(|(_, short)| url.starts_with(short));
                let longest = short_names.max_by_key(|(_, short)| short.len());
                urls.extend(longest.map(|(long, short)| url.replacen(short, long, 1)));
            }
        }
        Some(urls.iter().map(|url| remote::of_url(url)).collect())
    }

    /// As absolute paths. A split index keeps most of them in a shared one, and every such file is taken to count.
    pub fn tracked(&self) -> Option<Vec<String>> {
        let config = Config::of(&self.common_folder().join("config"), None).unwrap_or_default();
        let is_sha256 = config.get("extensions", "objectformat").any(|(_, format)| format == "sha256");
        let root = self.root.to_string_lossy();
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.git_folder).ok()?.flatten() {
            if entry.file_name() == "index" || entry.file_name().to_string_lossy().starts_with("sharedindex.") {
                let paths = index::paths(&read_bytes(&entry.path(), MAX_INDEX)?, if is_sha256 { 32 } else { 20 })?;
                files.extend(paths.iter().map(|path| [root.trim_end_matches('/'), "/", path].concat()));
            }
        }
        Some(files)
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
        if !roots.contains(&resolve(checkout.root)?) {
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
    let root = resolve(record.join(read(&record.join("gitdir"))?.trim()).parent()?)?;
    if Checkout::at(&root)?.git_folder == resolve(record)? { Some(root) } else { None }
}

fn resolve(path: impl AsRef<Path>) -> Option<PathBuf> {
    if is_remote(&path.as_ref().to_string_lossy()) { None } else { fs::canonicalize(path).ok() }
}
