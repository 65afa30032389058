//! pepc compiles Claude Code policy to managed settings and a decision table, and enforces the table.
//!
//! Each module imports only from those above it in `docs/architecture.md`.

pub mod analysis;
pub mod audit;
pub mod client;
pub mod commands;
pub mod compile;
pub mod decide;
pub mod fleet;
pub mod host;
pub mod lint;
pub mod lower;
pub mod lsp;
pub mod parallel;
pub mod pattern;
pub mod pep;
pub mod policy;
pub mod report;
pub mod shell;
pub mod source;
pub mod table;
pub mod workspace;
