//! Whether a rule under `on` matches an event.

use regex::Regex;
use serde_json::Value;

use super::regexes;
use crate::client::wire::Input;
use crate::client::{Effect, Place};
use crate::decide::{Undecidable, rule_matches};
use crate::table::{Rule, Table, Target};

/// `None` is "cannot tell".
pub fn matches(table: &Table, rule: &Rule, input: &Input, place: &Place<'_>) -> Result<Option<bool>, Undecidable> {
    if any_field(rule, &rule.except, input)? {
        return Ok(Some(false));
    }
    if rule.targets.is_empty() || any_field(rule, &rule.targets, input)? {
        return Ok(Some(!calls_are_excepted(table, rule, input, place)?));
    }
    if rule.targets.iter().all(is_field) {
        return Ok(Some(false));
    }
    let mut found = Some(false);
    for call in input.calls() {
        match rule_matches(table, rule, &call, place)? {
            Some(true) => return Ok(Some(true)),
            Some(false) => {}
            None => found = None,
        }
    }
    Ok(found)
}

/// Whether the rule's exceptions certainly cover all that the event's calls do, as an allow would have to.
fn calls_are_excepted(table: &Table, rule: &Rule, input: &Input, place: &Place<'_>) -> Result<bool, Undecidable> {
    if rule.except.iter().all(is_field) {
        return Ok(false);
    }
    let exceptions = Rule { effect: Effect::Allow, targets: rule.except.clone(), except: Vec::new(), ..rule.clone() };
    let calls = input.calls();
    for call in &calls {
        if rule_matches(table, &exceptions, call, place)? != Some(true) {
            return Ok(false);
        }
    }
    Ok(!calls.is_empty())
}

fn is_field(target: &Target) -> bool {
    matches!(target, Target::Field { .. })
}

fn any_field(rule: &Rule, targets: &[Target], input: &Input) -> Result<bool, Undecidable> {
    for target in targets {
        let Target::Field { name, regex } = target else { continue };
        let mut path = name.split('.');
        if let Some(value) = path.next().and_then(|top| input.field(top))
            && holds_match(value, path, &*regexes::cached(regex, &rule.id)?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Follows `path` through every item of a list, then searches everything at its end.
/// The JSON reader has bounded the depth.
fn holds_match(value: &Value, path: std::str::Split<'_, char>, regex: &Regex) -> bool {
    let mut rest = path.clone();
    match (value, rest.next()) {
        (Value::Array(items), _) => items.iter().any(|item| holds_match(item, path.clone(), regex)),
        (Value::Object(fields), Some(key)) => fields.get(key).is_some_and(|field| holds_match(field, rest, regex)),
        (Value::Object(fields), None) => fields.values().any(|field| holds_match(field, rest.clone(), regex)),
        (Value::String(text), None) => regex.is_match(text),
        (Value::Bool(_) | Value::Number(_), None) => regex.is_match(&value.to_string()),
        (Value::Null, _) | (_, Some(_)) => false,
    }
}
