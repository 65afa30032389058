//! The rules in force under one policy, or under two, and the search for a call with a given verdict.
//!
//! A verdict is a function of which kinds of rule match, so the calls that get it fall into a few
//! [`Region`]s: inside some rule of one kind, and outside all rules of others. What the search finds is
//! put to the real evaluator before anyone believes it.

use std::ops::BitOr;

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::automata::{Answer, Language, Overlaps};
use super::calls::{self, Parts};
use super::examples;
use super::match_set::{Listed, MatchSet, Translator};
use super::prover::Prover;
use crate::client::rules::{CommandPattern, Form};
use crate::client::{Effect, ToolCall, Verdict};
use crate::decide::effective_policy::EffectivePolicy;
use crate::table::{Fallback, Rule, Table, Target};

/// How many examples of one overlap the evaluator may refute before the answer is "cannot tell".
const MAX_REFUTATIONS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    HookDeny,
    NativeDeny,
    HookAsk,
    NativeAsk,
    /// An allow or a pass: the hook does not apply its default.
    HookPass,
    NativeAllow,
    /// The reads that a native allow on editing grants.
    ImpliedRead,
    /// The reads that a native deny or ask on editing keeps it from granting.
    ReadVeto,
    DenyByDefault,
    AskByDefault,
}

pub const DENIES: &[Kind] = &[Kind::HookDeny, Kind::NativeDeny];
pub const ASKS: &[Kind] = &[Kind::HookAsk, Kind::NativeAsk];
pub const DEFAULTS: &[Kind] = &[Kind::DenyByDefault, Kind::AskByDefault];

/// One of the index's policies, by position.
pub type Side = usize;

/// A set of kinds for each side.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Kinds(u32);

impl Kinds {
    pub fn on(side: Side, kinds: &[Kind]) -> Self {
        Self(kinds.iter().fold(0, |bits, kind| bits | 1 << (*kind as usize + 16 * side)))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One target or native rule. Where both sides have it, it is there once.
pub struct Entry {
    pub kind: Kind,
    /// Its kind, on each side that has it.
    pub standing: Kinds,
    /// As written.
    pub name: String,
    pub matched: MatchSet,
    own: Language,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub verdict: Verdict,
    /// `None` where no rule need match.
    pub inside: Option<Kinds>,
    pub outside: Kinds,
}

impl Region {
    /// Between them, they hold every call.
    pub fn all(side: Side) -> [Self; 8] {
        use Kind::*;
        let on = |kinds| Kinds::on(side, kinds);
        let region = |verdict, inside, outside| Self { verdict, inside: Some(on(inside)), outside };
        let restricted = on(DENIES) | on(ASKS);
        let undecided = restricted | on(&[NativeAllow, ImpliedRead]);
        [
            region(Verdict::Allow, &[NativeAllow], restricted),
            region(Verdict::Allow, &[ImpliedRead], restricted | on(&[ReadVeto])),
            Self { verdict: Verdict::Default, inside: None, outside: undecided | on(DEFAULTS) },
            region(Verdict::Default, &[HookPass], undecided),
            region(Verdict::Ask, &[AskByDefault], on(DENIES) | on(&[HookPass])),
            region(Verdict::Ask, ASKS, on(DENIES)),
            region(Verdict::Deny, &[DenyByDefault], on(&[HookAsk, HookPass])),
            region(Verdict::Deny, DENIES, Kinds::default()),
        ]
    }

    /// The reads that [`Region::all`] counts as implied, and that the client does not grant after all.
    pub fn vetoed_reads(side: Side) -> Self {
        let outside = Kinds::on(side, DENIES) | Kinds::on(side, ASKS) | Kinds::on(side, &[Kind::NativeAllow]);
        Self { verdict: Verdict::Default, inside: Some(Kinds::on(side, &[Kind::ReadVeto])), outside }
    }
}

/// The calls to search among.
#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub calls: &'a Language,
    /// The [`RuleIndex::neighbours`] of `calls`.
    pub neighbours: &'a [usize],
    /// The rule or claim as written.
    pub name: &'a str,
    /// Whether `calls` already holds disguised commands, so that the rules which it meets need not.
    pub is_disguised: bool,
    /// A command that is allowed, to show what becomes of a redirection.
    pub carrier: Option<&'a str>,
}

pub enum Found<T> {
    /// The call as a string, and what the evaluator said of it.
    Confirmed(String, T),
    /// Proven.
    Nothing,
    CannotTell,
}

pub struct RuleIndex {
    pub entries: Vec<Entry>,
    prover: Prover,
    overlaps: Overlaps,
}

impl RuleIndex {
    /// The rules of one or two policies, as they stand on `today`.
    pub fn new(policies: &[&EffectivePolicy], translator: &Translator, today: Date) -> Self {
        let mut collector = Collector { entries: Vec::new(), positions: FxHashMap::default(), side: 0, translator };
        for (side, policy) in policies.iter().enumerate() {
            collector.side = side;
            collector.add_native_rules(policy);
            policy
                .hook()
                .into_iter()
                .filter(|table| table.mode.enforces())
                .for_each(|table| collector.add_hook(table, today));
        }
        let entries = collector.entries;
        let prover = Prover::new(entries.iter().map(|entry| entry.matched.certain.clone()).collect());
        let overlaps = Overlaps::new(&entries.iter().map(|entry| entry.matched.widest()).collect::<Vec<_>>());
        Self { entries, prover, overlaps }
    }

