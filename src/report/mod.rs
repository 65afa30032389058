//! Findings as people and programs read them.

pub mod diff;
pub mod explain;
pub mod test;

use crate::source::Diagnostic;

/// For a terminal, with ANSI colour that the output stream strips where it is not wanted.
pub fn human(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|d| format!("{}: {}[{}]: {}\n", d.span, d.severity, d.code, d.message)).collect()
}
