//! The machine: files, the clock and the terminal.

pub mod files;
pub mod git;
pub mod links;
pub mod settings;
pub mod terminal;
pub mod transaction;

use std::io;
use std::path::Path;

use crate::source::Diagnostic;

/// Why a command could not do its job.
#[derive(Debug)]
pub enum Failure {
    /// A wrong call, or a file that cannot be read or written: exit 2. It says what to do next.
    Usage(String),
    /// Input that has no meaning: exit 1.
    Findings(Vec<Diagnostic>),
}

impl Failure {
    /// For `map_err`: "cannot `verb` `path`: cause", and a next step where the cause shows one.
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| {
            let next = match error.kind() {
                io::ErrorKind::NotFound => "\nCheck the path.",
                io::ErrorKind::IsADirectory => "\nA file is wanted there, not a folder.",
                io::ErrorKind::NotADirectory | io::ErrorKind::AlreadyExists => {
                    "\nA file stands where a folder is wanted."
                }
                io::ErrorKind::PermissionDenied => "\nRun this as a user who may, or change the permissions.",
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "\nFree some space, and run this again.",
                _ => "",
            };
            Self::Usage(format!("cannot {verb} {}: {error}{next}", path.shown()))
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Findings(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Findings(diagnostics)
    }
}

/// The date in UTC.
pub fn today() -> jiff::civil::Date {
    now().date()
}

/// In UTC.
pub fn now() -> jiff::civil::DateTime {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now())
}

pub trait Shown {
    /// With `/` between folders on every system, as findings name their files.
    fn shown(&self) -> String;
}

impl Shown for Path {
    fn shown(&self) -> String {
        let text = self.to_string_lossy();
        if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.into_owned() }
    }
}
