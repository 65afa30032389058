//! Exact reasoning about every call at once: coverage, differences and proofs.
