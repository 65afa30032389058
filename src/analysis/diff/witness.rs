//! The search for a call that shows a loosening.
//!
//! The automata give atoms that a clause matches and its stand-ins do not, and [`forms`] builds calls around them.
//! These are guesses, and only the evaluator's word counts. So nothing here needs to be complete: what it misses is
//! reported without an example.

use std::cell::{Cell, OnceCell};

use jiff::civil::DateTime;
use rustc_hash::FxHashSet;

use super::allowed::AllowedPrograms;
use super::carriers::Carriers;
use super::facts;
use super::forms;
use super::trial::Trial;
use crate::analysis::automata::{Answer, Language};
use crate::analysis::calls::{self, EVENT, Parts};
use crate::analysis::clause::{Clause, Enforcer};
use crate::analysis::examples;
use crate::analysis::proof::{Gap, Proof, Weakened, alternatives};
use crate::analysis::rule_index::{Bound, Chosen, RuleIndex};
use crate::client::events::{self, BEFORE_CALL, Tier};
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::decide::effective_policy::{EffectivePolicy, Judgement};
use crate::table::{Fallback, Target};

/// How many of the other side's rules of one effect are tried for a call that they share with a clause.
const MAX_NEIGHBOURS: usize = 4;
/// Among more rules than these, the index finds those that may share a call.
const MAX_UNINDEXED: usize = 100;
/// Once failed trials have met this many clauses in all, only the first few calls are tried.
const MAX_WASTED_WORK: usize = 4_000_000;

/// An atom, a call that holds it, and what the strict and the loose side make of that call.
pub type Witness = (String, Trial, [Judgement; 2]);

pub enum Goal {
    AnyLoosening,
    /// A call that the loose side allows and the strict one denies.
    StoppedAllow(AllowedPrograms),
}

