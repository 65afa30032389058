//! Whether a rule under `on` matches an event.

use serde_json::Value;

use super::regexes::LazyRegex;
use crate::client::wire::Input;
use crate::client::{CallContext, Effect};
use crate::decide::{Undecidable, rule_matches};
use crate::table::{Rule, Table, Target};

/// `None` is "cannot tell".
pub fn matches(
    table: &Table,
    rule: &Rule,
    input: &Input,
    place: &CallContext<'_>,
) -> Result<Option<bool>, Undecidable> {
    if any_field(rule, &rule.except, input)? {
        return Ok(Some(false));
    }
    let call_for = |targets: &[Target]| if targets.iter().all(is_field) { None } else { input.call() };
    if rule.targets.is_empty() || any_field(rule, &rule.targets, input)? {
        let Some(call) = call_for(&rule.except) else { return Ok(Some(true)) };
        // The exceptions must certainly cover all that the call does, as an allow would have to.
        let exceptions =
            Rule { effect: Effect::Allow, targets: rule.except.clone(), except: Vec::new(), ..rule.clone() };
        return Ok(Some(rule_matches(table, &exceptions, &call, place)? != Some(true)));
    }
    call_for(&rule.targets).map_or(Ok(Some(false)), |call| rule_matches(table, rule, &call, place))
}

fn is_field(target: &Target) -> bool {
    matches!(target, Target::Field { .. })
}

fn any_field(rule: &Rule, targets: &[Target], input: &Input) -> Result<bool, Undecidable> {
    for target in targets {
        let Target::Field { name, regex } = target else { continue };
        let mut path = name.split('.');
        let Some(value) = path.next().and_then(|top| input.field(top)) else { continue };
        let regex = LazyRegex::cached(regex);
        if any_text(value, path, &|text| Ok(regex.for_text(text, &rule.id)?.is_some_and(|regex| regex.is_match(text))))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

type Found = Result<bool, Undecidable>;

/// Follows `path` through every item of a list, then tests everything at its end.
/// The JSON reader has bounded the depth.
fn any_text(value: &Value, path: std::str::Split<'_, char>, test: &impl Fn(&str) -> Found) -> Found {
    let any = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(|value| any_text(value, path.clone(), test)).find(|found| !matches!(found, Ok(false)))
    };
    let mut rest = path.clone();
    let found = match (value, rest.next()) {
        (Value::Array(items), _) => any(&mut items.iter()),
        (Value::Object(fields), Some(key)) => fields.get(key).map(|field| any_text(field, rest, test)),
        (Value::Object(fields), None) => any(&mut fields.values()),
        (Value::String(text), None) => Some(test(text)),
        (Value::Bool(_) | Value::Number(_), None) => Some(test(&value.to_string())),
        (Value::Null, _) | (_, Some(_)) => None,
    };
    found.unwrap_or(Ok(false))
}
