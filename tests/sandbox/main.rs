//! The `sandbox` node: what it writes, what pepc says of it, and what a real client makes of it.

mod client;
mod git;
mod lowering;
mod ordinary_work;
mod reports;
#[path = "../support/mod.rs"]
mod support;
