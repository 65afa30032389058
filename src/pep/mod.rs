//! The running enforcement point: the hook process, the HTTP server and the audit log.

mod account;
pub mod audit;
pub mod context;
mod failure;
pub mod hook;
pub mod serve;
mod syslog;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::{Failure, files};
use crate::table::{Invalid, Table};

/// The longest that an event waits for its answer, which must arrive within two seconds.
pub const DEADLINE: Duration = Duration::from_millis(1500);

/// The client waits for the record, so this is the most that a shadow can delay a call.
const SHADOW_TIME: Duration = Duration::from_millis(400);

pub fn load_table(path: &Path) -> Result<Table, TableError> {
    parse_table(path, read_table(path)?)
}

/// For a process that ends with its one event.
fn load_table_for_good(path: &Path) -> Result<Table, TableError> {
    let bytes = files::read_for_good(path).map_err(|cause| TableError::Unreadable { path: path.to_owned(), cause })?;
    Table::from_static(bytes).map_err(|cause| TableError::Invalid { path: path.to_owned(), cause })
}

fn read_table(path: &Path) -> Result<Vec<u8>, TableError> {
    files::read(path).map_err(|cause| TableError::Unreadable { path: path.to_owned(), cause })
}

fn parse_table<'b>(path: &Path, bytes: impl Into<Cow<'b, [u8]>>) -> Result<Table, TableError> {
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
    use nix::sys::resource::{Resource, rlim_t, setrlimit};
    const MAX_HEAP_BYTES: rlim_t = 1 << 30;
    // It fails, harmlessly, where the hard limit is lower already.
    let _ = setrlimit(Resource::RLIMIT_DATA, MAX_HEAP_BYTES, MAX_HEAP_BYTES);
}