    /// A call of `calls` that no rule of the `avoided` kinds matches.
    pub fn escape(&mut self, calls: &[&Language], avoided: Kinds) -> Answer {
        self.prover.find(calls, &|at| self.entries[at].standing.meets(avoided))
    }

    /// The entries that may share a call with `calls`.
    pub fn neighbours(&self, calls: &Language) -> Vec<usize> {
        self.overlaps.candidates(calls)
    }

    pub fn holds(&mut self, calls: &Language, call: &str) -> bool {
        self.prover.holds(calls, call)
    }

    /// The first chosen entry that matches `call`.
    pub fn holder(&mut self, call: &str, is_chosen: &dyn Fn(usize, &Entry) -> bool) -> Option<usize> {
        self.prover.holder(&|at| is_chosen(at, &self.entries[at]), call)
    }

    /// Looks in `region` for a call of `focus` that `confirm` accepts.
    pub fn search<T>(
        &mut self,
        focus: Focus<'_>,
        region: Region,
        confirm: &dyn Fn(&ToolCall) -> Option<T>,
    ) -> Found<T> {
        let Some(inside) = region.inside else {
            return self.try_examples(&[focus.calls], focus, region.outside, confirm);
        };
        let (mut found, mut is_first) = (Found::Nothing, true);
        for &at in focus.neighbours {
            let entry = &self.entries[at];
            let member = match entry.kind {
                _ if !entry.standing.meets(inside) || entry.standing.meets(region.outside) => continue,
                Kind::HookDeny | Kind::NativeDeny | Kind::HookAsk | Kind::NativeAsk if !focus.is_disguised => {
                    entry.matched.widest()
                }
                _ => entry.own.clone(),
            };
            if self.prover.may_meet(focus.calls, &member) {
                // Where other rules keep all of the calls out of the region, there is no need to try each neighbour.
                if std::mem::take(&mut is_first)
                    && matches!(self.escape(&[focus.calls], region.outside), Answer::Covered(_))
                {
                    return Found::Nothing;
                }
                let spelling = format!("{} {}", self.entries[at].name, focus.name);
                match self.try_examples(
                    &[focus.calls, &member],
                    Focus { name: &spelling, ..focus },
                    region.outside,
                    confirm,
                ) {
                    Found::Nothing => {}
                    Found::CannotTell => found = Found::CannotTell,
                    confirmed => return confirmed,
                }
            }
        }
        found
    }

    fn try_examples<T>(
        &mut self,
        within: &[&Language],
        focus: Focus<'_>,
        avoided: Kinds,
        confirm: &dyn Fn(&ToolCall) -> Option<T>,
    ) -> Found<T> {
        let mut untried: Vec<Language> = Vec::new();
        let mut is_settled_by_trial = true;
        while untried.len() <= MAX_REFUTATIONS {
            let within: Vec<&Language> = within.iter().copied().chain(&untried).collect();
            let text = match self.escape(&within, avoided) {
                Answer::Escapes(text) => text,
                Answer::Covered(_) if is_settled_by_trial => return Found::Nothing,
                Answer::Covered(_) | Answer::CannotTell => break,
            };
            let fuller = examples::completed(&text, focus.name);
            let fits = fuller != text
                && within.iter().all(|calls| self.holds(calls, &fuller))
                && self.holder(&fuller, &|_, entry| entry.standing.meets(avoided)).is_none();
            let text = if fits { fuller } else { text };
            let parts = Parts::of(&text);
            let carried = focus.carrier.and_then(|command| parts.as_redirection_of(command, focus.name));
            if let Some(evidence) = parts.tool_calls(focus.name).iter().chain(&carried).find_map(confirm) {
                return Found::Confirmed(text, evidence);
            }
            is_settled_by_trial &= parts.is_single_call();
            untried.push(Language::text(text).complement());
        }
        Found::CannotTell
    }
}

struct Collector<'a> {
    entries: Vec<Entry>,
    positions: FxHashMap<(Kind, String), usize>,
    side: Side,
    translator: &'a Translator,
}

