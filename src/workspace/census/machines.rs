//! Which build each machine ran, and when.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::{Entry, text};
use crate::report::census::Digest;
use crate::workspace::input::LoadedPolicy;

/// By host.
#[derive(Default)]
pub struct Machines(FxHashMap<String, Vec<Sighting>>);

struct Sighting {
    profile: String,
    digest: String,
    last: Timestamp,
}

impl Machines {
    pub fn add(&mut self, entry: &Entry<'_>) {
        let (Some(host), Some(profile), Some(digest), Some(time)) =
            (text(&entry.host), text(&entry.profile), text(&entry.digest), entry.time)
        else {
            return;
        };
        match self.0.get_mut(host).and_then(|seen| seen.iter_mut().find(|sighting| sighting.digest == digest)) {
            Some(sighting) => sighting.last = sighting.last.max(time),
            None => {
                let sighting = Sighting { profile: profile.into(), digest: digest.into(), last: time };
                self.0.entry(host.into()).or_default().push(sighting);
            }
        }
    }

    /// `current` are the builds of today, if they are known.
    pub fn digests(&self, current: &[LoadedPolicy]) -> Vec<Digest> {
        let mut in_use: BTreeMap<(&str, &str), (Vec<String>, Timestamp)> = BTreeMap::new();
        // The digests that a machine has left for another of their profile.
        let mut left: FxHashSet<&str> = FxHashSet::default();
        for (host, seen) in &self.0 {
            let Some(latest) = seen.iter().max_by_key(|sighting| sighting.last) else { continue };
            let (hosts, last) = in_use.entry((&latest.profile, &latest.digest)).or_insert((Vec::new(), latest.last));
            hosts.push(host.clone());
            *last = latest.last.max(*last);
            let earlier = seen.iter().filter(|it| it.digest != latest.digest && it.profile == latest.profile);
            left.extend(earlier.map(|sighting| sighting.digest.as_str()));
        }
        let tables: Vec<_> = current.iter().filter_map(|policy| policy.effective.table.as_ref()).collect();
        let digest = |((profile, digest), (mut hosts, last_seen)): ((&str, &str), (Vec<String>, _))| {
            let is_old = match tables.iter().any(|table| table.profile == profile) {
                true => !tables.iter().any(|table| table.digest == digest),
                false => left.contains(digest),
            };
            hosts.sort();
            Digest { profile: profile.into(), digest: digest.into(), is_old, hosts, last_seen }
        };
        in_use.into_iter().map(digest).collect()
    }
}
