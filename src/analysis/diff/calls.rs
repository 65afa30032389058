//! Calls and events whose verdict changes.
//!
//! Each direction is examined by itself, as "where is this side looser than that one?". Every clause that only one
//! side has is [proven](crate::analysis::proof) to loosen nothing, or else reported: with a witness that the
//! evaluator has confirmed, if one is found. Clauses that both sides have cost nothing.

use std::rc::Rc;

use jiff::civil::{DateTime, Time};

use super::allowed::AllowedPrograms;
use super::trial::Trial;
use super::witness::{Goal, Search};
use super::{Change, Direction, Topic, table};
use crate::analysis::automata::{Answer, Language};
use crate::analysis::calls::{self, Parts};
use crate::analysis::clause::{self, Clause, Enforcer, Standing};
use crate::analysis::match_set::{Roots, Translator};
use crate::analysis::proof::{Defaults, Gap, Proof, Side};
use crate::analysis::rule_index::{Bound, RuleIndex};
use crate::client::rules::Form;
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::decide::effective_policy::{EffectivePolicy, Judgement};
use crate::table::Fact;

pub fn changes(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    if old.judges_like(new) {
        return Vec::new();
    }
    let (index, standings) = index_of([old, new]);
    let reversed: Vec<Standing> = standings.iter().map(|&[old, new]| [new, old]).collect();
    let widenings = Loosenings::new(&index, [old, new], &standings, Direction::Widen);
    let narrowings = Loosenings::new(&index, [new, old], &reversed, Direction::Narrow);
    [widenings.find(), narrowings.find()].concat()
}

/// The half of [`changes`] that may loosen a verdict.
pub fn widenings(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    if old.judges_like(new) {
        return Vec::new();
    }
    let (index, standings) = index_of([old, new]);
    Loosenings::new(&index, [old, new], &standings, Direction::Widen).find()
}

/// Whether a call is found that `old` allows and `new` denies. It tries many more forms than [`changes`] shows.
pub fn denies_an_allowed_call(old: &EffectivePolicy, new: &EffectivePolicy) -> bool {
    if old.judges_like(new) {
        return false;
    }
    if denies_what_an_allow_spells(old, new) {
        return true;
    }
    let (index, standings) = index_of([new, old]);
    let mut narrowings = Loosenings::new(&index, [new, old], &standings, Direction::Narrow);
    narrowings.search = Search::new(&index, [new, old], Goal::StoppedAllow(AllowedPrograms::of(old)));
    narrowings.suspects().into_iter().any(|suspect| {
        narrowings.is_settled(suspect);
        narrowings.changes.drain(..).any(|change| change.from == "allow" && change.to == "deny")
    })
}

/// The search starts from the denies. So it would miss an allow that has their command inside, as `nohup make *` does.
fn denies_what_an_allow_spells(old: &EffectivePolicy, new: &EffectivePolicy) -> bool {
    let verdict = |policy: &EffectivePolicy, call: &ToolCall| policy.judge(call, &CallContext::example()).verdict;
    old.rules().entries().filter(|entry| entry.rule.effect == Effect::Allow).any(|entry| {
        let Form::Command(pattern) = &entry.rule.form else { return false };
        let call = calls::tool_call(&entry.rule.tool, &pattern.example("x"));
        verdict(new, &call) == Verdict::Deny && verdict(old, &call) == Verdict::Allow
    })
}

fn index_of([one, other]: [&EffectivePolicy; 2]) -> (RuleIndex, Vec<Standing>) {
    let shared: Vec<String> = one.wrappers().iter().filter(|it| other.wrappers().contains(it)).cloned().collect();
    let translator = Rc::new(Translator::new(Roots::ANYWHERE, &shared));
    let (clauses, standings) = clause::collect(&[one, other], &translator);
    (RuleIndex::new(clauses, translator, [one.wrappers(), other.wrappers()].concat()), standings)
}

