//! Facts under which one rule applies and others do not.

use super::samples;
use crate::analysis::clause::Clause;
use crate::pattern::path;
use crate::table::{Condition, Fact};

/// The most ways to meet one block that are tried.
const MAX_WAYS: usize = 6;

/// The most texts that are tried for one regex.
const MAX_SAMPLES: usize = 3;

pub type Given = Vec<(Fact, String)>;

/// The ways to meet the clause's `when`: alone, and with what lifts each of the `rivals`. Other facts are absent.
pub fn scenarios(clause: &Clause, rivals: &[&Clause]) -> Vec<Given> {
    let to_avoid: Vec<&Condition> = rivals.iter().flat_map(|rival| &rival.conditions.when).collect();
    let own = ways_to_meet(&clause.conditions.when, &to_avoid);
    let mut lifting: Vec<Given> = Vec::new();
    for rival in rivals {
        if !rival.conditions.unless.is_empty() {
            lifting
                .extend(ways_to_meet(&rival.conditions.unless, &clause.conditions.unless.iter().collect::<Vec<_>>()));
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

fn ways_to_meet(lines: &[Condition], to_avoid: &[&Condition]) -> Vec<Given> {
    lines.iter().fold(vec![Given::new()], |ways, line| {
        let values: Vec<String> =
            line.patterns.iter().flat_map(|pattern| values(&line.fact, pattern, to_avoid)).collect();
        let with_each = |way: &Given| {
            values.iter().map(|value| joined(way, &[(line.fact.clone(), value.clone())])).collect::<Vec<_>>()
        };
        ways.iter().flat_map(with_each).take(MAX_WAYS).collect()
    })
}

/// Whether it is about some text in a shell line, which has room for any number.
pub fn is_in_command(fact: &Fact) -> bool {
    matches!(fact, Fact::Input(name) if name == "command")
}

/// `more` replaces a fact that can have only one value.
fn joined(given: &[(Fact, String)], more: &[(Fact, String)]) -> Given {
    let is_kept = |(fact, _): &&(Fact, String)| {
        matches!(fact, Fact::File | Fact::Remote) || is_in_command(fact) || more.iter().all(|(it, _)| it != fact)
    };
    given.iter().filter(is_kept).chain(more).cloned().collect()
}

fn values(fact: &Fact, pattern: &str, to_avoid: &[&Condition]) -> Vec<String> {
    match fact {
        Fact::Input(_) => {
            let others = to_avoid.iter().filter(|line| line.fact == *fact).flat_map(|line| &line.patterns);
            samples::matching(pattern, &Vec::from_iter(others)).into_iter().take(MAX_SAMPLES).collect()
        }
        Fact::File => {
            let choices = path::expand_braces(pattern).unwrap_or_default();
            choices.iter().map(|path| path.replace("**", "folder").replace(['*', '?'], "x")).collect()
        }
        _ => vec![pattern.replace('*', "x")],
    }
}
