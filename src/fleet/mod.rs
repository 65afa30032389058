//! A build on a real machine: installing it, examining it, and trying it on a real client.

mod built;
mod programs;
pub mod trial;

pub use built::Built;
