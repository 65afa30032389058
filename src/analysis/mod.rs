//! Exact reasoning about every call at once: coverage, differences and proofs.
//!
//! [`calls`] writes each part of a call as a string, [`match_set`] turns each [`clause`] of a rule into languages of
//! those strings, and [`automata`] answers questions about the languages. On these rest the [`proof`] that a change
//! loosens nothing, and the search among a test's [`claims`]. An answer is a proof, an example, or "cannot tell".

pub mod automata;
mod calls;
mod claims;
mod clause;
pub mod coverage;
mod deferred;
pub mod diff;
mod examples;
mod given;
mod match_set;
pub mod programs;
mod proof;
mod prover;
pub mod replay;
mod rule_index;
mod sketches;
pub mod verify;

pub use calls::describe;
