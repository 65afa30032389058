//! Follows a syntax tree as the shell would run it.

pub(super) mod arguments;
mod braces;
pub(super) mod builtins;
mod changes;
pub(super) mod expand;
mod find_xargs;
mod git;
mod hosts;
mod inline;
mod launch;
mod moves;
mod operands;
mod output;
mod parameter;
mod powershell;
mod removal;
mod search;
mod sed;
mod simple;
pub(super) mod state;
pub(super) mod walk;
pub(super) mod zsh;
