//! Bounded reads and all-or-nothing writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use tempfile::TempPath;

use super::Failure;
use crate::source::Source;

/// The largest policy, settings file, config or table.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

pub fn read_source(path: &Path) -> Result<Arc<Source>, Failure> {
    let bytes = read(path).map_err(Failure::io("read", path))?;
    Ok(Source::decode(path.to_string_lossy(), &bytes)?)
}

/// Replaces a user's file whole or not at all, through any symlink and keeping its permissions and owner.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let staged = stage(&path, bytes, 0o600)?;
    let original = fs::metadata(&path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        // Only root may give a file away. For anyone else it becomes their own, as with any editor.
        let _ = chown(&staged, Some(original.uid()), Some(original.gid()));
    }
    fs::set_permissions(&staged, original.permissions())?;
    Ok(staged.persist(path)?)
}

/// Writes `bytes` to a hidden file beside `path`, with exactly the Unix `mode`. `persist` then moves
/// it into place in one step; dropping it removes it.
pub fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().prefix(STAGED_PREFIX).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    set_mode(file.path(), mode)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Starts the name of every file that is not yet in place.
pub const STAGED_PREFIX: &str = ".pepc-staged-";

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// Windows files inherit their folder's access list.
#[cfg(not(unix))]
pub fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}
