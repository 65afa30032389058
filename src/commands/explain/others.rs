//! The rules that match a call and do not decide it.

use super::account::shell_line;
use super::in_force::{Credit, InForce};
use crate::client::rules::Entry;
use crate::client::{Effect, Place, ToolCall, Verdict};
use crate::decide::rule_matches;
use crate::report::explain::{Explanation, OtherRule};
use crate::shell::outline::Outline;
use crate::table::{Rule, Table};

pub(super) fn matching(in_force: &InForce, call: &ToolCall, place: &Place<'_>, told: &Explanation) -> Vec<OtherRule> {
    let mut others: Vec<OtherRule> = match &in_force.regime.table {
        Some(table) => (table.rules.iter())
            .filter_map(|rule| {
                Some(other(in_force.credit_rule(rule), rule.effect, in_table(table, rule, call, place, told)?))
            })
            .collect(),
        None => {
            let outline = shell_line(call).map(Outline::of).unwrap_or_default();
            let matches = |entry: &&Entry| {
                outline.commands.iter().any(|command| entry.rule.matches_command(&call.tool_name, command))
                    || entry.rule.matches(call, place)
            };
            (in_force.regime.rules().entries().filter(matches))
                .map(|entry| other(in_force.credit_native(entry), entry.rule.effect, outcome(entry.rule.effect, told)))
                .collect()
        }
    };
    others.retain(|other| Some(&other.rule) != told.rule.as_ref() || other.effect.verdict() > told.verdict);
    others.sort_by_key(|other| other.effect);
    others.dedup_by(|a, b| (&a.rule, a.effect) == (&b.rule, b.effect));
    others
}

fn other(credit: Credit, effect: Effect, why: String) -> OtherRule {
    OtherRule { origin: credit.origin(), rule: credit.name, effect, why }
}

fn in_table(table: &Table, rule: &Rule, call: &ToolCall, place: &Place<'_>, told: &Explanation) -> Option<String> {
    let matches = |rule: &Rule| rule_matches(table, rule, call, place).unwrap_or(Some(false));
    let waiver = rule.waiver.as_ref().filter(|waiver| waiver.applies_on(place.today));
    Some(match (matches(rule), waiver) {
        (Some(false), _) => {
            let is_excepted = !rule.except.is_empty() && matches(&Rule { except: Vec::new(), ..rule.clone() })?;
            is_excepted.then(|| "its `except` takes this call out".to_owned())?
        }
        (_, Some(waiver)) => format!("waived: {}", waiver.reason),
        _ if !rule.mode.enforces() || !table.mode.enforces() => "in monitor mode".to_owned(),
        (None, _) => "may match, depending on words that are not literal".to_owned(),
        (Some(true), _) => outcome(rule.effect, told),
    })
}

fn outcome(effect: Effect, told: &Explanation) -> String {
    match (effect, told.verdict) {
        (_, verdict) if effect.verdict() == verdict => "says the same".to_owned(),
        (Effect::Pass, Verdict::Allow) => "allow beats pass".to_owned(),
        (Effect::Allow, Verdict::Default) => "does not cover the whole call".to_owned(),
        (_, verdict) if verdict < effect.verdict() => format!("{verdict} beats {effect}"),
        _ => "the client sets it aside here, for a `!` rule or an allow of the whole line".to_owned(),
    }
}
