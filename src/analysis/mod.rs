//! Exact reasoning about every call at once: coverage, differences and proofs.
//!
//! [`calls`] writes each call as a string, [`match_set`] turns each rule into a language of those strings, and
//! [`automata`] answers questions about the languages. An answer is a proof, an example, or "cannot tell".

pub mod automata;
mod calls;
pub mod coverage;
pub mod diff;
mod examples;
mod match_set;
mod prover;
pub mod replay;
mod rule_index;
pub mod verify;

pub use calls::describe;
pub use rule_index::spelt_out_asks;