pub struct Search<'a> {
    index: &'a RuleIndex,
    /// The strict side and the loose one.
    policies: [&'a EffectivePolicy; 2],
    goal: Goal,
    carriers: OnceCell<Carriers>,
    wasted_work: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(index: &'a RuleIndex, policies: [&'a EffectivePolicy; 2], goal: Goal) -> Self {
        Self { index, policies, goal, carriers: OnceCell::new(), wasted_work: Cell::new(0) }
    }

    /// The plain calls of a clause that change, one for each pair of verdicts; failing those, one of any form.
    pub fn for_clause(&self, proof: Proof<'_>, position: usize, gap: &Gap, now: DateTime) -> Vec<Witness> {
        let (clause, context) = (
            &self.index.clauses[position],
            CallContext { today: now.date(), time: now.time(), ..CallContext::example() },
        );
        let (name, fields) = (clause.to_string(), self.exempt_fields(proof, clause));
        let scenarios = facts::scenarios(clause, &self.conditional_rivals(proof, clause));
        let has_rules_before_call =
            self.policies.iter().filter_map(|it| it.hook()).any(|table| table.on(BEFORE_CALL).next().is_some());
        let attempt = |atom: &str, mut calls: Vec<ToolCall>| {
            if let Goal::StoppedAllow(programs) = &self.goal {
                calls.retain(|call| programs.may_allow(call));
            }
            let trials = calls.into_iter().flat_map(|call| trials(clause, atom, call, &fields, has_rules_before_call));
            let mut trials =
                trials.flat_map(|trial| scenarios.iter().flat_map(move |given| trial.clone().given(given)));
            trials.find_map(|trial| self.confirm(trial, &context)).map(|(trial, found)| (atom.to_owned(), trial, found))
        };
        let mut atoms = self.plain_atoms(proof, position, &name);
        let mut found: Vec<Witness> = Vec::new();
        for (atom, spelling) in &atoms {
            let verdicts = |(.., judgements): &Witness| judgements.each_ref().map(|it| it.verdict);
            let witness = attempt(atom, forms::plain(atom, spelling));
            found.extend(witness.filter(|new| found.iter().all(|known| verdicts(known) != verdicts(new))));
        }
        if !found.is_empty() {
            return found;
        }
        let shared = self.shared_atoms(proof, position, &|other| !is_akin(clause, other));
        if let Some(witness) = shared.iter().find_map(|(atom, spelling)| attempt(atom, forms::plain(atom, spelling))) {
            return vec![witness];
        }
        atoms.extend(shared);
        atoms.extend(self.other_atoms(proof, clause, gap).into_iter().map(|atom| (atom, name.clone())));
        let mut seen = FxHashSet::default();
        atoms.retain(|(atom, _)| seen.insert(atom.clone()));
        let carriers = self.carriers.get_or_init(|| Carriers::of(self.policies[1], self.index, proof.loose.has));
        let (first, rounds): (&[_], &[_]) = match (&self.goal, self.wasted_work.get()) {
            (Goal::StoppedAllow(_), _) => (&[], forms::ORDINARY_ROUNDS),
            (Goal::AnyLoosening, ..MAX_WASTED_WORK) => (&forms::FIRST_ROUNDS, &forms::ROUNDS),
            (Goal::AnyLoosening, _) => (&forms::FIRST_ROUNDS, &[]),
        };
        let first = atoms.first().into_iter().flat_map(|atom| first.iter().map(move |round| (round, atom)));
        let mut attempts = first.chain(rounds.iter().flat_map(|round| atoms.iter().map(move |atom| (round, atom))));
        Vec::from_iter(attempts.find_map(|(round, (atom, spelling))| attempt(atom, round(atom, spelling, carriers))))
    }

    /// A line with a new wrapper, around a command or a path of one of the clauses `at_stake`.
    pub fn for_wrapper(&self, wrapper: &str, at_stake: &[usize]) -> Option<(Trial, [Judgement; 2])> {
        let context = CallContext::example();
        let mut trials = at_stake.iter().take(MAX_UNINDEXED).flat_map(|&at| {
            let (clause, name) = (&self.index.clauses[at], self.index.clauses[at].to_string());
            let mut atoms = Vec::from_iter(self.example(&[&clause.matched.direct], &|_, _| false, &name));
            atoms.extend(self.exempt_atoms(clause, &[]));
            let given = facts::scenarios(clause, &[]).into_iter().next().unwrap_or_default();
            forms::behind_wrapper(wrapper, &atoms, &name)
                .into_iter()
                .flat_map(move |call| Trial::of(call).given(&given))
        });
        trials.find_map(|trial| self.confirm(trial, &context))
    }

    fn confirm(&self, trial: Trial, context: &CallContext<'_>) -> Option<(Trial, [Judgement; 2])> {
        let judgements = match self.goal {
            Goal::AnyLoosening => trial.loosened(self.policies, context),
            Goal::StoppedAllow(_) => trial
                .loosened_to(Verdict::Allow, self.policies, context)
                .filter(|[strict, _]| strict.verdict == Verdict::Deny),
        };
        if judgements.is_none() {
            self.wasted_work.update(|work| work + self.index.clauses.len());
        }
        Some((trial, judgements?))
    }

    /// Calls that the clause names and that nothing stands in for, each with the rules that spell it. Those
    /// that the loose side grants or asks about come first.
    fn plain_atoms(&self, proof: Proof<'_>, position: usize, name: &str) -> Vec<(String, String)> {
        let (clause, is_lost) = (&self.index.clauses[position], (proof.strict.has)(position));
        let mut atoms = self.shared_atoms(proof, position, &|other| is_akin(clause, other));
        // Under a default, a call that no rule there names would only repeat what those show.
        if atoms.is_empty() || proof.loose.defaults.unmatched != Fallback::Deny {
            let stands_in = |at, bound| bound == Bound::Certain && self.would_stand_in(proof, at, clause, is_lost);
            atoms.extend(self.example(&[&clause.matched.direct], &stands_in, name).map(|atom| (atom, name.into())));
        }
        atoms
    }

    /// For a lost restriction and each looser effect, a call that it shares with a `wanted` rule of the loose side.
    fn shared_atoms(
        &self,
        proof: Proof<'_>,
        position: usize,
        wanted: &dyn Fn(&Clause) -> bool,
    ) -> Vec<(String, String)> {
        let clause = &self.index.clauses[position];
        if !(proof.strict.has)(position) || !clause.is_on_calls() {
            return Vec::new();
        }
        let mut looser = self.looser_neighbours(proof, clause);
        looser.retain(|other| wanted(other));
        let shared_with = |effect: Effect| {
            let is_stricter = |at: usize, bound| {
                let is_stricter = self.index.clauses[at].effect < effect.min(Effect::Allow) && (proof.loose.has)(at);
                bound == Bound::Certain && (is_stricter || self.would_stand_in(proof, at, clause, true))
            };
            let others = looser
                .iter()
                .filter(|other| other.effect == effect)
                .map(|other| (other, other.matched.with_implied_read()));
            let others = others.filter(|(_, calls)| {
                self.index.may_meet(clause.unconditional.as_deref().unwrap_or(clause.matched.searched()), calls)
            });
            others.take(MAX_NEIGHBOURS).find_map(|(other, calls)| {
                let spelling = format!("{other} {clause}");
                let ways = [[&clause.matched.direct, &calls], [&calls, &clause.matched.certain]];
                Some((ways.iter().find_map(|within| self.example(within, &is_stricter, &spelling))?, spelling))
            })
        };
        [Effect::Allow, Effect::Pass, Effect::Ask].into_iter().filter_map(shared_with).collect()
    }

    fn looser_neighbours(&self, proof: Proof<'_>, clause: &Clause) -> Vec<&Clause> {
        let is_looser = |at: &usize| {
            let other = &self.index.clauses[*at];
            other.effect > clause.effect && (proof.loose.has)(*at) && other.is_near(clause)
        };
        let mut found: Vec<usize> = (0..self.index.clauses.len()).filter(is_looser).collect();
        if found.len() > MAX_UNINDEXED {
            found = self.index.neighbours(&clause.matched.possible).into_iter().filter(is_looser).collect();
        }
        // The client's rules spell out the most.
        found.sort_by_key(|at| self.index.clauses[*at].enforcer == Enforcer::Hook);
        found.into_iter().map(|at| &self.index.clauses[at]).collect()
    }

    /// Whether a call that the clause at `at` matches is unlikely to show what becomes of `clause`.
    fn would_stand_in(&self, proof: Proof<'_>, at: usize, clause: &Clause, is_lost: bool) -> bool {
        let other = &self.index.clauses[at];
        match other.effect {
            _ if !other.is_self_contained() || other.event.is_some() && other.event != clause.event => false,
            _ if is_lost => other.effect <= clause.effect && (proof.loose.has)(at),
            Effect::Deny => true,
            Effect::Ask => (proof.strict.has)(at) || clause.enforcer == Enforcer::Client && !clause.effect.restricts(),
            Effect::Allow | Effect::Pass => other.enforcer == clause.enforcer && (proof.strict.has)(at),
        }
    }

    /// Where the proof stopped, what the loose side's rules exempt, and any call of the clause at all.
    fn other_atoms(&self, proof: Proof<'_>, clause: &Clause, gap: &Gap) -> Vec<String> {
        let mut atoms =
            match gap {
                Gap::Atom(atom) => Vec::from_iter(atom.iter().flat_map(|it| {
                    examples::fillings(&examples::template_of(it)).chain([it.clone()]).collect::<Vec<_>>()
                })),
                Gap::Precedence(Weakened { deny, ask }) => {
                    let [deny, ask] = [deny, ask].map(|at| &self.index.clauses[*at]);
                    let shell = ask.native.as_ref().map_or("Bash", |rule| &rule.tool);
                    let lines =
                        forms::with_ask_first(&deny.command().unwrap_or_default(), &ask.command().unwrap_or_default());
                    return lines.iter().map(|line| calls::atom(shell, line)).collect();
                }
            };
        let name = clause.to_string();
        atoms.extend(self.example(&[&clause.matched.direct], &|_, _| false, &name));
        for target in clause.target.iter().flat_map(alternatives).take(MAX_NEIGHBOURS) {
            atoms.extend(self.example(
                &[&self.index.translator.target(&target, &[], clause.effect).direct],
                &|_, _| false,
                &name,
            ));
        }
        atoms.extend(examples::fillings(&clause.matched.direct.template()));
        // A command that needs no grant shows the loss of a rule on every tool, whatever the default.
        if clause.is_on_tools() {
            atoms.push(calls::atom("Bash", "true"));
        }
        atoms.extend(
            clause.command().iter().flat_map(|it| forms::with_hidden_words(it)).map(|it| calls::atom("Bash", &it)),
        );
        for rival in self.rivals(proof, clause) {
            let exempt = self.exempt_atoms(rival, &clause.except);
            let wrapped = exempt.iter().filter_map(|atom| forms::around(clause, atom, &atoms)).collect::<Vec<_>>();
            atoms.extend(exempt.into_iter().chain(wrapped));
        }
        atoms
    }

    /// The loose side's restrictions that may match the clause's calls, but for their exceptions.
    fn rivals<'s>(&'s self, proof: Proof<'s>, clause: &'s Clause) -> impl Iterator<Item = &'s Clause> {
        let is_rival = move |(at, other): &(usize, &Clause)| {
            !other.except.is_empty()
                && (proof.loose.has)(*at)
                && other.is_near(clause)
                && self.index.may_meet(&other.matched.possible, &clause.matched.possible)
        };
        self.index.clauses.iter().enumerate().filter(is_rival).map(|(_, other)| other).take(MAX_NEIGHBOURS)
    }

    /// The loose side's restrictions that may match the clause's calls, and that depend on facts.
    fn conditional_rivals(&self, proof: Proof<'_>, clause: &Clause) -> Vec<&Clause> {
        let is_rival = |(at, other): &(usize, &Clause)| {
            !(other.conditions.is_empty() && other.waived_for.is_empty())
                && (proof.loose.has)(*at) == other.effect.restricts()
                && other.is_near(clause)
                && self.index.may_meet(&other.matched.possible, &clause.matched.possible)
        };
        self.index.clauses.iter().enumerate().filter(is_rival).map(|(_, other)| other).take(MAX_NEIGHBOURS).collect()
    }

    /// For each of the clause's exceptions, an atom that it has and `others` do not.
    fn exempt_atoms(&self, clause: &Clause, others: &[Target]) -> Vec<String> {
        let matched = |target| self.index.translator.target(target, &[], Effect::Pass);
        let outside = Language::union(others.iter().map(|other| matched(other).certain)).complement();
        let atom =
            |exception| self.example(&[&matched(exception).direct, &outside], &|_, _| false, &format!("{exception}"));
        clause.except.iter().filter_map(atom).take(MAX_NEIGHBOURS).collect()
    }

    /// The fields, as `name=text`, that exempt an event from a rival and not from the clause.
    fn exempt_fields(&self, proof: Proof<'_>, clause: &Clause) -> Vec<String> {
        if clause.event.is_none() && self.policies[1].hook().is_none_or(|table| table.on(BEFORE_CALL).next().is_none())
        {
            return Vec::new();
        }
        let atoms = self.rivals(proof, clause).flat_map(|rival| self.exempt_atoms(rival, &clause.except));
        atoms.filter(|atom| Parts::of(atom).tool == EVENT).map(|atom| Parts::of(&atom).subject.to_owned()).collect()
    }

    fn example(&self, within: &[&Language], avoided: Chosen<'_>, spelling: &str) -> Option<String> {
        match self.index.example(within, avoided, spelling) {
            Answer::Escapes(atom) => Some(atom),
            Answer::Covered(_) | Answer::CannotTell => None,
        }
    }
}

