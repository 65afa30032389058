//! The log file, shared by any number of processes that never wait for each other.
//!
//! A line is one write to a file opened for appending, so lines do not interleave. Rotation only renames:
//! a writer that still holds the old file puts its line, whole, at the end of that one.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use crate::pep::context;
use crate::table::Audit;

/// A log of this size is rotated.
pub const MAX_LOG_BYTES: u64 = 10 << 20;
/// How many rotated files the hook keeps, from `.1`, the newest.
pub const KEPT_FILES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    /// [`KEPT_FILES`] files, since nobody watches a laptop's disk.
    Newest,
    Everything,
    /// For a signal handler, since rotating allocates.
    NoRotation,
}

#[derive(Debug)]
pub struct Log {
    pub path: PathBuf,
}

impl Log {
    /// `None` if the path depends on a home and there is none.
    pub fn of(audit: &Audit) -> Option<Self> {
        let path = match audit.path.as_deref() {
            None => state_folder()?.join("pepc/audit.jsonl"),
            Some(path) => match path.strip_prefix("~/") {
                Some(rest) => Path::new(&context::home()?).join(rest),
                None => path.into(),
            },
        };
        Some(Self { path })
    }

    pub fn append(&self, lines: &[u8], retention: Retention) -> io::Result<()> {
        let (mut file, metadata) = self.open()?;
        // A log that cannot be rotated is still better written to than not.
        if metadata.len() >= MAX_LOG_BYTES
            && retention != Retention::NoRotation
            && self.rotate(&file, retention).is_ok()
        {
            (file, _) = self.open()?;
        }
        write_whole(&file, lines)
    }

    fn open(&self) -> io::Result<(File, Metadata)> {
        let (options, folders) = system::private_creation();
        let file = match options.open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                folders.create(self.path.parent().ok_or(error)?)?;
                options.open(&self.path)?
            }
            opened => opened?,
        };
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        system::keep_private(&file, &metadata)?;
        Ok((file, metadata))
    }

    /// Only the holder of the full file's lock moves it, and only while the path still leads to a full file.
    fn rotate(&self, full: &File, retention: Retention) -> io::Result<()> {
        full.try_lock()?;
        if fs::symlink_metadata(&self.path)?.len() < MAX_LOG_BYTES {
            return Ok(());
        }
        let numbered = |number: usize| self.path.with_added_extension(number.to_string());
        let mut free = 1;
        while numbered(free).symlink_metadata().is_ok() && (free < KEPT_FILES || retention == Retention::Everything) {
            free += 1;
        }
        for number in (1..free).rev() {
            fs::rename(numbered(number), numbered(number + 1))?;
        }
        fs::rename(&self.path, numbered(1))
    }
}

/// On a full disk, takes back the part that was written, or the next line would be joined to it.
fn write_whole(mut file: &File, lines: &[u8]) -> io::Result<()> {
    let written = file.write(lines)?;
    if written == lines.len() {
        return Ok(());
    }
    let end = file.stream_position()?;
    if file.metadata()?.len() == end {
        file.set_len(end.saturating_sub(written as u64))?;
    }
    Err(io::ErrorKind::StorageFull.into())
}

fn state_folder() -> Option<PathBuf> {
    let named = context::folder_in(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" });
    named.map(PathBuf::from).or_else(|| Some(Path::new(&context::home()?).join(".local/state")))
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};

    use nix::fcntl::OFlag;

    use super::*;

    const PRIVATE: u32 = 0o600;

    /// A link could aim the log at another file, and a FIFO with no reader would block.
    pub fn private_creation() -> (OpenOptions, DirBuilder) {
        let (mut options, mut folders) = (OpenOptions::new(), DirBuilder::new());
        options.append(true).create(true).mode(PRIVATE).custom_flags((OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK).bits());
        folders.recursive(true).mode(0o700);
        (options, folders)
    }

    /// An administrator may provide the file. One that another user planted is refused.
    pub fn keep_private(file: &File, metadata: &Metadata) -> io::Result<()> {
        let own = metadata.uid() == nix::unistd::geteuid().as_raw();
        if metadata.nlink() > 1 || !(own || metadata.uid() == 0) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        if own && metadata.mode() & 0o777 != PRIVATE {
            file.set_permissions(PermissionsExt::from_mode(PRIVATE))?;
        }
        Ok(())
    }
}

/// Windows files inherit their folder's access list.
#[cfg(not(unix))]
mod system {
    use super::*;

    pub fn private_creation() -> (OpenOptions, DirBuilder) {
        let (mut options, mut folders) = (OpenOptions::new(), DirBuilder::new());
        // Locking needs more than the right to append.
        options.read(true).append(true).create(true);
        folders.recursive(true);
        (options, folders)
    }

    pub fn keep_private(_file: &File, _metadata: &Metadata) -> io::Result<()> {
        Ok(())
    }
}
