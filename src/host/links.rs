//! Following a path through its symbolic links.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::pattern::drive;

/// As many as Linux follows in one path before it gives up.
const MAX_LINKS: usize = 40;

type ReadLink<'a> = &'a dyn Fn(&Path) -> io::Result<PathBuf>;

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet: writing there creates it.
#[derive(Clone, Default)]
pub struct LinkWalk {
    pub reached: PathBuf,
    pub links: usize,
    /// It met more links than the system would follow.
    pub has_looped: bool,
    /// A folder that stands for the root, as under `chroot`: neither `..` nor a link leads out of it.
    root: Option<PathBuf>,
    /// How many of the last components do not exist. There is no link to look for below them.
    missing_depth: usize,
}

impl LinkWalk {
    pub fn within(root: &Path) -> Self {
        Self { reached: root.to_owned(), root: Some(root.to_owned()), ..Self::default() }
    }

    /// Nothing is there, so no path below it passes through a link either.
    pub fn is_dead_end(&self) -> bool {
        self.missing_depth > 0 && self.links == 0
    }

    /// `visit` is given each folder in which a name is looked up.
    pub fn follow(&mut self, path: &Path, visit: &mut dyn FnMut(&Path)) {
        self.follow_with(path, visit, &|path| fs::read_link(path));
    }

    /// The same where links are not the disk's.
    pub fn follow_with(&mut self, path: &Path, visit: &mut dyn FnMut(&Path), read_link: ReadLink<'_>) {
        for component in path.components() {
            match (component, &self.root) {
                (Component::Prefix(_) | Component::RootDir, Some(root)) => self.reached.clone_from(root),
                (Component::Prefix(_) | Component::RootDir, None) => self.reached.push(component),
                (Component::CurDir, _) => {}
                (Component::ParentDir, Some(root)) if self.reached == *root => {}
                (Component::ParentDir, _) => {
                    self.reached.pop();
                    self.missing_depth = self.missing_depth.saturating_sub(1);
                }
                (Component::Normal(name), _) => {
                    visit(&self.reached);
                    self.reached.push(name);
                    self.follow_link(visit, read_link);
                }
            }
        }
    }

    fn follow_link(&mut self, visit: &mut dyn FnMut(&Path), read_link: ReadLink<'_>) {
        if self.missing_depth > 0 || self.has_looped {
            self.missing_depth += 1;
            return;
        }
        match read_link(&self.reached) {
            Ok(_) if self.links == MAX_LINKS => self.has_looped = true,
            // Touching a share can send the user's Windows credentials to its host.
            Ok(target) if cfg!(windows) && drive::is_network(&target.to_string_lossy()) => {
                self.links += 1;
                (self.reached, self.missing_depth) = (target, 1);
            }
            Ok(target) => {
                self.links += 1;
                self.reached.pop();
                self.follow_with(&target, visit, read_link);
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                self.missing_depth = 1;
            }
            Err(_) => {}
        }
    }
}
