//! What programs in the sandbox gain or lose.

use serde_json::Value;

use super::{Change, Direction, Topic};
use crate::client::Platform;
use crate::client::sandbox::{self, Confinement, Glob, host_covers};
use crate::decide::effective_policy::EffectivePolicy;

/// Corrects `changes` in the sandbox's lists, which were found one list at a time, and adds what native rules bring.
pub fn review(changes: &mut Vec<Change>, old: &EffectivePolicy, new: &EffectivePolicy) {
    // On macOS no entry is skipped, so this reading misses no gain on either system.
    let [before, after] = [old, new].map(|side| Confinement::of(&side.settings, Platform::Macos));
    let Some(after) = after else { return };
    for change in changes.iter_mut().filter(|change| change.topic == Topic::Setting) {
        let Some(list) = change.subject.strip_prefix("sandbox.") else { continue };
        let is_gain = change.direction == Direction::Widen && change.to.is_array();
        let mut gained = sandbox::texts(&change.to).map(Glob::of_setting);
        let idle = match (&before, list) {
            _ if !is_gain => None,
            (None, "filesystem.allowRead" | "filesystem.allowWrite" | "network.allowedDomains") => {
                Some("gains entries, which programs could use before the sandbox was on")
            }
            (Some(_), "filesystem.allowWrite") if gained.all(|glob| is_within(&after.read_only, &glob)) => {
                Some("gains entries that stay read-only")
            }
            (Some(before), "filesystem.allowRead") if gained.all(|glob| was_readable(before, &glob)) => {
                Some("gains entries that programs could read before")
            }
            _ => None,
        };
        let meaning = match list {
            "filesystem.allowWrite" => "programs can write there",
            "filesystem.allowRead" => "programs can read there",
            "network.allowedDomains" => "programs can connect to them",
            "excludedCommands" => "these commands run outside the sandbox",
            _ => continue,
        };
        match idle {
            Some(summary) => (change.direction, change.summary) = (Direction::Neutral, summary.into()),
            None if is_gain => change.summary = format!("{}: {meaning}", change.summary),
            None => {}
        }
    }
    let Some(before) = before else { return };
    for (direction, verb, side, with, without) in
        [(Direction::Widen, "now", new, &after, &before), (Direction::Narrow, "no longer", old, &before, &after)]
    {
        for (rule, deed) in grants(&side.settings, with, without) {
            changes.push(Change::new(direction, Topic::Setting, rule, format!("{verb} lets programs {deed}")));
        }
    }
}

/// The allow rules of `settings` that give programs something under `with` which they lack under `without`.
fn grants(settings: &Value, with: &Confinement, without: &Confinement) -> Vec<(String, &'static str)> {
    let mut grants = Vec::new();
    for content in sandbox::native_contents(settings, "allow", "Edit") {
        let glob = Glob::of_native(content);
        if !is_within(&without.writable, &glob) && !is_within(&with.read_only, &glob) {
            grants.push((format!("Edit({content})"), "write there"));
        }
    }
    for content in sandbox::native_contents(settings, "allow", "WebFetch") {
        let Some(hosts) = content.strip_prefix("domain:") else { continue };
        if !without.allowed_hosts.iter().chain(&with.denied_hosts).any(|entry| host_covers(entry, hosts)) {
            grants.push((format!("WebFetch({content})"), "connect to it"));
        }
    }
    grants
}

fn was_readable(before: &Confinement, glob: &Glob) -> bool {
    let was_reopened = |opening: &Glob| opening.covers(glob) && opening.name() == glob.name();
    before.reopened.iter().any(was_reopened) || !before.hidden.iter().any(|hidden| hidden.meets(glob))
}

fn is_within(list: &[Glob], glob: &Glob) -> bool {
    list.iter().any(|entry| entry.covers(glob))
}
