//! A build on a real machine: installing it, examining it, and trying it on a real client.

mod access;
mod built;
pub mod doctor;
mod executable;
pub mod install;
mod present;
mod programs;
mod root;
mod stamp;
pub mod trial;
pub mod uninstall;

pub use built::Built;
pub use present::Change;
pub use root::Root;

/// Starts the reason of a deny that comes from the hook's own failure, not from a rule.
const UNAVAILABLE: &str = "pepc: policy unavailable";
