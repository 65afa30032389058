//! Changes to how the hook works, and to the standing of its rules.

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Change, Direction, Topic};
use crate::analysis::clause::exemptions;
use crate::pattern::name;
use crate::table::{Audit, Exemption, Fallback, Mode, Rule, Table, Unsure, Waiver};

pub const DEFAULT: &str = "pep default";

/// A hook that comes or goes is reported with the settings that register it.
pub fn changes(old: Option<&Table>, new: Option<&Table>) -> Vec<Change> {
    let mut changes =
        Vec::from_iter(audit(old.and_then(|table| table.audit.as_ref()), new.and_then(|table| table.audit.as_ref())));
    let (Some(old), Some(new)) = (old, new) else { return changes };
    let summary = "is what a call gets when no rule matches it";
    changes.extend(ladder(
        DEFAULT,
        summary,
        &[Fallback::Deny, Fallback::Ask, Fallback::Client],
        old.default,
        new.default,
    ));
    let summary = "is what a call gets when a deny may or may not match it";
    changes.extend(ladder("pep unsure", summary, &[Unsure::Deny, Unsure::Ask], old.unsure, new.unsure));
    changes.extend(ladder(
        "pep mode",
        "says whether any rule is enforced",
        &[Mode::Enforce, Mode::Monitor],
        old.mode,
        new.mode,
    ));

    if old.contact != new.contact {
        let change = Change::new(Direction::Neutral, Topic::Setting, "pep contact", "ends each refusal");
        changes.push(change.values(&old.contact, &new.contact));
    }

    let only_in = |one: &Table, other: &Table| {
        one.wrappers.iter().filter(|it| !other.wrappers.contains(it)).cloned().collect::<Vec<_>>()
    };
    for wrapper in only_in(old, new) {
        let summary = "is gone, so denies and asks no longer see the command behind it";
        changes.push(Change::new(Direction::Widen, Topic::Setting, "wrapper", summary).values(wrapper, Value::Null));
    }
    for wrapper in only_in(new, old) {
        let summary = "is new, so denies and asks see the command behind it";
        changes.push(Change::new(Direction::Narrow, Topic::Setting, "wrapper", summary).values(Value::Null, wrapper));
    }

    let before: FxHashMap<&str, &Rule> = all_rules(old).map(|rule| (rule.id.as_str(), rule)).collect();
    let after: FxHashMap<&str, &Rule> = all_rules(new).map(|rule| (rule.id.as_str(), rule)).collect();
    for rule in all_rules(new) {
        changes.extend(of_rule(before.get(rule.id.as_str()).copied(), rule));
    }
    for rule in all_rules(old).filter(|rule| !rule.mode.enforces() && !after.contains_key(rule.id.as_str())) {
        changes.push(Change::new(Direction::Neutral, Topic::Rule, &rule.id, "was only monitored, and is gone"));
    }
    changes
}

fn all_rules(table: &Table) -> impl Iterator<Item = &Rule> {
    table.rules.iter().chain(table.events.iter().flat_map(|event| &event.rules))
}

/// `steps` go from strictest to loosest.
fn ladder<T: Copy + PartialEq + serde::Serialize>(
    subject: &str,
    summary: &str,
    steps: &[T],
    from: T,
    to: T,
) -> Option<Change> {
    let step = |value| steps.iter().position(|step| *step == value);
    match Direction::between(step(from), step(to)) {
        Direction::Neutral => None,
        direction => Some(Change::new(direction, Topic::Setting, subject, summary).values(from, to)),
    }
}

/// Of several changes, the one that a reviewer most needs to see.
fn audit(old: Option<&Audit>, new: Option<&Audit>) -> Option<Change> {
    let has_content = |audit: Option<&Audit>| audit.is_some_and(|audit| audit.content);
    let is_discarded = |audit: &Audit| audit.path.as_deref().is_some_and(|path| path.starts_with("/dev/"));
    let (direction, summary) = match (old, new) {
        _ if old == new => return None,
        _ if has_content(new) && !has_content(old) => {
            (Direction::Widen, "now writes commands, paths and prompts to disk")
        }
        (_, None) => (Direction::Widen, "is off, so decisions go unrecorded"),
        (None, _) => (Direction::Narrow, "now records decisions"),
        (Some(old), Some(new)) if old.syslog && !new.syslog => {
            (Direction::Widen, "no longer goes to the system log, which the user cannot alter")
        }
        (Some(old), Some(new)) if is_discarded(new) && !is_discarded(old) => {
            (Direction::Widen, "is written to a device, so no file keeps it")
        }
        (Some(old), Some(new)) if old.path != new.path => {
            (Direction::Unknown, "is written somewhere else, where it may not be kept or collected")
        }
        _ if has_content(old) && !has_content(new) => {
            (Direction::Narrow, "no longer holds commands, paths and prompts")
        }
        _ if has_content(new) => (Direction::Widen, "now sends commands, paths and prompts to the system log"),
        _ => (Direction::Narrow, "now goes to the system log too"),
    };
    Some(Change::new(direction, Topic::Setting, "audit", summary).values(old, new))
}

