//! `run` patterns.
