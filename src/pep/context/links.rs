//! The far ends of the paths in one call and in the rules that judge it, for few system calls.

use std::fs;
use std::path::{Path, is_separator};

use rustc_hash::FxHashMap;

use crate::host::links::LinkWalk;
use crate::pattern::drive;

/// After this many names have been looked up in a folder, it is cheaper to list it.
const LOOKUPS_BEFORE_LISTING: usize = 12;
/// The same for a caller that has many names.
const TESTS_BEFORE_LISTING: usize = 2;
/// A folder with more entries is not listed.
const MAX_LISTED: usize = 1024;
/// A longer path is followed from the root, which takes no recursion.
const MAX_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Links {
    /// `None` for one that does not exist, and to which no link leads.
    folders: FxHashMap<String, Option<Box<Folder>>>,
}

struct Folder {
    walk: LinkWalk,
    lookups: usize,
    listing: Listing,
}

enum Listing {
    NotTried,
    Unavailable,
    /// By their names in lower case.
    Entries(FxHashMap<String, Entry>),
}

/// What a folder has under a name. Of two names that differ only in case, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    /// Nothing, or a plain file.
    DeadEnd,
    Folder,
    /// A link, or it is not known.
    Other,
}

impl Links {
    /// `None` where `path` passes through no link.
    pub fn resolve(&mut self, path: &str) -> Option<String> {
        if is_remote(path) {
            return None;
        }
        let walk = if can_be_remembered(path) { self.walk(path)? } else { followed(LinkWalk::default(), path) };
        let far_end = match walk.links {
            // A short name such as `PROGRA~1` is as good as a link.
            0 if cfg!(windows) && path.contains('~') => fs::canonicalize(path).ok()?,
            0 => return None,
            _ => walk.reached,
        };
        let far_end = far_end.to_string_lossy();
        Some(far_end.strip_prefix(r"\\?\").unwrap_or(&far_end).to_owned())
    }

    /// `false` shows that nothing at or below `name` in `folder` passes through a link.
    pub fn may_be_linked(&mut self, folder: &str, name: &str) -> bool {
        let is_open = |it: &mut Folder| it.entry(name, TESTS_BEFORE_LISTING) != Entry::DeadEnd;
        match self.folders.get_mut(folder) {
            Some(known) => known.as_deref_mut().is_some_and(is_open),
            None if cfg!(unix) && folder.starts_with('/') && can_be_remembered(folder) => {
                self.remember(folder).is_some_and(is_open)
            }
            None => true,
        }
    }

    /// `None` where it is known to end with no link.
    fn walk(&mut self, path: &str) -> Option<LinkWalk> {
        let Some((parent, name)) = path.rsplit_once(is_separator).filter(|(parent, _)| parent.contains(is_separator))
        else {
            return Some(followed(LinkWalk::default(), path));
        };
        match self.folders.get_mut(parent) {
            Some(known) => known.as_mut()?.walk_to(name),
            None => self.remember(parent)?.walk_to(name),
        }
    }

    fn remember(&mut self, path: &str) -> Option<&mut Folder> {
        let walk = self.walk(path).filter(|walk| !walk.is_dead_end());
        let folder = walk.map(|walk| Box::new(Folder { walk, lookups: 0, listing: Listing::NotTried }));
        self.folders.entry(path.to_owned()).or_insert(folder).as_deref_mut()
    }
}

/// `..` can lead back out of a folder that does not exist.
fn can_be_remembered(path: &str) -> bool {
    path.len() <= MAX_REMEMBERED && !path.contains("..")
}

fn followed(mut walk: LinkWalk, path: &str) -> LinkWalk {
    walk.follow(Path::new(path), &mut |_| {});
    walk
}

impl Folder {
    fn walk_to(&mut self, name: &str) -> Option<LinkWalk> {
        match self.entry(name, LOOKUPS_BEFORE_LISTING) {
            Entry::DeadEnd => None,
            Entry::Folder => {
                let mut walk = self.walk.clone();
                walk.reached.push(name);
                Some(walk)
            }
            Entry::Other => Some(followed(self.walk.clone(), name)),
        }
    }

    /// The folder is listed once `lookups` names have been asked for.
    fn entry(&mut self, name: &str, lookups: usize) -> Entry {
        self.lookups += 1;
        if self.lookups >= lookups && matches!(self.listing, Listing::NotTried) {
            // Windows has more names for a file than a listing shows, and past a link every name has a far end.
            let entries = if cfg!(unix) && self.walk.links == 0 { list(&self.walk.reached) } else { None };
            self.listing = entries.map_or(Listing::Unavailable, Listing::Entries);
        }
        let Listing::Entries(entries) = &self.listing else { return Entry::Other };
        if !name.is_ascii() || matches!(name, "" | "." | "..") {
            return Entry::Other;
        }
        let name = if name.bytes().any(|byte| byte.is_ascii_uppercase()) { &name.to_ascii_lowercase() } else { name };
        entries.get(name).copied().unwrap_or(Entry::DeadEnd)
    }
}

fn list(folder: &Path) -> Option<FxHashMap<String, Entry>> {
    let mut entries = FxHashMap::default();
    for (count, found) in fs::read_dir(folder).ok()?.enumerate() {
        if count == MAX_LISTED {
            return None;
        }
        let found = found.ok()?;
        let entry = match found.file_type() {
            Ok(kind) if kind.is_file() => continue,
            Ok(kind) if kind.is_dir() => Entry::Folder,
            _ => Entry::Other,
        };
        let known = entries.entry(found.file_name().to_string_lossy().to_lowercase()).or_insert(entry);
        *known = entry.max(*known);
    }
    Some(entries)
}

/// Such a path is never touched.
pub fn is_remote(path: &str) -> bool {
    cfg!(windows) && drive::is_network(path)
}
