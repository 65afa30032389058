//! How `install` knows its own settings.
//!
//! JSON has no comments, and a table may be absent, or newer than the settings after a kill. So the microseconds of
//! the file's time are set from its hash. Any edit undoes that, and the file is then kept as someone else's.
//! `install.ps1` does the same.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use sha2::{Digest, Sha256};

/// `bytes` are the file's.
pub fn is_on(path: &Path, bytes: &[u8]) -> bool {
    modified(path).is_ok_and(|time| time.subsec_micros() == microseconds(bytes))
}

/// Where it fails, as on a file system with coarse times, the table's digest is the only proof.
pub fn put_on(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_on(path, bytes) {
        return Ok(());
    }
    let time = Duration::new(modified(path)?.as_secs(), microseconds(bytes) * 1_000);
    File::options().read(true).write(cfg!(windows)).open(path)?.set_modified(UNIX_EPOCH + time)
}

fn modified(path: &Path) -> io::Result<Duration> {
    path.metadata()?.modified()?.duration_since(UNIX_EPOCH).map_err(io::Error::other)
}

/// Never zero, which is what a coarse time has.
fn microseconds(bytes: &[u8]) -> u32 {
    let hash = Sha256::digest(bytes);
    u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) % 999_999 + 1
}
