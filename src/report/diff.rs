//! A change in behaviour, for reviewers.
