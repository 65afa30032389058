//! Changes to the redactions and the context under `on`. Its rules are compared with those on calls.

use std::collections::BTreeSet;

use super::{Change, Direction, Topic, table};
use crate::table::{EventPolicy, Redaction, Table};

pub fn changes(old: Option<&Table>, new: Option<&Table>) -> Vec<Change> {
    let names: BTreeSet<&str> =
        [old, new].into_iter().flatten().flat_map(|table| &table.events).map(|policy| policy.event.as_str()).collect();
    let mut changes = Vec::new();
    for event in names {
        let [old, new] =
            [old, new].map(|table| table.into_iter().flat_map(|table| table.on(event)).collect::<Vec<_>>());
        changes.extend(redactions(event, &old, &new));
        let context =
            |policies: &[&EventPolicy]| policies.iter().flat_map(|it| it.context.clone()).collect::<BTreeSet<_>>();
        if context(&old) != context(&new) {
            let subject = format!("on {event:?} context");
            let change = Change::new(Direction::Neutral, Topic::Event, subject, "tells the model something else");
            changes.push(change.values(context(&old), context(&new)));
        }
    }
    changes
}

/// Which stretch a regex matches decides what is hidden, so only the same regex is the same redaction.
fn redactions(event: &str, old: &[&EventPolicy], new: &[&EventPolicy]) -> Vec<Change> {
    let [old, new]: [Vec<&Redaction>; 2] = [old, new].map(|side| side.iter().flat_map(|it| &it.redactions).collect());
    let subject = |redaction: &Redaction| format!("on {event:?} redact {:?}", redaction.id);
    let change = |redaction: &Redaction, direction, summary| {
        let direction = if redaction.mode.enforces() { direction } else { Direction::Neutral };
        Change::new(direction, Topic::Event, subject(redaction), summary)
    };
    let mut changes = Vec::new();
    for before in &old {
        let same_regex = new.iter().find(|after| after.regex == before.regex);
        match same_regex.or_else(|| new.iter().find(|after| after.id == before.id)) {
            None => {
                changes.push(change(before, Direction::Widen, "no longer hides its matches").values(&before.regex, ()))
            }
            Some(after) => {
                let standings = ((before.mode, before.waiver.as_ref()), (after.mode, after.waiver.as_ref()));
                changes.extend(table::standing(&subject(after), standings.0, standings.1));
                if same_regex.is_none() {
                    changes.push(
                        change(before, Direction::Unknown, "hides other text").values(&before.regex, &after.regex),
                    );
                }
            }
        }
    }
    for after in
        new.iter().filter(|after| !old.iter().any(|before| before.regex == after.regex || before.id == after.id))
    {
        changes.push(change(after, Direction::Narrow, "is new").values((), &after.regex));
    }
    changes
}
