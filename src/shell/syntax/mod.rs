//! From a line's text to its syntax tree.

pub(super) mod grammar;
mod heredoc;
pub mod outline;
pub mod parse;
mod plain;
mod tree;
pub(super) mod word;

pub use tree::*;
