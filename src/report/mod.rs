//! Findings as people and programs read them.

pub mod build;
pub mod diff;
mod excerpt;
pub mod explain;
mod findings;
mod github;
mod human;
pub mod lints;
mod sarif;
mod secrecy;
pub mod style;
mod summary;
pub mod test;

pub use findings::Findings;
pub use github::github;
pub use human::human;
pub use sarif::sarif;
pub use summary::{repairs, summary};

/// "1 rule", "2 rules".
fn counted<N: std::fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
