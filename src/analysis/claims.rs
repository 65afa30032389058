//! The search for a call of a claim that gets another verdict than the claim expects.
//!
//! A verdict is a function of which kinds of rule match, so the calls that get it fall into a few [`Region`]s:
//! inside some rule of one kind, and outside all rules of others. What the search finds is put to the real
//! evaluator before anyone believes it.

use std::cell::LazyCell;
use std::iter;
use std::rc::Rc;

use jiff::civil::DateTime;

use super::automata::{Answer, Language, Overlaps};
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

impl Kind {
    /// The rules that usually give a verdict.
    fn behind(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Deny => Self::Deny,
            Verdict::Ask => Self::HookAsk,
            Verdict::Default => Self::HookPass,
            Verdict::Allow => Self::NativeAllow,
        }
    }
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
    default: Fallback,
    /// The client takes an ask that spells out a command before a deny's wildcard, which no region allows for.
    /// These are the calls that such asks spell out, as atoms.
    spelt_out: Vec<String>,
    spelt_out_index: Overlaps,
}

/// The calls that a test speaks of, and what it expects of them.
pub struct Claim<'a> {
    pub calls: &'a Language,
    /// As it is written.
    pub name: &'a str,
    pub expected: Verdict,
    /// Whether a clause applies under the test's facts.
    pub applies: &'a dyn Fn(&Clause) -> bool,
}

impl Claims {
    pub fn new(policy: &EffectivePolicy, translator: Translator) -> Self {
        let translator = Rc::new(translator);
        let (clauses, standings) = clause::collect(&[policy], &translator);
        let default = policy.enforcing_hook().map_or(Fallback::Client, |table| table.default);
        let asks = clauses.iter().filter(|clause| clause.effect == Effect::Ask);
        let spelt_out: Vec<String> =
            asks.filter_map(|ask| Some(calls::atom(&ask.native.as_ref()?.tool, ask.spelt_out()?))).collect();
        Self {
            index: RuleIndex::new(clauses, translator, policy.wrappers().to_vec()),
            standings,
            default,
            spelt_out_index: Overlaps::new(spelt_out.iter().map(Language::text)),
            spelt_out,
        }
    }

    /// One of the calls of a claim, which is written as `name`.
    pub fn example(&self, claimed: &Language, name: &str) -> Option<ToolCall> {
        match self.index.example(&[claimed], &|_, _| false, name) {
            Answer::Escapes(text) => Some(Parts::of(&text).tool_call(name)),
            Answer::Covered(_) | Answer::CannotTell => None,
        }
    }

    /// Looks for a call of the claim that gets another verdict, and that `refutes` accepts.
    pub fn search<T>(&self, claim: &Claim<'_>, refutes: &dyn Fn(&ToolCall) -> Option<T>) -> Found<T> {
        let spelt_out = self.spelt_out_index.candidates(claim.calls).into_iter().map(|at| &self.spelt_out[at]);
        let mut spelt_out = spelt_out.filter(|atom| self.index.holds(claim.calls, atom));
        if let Some(refutation) = spelt_out.find_map(|atom| refutes(&Parts::of(atom).tool_call(""))) {
            return Found::Confirmed(refutation);
        }
        let mut regions = Region::all(self.default);
        regions.retain(|region| region.verdict != claim.expected);
        // Most claims repeat a rule, and that one proof rules out most regions.
        let usual = Kind::behind(claim.expected);
        if self.is_covered(claim, &[usual]) {
            regions.retain(|region| !region.outside.contains(&usual));
        }
        let (neighbours, mut found) = (LazyCell::new(|| self.index.neighbours(claim.calls)), Found::Nothing);
        for region in &regions {
            let parts: Box<dyn Iterator<Item = _>> = match &region.inside {
                Inside::Calls(calls) => Box::new(iter::once((calls.clone(), String::new()))),
                Inside::RuleOf(kind) => {
                    let mut rules = self.rules_meeting(claim, *kind, &neighbours).peekable();
                    // Where other rules keep all of the calls out of the region, there is no need to try each.
                    if rules.peek().is_none() || self.is_covered(claim, region.outside) {
                        continue;
                    }
                    Box::new(rules)
                }
            };
            for (inside, spelling) in parts {
                match self.try_examples(claim, inside, region, &format!("{spelling} {}", claim.name), refutes) {
                    Found::Nothing => {}
                    Found::Confirmed(refutation) => return Found::Confirmed(refutation),
                    doubt => found = doubt,
                }
            }
        }
        found
    }

    /// The calls and the spelling of each rule of this kind that may share some with the claim.
    fn rules_meeting(
        &self,
        claim: &Claim<'_>,
        kind: Kind,
        neighbours: &[usize],
    ) -> impl Iterator<Item = (Language, String)> {
        neighbours.iter().filter_map(move |&at| {
            let clause = &self.index.clauses[at];
            let calls = if self.kind(claim, at, Bound::Certain) == Some(kind) {
                clause.matched.searched()
            } else if self.kind(claim, at, Bound::ImpliedRead) == Some(kind) {
                clause.matched.implied_read.as_ref()?
            } else {
                return None;
            };
            if self.index.may_meet(claim.calls, calls) { Some((calls.clone(), clause.to_string())) } else { None }
        })
    }

    fn try_examples<T>(
        &self,
        claim: &Claim<'_>,
        inside: Language,
        region: &Region,
        spelling: &str,
        refutes: &dyn Fn(&ToolCall) -> Option<T>,
    ) -> Found<T> {
        let mut within = vec![claim.calls.clone(), inside];
        for _ in 0..=MAX_REFUTATIONS {
            let text = match self.escape(claim, &within.iter().collect::<Vec<_>>(), region.outside, spelling) {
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

    fn is_covered(&self, claim: &Claim<'_>, by: &[Kind]) -> bool {
        matches!(self.escape(claim, &[claim.calls], by, ""), Answer::Covered(_))
    }

    /// A call that is in all of `within`, and in no rule of the `avoided` kinds.
    fn escape(&self, claim: &Claim<'_>, within: &[&Language], avoided: &[Kind], spelling: &str) -> Answer {
        let is_outside = |at: usize, bound| {
            let clause = &self.index.clauses[at];
            clause.shows_exceptions() && self.kind(claim, at, bound).is_some_and(|kind| avoided.contains(&kind))
        };
        self.index.example(within, &is_outside, spelling)
    }

    /// `None` for what plays no part in a call's verdict.
    fn kind(&self, claim: &Claim<'_>, at: usize, bound: Bound) -> Option<Kind> {
        let clause = &self.index.clauses[at];
        let [start, _] = self.standings[at];
        let is_on_other_event = clause.event.as_ref().is_some_and(|event| event != BEFORE_CALL);
        if start != Some(DateTime::MIN) || is_on_other_event || !(claim.applies)(clause) {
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
