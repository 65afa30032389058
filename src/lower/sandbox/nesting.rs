//! Finds, among thousands of paths or hosts, the few that may share one with another.
//!
//! Each is filed under the literal names with which it starts. Two can meet only if one such start begins the other.

use std::collections::BTreeMap;

use crate::client::sandbox::{Glob, host_of};

pub struct Nesting<'a, T> {
    entries: Vec<&'a T>,
    start_of: fn(&T) -> Vec<String>,
    positions: BTreeMap<Vec<String>, Vec<usize>>,
}

impl<'a> Nesting<'a, Glob> {
    pub fn of_paths(globs: impl IntoIterator<Item = &'a Glob>) -> Self {
        Self::new(globs, Glob::literal_start)
    }
}

impl<'a> Nesting<'a, String> {
    /// A host starts at its last label.
    pub fn of_hosts(entries: impl IntoIterator<Item = &'a String>) -> Self {
        Self::new(entries, |entry| {
            host_of(entry).rsplit('.').take_while(|label| *label != "*").map(str::to_lowercase).collect()
        })
    }
}

impl<'a, T> Nesting<'a, T> {
    fn new(entries: impl IntoIterator<Item = &'a T>, start_of: fn(&T) -> Vec<String>) -> Self {
        let entries = Vec::from_iter(entries);
        let mut positions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (position, entry) in entries.iter().enumerate() {
            positions.entry(start_of(entry)).or_default().push(position);
        }
        Self { entries, start_of, positions }
    }

    /// Every entry that meets `other`, and some that do not, each with its position.
    pub fn near(&self, other: &T) -> impl Iterator<Item = (usize, &'a T)> + use<'_, 'a, T> {
        let start = (self.start_of)(other);
        let around: Vec<_> = (0..start.len()).filter_map(|length| self.positions.get(&start[..length])).collect();
        let inside = self.positions.range(start.clone()..).take_while(move |(key, _)| key.starts_with(&start));
        around.into_iter().chain(inside.map(|(_, positions)| positions)).flatten().map(|&at| (at, self.entries[at]))
    }
}
