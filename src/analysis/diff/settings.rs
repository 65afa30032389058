//! Changes to settings, classed by what each setting does.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Change, Direction, Topic, hooks};
use crate::client::settings::strictness::{self, Meaning};
use crate::client::settings::{field_at, release};
use crate::decide::effective_policy::EffectivePolicy;
use crate::source::{Node, Source};
use crate::table::LocalHook;

/// Everything but the permission rules, which are compared by the calls that they match.
pub fn changes(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    let own_hook = new.table.as_ref().and_then(|_| LocalHook::find(&new.settings));
    let (old, new) = (&old.settings, &new.settings);
    let mut changes = hooks::changes(&old["hooks"], &new["hooks"], own_hook.as_ref());
    compare("", old, new, &mut changes);
    changes
}

/// Null stands for a setting that is not set.
fn compare(path: &str, old: &Value, new: &Value, changes: &mut Vec<Change>) {
    if old == new || as_read(path, old) == as_read(path, new) {
        return;
    }
    let is_list = [old, new].iter().all(|value| value.is_array() || value.is_null());
    let meaning = if is_list { strictness::of_list(path) } else { strictness::of(path) };
    if meaning.is_none() && [old, new].iter().all(|value| value.is_object() || value.is_null()) {
        let keys: BTreeSet<&String> =
            [old, new].into_iter().flat_map(Value::as_object).flat_map(|it| it.keys()).collect();
        for key in keys {
            let inner = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            compare(&inner, &old[key], &new[key], changes);
        }
        return;
    }
    let change = |(direction, summary): (Direction, &str)| Change::new(direction, Topic::Setting, path, summary);
    let classed = match meaning {
        Some(Meaning::ComparedElsewhere) => return,
        Some(Meaning::Allowlist) if is_list && old.is_null() => Some((Direction::Narrow, "is a new allowlist")),
        Some(Meaning::Allowlist) if is_list && new.is_null() => Some((Direction::Widen, "no longer limits anything")),
        Some(list @ (Meaning::Allowlist | Meaning::Grants | Meaning::Denylist)) if is_list => {
            let (mut gained, mut lost) = (only_in(new, old), only_in(old, new));
            if strictness::OF_HOSTS.contains(&path) {
                gained.retain(|entry| !is_subdomain_in(entry, old));
                lost.retain(|entry| !is_subdomain_in(entry, new));
            }
            let is_denylist = list == Meaning::Denylist;
            if !gained.is_empty() {
                changes.push(change((Direction::Widen.reversed_if(is_denylist), "gains entries")).values((), gained));
            }
            if !lost.is_empty() {
                changes.push(change((Direction::Narrow.reversed_if(is_denylist), "loses entries")).values(lost, ()));
            }
            return;
        }
        Some(meaning) => of_value(meaning, old, new),
        None if is_reordered(old, new) && !strictness::ORDERED.contains(&path) => return,
        None => None,
    };
    if classed.is_some_and(|(direction, _)| direction == Direction::Neutral) && meaning != Some(Meaning::Preference) {
        return;
    }
    let unclassed = (Direction::Unknown, "changes, and pepc cannot tell what that permits");
    changes.push(change(classed.unwrap_or(unclassed)).values(old, new));
}

/// The client replaces an invalid value of a lock with a valid one.
fn as_read(path: &str, value: &Value) -> Value {
    let Some(field) = field_at(&path.split('.').collect::<Vec<_>>()) else { return value.clone() };
    let node = Node::from_json(value, &Source::new("", "").span(0..0));
    if value.is_null() || field.shape.admits(&node) {
        value.clone()
    } else {
        field.reading_of(&node).unwrap_or(value.clone())
    }
}

fn is_reordered(old: &Value, new: &Value) -> bool {
    old.is_array() && new.is_array() && only_in(old, new).is_empty() && only_in(new, old).is_empty()
}

/// Whether a `*.` entry of `list` covers `entry`.
fn is_subdomain_in(entry: &Value, list: &Value) -> bool {
    let mut endings = list.as_array().into_iter().flatten().filter_map(|it| it.as_str()?.strip_prefix('*'));
    endings.any(|ending| ending.starts_with('.') && entry.as_str().is_some_and(|entry| entry.ends_with(ending)))
}

fn only_in<'a>(one: &'a Value, other: &Value) -> Vec<&'a Value> {
    let others: BTreeSet<String> = other.as_array().into_iter().flatten().map(Value::to_string).collect();
    one.as_array().into_iter().flatten().filter(|item| !others.contains(&item.to_string())).collect()
}

/// `None` where a value is not one that the setting is known to take.
fn of_value(meaning: Meaning, old: &Value, new: &Value) -> Option<(Direction, &'static str)> {
    let (direction, [looser, stricter]) = match meaning {
        Meaning::Preference => return Some((Direction::Neutral, "is a preference, which permits nothing")),
        Meaning::Ladder { summaries, .. } => {
            (Direction::between(meaning.step_of(old)?, meaning.step_of(new)?), summaries)
        }
        Meaning::Pin if old.is_null() || new.is_null() => {
            (Direction::between(old.is_null(), new.is_null()), ["is no longer fixed", "is now fixed"])
        }
        Meaning::Floor | Meaning::Ceiling => {
            let version = |value: &Value| if value.is_null() { Some(None) } else { release(value.as_str()?).map(Some) };
            let direction = match (version(old)?, version(new)?) {
                (Some(from), Some(to)) => Direction::between(from, to).reversed_if(meaning == Meaning::Floor),
                (from, to) => Direction::between(from.is_none(), to.is_none()),
            };
            (direction, ["admits more client releases", "admits fewer client releases"])
        }
        Meaning::Pin | Meaning::Allowlist | Meaning::Grants | Meaning::Denylist | Meaning::ComparedElsewhere => {
            return None;
        }
    };
    Some((direction, if direction == Direction::Widen { looser } else { stricter }))
}
