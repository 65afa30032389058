//! The running enforcement point: the hook process, the HTTP server and the audit log.

mod account;
pub mod audit;
pub mod context;
mod fault;
pub mod hook;
pub mod serve;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::{Failure, files};
use crate::table::{Invalid, Table};

/// The longest that an event waits for its answer, which must arrive within two seconds.
pub const DEADLINE: Duration = Duration::from_millis(1500);

pub fn load_table(path: &Path) -> Result<Table, TableError> {
    parse_table(path, &read_table(path)?)
}

fn read_table(path: &Path) -> Result<Vec<u8>, TableError> {
    files::read(path).map_err(|cause| TableError::Unreadable { path: path.to_owned(), cause })
}

fn parse_table(path: &Path, bytes: &[u8]) -> Result<Table, TableError> {
    Table::from_json(bytes).map_err(|cause| TableError::Invalid { path: path.to_owned(), cause })
}

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("cannot read the table {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the table {} {cause}", path.display())]
    Invalid { path: PathBuf, cause: Invalid },
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        Self::Usage(error.to_string())
    }
}

/// Past this an allocation fails, which is a fault like any other. The system's own remedy could hit any process.
#[cfg(unix)]
fn limit_memory() {
    const MAX_HEAP_BYTES: libc::rlim_t = 1 << 30;
    // SAFETY: the call only reads the structure. It fails, harmlessly, where the hard limit is lower already.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &libc::rlimit { rlim_cur: MAX_HEAP_BYTES, rlim_max: MAX_HEAP_BYTES }) };
}

/// An answer or a record. Neither has a part that can fail to serialise.
fn json_line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(512);
    let _ = serde_json::to_writer(&mut line, value);
    line.push(b'\n');
    line
}
