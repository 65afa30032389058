//! The verdict on a call, and its cause.
