//! The results of a policy's tests.