impl Collector<'_> {
    fn add_native_rules(&mut self, policy: &EffectivePolicy) {
        for (effect, kind) in Effect::NATIVE.into_iter().zip([Kind::NativeDeny, Kind::NativeAsk, Kind::NativeAllow]) {
            let texts: Vec<&str> = native_rules(policy, effect).collect();
            for listed in Listed::all(&texts, effect).into_iter().flatten() {
                let (translator, identity) = (self.translator, listed.identity(policy.scope));
                let name = || format!("{effect} {}", listed.text);
                let at = self.add(kind, identity.clone(), name, || translator.native(&listed, policy.scope));
                if let Some(reads) = self.entries[at].matched.implied_read.clone() {
                    match effect.restricts() {
                        true => self.add(Kind::ReadVeto, identity, name, || MatchSet::only(reads)),
                        false => self.add(Kind::ImpliedRead, identity, name, || translator.implied(reads)),
                    };
                }
            }
        }
    }

    fn add_hook(&mut self, table: &Table, today: Date) {
        let translator = self.translator;
        for rule in table.rules.iter().filter(|rule| is_in_force(rule, today)) {
            let kind = match rule.effect {
                Effect::Deny => Kind::HookDeny,
                Effect::Ask => Kind::HookAsk,
                Effect::Allow | Effect::Pass => Kind::HookPass,
            };
            let except: String = rule.except.iter().map(|exception| format!(" except {exception}")).collect();
            // The client's own list says all that a native deny does, and knows about the `!` rules beside it.
            for target in rule.targets.iter().filter(|target| !is_listed_deny(target, rule.effect, &except)) {
                let name = format!("{} {target}{except}", rule.effect);
                self.add(
                    kind,
                    name.clone(),
                    || name,
                    || {
                        let matched = translator.target(target, &rule.except, rule.effect);
                        match (kind, target) {
                            (Kind::HookPass, Target::Edit(paths)) => {
                                matched.or(translator.target(&Target::Read(paths.clone()), &[], rule.effect))
                            }
                            (Kind::HookPass, _) => matched.with_implied_read(),
                            _ => matched,
                        }
                    },
                );
            }
        }
        let kind = match table.default {
            Fallback::Deny => Kind::DenyByDefault,
            Fallback::Ask => Kind::AskByDefault,
            Fallback::Client => return,
        };
        self.add(kind, String::new(), || format!("pep default={}", table.default), MatchSet::of_default);
    }

    fn add(
        &mut self,
        kind: Kind,
        identity: String,
        name: impl FnOnce() -> String,
        matched: impl FnOnce() -> MatchSet,
    ) -> usize {
        let at = *self.positions.entry((kind, identity)).or_insert_with(|| {
            let matched = matched();
            self.entries.push(Entry { kind, standing: Kinds::default(), name: name(), own: matched.own(), matched });
            self.entries.len() - 1
        });
        self.entries[at].standing = self.entries[at].standing | Kinds::on(self.side, &[kind]);
        at
    }
}

/// One `permissions` list, less what the client skips or withholds.
fn native_rules(policy: &EffectivePolicy, effect: Effect) -> impl Iterator<Item = &str> {
    policy.rules().entries().filter(move |entry| entry.rule.effect == effect).map(|entry| entry.text.as_str())
}

/// The commands that native asks spell out, each with its rule. The client takes such an ask before a deny's
/// wildcard, which no region allows for. They are few, so each is simply tried.
pub fn spelt_out_asks(policy: &EffectivePolicy) -> impl Iterator<Item = (&str, ToolCall)> {
    policy.rules().entries().filter(|entry| entry.rule.effect == Effect::Ask).filter_map(|entry| {
        match &entry.rule.form {
            Form::Command(CommandPattern::Exact(command) | CommandPattern::Prefix(command)) => {
                Some((entry.text.as_str(), calls::tool_call(&entry.rule.tool, command)))
            }
            _ => None,
        }
    })
}

pub fn is_in_force(rule: &Rule, today: Date) -> bool {
    rule.status().is_enforced_on(today)
}

fn is_listed_deny(target: &Target, effect: Effect, except: &str) -> bool {
    matches!(target, Target::Native(_)) && effect == Effect::Deny && except.is_empty()
}