fn of_rule(old: Option<&Rule>, new: &Rule) -> Vec<Change> {
    let neutral = |summary| Change::new(Direction::Neutral, Topic::Rule, &new.id, summary);
    let Some(old) = old else {
        return if new.mode.enforces() { Vec::new() } else { vec![neutral("is new, and only monitored")] };
    };
    let mut changes = standing(&new.id, (old.mode, old.waiver.as_ref()), (new.mode, new.waiver.as_ref()));
    for change in &mut changes {
        change.direction = change.direction.reversed_if(!new.effect.restricts());
    }
    if old.reason != new.reason {
        changes.push(neutral("gives another reason").values(&old.reason, &new.reason));
    }
    let matches_alike = |one: &Rule, other: &Rule| {
        one.targets.iter().all(|it| other.targets.contains(it))
            && one.except.iter().all(|it| other.except.contains(it))
            && one.conditions == other.conditions
    };
    let has_same_targets = || matches_alike(old, new) && matches_alike(new, old);
    if (old.mode, new.mode) == (Mode::Monitor, Mode::Monitor) && !has_same_targets() {
        changes.push(neutral("is only monitored, and has other targets"));
    }
    changes
}

/// Changes to the mode and the waiver of something that restricts.
pub fn standing(id: &str, old: (Mode, Option<&Waiver>), new: (Mode, Option<&Waiver>)) -> Vec<Change> {
    let mut changes = Vec::new();
    if old.0 != new.0 {
        let summary = if new.0.enforces() { "is now enforced" } else { "is now only monitored" };
        let direction = Direction::between(!old.0.enforces(), !new.0.enforces());
        changes.push(Change::new(direction, Topic::Rule, id, summary).values(old.0, new.0));
    }
    let [before, after] = [old.1, new.1].map(|waiver| waiver.map(exemptions).unwrap_or_default());
    let direction = match (lifts_more(&after, &before), lifts_more(&before, &after)) {
        (true, _) => Direction::Widen,
        (false, true) => Direction::Narrow,
        (false, false) => return changes,
    };
    let summary = new
        .1
        .map_or("is no longer waived".into(), |waiver| format!("has a waiver, for the reason {:?}", waiver.reason));
    changes.push(Change::new(direction, Topic::Rule, id, summary).values(in_words(old.1), in_words(new.1)));
    changes
}

/// Whether `one` lifts a rule for some user or at some time that `other` does not.
fn lifts_more(one: &[Exemption], other: &[Exemption]) -> bool {
    let end = |exemption: &Exemption| exemption.ends.unwrap_or(Timestamp::MAX);
    let users =
        |exemption: &Exemption| if exemption.users.is_empty() { vec!["*".to_owned()] } else { exemption.users.clone() };
    one.iter().any(|ours| {
        let as_long: Vec<String> = other.iter().filter(|theirs| end(ours) <= end(theirs)).flat_map(users).collect();
        users(ours).iter().any(|user| !as_long.iter().any(|pattern| name::matches(pattern, user)))
    })
}

fn in_words(waiver: Option<&Waiver>) -> String {
    let Some(waiver) = waiver else { return "not waived".into() };
    let limits = waiver.only.iter().map(|Exemption { users, ends }| {
        let whom = if users.is_empty() { "everyone".into() } else { users.join(", ") };
        format!("for {whom}{}", ends.map(|ends| format!(" until {ends}")).unwrap_or_default())
    });
    match waiver.until {
        _ if !waiver.only.is_empty() => format!("waived {}", limits.collect::<Vec<_>>().join(" and ")),
        Some(until) => format!("waived until {until}"),
        None => "waived".into(),
    }
}
