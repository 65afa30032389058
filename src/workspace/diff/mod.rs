//! Compares the policies that two arguments name.

mod files;
mod pairs;
mod replay;

pub use pairs::{Pair, Side, changes, pairs};
pub use replay::replay;
