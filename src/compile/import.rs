//! Settings JSON as a policy that builds to the same settings.
