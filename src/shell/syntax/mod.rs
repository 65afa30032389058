//! From a line's text to its syntax tree. The hook's walk and the model of the client both read that tree.

mod bash;
pub mod powershell;
mod tree;

pub use bash::{read, read_expansions, read_zsh, read_zsh_expansions};
pub use tree::*;

use super::budget::Budget;

/// What parsing one byte costs, in the budget's units.
const BYTE_WORK: usize = 4;
/// What starting a parser costs.
const START_WORK: usize = 256;

type Parsed<T> = Result<T, Unreadable>;

/// Why a line, or a part of it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Syntax(String),
    /// The shell may well run it, but shells or their versions would find different commands in it.
    #[error("the line can be read in more than one way")]
    Ambiguous,
    #[error("{0}")]
    Limit(&'static str),
}

/// Reads a line with one of the readers, on a budget of its own.
pub fn read_line(line: &str, reader: fn(&str, &Budget) -> Script) -> Script {
    reader(line, &Budget::for_line(line))
}

fn charge_for(text: &str, budget: &Budget) -> Parsed<()> {
    budget.spend(START_WORK + text.len() * BYTE_WORK)
}

fn unclosed<T>(what: &str) -> Parsed<T> {
    Err(Unreadable::Syntax(format!("{what} is not closed")))
}
