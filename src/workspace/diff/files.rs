//! Changes to what a build carries beside its settings and rules: the files of `file`, and the shadow.

use std::collections::BTreeSet;

use crate::analysis::diff::{Change, Direction, Topic};
use crate::workspace::input::LoadedPolicy;

/// Words for the model, which permit nothing.
const INSTRUCTIONS: &str = "CLAUDE.md";

pub fn changes(old: &LoadedPolicy, new: &LoadedPolicy) -> Vec<Change> {
    let mut changes = Vec::new();
    for name in old.files.keys().chain(new.files.keys()).collect::<BTreeSet<_>>() {
        let (direction, summary) = match (old.files.get(name), new.files.get(name)) {
            (before, after) if before == after => continue,
            _ if name == INSTRUCTIONS => (Direction::Neutral, "tells the model something else"),
            (Some(_), None) => (Direction::Widen, "is no longer shipped, and whatever it limits goes with it"),
            (None, _) => (Direction::Unknown, "is new, and pepc cannot tell what it permits"),
            (Some(_), Some(_)) => (Direction::Unknown, "changes, and pepc cannot tell what that permits"),
        };
        changes.push(Change::new(direction, Topic::Setting, format!("file {name}"), summary));
    }
    let summary = match [old, new].map(|policy| policy.effective.table.as_ref().and_then(|table| table.shadow.as_ref()))
    {
        [before, after] if before == after => return changes,
        [None, _] => "is new, and is only logged",
        [_, None] => "is gone, and was only logged",
        _ => "changes, and is only logged",
    };
    changes.push(Change::new(Direction::Neutral, Topic::Setting, "shadow", summary));
    changes
}
