//! Facts under which one rule applies and others do not.

use crate::analysis::automata::{Answer, Language};
use crate::analysis::calls::Parts;
use crate::analysis::clause::Clause;
use crate::analysis::rule_index::RuleIndex;
use crate::client::Effect;
use crate::pattern::path;
use crate::table::{Condition, Fact, Target};

/// The most ways to meet one block that are tried.
const MAX_WAYS: usize = 6;

pub type Given = Vec<(Fact, String)>;

/// The ways to meet the clause's `when`: alone, and with what lifts each of the `rivals`. Other facts are absent.
pub fn scenarios(index: &RuleIndex, clause: &Clause, rivals: &[&Clause]) -> Vec<Given> {
    let to_avoid: Vec<&Condition> = rivals.iter().flat_map(|rival| &rival.conditions.when).collect();
    let own = ways_to_meet(index, &clause.conditions.when, &to_avoid);
    let mut lifting: Vec<Given> = Vec::new();
    for rival in rivals {
        if !rival.conditions.unless.is_empty() {
            lifting.extend(ways_to_meet(
                index,
                &rival.conditions.unless,
                &clause.conditions.unless.iter().collect::<Vec<_>>(),
            ));
        }
        lifting.extend(rival.waived_for.iter().map(|user| vec![(Fact::User, user.replace('*', "x"))]));
    }
    if lifting.len() > 1 {
        lifting.push(lifting.iter().fold(Given::new(), |all, more| joined(&all, more)));
    }
    // The call may have such an input already.
    let without_inputs =
        |given: &Given| given.iter().filter(|(fact, _)| !matches!(fact, Fact::Input(_))).cloned().collect();
    let mut scenarios: Vec<Given> = own.first().map(without_inputs).into_iter().chain(own.clone()).collect();
    scenarios.dedup();
    for scenario in own.iter().flat_map(|own| lifting.iter().map(|more| joined(own, more))) {
        if !scenarios.contains(&scenario) {
            scenarios.push(scenario);
        }
    }
    scenarios
}

fn ways_to_meet(index: &RuleIndex, lines: &[Condition], to_avoid: &[&Condition]) -> Vec<Given> {
    lines.iter().fold(vec![Given::new()], |ways, line| {
        let values: Vec<String> =
            line.patterns.iter().flat_map(|pattern| values(index, &line.fact, pattern, to_avoid)).collect();
        let with_each = |way: &Given| {
            values.iter().map(|value| joined(way, &[(line.fact.clone(), value.clone())])).collect::<Vec<_>>()
        };
        ways.iter().flat_map(with_each).take(MAX_WAYS).collect()
    })
}

/// `more` replaces a fact that can have only one value.
fn joined(given: &[(Fact, String)], more: &[(Fact, String)]) -> Given {
    let is_kept = |(fact, _): &&(Fact, String)| {
        matches!(fact, Fact::File | Fact::Remote) || more.iter().all(|(it, _)| it != fact)
    };
    given.iter().filter(is_kept).chain(more).cloned().collect()
}

fn values(index: &RuleIndex, fact: &Fact, pattern: &str, to_avoid: &[&Condition]) -> Vec<String> {
    match fact {
        Fact::Input(name) => {
            let matched = |regex: &str| {
                index.translator.target(&Target::Field { name: name.clone(), regex: regex.into() }, &[], Effect::Deny)
            };
            let others = to_avoid.iter().filter(|line| line.fact == *fact).flat_map(|line| &line.patterns);
            let outside = Language::union(others.map(|regex| matched(regex).certain)).complement();
            let text = |within: Language| match index.example(&[&matched(pattern).direct, &within], &|_, _| false, "") {
                Answer::Escapes(atom) => Some(Parts::of(&atom).subject.split_once('=')?.1.to_owned()),
                Answer::Covered(_) | Answer::CannotTell => None,
            };
            let text = text(outside).or_else(|| text(Language::anything())).unwrap_or_default();
            vec![text.clone(), format!("{text}x")]
        }
        Fact::File => {
            let choices = path::expand_braces(pattern).unwrap_or_default();
            choices.iter().map(|path| path.replace("**", "folder").replace(['*', '?'], "x")).collect()
        }
        _ => vec![pattern.replace('*', "x")],
    }
}
