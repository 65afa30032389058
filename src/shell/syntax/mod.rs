//! From a line's text to its syntax tree. The hook's walk and the model of the client both read that tree.

mod bash;
mod tree;

pub use bash::{read, read_expansions};
pub use tree::*;

use super::budget::Budget;

/// Why a line, or a part of it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Limit(&'static str),
}

/// Reads a line of bash on a budget of its own.
pub fn read_line(line: &str) -> Script {
    read(line, &Budget::for_line(line))
}
