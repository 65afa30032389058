//! The rules that no test reaches. A test reaches a rule that matches one of its calls and gives the verdict which it
//! expects.

use rustc_hash::FxHashSet;

use super::{Given, Verifier, literal_call};
use crate::analysis::automata::{Language, Overlaps};
use crate::analysis::calls::event_input;
use crate::analysis::prover::Prover;
use crate::client::Effect;
use crate::policy::{Expectation, Policy, Rule, TestSubject};
use crate::table::Target;

impl Verifier {
    /// Those of `rules` that none of the tests of `policy` reaches.
    pub fn unreached<'p>(&self, policy: &Policy, mut rules: Vec<&'p Rule>) -> Vec<&'p Rule> {
        if rules.is_empty() {
            return rules;
        }
        let tests = policy.tests.iter().map(|test| (Given::of(test), &test.expectations));
        let expectations: Vec<(Given, &Expectation)> =
            tests.flat_map(|(given, all)| all.iter().map(move |it| (given.clone(), it))).collect();
        let reached: FxHashSet<String> =
            expectations.iter().flat_map(|(given, expectation)| self.reached_by_example(expectation, given)).collect();
        rules.retain(|rule| !reached.contains(&rule.id));

        let on_calls: FxHashSet<&String> = policy.rules.iter().map(|rule| &rule.id).collect();
        let left: Vec<&Rule> = rules.iter().copied().filter(|rule| on_calls.contains(&rule.id)).collect();
        let reached = self.reached_by_patterns(&expectations, &left);
        rules.retain(|rule| !reached.contains(&rule.id));
        rules
    }

    /// The ids of the rules that the evaluator finds for an event or a literal call.
    fn reached_by_example(&self, expectation: &Expectation, given: &Given) -> Vec<String> {
        given.in_context(|context| match &expectation.subject.value {
            TestSubject::Event { event, fields } => {
                Vec::from_iter(self.judge_event(&event_input(event, fields), context).ok().and_then(|(_, id)| id))
            }
            TestSubject::Calls { target, .. } => {
                let Some(call) = literal_call(target).map(|call| given.with_inputs(call)) else { return Vec::new() };
                let matching = self.policy.rules_matching(&call, context);
                if matching.is_empty() {
                    return Vec::from_iter(self.policy.judge(&call, context).rule);
                }
                matching.iter().filter(|it| it.effect == expectation.effect).map(|it| it.id.clone()).collect()
            }
        })
    }

    /// The ids of those `rules` that share a call with the pattern of an expectation.
    fn reached_by_patterns<'p>(
        &self,
        expectations: &[(Given, &Expectation)],
        rules: &[&'p Rule],
    ) -> FxHashSet<&'p String> {
        let expected: FxHashSet<Effect> = expectations.iter().map(|(_, it)| it.effect).collect();
        let (mut owners, mut match_sets): (Vec<&Rule>, Vec<Language>) = Default::default();
        for rule in rules.iter().filter(|rule| expected.contains(&rule.effect)) {
            let except: Vec<Target> = rule.except.iter().map(|exception| exception.value.clone()).collect();
            for target in &rule.targets {
                owners.push(rule);
                match_sets.push(self.translator.target(target, &except, rule.effect).certain);
            }
        }
        let (overlaps, mut prover) = (Overlaps::new(match_sets.clone()), Prover::new());
        let mut reached = FxHashSet::default();
        for (given, expectation) in expectations {
            let TestSubject::Calls { target, except } = &expectation.subject.value else { continue };
            let Some(calls) = self.translator.claim(target, except) else { continue };
            for at in overlaps.candidates(&calls) {
                let rule = owners[at];
                if rule.effect == expectation.effect
                    && !reached.contains(&rule.id)
                    && given.meets(&rule.conditions())
                    && prover.meet(&calls, &match_sets[at])
                {
                    reached.insert(&rule.id);
                }
            }
        }
        reached
    }
}
