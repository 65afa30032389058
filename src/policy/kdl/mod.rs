//! KDL syntax: text in, elements with exact spans out. Parsing never fails: it reports each fault and reads on.
//!
//! The `kdl` crate decodes single values. On a whole file it stops at the first fault, overflows its stack on deep
//! input and drops comments when it formats, so the structure is read here, and tested against it.

mod braces;
mod format;
mod parser;
mod spelling;
mod tokens;
mod tree;
mod typos;
mod words;

pub use format::format;
pub use parser::parse;
pub use spelling::{is_keyword, quote};
pub use tokens::{Kind, scan};
pub use tree::{Element, Literal};