/// Everything here has the side that is taken to be stricter first.
struct Loosenings<'a> {
    index: &'a RuleIndex,
    policies: [&'a EffectivePolicy; 2],
    standings: &'a [Standing],
    /// What a loosening is, from old to new.
    direction: Direction,
    search: Search<'a>,
    changes: Vec<Change>,
    /// For each clause, the verdicts of the changes that have been put down to it.
    reported: Vec<Vec<[Verdict; 2]>>,
}

/// A clause that one side has from `start` on, and the other does not have then.
#[derive(Clone, Copy)]
struct Suspect {
    position: usize,
    start: DateTime,
    is_lost: bool,
}

impl<'a> Loosenings<'a> {
    fn new(
        index: &'a RuleIndex,
        policies: [&'a EffectivePolicy; 2],
        standings: &'a [Standing],
        direction: Direction,
    ) -> Self {
        let (search, reported) = (Search::new(index, policies, Goal::AnyLoosening), vec![Vec::new(); standings.len()]);
        Self { index, policies, standings, direction, search, changes: Vec::new(), reported }
    }

    fn find(mut self) -> Vec<Change> {
        let mut suspects = self.suspects();
        suspects.retain(|&suspect| !self.is_settled(suspect));
        let mut is_named = vec![false; self.standings.len()];
        for suspect in suspects {
            let is_repeat = self.repeats(suspect, &|at| is_named[at] || !self.reported[at].is_empty());
            if !is_repeat && self.reported[suspect.position].is_empty() {
                is_named[suspect.position] = true;
                self.report_unproven(suspect);
            }
        }
        self.examine_wrappers();
        self.examine_defaults();
        self.changes
    }

    fn suspects(&self) -> Vec<Suspect> {
        let mut suspects: Vec<Suspect> = (0..self.standings.len()).filter_map(|at| self.suspect(at)).collect();
        // A policy's own targets come before the native rules made from them, and so give a change its name.
        suspects.sort_by_key(|suspect| self.index.clauses[suspect.position].effect);
        suspects
    }

    fn suspect(&self, position: usize) -> Option<Suspect> {
        let (start, is_lost) = match self.standings[position] {
            [Some(strict), loose] if loose.is_none_or(|loose| strict < loose) => (strict, true),
            [strict, Some(loose)] if strict != Some(loose) => (loose, false),
            _ => return None,
        };
        Some(Suspect { position, start, is_lost })
    }

    /// Whether it is proven harmless, or has been reported with what shows that it is not.
    fn is_settled(&mut self, suspect: Suspect) -> bool {
        let (Suspect { position, start, is_lost }, standings) = (suspect, self.standings);
        let [strict, loose] =
            [0, 1].map(|side| move |at: usize| standings[at][side].is_some_and(|first| first <= start));
        let [before, after] = self.policies.map(|policy| Defaults::of(policy.enforcing_hook()));
        let (strict, loose) = (Side { has: &strict, defaults: before }, Side { has: &loose, defaults: after });
        let proof = Proof { index: self.index, strict, loose, citable: &|_| true, cites_default: true };
        let Err(gap) = (if is_lost { proof.lost(position) } else { proof.gained(position) }) else { return true };
        if is_lost && self.report_mention(position, loose) || self.repeats(suspect, &|at| !self.reported[at].is_empty())
        {
            return true;
        }
        let found = self.search.for_clause(proof, position, &gap, start);
        let is_settled = !found.is_empty() || is_one_line(&self.index.clauses[position], &gap);
        for (atom, trial, judgements) in found {
            self.report(suspect, &atom, trial, judgements);
        }
        is_settled
    }

    /// Whether it is a native rule that says no more than targets which are `reported` with the same effect.
    fn repeats(&self, suspect: Suspect, reported: &dyn Fn(usize) -> bool) -> bool {
        let clause = &self.index.clauses[suspect.position];
        let is_source = |at, bound| bound != Bound::ImpliedRead && reported(at) && self.may_be_source(at, suspect);
        clause.enforcer == Enforcer::Client
            && matches!(self.index.cover(&clause.matched.direct, &[], &is_source), Answer::Covered(by) if !by.is_empty())
    }

    /// Whether the native rule of `suspect` could have been made from the clause at `at`.
    fn may_be_source(&self, at: usize, suspect: Suspect) -> bool {
        let (source, clause) = (&self.index.clauses[at], &self.index.clauses[suspect.position]);
        source.is_top_level()
            && source.effect == clause.effect
            && self.suspect(at).is_some_and(|source| source.is_lost == suspect.is_lost)
    }

    /// Adds the change, unless a clause that is already reported with the same verdicts matches the same atom.
    fn report(&mut self, suspect: Suspect, atom: &str, trial: Trial, judgements: [Judgement; 2]) {
        let verdicts = judgements.each_ref().map(|it| it.verdict);
        let clause = &self.index.clauses[suspect.position];
        let is_said =
            |at: usize, _| self.reported[at].contains(&verdicts) && self.index.clauses[at].event == clause.event;
        if self.index.holder(atom, &is_said).is_some() {
            return;
        }
        let source = match clause.enforcer {
            Enforcer::Client => self.index.holder(atom, &|at, _| self.may_be_source(at, suspect)),
            Enforcer::Hook => None,
        };
        let position = source.unwrap_or(suspect.position);
        self.reported[position].push(verdicts);
        let mut change = self.witnessed(self.change_to(Suspect { position, ..suspect }), trial, judgements);
        if suspect.start != DateTime::MIN {
            // A witness must be true on any day.
            change.witness = None;
            let form = if suspect.start.time() == Time::midnight() { "%F" } else { "%F %R UTC" };
            change.summary += &format!(", with effect from {}, when a waiver has ended", suspect.start.strftime(form));
        }
        self.changes.push(change);
    }

    fn report_unproven(&mut self, suspect: Suspect) {
        self.changes.push(self.unproven(self.change_to(suspect)));
    }

    fn change_to(&self, suspect: Suspect) -> Change {
        let clause = &self.index.clauses[suspect.position];
        let topic = if clause.event.is_some() { Topic::Event } else { Topic::Call };
        // Exceptions are long, and are news only where they are what changed.
        let has_twin = |other: &Clause| {
            (&other.target, other.effect) == (&clause.target, clause.effect) && other.except != clause.except
        };
        let is_brief = clause.except.len() > 1 && !self.index.clauses.iter().any(has_twin);
        let subject = if is_brief { format!("{clause:#}") } else { clause.to_string() };
        let follows_from_sandbox = clause.conditions.lines().any(|line| matches!(line.fact, Fact::TrackedIn(_)));
        Change { follows_from_sandbox, ..Change::new(self.direction, topic, subject, self.fate(suspect.is_lost)) }
    }

    /// What became of something that only the strict side has, or only the loose one.
    fn fate(&self, is_lost: bool) -> &'static str {
        if is_lost == (self.direction == Direction::Widen) { "is no longer in force" } else { "is new" }
    }

