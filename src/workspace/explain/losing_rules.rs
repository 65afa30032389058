//! The rules that match a call and do not decide it.

use rustc_hash::FxHashSet;

use super::credits::{Credit, CreditedPolicy};
use crate::client::rules::Entry;
use crate::client::rules::Outline;
use crate::client::{CallContext, Effect, ToolCall, Verdict, tools};
use crate::decide::{Cause, Step, rule_matches};
use crate::report::explain::{Basis, Explanation, OtherRule};
use crate::table::{Rule, Status, Table, Target};

/// `steps` are the hook's, if there is one.
pub(super) fn matching(
    policy: &CreditedPolicy,
    call: &ToolCall,
    place: &CallContext<'_>,
    steps: &[Step<'_>],
    told: &Explanation,
) -> Vec<OtherRule> {
    let mut others: Vec<OtherRule> = match policy.loaded.effective.hook() {
        Some(table) => {
            let met: FxHashSet<&str> = steps.iter().flat_map(rules_of).map(|rule| rule.id.as_str()).collect();
            let why = |rule: &Rule| match met.contains(rule.id.as_str()) {
                true if Status::from(rule.mode).under(table.mode) != Status::Enforced => {
                    Some("in monitor mode".to_owned())
                }
                true => Some(outcome(rule.effect, told)),
                false => lifted(table, rule, call, place),
            };
            table
                .rules
                .iter()
                .filter_map(|rule| Some(other(why(rule)?, policy.credit_rule(rule), rule.effect)))
                .collect()
        }
        None => {
            let outline = shell_line(call).map(Outline::of).unwrap_or_default();
            let matches = |entry: &&Entry| {
                outline.commands.iter().any(|command| entry.rule.matches_command(&call.tool_name, command))
                    || entry.rule.matches(call, place)
            };
            (policy.loaded.effective.rules().entries().filter(matches))
                .map(|entry| other(outcome(entry.rule.effect, told), policy.credit_native(entry), entry.rule.effect))
                .collect()
        }
    };
    others.retain(|other| Some(&other.rule) != told.rule.as_ref() || other.effect.verdict() > told.verdict);
    others.sort_by_key(|other| other.effect);
    others.dedup_by(|a, b| (&a.rule, a.effect) == (&b.rule, b.effect));
    others
}

fn other(why: String, credit: Credit, effect: Effect) -> OtherRule {
    OtherRule { origin: credit.origin(), rule: credit.name, effect, why }
}

fn rules_of<'t>(step: &Step<'t>) -> impl Iterator<Item = &'t Rule> {
    let winner = step.ruling.as_ref().and_then(|ruling| match ruling.cause {
        Cause::Rule(rule) | Cause::CannotTell { rule: Some(rule), .. } => Some(rule),
        Cause::CannotTell { rule: None, .. } | Cause::Unmatched { .. } | Cause::Inert => None,
    });
    step.lost.iter().copied().chain(winner)
}

/// Why a rule whose targets match has no say: a waiver, or its own `except`.
fn lifted(table: &Table, rule: &Rule, call: &ToolCall, place: &CallContext<'_>) -> Option<String> {
    let matches = |except: &[Target]| {
        let unwaived = Rule { except: except.into(), waiver: None, ..rule.clone() };
        matches!(rule_matches(table, &unwaived, call, place), Ok(Some(true)))
    };
    match &rule.waiver {
        Some(waiver) if matches(&rule.except) => Some(format!("waived: {}", waiver.reason)),
        _ if !rule.except.is_empty() && matches(&[]) => Some("its `except` takes this call out".into()),
        _ => None,
    }
}

fn outcome(effect: Effect, told: &Explanation) -> String {
    match (effect, told.verdict) {
        (_, verdict) if effect.verdict() == verdict => "says the same".to_owned(),
        (Effect::Pass, Verdict::Allow) => "allow beats pass".to_owned(),
        (Effect::Allow, Verdict::Default) => "does not cover the whole call".to_owned(),
        (_, verdict) if verdict < effect.verdict() => format!("{verdict} beats {effect}"),
        _ if told.cause == Basis::CannotTell => "may match, depending on words that are not literal".to_owned(),
        (Effect::Deny, Verdict::Ask) => {
            "the client takes an ask that spells out the command before a wildcard deny".to_owned()
        }
        _ => "the client sets it aside here, for a `!` rule or an allow of the whole line".to_owned(),
    }
}

pub(super) fn shell_line(call: &ToolCall) -> Option<&str> {
    tools::inputs(&call.tool_name).iter().find(|input| input.pointer == "/command").and(call.text("command"))
}
