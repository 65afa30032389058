//! What the hook makes of commands, paths and hosts.

#[path = "../support/mod.rs"]
mod support;

mod cases;
#[cfg(target_os = "linux")]
mod differential;
#[cfg(unix)]
mod facts;
mod hook;
mod limits;
mod patterns;
mod places;
mod starter;
