//! `read` and `edit` patterns.
