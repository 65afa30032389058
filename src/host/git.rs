//! Files as a git ref has them. Nothing is checked out, and the work tree is not touched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::{fs, io};

use super::Shown;
use super::files::{self, Disk, FileTree};
use super::links::LinkWalk;

/// The disk, with the work tree of one git repository replaced by a commit and those of its submodules.
pub struct Snapshot {
    commit: Commit,
    /// The files that were read from the disk, since they lie outside the repository.
    unversioned: Mutex<BTreeSet<PathBuf>>,
}

struct Commit {
    /// The top of its work tree, with no links on the way.
    top: PathBuf,
    /// By their paths on the disk.
    entries: BTreeMap<PathBuf, Entry>,
}

enum Entry {
    File {
        id: String,
        size: u64,
        is_link: bool,
    },
    /// Listed when something in it is first wanted.
    Submodule {
        id: String,
        commit: OnceLock<Result<Commit, String>>,
    },
}

impl Snapshot {
    /// The tree that `reference` names in the git repository around `folder`. Before the first commit,
    /// `HEAD` is an empty tree.
    pub fn of(reference: &str, folder: &Path) -> io::Result<Self> {
        let folder = Path::new(".").join(folder);
        let way_up = text(git(&folder, &["rev-parse", "--show-cdup"])?);
        let top = follow(&folder.join(way_up.trim_end()), &|path| fs::read_link(path))?;
        let commit = match git(&top, &["rev-parse", "--verify", "--quiet", "--end-of-options", reference]) {
            Ok(id) => Commit::list(&top, text(id).trim_end())?,
            Err(_) if reference == "HEAD" => Commit { top, entries: BTreeMap::new() },
            Err(_) => return Err(io::Error::other("git knows no such ref (a shallow clone may need `git fetch`)")),
        };
        Ok(Self { commit, unversioned: Mutex::default() })
    }

    /// Whether the commit itself has something at `path`.
    pub fn tracks(&self, path: &Path) -> bool {
        !matches!(self.locate(path), Ok((_, None))) && self.exists(path)
    }

    /// Where `path` leads, and the commit that holds that place; `None` outside the repository.
    fn locate(&self, path: &Path) -> io::Result<(PathBuf, Option<&Commit>)> {
        let real = follow(path, &|step| match self.commit.holder(step.parent().unwrap_or(step))? {
            None => fs::read_link(step),
            Some(commit) => match commit.entries.get(step) {
                Some(Entry::File { is_link: true, .. }) => Ok(text(commit.read(step)?).into()),
                _ => Err(io::ErrorKind::InvalidInput.into()),
            },
        })?;
        let holder = self.commit.holder(&real)?;
        Ok((real, holder))
    }
}

impl FileTree for Snapshot {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.locate(path)? {
            (real, Some(commit)) => commit.read(&real),
            (real, None) => {
                let bytes = Disk.read(&real)?;
                self.unversioned.lock().expect("nothing panics under the lock").insert(path.into());
                Ok(bytes)
            }
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names: BTreeSet<PathBuf> = match self.locate(folder)? {
            (real, Some(commit)) => commit.below(&real).filter_map(|rest| Some(rest.iter().next()?.into())).collect(),
            (real, None) => Disk.list(&real)?.iter().filter_map(|path| Some(path.file_name()?.into())).collect(),
        };
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }

    /// What cannot be looked at may exist, so that it is read, and the cause is reported.
    fn exists(&self, path: &Path) -> bool {
        match self.locate(path) {
            Ok((real, Some(commit))) => commit.below(&real).next().is_some(),
            Ok((real, None)) => Disk.exists(&real),
            Err(_) => true,
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        match self.locate(path) {
            Ok((real, Some(commit))) => commit.below(&real).any(|rest| rest.file_name().is_some()),
            Ok((real, None)) => Disk.is_folder(&real),
            Err(_) => false,
        }
    }

    fn is_history(&self) -> bool {
        true
    }

    fn unversioned(&self) -> Vec<PathBuf> {
        self.unversioned.lock().expect("nothing panics under the lock").iter().cloned().collect()
    }
}

impl Commit {
    fn list(top: &Path, id: &str) -> io::Result<Self> {
        let listing = text(git(top, &["ls-tree", "-r", "-l", "-z", "--full-tree", id])?);
        let entries = listing.split('\0').filter_map(listed).map(|(path, entry)| (top.join(path), entry));
        Ok(Self { top: top.into(), entries: entries.collect() })
    }

    /// This commit, or that of the innermost submodule at or around `path`. `None` outside the work tree.
    fn holder(&self, path: &Path) -> io::Result<Option<&Self>> {
        if !path.starts_with(&self.top) {
            return Ok(None);
        }
        let Some((top, Entry::Submodule { id, commit })) =
            path.ancestors().find_map(|it| self.entries.get_key_value(it))
        else {
            return Ok(Some(self));
        };
        let missing = |_| {
            let name = top.strip_prefix(&self.top).unwrap_or(top).shown();
            format!(
                "the submodule {name} lacks its commit {id}; run `git submodule update --init`, and `git fetch` in it"
            )
        };
        let commit = commit.get_or_init(|| Self::list(top, id).map_err(missing));
        commit.as_ref().map_err(|cause| io::Error::other(cause.as_str()))?.holder(path)
    }

    /// The paths of the entries at or below `path`, from there.
    fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.entries.range(path.to_path_buf()..).map_while(move |(entry, _)| entry.strip_prefix(path).ok())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(Entry::File { id, size, .. }) = self.entries.get(path) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        files::check_size(*size)?;
        git(&self.top, &["cat-file", "blob", id])
    }
}

/// One line of `ls-tree -l`: mode, type, id, size, a tab and the path.
fn listed(line: &str) -> Option<(&str, Entry)> {
    const LINK_MODE: &str = "120000";
    let (facts, path) = line.split_once('\t')?;
    let entry = match facts.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "commit", id, _] => Entry::Submodule { id: id.into(), commit: OnceLock::new() },
        [mode, _, id, size] => Entry::File { id: id.into(), size: size.parse().ok()?, is_link: mode == LINK_MODE },
        _ => return None,
    };
    Some((path, entry))
}

fn follow(path: &Path, read_link: &dyn Fn(&Path) -> io::Result<PathBuf>) -> io::Result<PathBuf> {
    let mut walk = LinkWalk::default();
    walk.follow_with(&std::path::absolute(Path::new(".").join(path))?, &mut |_| {}, read_link);
    if walk.has_looped { Err(io::Error::other("its symlinks form a loop")) } else { Ok(walk.reached) }
}

fn git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    // In a git hook `GIT_DIR` is set, and would be taken for that of a submodule too.
    let output =
        Command::new("git").args(arguments).current_dir(folder).env_remove("GIT_DIR").stdin(Stdio::null()).output();
    let output = output.map_err(|error| io::Error::other(format!("git does not run: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(text(output.stderr).trim_end().trim_start_matches("fatal: ")));
    }
    Ok(output.stdout)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}
