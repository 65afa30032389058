//! What a shell line would run and touch. The only module that knows the parser.

pub mod outline;
pub mod parse;

pub use parse::Unreadable;
