//! This machine, or a folder that stands for a machine's root.

use std::ffi::OsString;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use crate::client::Platform;
use crate::host::Failure;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

pub struct Root {
    folder: PathBuf,
    is_host: bool,
}

/// Where a path leads. It need not exist.
pub struct Located {
    pub path: PathBuf,
    /// Every folder below the root that the way passes through, those that hold links included.
    pub folders: Vec<PathBuf>,
}

impl Root {
    pub fn new(folder: Option<&Path>) -> Result<Self, Failure> {
        let Some(folder) = folder else { return Ok(Self::host()) };
        let real = fs::canonicalize(folder).or_else(|_| path::absolute(folder)).map_err(Failure::io("find", folder))?;
        Ok(Self { folder: real, is_host: false })
    }

    pub fn host() -> Self {
        Self { folder: "/".into(), is_host: true }
    }

    pub fn is_host(&self) -> bool {
        self.is_host
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Follows an absolute path of any platform as `chroot` would: neither `..` nor a link leads out.
    pub fn locate(&self, path: &str) -> io::Result<Located> {
        if self.is_host && cfg!(windows) {
            return Ok(Located { path: path.into(), folders: Vec::new() });
        }
        let portable = without_drive(path).map_or_else(|| path.into(), |rest| rest.replace('\\', "/"));
        let mut ahead = names(Path::new(&portable));
        let mut located = Located { path: self.folder.clone(), folders: Vec::new() };
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            if name == ".." {
                if located.path != self.folder {
                    located.path.pop();
                }
                continue;
            }
            if located.path != self.folder && !located.folders.contains(&located.path) {
                located.folders.push(located.path.clone());
            }
            let Ok(target) = fs::read_link(located.path.join(&name)) else {
                located.path.push(name);
                continue;
            };
            links += 1;
            if links > MOST_LINKS {
                return Err(io::Error::other("its symbolic links form a loop"));
            }
            if target.has_root() {
                located.path.clone_from(&self.folder);
            }
            ahead.extend(names(&target));
        }
        Ok(located)
    }

    /// The place of the file itself: a link in its last step is not followed.
    pub fn entry(&self, path: &str) -> io::Result<PathBuf> {
        let separators: &[char] = if without_drive(path).is_some() { &['/', '\\'] } else { &['/'] };
        let (folder, name) = path.rsplit_once(separators).unwrap_or(("", path));
        Ok(self.locate(&format!("{folder}/"))?.path.join(name))
    }
}

/// A file or folder in the platform's folder of managed settings.
pub fn in_settings_folder(platform: Platform, name: &str) -> String {
    let separator = if platform == Platform::Windows { '\\' } else { '/' };
    format!("{}{separator}{name}", platform.settings_folder().unwrap_or_default())
}

/// Whether `path` is absolute on `platform`.
pub fn is_absolute_on(platform: Platform, path: &str) -> bool {
    if platform == Platform::Windows { without_drive(path).is_some() } else { path.starts_with('/') }
}

fn without_drive(path: &str) -> Option<&str> {
    let rest = path.strip_prefix(|letter: char| letter.is_ascii_alphabetic())?.strip_prefix(':')?;
    rest.starts_with(['/', '\\']).then_some(rest)
}

/// Last first, to be popped.
fn names(path: &Path) -> Vec<OsString> {
    let steps = path.components().filter(|step| matches!(step, Component::Normal(_) | Component::ParentDir));
    steps.rev().map(|step| step.as_os_str().into()).collect()
}
