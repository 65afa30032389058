//! From a path or a git ref to a policy.
