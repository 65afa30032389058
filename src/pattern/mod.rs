//! The policy language's patterns: one matcher for each kind.

pub mod command;
pub mod host;
pub mod name;
pub mod path;
