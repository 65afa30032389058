//! What programs in the sandbox gain or lose.

use serde_json::Value;

use super::{Change, Direction, Topic};
use crate::client::Platform;
use crate::client::sandbox::{self, Confinement, Glob, host_covers};
use crate::decide::effective_policy::EffectivePolicy;

/// Corrects `changes` in the sandbox's lists, which were found one list at a time, and adds what native rules bring.
pub fn review(changes: &mut Vec<Change>, old: &EffectivePolicy, new: &EffectivePolicy) {
    // The change to the sandbox itself says it better.
    if changes.iter().any(|change| change.topic == Topic::Setting && change.subject.starts_with("sandbox.")) {
        changes.retain(|change| !change.follows_from_sandbox);
    }
    // On macOS no entry is skipped, so this reading misses no gain on either system.
    let [mut before, after] = [old, new].map(|side| Confinement::of(&side.settings, Platform::Macos));
    let Some(after) = after else { return };
    if let Some(before) = &mut before {
        before.deepest_rule_wins = new.table.as_ref().is_some_and(|table| table.platform == Platform::Linux);
    }
    for change in changes.iter_mut().filter(|change| change.topic == Topic::Setting) {
        let Some(list) = change.subject.strip_prefix("sandbox.") else { continue };
        let is_gain = change.direction == Direction::Widen && change.to.is_array();
        let mut gained = sandbox::texts(&change.to).map(Glob::of_setting);
        let idle = match (&before, list) {
            _ if !is_gain => None,
            (None, "filesystem.allowRead" | "filesystem.allowWrite" | "network.allowedDomains") => {
                Some("gains entries, which programs could use before the sandbox was on")
            }
            (Some(before), "filesystem.allowWrite") if gained.all(|glob| opens_nothing(before, &after, &glob)) => {
                Some("gains entries that stay read-only, or that programs could write before")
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
        if !glob.is_within(&without.writable) && !glob.is_within(&with.read_only) {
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

fn opens_nothing(before: &Confinement, after: &Confinement, writable: &Glob) -> bool {
    writable.is_within(&after.read_only) || writable.is_within(&before.writable) && was_readable(before, writable)
}

fn was_readable(before: &Confinement, glob: &Glob) -> bool {
    let was_reopened = |opening: &Glob| opening.covers(glob) && !glob.lies_inside(opening);
    let stays_hidden = |shared: &Glob| before.deepest_rule_wins && glob.is_literal() && shared.lies_inside(glob);
    let mut shared = before.hidden.iter().flat_map(|hidden| hidden.overlap(glob));
    before.reopened.iter().any(was_reopened) || shared.all(|shared| stays_hidden(&shared))
}
