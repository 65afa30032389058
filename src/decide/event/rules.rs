//! Whether a rule under `on` matches an event.

use crate::client::wire::Input;
use crate::client::{CallContext, Effect};
use crate::decide::regexes::field_matches;
use crate::decide::{Undecidable, conditions_hold, rule_matches};
use crate::pattern::Match;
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
        if let Some(call) = call_for(&rule.except) {
            // The exceptions must certainly cover all that the call does, as an allow would have to.
            let exceptions =
                Rule { effect: Effect::Allow, targets: rule.except.clone(), except: Vec::new(), ..rule.clone() };
            if rule_matches(table, &exceptions, &call, place)? == Some(true) {
                return Ok(Some(false));
            }
        }
        let call = if rule.conditions.is_empty() { None } else { input.call() };
        return Ok(match conditions_hold(&rule.conditions, call.as_ref(), place) {
            Match::Maybe => None,
            holds => Some(holds == Match::Yes),
        });
    }
    call_for(&rule.targets).map_or(Ok(Some(false)), |call| rule_matches(table, rule, &call, place))
}

fn is_field(target: &Target) -> bool {
    matches!(target, Target::Field { .. })
}

fn any_field(rule: &Rule, targets: &[Target], input: &Input) -> Result<bool, Undecidable> {
    for target in targets {
        let Target::Field { name, regex } = target else { continue };
        let (top, below) = name.split_once('.').unwrap_or((name, ""));
        if let Some(value) = input.field(top)
            && field_matches(value, below, regex, &rule.id)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
