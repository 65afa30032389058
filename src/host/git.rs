//! Files as a git ref has them. Nothing is checked out, and the work tree is not touched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use super::files::{self, FileTree};

const MAX_LINK_HOPS: usize = 40;
const LINK_MODE: &str = "120000";

/// One commit's tree.
pub struct Snapshot {
    folder: PathBuf,
    /// The top of the work tree.
    top: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
}

struct Blob {
    id: String,
    size: u64,
    is_link: bool,
}

impl Snapshot {
    /// The tree that `reference` names in the git repository around `folder`. Before the first commit,
    /// `HEAD` is an empty tree.
    pub fn of(reference: &str, folder: &Path) -> io::Result<Self> {
        let folder = folder.join(".");
        let way_up = text(git(&folder, &["rev-parse", "--show-cdup"])?);
        let top = fs::canonicalize(folder.join(way_up.trim_end()))?;
        let resolved = git(&folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", reference]);
        let listing = match resolved {
            Ok(id) => git(&folder, &["ls-tree", "-r", "-l", "-z", "--full-tree", text(id).trim_end()])?,
            Err(_) if reference == "HEAD" => Vec::new(),
            Err(_) => return Err(io::Error::other("git knows no such ref (a shallow clone may need `git fetch`)")),
        };
        Ok(Self { folder, top, blobs: text(listing).split('\0').filter_map(listed_blob).collect() })
    }

    /// `path` from the top of the tree, through any symlinks.
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        let outside = || io::Error::other("it is outside the git repository");
        // The way to the work tree is the disk's; the way inside it is the commit's.
        let absolute = std::path::absolute(Path::new(".").join(path))?;
        let entered = absolute.ancestors().filter(|above| fs::canonicalize(above).is_ok_and(|real| real == self.top));
        let top = entered.last().ok_or_else(outside)?;
        let mut pending = absolute.strip_prefix(top).map_err(|_| outside())?.to_path_buf();
        'hop: for _ in 0..MAX_LINK_HOPS {
            let (mut located, mut components) = (PathBuf::new(), pending.components());
            while let Some(component) = components.next() {
                match component {
                    Component::Normal(name) => located.push(name),
                    Component::CurDir => {}
                    Component::ParentDir if located.pop() => {}
                    Component::ParentDir | Component::RootDir | Component::Prefix(_) => return Err(outside()),
                }
                if let Some(link) = self.blobs.get(&located).filter(|blob| blob.is_link) {
                    pending = located.with_file_name(text(self.contents(link)?)).join(components.as_path());
                    continue 'hop;
                }
            }
            return Ok(located);
        }
        Err(io::Error::other("its symlinks form a loop"))
    }

    /// The paths of the files at or below `path`, from there.
    fn below(&self, path: &Path) -> io::Result<impl Iterator<Item = &Path>> {
        let located = self.locate(path)?;
        Ok(self.blobs.range(located.clone()..).map_while(move |(file, _)| file.strip_prefix(&located).ok()))
    }

    fn contents(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        files::check_size(blob.size)?;
        git(&self.folder, &["cat-file", "blob", &blob.id])
    }
}

impl FileTree for Snapshot {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.contents(self.blobs.get(&self.locate(path)?).ok_or(io::ErrorKind::NotFound)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names: BTreeSet<_> = self.below(folder)?.filter_map(|file| file.iter().next()).collect();
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    fn exists(&self, path: &Path) -> bool {
        self.below(path).is_ok_and(|mut files| files.next().is_some())
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.below(path).is_ok_and(|mut files| files.any(|file| file.file_name().is_some()))
    }
}

/// One line of `ls-tree -l`: mode, type, id, size, a tab and the path. A submodule has no size.
fn listed_blob(line: &str) -> Option<(PathBuf, Blob)> {
    let (facts, path) = line.split_once('\t')?;
    let [mode, _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some((path.into(), Blob { id: id.into(), size: size.parse().ok()?, is_link: mode == LINK_MODE }))
}

fn git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new("git").args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    let output = output.map_err(|error| io::Error::other(format!("git does not run: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(text(output.stderr).trim_end().trim_start_matches("fatal: ")));
    }
    Ok(output.stdout)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}
