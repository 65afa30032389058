//! From a policy to what is delivered.

pub mod mdm;
