//! This machine, or a folder that stands for a machine's root.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use crate::client::Platform;
use crate::host::Failure;
use crate::host::links::LinkWalk;
use crate::pattern::drive;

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

    /// Whether `folder` holds nothing but pepc's own files, as its name says.
    pub fn is_pepcs(&self, folder: &Path) -> bool {
        folder.strip_prefix(self.folder()).is_ok_and(|inner| inner.iter().any(|name| name == "pepc"))
    }

    /// Follows an absolute path of any platform as `chroot` would: neither `..` nor a link leads out.
    pub fn locate(&self, path: &str) -> io::Result<Located> {
        if self.is_host && cfg!(windows) {
            return Ok(Located { path: path.into(), folders: Vec::new() });
        }
        let portable = without_drive(path).map_or_else(|| path.into(), |rest| rest.replace('\\', "/"));
        let (mut walk, mut folders) = (LinkWalk::within(&self.folder), Vec::<PathBuf>::new());
        walk.follow(Path::new(&portable), &mut |folder| {
            if folder != self.folder && !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        });
        if walk.has_looped {
            return Err(io::Error::other("its symbolic links form a loop"));
        }
        Ok(Located { path: walk.reached, folders })
    }

    /// The place of the file itself: a link in its last step is not followed.
    pub fn entry(&self, path: &str) -> io::Result<PathBuf> {
        let separators: &[char] = if without_drive(path).is_some() { &['/', '\\'] } else { &['/'] };
        let (folder, name) = path.rsplit_once(separators).unwrap_or(("", path));
        Ok(self.locate(&format!("{folder}/"))?.path.join(name))
    }
}

/// Whether `path` is absolute on `platform`.
pub fn is_absolute_on(platform: Platform, path: &str) -> bool {
    if platform == Platform::Windows { without_drive(path).is_some() } else { path.starts_with('/') }
}

fn without_drive(path: &str) -> Option<&str> {
    drive::split(path).map(|(_, rest)| rest).filter(|rest| !rest.is_empty())
}
