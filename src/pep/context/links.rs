//! The far ends of the paths in one call and in the rules that judge it, for few system calls.

use std::fs;
use std::path::{Path, is_separator};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::host::links::LinkWalk;
use crate::pattern::drive;

/// After this many names have been looked up in a folder, it is cheaper to list it.
const LOOKUPS_BEFORE_LISTING: usize = 8;
/// A folder with more entries is not listed.
const MAX_LISTED: usize = 1024;
/// A longer path is followed from the root, which takes no recursion.
const MAX_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Links {
    folders: FxHashMap<String, Folder>,
}

struct Folder {
    /// `None` where it does not exist, and no link leads to it.
    walk: Option<LinkWalk>,
    lookups: usize,
    /// In lower case.
    names: Option<FxHashSet<String>>,
}

impl Links {
    /// `None` where `path` passes through no link.
    pub fn resolve(&mut self, path: &str) -> Option<String> {
        if is_remote(path) {
            return None;
        }
        // `..` can lead back out of a folder that does not exist.
        let is_remembered = path.len() <= MAX_REMEMBERED && !path.contains("..");
        let walk = if is_remembered { self.walk(path)? } else { followed(LinkWalk::default(), path) };
        let far_end = match walk.links {
            // A short name such as `PROGRA~1` is as good as a link.
            0 if cfg!(windows) && path.contains('~') => fs::canonicalize(path).ok()?,
            0 => return None,
            _ => walk.reached,
        };
        let far_end = far_end.to_string_lossy();
        Some(far_end.strip_prefix(r"\\?\").unwrap_or(&far_end).to_owned())
    }

    fn walk(&mut self, path: &str) -> Option<LinkWalk> {
        Some(match path.rsplit_once(is_separator) {
            Some((parent, name)) if parent.contains(is_separator) => followed(self.walk_to_parent(parent, name)?, name),
            _ => followed(LinkWalk::default(), path),
        })
    }

    fn walk_to_parent(&mut self, parent: &str, name: &str) -> Option<LinkWalk> {
        if let Some(folder) = self.folders.get_mut(parent) {
            return folder.walk_to(name);
        }
        let walk = self.walk(parent).filter(|walk| !walk.is_dead_end());
        self.folders.entry(parent.to_owned()).or_insert(Folder { walk, lookups: 0, names: None }).walk_to(name)
    }
}

fn followed(mut walk: LinkWalk, path: &str) -> LinkWalk {
    walk.follow(Path::new(path), &mut |_| {});
    walk
}

impl Folder {
    /// The way here, unless `name` is known not to be here and no link was met.
    fn walk_to(&mut self, name: &str) -> Option<LinkWalk> {
        let walk = self.walk.as_ref()?;
        self.lookups += 1;
        // Windows has more names for a file than a listing shows.
        if self.lookups == LOOKUPS_BEFORE_LISTING && walk.links == 0 && cfg!(unix) {
            self.names = list(&walk.reached);
        }
        let is_plain = name.is_ascii() && !matches!(name, "" | ".");
        let lowered =
            if name.bytes().any(|byte| byte.is_ascii_uppercase()) { &name.to_ascii_lowercase() } else { name };
        let is_absent = is_plain && self.names.as_ref().is_some_and(|names| !names.contains(lowered));
        if is_absent { None } else { Some(walk.clone()) }
    }
}

fn list(folder: &Path) -> Option<FxHashSet<String>> {
    let mut names = FxHashSet::default();
    for (count, entry) in fs::read_dir(folder).ok()?.enumerate() {
        if count == MAX_LISTED {
            return None;
        }
        names.insert(entry.ok()?.file_name().to_string_lossy().to_lowercase());
    }
    Some(names)
}

/// Such a path is never touched.
pub fn is_remote(path: &str) -> bool {
    cfg!(windows) && drive::is_network(path)
}