    fn witnessed(&self, mut change: Change, trial: Trial, mut judgements: [Judgement; 2]) -> Change {
        if self.direction == Direction::Narrow {
            judgements.reverse();
        }
        match trial.as_call() {
            Some(call) => change.witness = Some(call.clone()),
            None => change.summary += &format!(", for example on {trial}"),
        }
        change.given = trial.facts();
        if !change.given.is_empty() {
            change.summary += &format!(", given {}", change.given.join(" and "));
        }
        let [before, after] = judgements;
        Change { from_rule: before.rule, to_rule: after.rule, ..change }.values(before.verdict, after.verdict)
    }

    /// What may narrow needs no example, since whether it may widen is asked by itself.
    fn unproven(&self, change: Change) -> Change {
        let (direction, verb) = match self.direction {
            Direction::Widen => (Direction::Unknown, "loosen"),
            direction => (direction, "tighten"),
        };
        Change {
            direction,
            summary: format!("{}; that may {verb} a verdict, though no example shows it", change.summary),
            ..change
        }
    }

    /// The hook never sees an `@file` mention in CLAUDE.md, so a native deny on reading counts even beside its own.
    fn report_mention(&mut self, position: usize, loose: Side<'_>) -> bool {
        let clause = &self.index.clauses[position];
        if !clause.is_listed(Effect::Deny) || self.policies[1].hook().is_none() {
            return false;
        }
        let denies = |enforcer, at: usize, bound| {
            let other = &self.index.clauses[at];
            bound == Bound::Certain && (other.enforcer, other.effect) == (enforcer, Effect::Deny) && (loose.has)(at)
        };
        let (reads, name) = (calls::calls(&["Read"], Language::anything()), clause.to_string());
        let within = [&clause.matched.direct, &reads];
        let Answer::Escapes(atom) =
            self.index.example(&within, &|at, bound| denies(Enforcer::Client, at, bound), &name)
        else {
            return false;
        };
        if self.index.holder(&atom, &|at, bound| denies(Enforcer::Hook, at, bound)).is_none() {
            return false;
        }
        let path = Parts::of(&atom).real_subject(&name);
        let summary = format!("{}; it alone stops a CLAUDE.md that mentions @{path}", self.fate(true));
        let change = Change::new(self.direction, Topic::Rule, name, summary);
        self.changes.push(match self.direction {
            Direction::Widen => change.values(Verdict::Deny, Verdict::Default),
            _ => change.values(Verdict::Default, Verdict::Deny),
        });
        true
    }

