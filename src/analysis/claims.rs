//! The search for a call of a claim that gets another verdict than the claim expects.
//!
//! A verdict is a function of which kinds of rule match, so the calls that get it fall into a few [`Region`]s:
//! inside some rule of one kind, and outside all rules of others. What the search finds is put to the real
//! evaluator before anyone believes it.

use std::rc::Rc;

use jiff::civil::DateTime;

use super::automata::{Answer, Language};
use super::calls::{self, INPUT, Parts, SHELLS};
use super::clause::{self, Clause, Enforcer, Standing};
use super::match_set::Translator;
use super::rule_index::{Bound, RuleIndex};
use crate::client::events::BEFORE_CALL;
use crate::client::{Effect, ToolCall, Verdict};
use crate::decide::effective_policy::EffectivePolicy;
use crate::shell;
use crate::table::Fallback;

/// How many examples of one overlap the evaluator may refute before the answer is "cannot tell".
const MAX_REFUTATIONS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Deny,
    HookAsk,
    NativeAsk,
    /// An allow or a pass: the hook does not apply its default.
    HookPass,
    NativeAllow,
    /// The reads that a native allow on editing grants.
    ImpliedRead,
    /// The reads that a native deny or ask on editing keeps it from granting.
    ReadVeto,
}

struct Region {
    verdict: Verdict,
    inside: Inside,
    outside: &'static [Kind],
}

enum Inside {
    RuleOf(Kind),
    Calls(Language),
}

impl Region {
    /// Between them, they hold every call.
    fn all(default: Fallback) -> Vec<Self> {
        use Kind::*;
        const RESTRICTED: &[Kind] = &[Deny, HookAsk, NativeAsk];
        const UNDECIDED: &[Kind] = &[Deny, HookAsk, NativeAsk, NativeAllow, ImpliedRead];
        let of = |verdict, kind, outside| Self { verdict, inside: Inside::RuleOf(kind), outside };
        let among = |verdict, calls, outside| Self { verdict, inside: Inside::Calls(calls), outside };
        let tail = Language::text(" ").then(Language::run(INPUT)).optional();
        let inert = calls::calls(&SHELLS, Language::one_of(shell::INERT).then(tail));
        let mut regions = vec![
            of(Verdict::Allow, NativeAllow, RESTRICTED),
            of(Verdict::Allow, ImpliedRead, &[Deny, HookAsk, NativeAsk, ReadVeto]),
            of(Verdict::Default, HookPass, UNDECIDED),
            of(Verdict::Default, ReadVeto, &[Deny, HookAsk, NativeAsk, NativeAllow]),
            of(Verdict::Ask, HookAsk, &[Deny]),
            of(Verdict::Ask, NativeAsk, &[Deny]),
            of(Verdict::Deny, Deny, &[]),
        ];
        let unmatched = match default {
            Fallback::Client => among(Verdict::Default, Language::anything(), UNDECIDED),
            Fallback::Ask => among(Verdict::Ask, inert.clone().complement(), &[Deny, HookPass]),
            Fallback::Deny => among(Verdict::Deny, inert.clone().complement(), &[HookAsk, HookPass]),
        };
        regions.splice(2..2, [unmatched, among(Verdict::Default, inert, UNDECIDED)]);
        regions
    }
}

pub enum Found<T> {
    /// What the evaluator said of the call.
    Confirmed(T),
    /// Proven.
    Nothing,
    /// Some calls may get this verdict.
    CannotTell(Verdict),
}

pub struct Claims {
    index: RuleIndex,
    standings: Vec<Standing>,
    /// For each clause, whether it applies under the facts of the test at hand.
    applies: Vec<bool>,
    default: Fallback,
}

impl Claims {
    pub fn new(policy: &EffectivePolicy, translator: Translator) -> Self {
        let translator = Rc::new(translator);
        let (clauses, standings) = clause::collect(&[policy], &translator);
        let default = policy.enforcing_hook().map_or(Fallback::Client, |table| table.default);
        Self {
            index: RuleIndex::new(clauses, translator, policy.wrappers().to_vec()),
            standings,
            applies: Vec::new(),
            default,
        }
    }

    /// Takes only the clauses that `hold` to be in force.
    pub fn assume(&mut self, hold: impl Fn(&Clause) -> bool) {
        let clauses = self.index.clauses.iter().zip(&self.standings);
        self.applies = clauses.map(|(clause, [start, _])| *start == Some(DateTime::MIN) && hold(clause)).collect();
    }

    /// One of the calls of a claim, which is written as `name`.
    pub fn example(&self, claimed: &Language, name: &str) -> Option<ToolCall> {
        match self.index.example(&[claimed], &|_, _| false, name) {
            Answer::Escapes(text) => Some(Parts::of(&text).tool_call(name)),
            Answer::Covered(_) | Answer::CannotTell => None,
        }
    }

