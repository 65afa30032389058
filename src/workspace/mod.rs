//! From a path or a git ref to a policy, and the work that commands do on policies.

pub mod build;
pub mod census;
pub mod check;
pub mod diff;
pub mod explain;
pub mod format;
pub mod import;
pub mod input;
mod logs;
mod output;
pub mod project;
pub mod repo;
pub mod selection;
pub mod show;
pub mod suggest;
pub mod tests;