/// `call` under the clause's event, with the field that the clause looks for, and with each of the `exempt` ones.
fn trials(clause: &Clause, atom: &str, call: ToolCall, exempt: &[String], has_rules_before_call: bool) -> Vec<Trial> {
    let event = clause.event.as_deref().unwrap_or(BEFORE_CALL);
    let has_call = matches!(events::tier(event), Tier::ToolGate | Tier::OutputGate);
    let is_shell = call.tool_name == "Bash";
    let mut trials = vec![Trial::on(event, if has_call { Some(call.clone()) } else { None })];
    let set = |trials: &[Trial], assignment: &str| {
        let (name, text) = assignment.split_once('=').unwrap_or_default();
        let texts = forms::texts_around(text);
        trials
            .iter()
            .flat_map(|trial| texts.iter().map(|text| trial.clone().with_field(name, text)))
            .collect::<Vec<_>>()
    };
    let mut in_both = Vec::new();
    if let Some(Target::Field { .. }) = clause.target {
        let own = examples::fillings(&clause.matched.direct.template()).next().unwrap_or_default();
        let own = Parts::of(if Parts::of(atom).tool == EVENT { atom } else { &own }).subject;
        trials = set(&trials, own);
        in_both.extend(exempt.iter().filter_map(|other| in_one_field(own, other)).flatten());
    }
    let plain = trials.clone();
    trials.extend(exempt.iter().chain(&in_both).flat_map(|assignment| set(&plain, assignment)));
    if exempt.len() > 1 {
        let each = |trial: Trial, assignment: &String| set(&[trial], assignment).swap_remove(0);
        trials.extend(plain.into_iter().map(|trial| exempt.iter().fold(trial, each)));
    }
    // A skill's shell commands come under an event of their own, which those rules do not hear.
    if clause.event.is_none() && is_shell && has_rules_before_call {
        trials.extend(
            events::EVENTS
                .iter()
                .filter(|it| it.name != BEFORE_CALL && events::announces_call(it.name))
                .map(|it| Trial::on(it.name, Some(call.clone()))),
        );
    }
    trials
}

/// Where two assignments are to the same field, those that give it both texts.
fn in_one_field(one: &str, other: &str) -> Option<[String; 2]> {
    let ((name, ours), (same, theirs)) = (one.split_once('=')?, other.split_once('=')?);
    if name == same { Some([format!("{name}={ours} {theirs}"), format!("{name}={theirs} {ours}")]) } else { None }
}

/// Whether a call that the two share is likely to be a natural one. Any two patterns for a file's name share a
/// path, with one name as a folder.
fn is_akin(clause: &Clause, other: &Clause) -> bool {
    match clause.first_word() {
        Some(program) => other.first_word() == Some(program),
        None => !other.effect.restricts() || other.target == clause.target,
    }
}
