//! `fetch` patterns.