    /// Looks for a call of `claimed` that does not get `expected`, and that `refutes` accepts.
    pub fn search<T>(
        &self,
        claimed: &Language,
        name: &str,
        expected: Verdict,
        refutes: &dyn Fn(&ToolCall) -> Option<T>,
    ) -> Found<T> {
        let neighbours = self.index.neighbours(claimed);
        // The client takes an ask that spells out a command before a deny's wildcard, which no region allows for.
        for clause in neighbours.iter().map(|at| &self.index.clauses[*at]).filter(|it| it.effect == Effect::Ask) {
            if let Some((command, rule)) = clause.spelt_out().zip(clause.native.as_ref())
                && self.index.holds(claimed, &calls::atom(&rule.tool, command))
                && let Some(refutation) = refutes(&calls::tool_call(&rule.tool, command))
            {
                return Found::Confirmed(refutation);
            }
        }
        let mut found = Found::Nothing;
        for region in Region::all(self.default).iter().filter(|region| region.verdict != expected) {
            for (inside, spelling) in self.overlaps(claimed, &neighbours, region) {
                match self.try_examples(vec![claimed.clone(), inside], region, &format!("{spelling} {name}"), refutes) {
                    Found::Nothing => {}
                    Found::Confirmed(refutation) => return Found::Confirmed(refutation),
                    doubt => found = doubt,
                }
            }
        }
        found
    }

    /// The parts of a region that may share calls with `claimed`, each with the rule that spells it.
    fn overlaps(&self, claimed: &Language, neighbours: &[usize], region: &Region) -> Vec<(Language, String)> {
        let kind = match &region.inside {
            Inside::Calls(calls) => return vec![(calls.clone(), String::new())],
            Inside::RuleOf(kind) => *kind,
        };
        let members = neighbours.iter().filter_map(|&at| {
            let matched = &self.index.clauses[at].matched;
            match &matched.implied_read {
                Some(reads) if self.kind(at, Bound::ImpliedRead) == Some(kind) => Some((reads.clone(), at)),
                _ if self.kind(at, Bound::Certain) == Some(kind) => Some((matched.searched().clone(), at)),
                _ => None,
            }
        });
        let mut members = members.filter(|(calls, _)| self.index.may_meet(claimed, calls)).peekable();
        // Where other rules keep all of the calls out of the region, there is no need to try each neighbour.
        if members.peek().is_none() || matches!(self.escape(&[claimed], region, ""), Answer::Covered(_)) {
            return Vec::new();
        }
        members.map(|(calls, at)| (calls, self.index.clauses[at].to_string())).collect()
    }

    fn try_examples<T>(
        &self,
        mut within: Vec<Language>,
        region: &Region,
        spelling: &str,
        refutes: &dyn Fn(&ToolCall) -> Option<T>,
    ) -> Found<T> {
        for _ in 0..=MAX_REFUTATIONS {
            let text = match self.escape(&within.iter().collect::<Vec<_>>(), region, spelling) {
                Answer::Escapes(text) => text,
                Answer::Covered(_) => return Found::Nothing,
                Answer::CannotTell => break,
            };
            if let Some(refutation) = refutes(&Parts::of(&text).tool_call(spelling)) {
                return Found::Confirmed(refutation);
            }
            within.push(Language::text(text).complement());
        }
        Found::CannotTell(region.verdict)
    }

    fn escape(&self, within: &[&Language], region: &Region, spelling: &str) -> Answer {
        let is_outside = |at: usize, bound| {
            let clause = &self.index.clauses[at];
            clause.shows_exceptions() && self.kind(at, bound).is_some_and(|kind| region.outside.contains(&kind))
        };
        self.index.example(within, &is_outside, spelling)
    }

    /// `None` for what plays no part in a call's verdict.
    fn kind(&self, at: usize, bound: Bound) -> Option<Kind> {
        let clause = &self.index.clauses[at];
        if !self.applies[at] || clause.event.as_ref().is_some_and(|event| event != BEFORE_CALL) {
            return None;
        }
        Some(match (bound, clause.effect, clause.enforcer) {
            (Bound::Unconditional, ..) => return None,
            (Bound::ImpliedRead, Effect::Deny | Effect::Ask, _) => Kind::ReadVeto,
            (Bound::ImpliedRead, Effect::Allow | Effect::Pass, _) => Kind::ImpliedRead,
            (Bound::Certain, Effect::Deny, _) => Kind::Deny,
            (Bound::Certain, Effect::Ask, _) if clause.is_top_level() => Kind::HookAsk,
            (Bound::Certain, Effect::Ask, _) => Kind::NativeAsk,
            (Bound::Certain, _, Enforcer::Hook) => Kind::HookPass,
            (Bound::Certain, _, Enforcer::Client) => Kind::NativeAllow,
        })
    }
}
