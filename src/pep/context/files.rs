//! Reading another program's files without ever waiting.

use std::fs;
use std::path::Path;

use super::links::is_remote;

/// The largest text that is read.
const MAX_FILE: u64 = 16 << 20;

/// A stray byte, as in a name in Latin-1, does not hide the rest.
pub fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_bytes(path, MAX_FILE)?).into_owned())
}

/// Only a regular file, since opening a pipe would wait.
pub fn read_bytes(path: &Path, limit: u64) -> Option<Vec<u8>> {
    if is_remote(&path.to_string_lossy()) {
        return None;
    }
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_file() && metadata.len() <= limit { fs::read(path).ok() } else { None }
}
