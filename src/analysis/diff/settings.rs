//! Changes to settings, classed by what each setting does. A change that is not known to be safe is `unknown`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Change, Direction, Topic, hooks};
use crate::client::Effect;
use crate::client::settings::reading::{Reading, reading, value_at};
use crate::client::settings::strictness::{self, Meaning};
use crate::client::settings::{ITEM, release};
use crate::decide::effective_policy::EffectivePolicy;

type Classed = (Direction, &'static str);

const UNCLASSED: Classed = (Direction::Unknown, "changes, and pepc cannot tell what that permits");

/// Everything but the permission rules, which are compared by the calls that they match.
pub fn changes(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    let [mut before, mut after] = [old, new].map(read_without_rules);
    if old.scope != new.scope {
        for side in [&mut before, &mut after] {
            let outside_lists = side.out_of_scope.iter().rev().filter(|path| !path.iter().any(|key| key == ITEM));
            outside_lists.for_each(|path| *value_at(&mut side.settings, path) = Value::Null);
        }
    }
    let mut comparison = Comparison { old: &before.settings, new: &after.settings, changes: hooks::changes(old, new) };
    comparison.compare("", &before.settings, &after.settings);
    let mut changes = comparison.changes;
    let refused: BTreeSet<&String> =
        before.refused.symmetric_difference(&after.refused).map(|(path, _)| path).collect();
    for path in refused {
        if !changes.iter().any(|change| change.subject == *path && change.direction.may_widen()) {
            let summary = "is invalid on one side, where the client may drop more than that value";
            changes.push(Change::new(Direction::Unknown, Topic::Setting, path, summary));
        }
    }
    changes
}

fn read_without_rules(policy: &EffectivePolicy) -> Reading {
    let mut settings = policy.settings.clone();
    if let Some(permissions) = settings.get_mut("permissions").and_then(Value::as_object_mut) {
        permissions.retain(|key, _| !Effect::NATIVE.iter().any(|effect| key == <&str>::from(effect)));
    }
    reading(&settings, policy.scope.into())
}

struct Comparison<'a> {
    /// The whole documents, since what one setting does can depend on another.
    old: &'a Value,
    new: &'a Value,
    changes: Vec<Change>,
}

impl Comparison<'_> {
    /// Null stands for a setting that is not set.
    fn compare(&mut self, path: &str, old: &Value, new: &Value) {
        if old == new {
            return;
        }
        let is_list = [old, new].iter().all(|value| value.is_array() || value.is_null());
        let is_object = [old, new].iter().all(|value| value.is_object() || value.is_null());
        let classed = match if is_list { strictness::of_list(path) } else { strictness::of(path) } {
            None if is_object => return self.compare_members(path, old, new),
            None if is_reordered(old, new) && !strictness::is_ordered(path) => return,
            None => UNCLASSED,
            Some(Meaning::ComparedElsewhere) => return,
            Some(Meaning::Preference) => (Direction::Neutral, "is a preference, which permits nothing"),
            Some(Meaning::Allowlist) if is_list && new.is_null() => (Direction::Widen, "no longer limits anything"),
            Some(Meaning::Allowlist) if is_list && old.is_null() => {
                self.side_effect_of_shrinking(path, old, new).unwrap_or((Direction::Narrow, "is a new allowlist"))
            }
            Some(list @ (Meaning::Allowlist | Meaning::Grants | Meaning::Denylist)) if is_list => {
                return self.compare_entries(path, list, old, new);
            }
            Some(Meaning::TelemetryRoute) if new.is_null() => (Direction::Widen, "is no longer fixed"),
            Some(Meaning::TelemetryRoute) if !strictness::sends_telemetry(self.old) && old.is_null() => {
                (Direction::Narrow, "is now fixed")
            }
            Some(Meaning::TelemetryRoute) => (Direction::Unknown, "changes where or how telemetry is sent"),
            Some(meaning) => match of_value(meaning, old, new) {
                Some((Direction::Neutral, _)) => return,
                Some((Direction::Narrow, _))
                    if meaning == strictness::TELEMETRY && strictness::captures_content(self.new) =>
                {
                    (Direction::Widen, "starts telemetry that records content")
                }
                classed => classed.unwrap_or(UNCLASSED),
            },
        };
        self.changes.push(change(path, classed).values(old, new));
    }

    fn compare_members(&mut self, path: &str, old: &Value, new: &Value) {
        let keys: BTreeSet<&String> =
            [old, new].into_iter().flat_map(Value::as_object).flat_map(|it| it.keys()).collect();
        for key in keys {
            let inner = match path {
                // The client does not read a dotted key as a path.
                "" if key.contains('.') && !key.starts_with("//") => format!("\"{key}\""),
                "" => key.clone(),
                _ => format!("{path}.{key}"),
            };
            self.compare(&inner, &old[key], &new[key]);
        }
    }

    fn compare_entries(&mut self, path: &str, list: Meaning, old: &Value, new: &Value) {
        let (mut gained, mut lost) = (only_in(new, old), only_in(old, new));
        if strictness::OF_HOSTS.contains(&path) {
            gained.retain(|entry| !is_subdomain_in(entry, old));
            lost.retain(|entry| !is_subdomain_in(entry, new));
        }
        let is_denylist = list == Meaning::Denylist;
        if !gained.is_empty() {
            let classed = (Direction::Widen.reversed_if(is_denylist), "gains entries");
            self.changes.push(change(path, classed).values((), gained));
        }
        if !lost.is_empty() {
            let plainly = (Direction::Narrow.reversed_if(is_denylist), "loses entries");
            let classed = self.side_effect_of_shrinking(path, old, new).unwrap_or(plainly);
            self.changes.push(change(path, classed).values(lost, ()));
        }
    }

    /// Where a shorter allowlist permits more.
    fn side_effect_of_shrinking(&self, path: &str, old: &Value, new: &Value) -> Option<Classed> {
        if path == strictness::MCP_ALLOWLIST && strictness::falls_back_to_server_names(old, new) {
            Some((
                Direction::Widen,
                "loses its last command or URL, so any such server can pass by taking a listed name",
            ))
        } else if strictness::OF_HTTP_HOOKS.contains(&path) && hooks::has_http_handler(self.new) {
            Some((Direction::Unknown, "permits less, which may stop an HTTP hook that guards something"))
        } else {
            None
        }
    }
}

fn change(path: &str, (direction, summary): Classed) -> Change {
    Change::new(direction, Topic::Setting, path, summary)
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
fn of_value(meaning: Meaning, old: &Value, new: &Value) -> Option<Classed> {
    let (direction, [looser, stricter]) = match meaning {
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
        _ => return None,
    };
    Some((direction, if direction == Direction::Widen { looser } else { stricter }))
}
