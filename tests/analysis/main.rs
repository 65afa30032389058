//! Coverage lints, `pepc test` and `pepc diff`.

#[path = "../support/mod.rs"]
mod support;

mod brute_force;
mod coverage;
mod diff;
mod policy_tests;
mod random;
mod replay;
mod settings;
mod sides;