    /// That denies see less without a wrapper is reported with the hook's settings. But one can also loosen.
    fn examine_wrappers(&mut self) {
        let [strict, loose] = self.policies;
        let standings = self.standings;
        // A new hook only tightens, unless something was given up for it.
        let is_given_up =
            |suspect: &Suspect| suspect.is_lost || self.index.clauses[suspect.position].is_listed(Effect::Allow);
        if strict.enforcing_hook().is_none() && !self.suspects().iter().any(is_given_up) {
            return;
        }
        let [has_strict, has_loose] = [0, 1].map(|side| move |at: usize| standings[at][side].is_some());
        let side = |has, policy: &EffectivePolicy| Side { has, defaults: Defaults::of(policy.enforcing_hook()) };
        let (before, after) = (side(&has_strict, strict), side(&has_loose, loose));
        let proof = Proof { index: self.index, strict: before, loose: after, citable: &|_| true, cites_default: true };
        for wrapper in loose.wrappers().iter().filter(|it| !strict.wrappers().contains(it)) {
            let at_stake = proof.gained_wrapper(wrapper);
            let change = Change::new(self.direction, Topic::Call, format!("wrapper {wrapper:?}"), self.fate(false));
            match self.search.for_wrapper(wrapper, &at_stake) {
                Some((trial, judgements)) => self.changes.push(self.witnessed(change, trial, judgements)),
                None if at_stake.is_empty() => {}
                None => self.changes.push(self.unproven(change)),
            }
        }
    }

    /// A looser default is reported with the hook's settings too, but a call says it better.
    fn examine_defaults(&mut self) {
        let [Some(strict), loose] = self.policies.map(EffectivePolicy::enforcing_hook) else { return };
        let mut unmatched = ["make", "example"].map(ToolCall::run).to_vec();
        if loose.is_none() {
            unmatched.push(ToolCall::run("echo 'unclosed"));
        } else if loose.is_some_and(|loose| loose.default == strict.default) {
            return;
        }
        let by_default = |call| {
            let (trial, context) = (Trial::of(call), CallContext::example());
            let judgements = trial.loosened(self.policies, &context)?;
            if judgements.iter().all(|it| it.rule.is_none()) { Some((trial, judgements)) } else { None }
        };
        if let Some((trial, judgements)) = unmatched.into_iter().find_map(by_default) {
            let subject = format!("{}={}", table::DEFAULT, strict.default);
            let change = Change::new(self.direction, Topic::Call, subject, self.fate(true));
            self.changes.push(self.witnessed(change, trial, judgements));
        }
    }
}

/// An exact allow that the client compares with the whole line grants one call, so trying that call settles it.
fn is_one_line(clause: &Clause, gap: &Gap) -> bool {
    let is_line = |atom: &str| Parts::of(atom).indirect == Some(calls::IndirectCall::Line);
    !clause.effect.restricts()
        && clause.native_command().is_some()
        && matches!(gap, Gap::Atom(Some(atom)) if is_line(atom))
}
