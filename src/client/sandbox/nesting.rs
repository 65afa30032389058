//! Finds, among thousands of paths or hosts, the few that may share one with another.
//!
//! Each is filed under the literal names with which it starts. Two can meet only if one such start begins the other.

use std::collections::BTreeMap;

use super::{Glob, host_of};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::sandbox::hosts_meet;

    fn assert_complete<T: std::fmt::Debug>(nesting: &Nesting<'_, T>, meet: impl Fn(&T, &T) -> bool) {
        let mut passed_over = 0;
        for one in &nesting.entries {
            let near: Vec<usize> = nesting.near(one).map(|(at, _)| at).collect();
            for (_, other) in nesting.entries.iter().enumerate().filter(|(at, _)| !near.contains(at)) {
                assert!(!meet(one, other), "{one:?} {other:?}");
                passed_over += 1;
            }
        }
        assert!(passed_over > nesting.entries.len());
    }

    fn random(starts: &[&str], names: &[&str], joint: &str) -> Vec<String> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut one = || {
            let rest: Vec<&str> = (0..rng.usize(1..4)).map(|_| names[rng.usize(..names.len())]).collect();
            format!("{}{}", starts[rng.usize(..starts.len())], rest.join(joint))
        };
        (0..150).map(|_| one()).collect()
    }

    #[test]
    fn no_path_that_meets_another_is_passed_over() {
        let names = ["a", "ab", "a.key", "*", "**", "*.key", "[ab]", "repo", "home", "dev"];
        let globs = Vec::from_iter(random(&["./", "~/", "/"], &names, "/").iter().map(|text| Glob::of_setting(text)));
        assert_complete(&Nesting::of_paths(&globs), Glob::meets);
    }

    #[test]
    fn no_host_that_meets_another_is_passed_over() {
        let mut hosts = random(&["", "*."], &["a", "A", "ab", "b"], ".");
        hosts.extend(["*", "a.b:443", "*.b:80"].map(String::from));
        assert_complete(&Nesting::of_hosts(&hosts), |one, other| hosts_meet(one, other));
    }
}
