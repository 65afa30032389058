//! The packs that are built into the binary, written in the policy language.

use std::sync::Arc;

use crate::source::Source;

pub const PREFIX: &str = "std:";

/// The arguments, among the packs' exceptions, with which a command only says what it would do.
#[rustfmt::skip]
pub const REHEARSALS: &[&str] = &[
    "--help", "-help", "-h", "help", "--dry-run", "-dry-run", "--dryrun", "--dryRun", "-n", "--no-act", "--pretend",
    "--preview", "--preview-only", "--what-if", "-WhatIf", "--generate-cli-skeleton",
];

const PACKS: [(&str, &str); 12] = [
    ("housekeeping", include_str!("housekeeping.kdl")),
    ("read-only-shell", include_str!("read-only-shell.kdl")),
    ("secrets", include_str!("secrets.kdl")),
    ("git-safety", include_str!("git-safety.kdl")),
    ("destructive-shell", include_str!("destructive-shell.kdl")),
    ("data-safety", include_str!("data-safety.kdl")),
    ("forge-safety", include_str!("forge-safety.kdl")),
    ("protected-branches", include_str!("protected-branches.kdl")),
    ("cloud-safety", include_str!("cloud-safety.kdl")),
    ("no-publish", include_str!("no-publish.kdl")),
    ("tamper-guard", include_str!("tamper-guard.kdl")),
    ("sandbox-toolchains", include_str!("sandbox-toolchains.kdl")),
];

/// The pack with this name, given with or without `std:`.
pub fn pack(name: &str) -> Option<Arc<Source>> {
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    PACKS.iter().find(|(known, _)| *known == name).map(|(_, text)| Source::new(format!("{PREFIX}{name}"), *text))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PACKS.iter().map(|(name, _)| *name)
}
