//! Findings as people and programs read them.

pub mod build;
pub mod diff;
mod excerpt;
pub mod explain;
mod human;
mod secrecy;
pub mod test;

pub use human::human;
