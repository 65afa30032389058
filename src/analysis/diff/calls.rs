//! Tool calls whose verdict changes.
//!
//! If a call's verdict differs, then the strongest rule that matches it on either side is missing from
//! the other. So it is enough to take each rule that only one side has, and to search the calls that it
//! decides for every other verdict on the other side. Rules that both sides have cost nothing.

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::{Change, Direction, Topic};
use crate::analysis::automata::{Answer, Language};
use crate::analysis::calls::{self, Parts};
use crate::analysis::match_set::{Roots, Translator};
use crate::analysis::rule_index::{
    ASKS, DEFAULTS, DENIES, Focus, Found, Kind, Kinds, Region, RuleIndex, Side, spelt_out_asks,
};
use crate::client::rules::Form;
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::decide::effective_policy::{EffectivePolicy, Judgement};
use crate::table::Fallback;

const OLD: Side = 0;
const NEW: Side = 1;

pub fn changes(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    if old.judges_like(new) {
        return Vec::new();
    }
    let wrappers =
        |policy: &EffectivePolicy| policy.table.iter().flat_map(|table| table.wrappers.clone()).collect::<Vec<_>>();
    let (mut shared, of_new) = (wrappers(old), wrappers(new));
    shared.retain(|wrapper| of_new.contains(wrapper));
    let translator = Translator::new(Roots::ANYWHERE, &shared);

    let mut changes = Search::new([old, new], &translator, CallContext::example().today).run();
    for day in days_after_waivers([old, new]) {
        for mut change in Search::new([old, new], &translator, day).run() {
            if !changes.iter().any(|known| (&known.subject, known.direction) == (&change.subject, change.direction)) {
                // A witness must be true on any day.
                change.witness = None;
                change.summary += &format!(", with effect from {day}, when a waiver has ended");
                changes.push(change);
            }
        }
    }
    changes
}

fn days_after_waivers(policies: [&EffectivePolicy; 2]) -> std::collections::BTreeSet<Date> {
    let rules = policies.into_iter().flat_map(|policy| &policy.table).flat_map(|table| &table.rules);
    rules.filter_map(|rule| rule.waiver.as_ref()?.until?.tomorrow().ok()).collect()
}

struct Search<'a> {
    policies: [&'a EffectivePolicy; 2],
    context: CallContext<'static>,
    index: RuleIndex,
    /// A command that both sides allow.
    carrier: Option<String>,
    changes: Vec<Change>,
    /// An entry, and the verdicts before and after of a change that has been put down to it.
    reported: FxHashSet<(usize, Verdict, Verdict)>,
}

/// A rule that only one side has.
struct Suspect {
    position: usize,
    side: Side,
    kind: Kind,
    name: String,
    /// What it makes of a call that it decides.
    verdict: Verdict,
    /// Where a rule of these kinds matches too, the verdict is the same or that rule answers for the change.
    excused_by: Kinds,
}

/// What has been learnt about one suspect.
#[derive(Default)]
struct Evidence {
    shown: Vec<Direction>,
    /// Verdicts that the other side may give, with no call to show it.
    doubts: Vec<Verdict>,
}

impl<'a> Search<'a> {
    fn new(policies: [&'a EffectivePolicy; 2], translator: &Translator, today: Date) -> Self {
        let (context, index) =
            (CallContext { today, ..CallContext::example() }, RuleIndex::new(&policies, translator, today));
        let commands = policies[NEW].rules().entries().filter_map(|entry| match &entry.rule.form {
            Form::Command(pattern) if entry.rule.effect == Effect::Allow => Some(pattern.example("example")),
            _ => None,
        });
        let is_allowed = |command: &str| {
            let call = ToolCall::run(command);
            // The client's rules are indexed, and rule most commands out sooner than the hook.
            policies.iter().all(|it| it.rules().predict(&call, &context).verdict == Verdict::Allow)
                && policies.iter().all(|it| it.judge(&call, &context).verdict == Verdict::Allow)
        };
        let carrier = commands.into_iter().find(|command| is_allowed(command)).map(String::from);
        Self { policies, context, index, carrier, changes: Vec::new(), reported: FxHashSet::default() }
    }

    fn run(mut self) -> Vec<Change> {
        let mut suspects: Vec<Suspect> = (0..self.index.entries.len()).filter_map(|at| self.suspect(at)).collect();
        // A policy's own targets come before the native rules made from them, and so give a change its name.
        suspects.sort_by_key(|suspect| suspect.kind);
        for suspect in &suspects {
            self.examine(suspect);
            self.examine_mentions(suspect);
        }
        self.examine_spelt_out_asks();
        self.changes
    }

    fn examine_spelt_out_asks(&mut self) {
        let (policies, context) = (self.policies, self.context);
        let mut tried = FxHashSet::default();
        for (rule, call) in policies.into_iter().flat_map(spelt_out_asks) {
            let natively = || policies.map(|policy| policy.rules().predict(&call, &context).verdict);
            if !tried.insert(rule)
                || !matches!(natively(), [Verdict::Deny, Verdict::Ask] | [Verdict::Ask, Verdict::Deny])
            {
                continue;
            }
            let [before, after] = policies.map(|policy| policy.judge(&call, &context));
            let (from, to, text) = (before.verdict, after.verdict, calls::of_command(&call));
            if from != to && self.index.holder(&text, &|at, _| self.reported.contains(&(at, from, to))).is_none() {
                let summary = "spells out a command, which the client puts before a deny's wildcard";
                let change = Change::new(Direction::between(from, to), Topic::Call, format!("ask {rule}"), summary);
                let change = Change { witness: Some(call), from_rule: before.rule, to_rule: after.rule, ..change };
                self.changes.push(change.values(from, to));
            }
        }
    }

    fn suspect(&self, position: usize) -> Option<Suspect> {
        let entry = &self.index.entries[position];
        let side = [OLD, NEW].into_iter().find(|side| entry.standing == Kinds::on(*side, &[entry.kind]))?;
        let (here, there) = (|kinds| Kinds::on(side, kinds), |kinds| Kinds::on(1 - side, kinds));
        let overridden = here(DENIES) | there(DENIES) | there(ASKS);
        let restricted = overridden | here(ASKS);
        let (verdict, excused_by) = match entry.kind {
            Kind::HookDeny => (Verdict::Deny, there(DENIES)),
            Kind::NativeDeny => (Verdict::Deny, there(DENIES) | here(&[Kind::HookDeny])),
            Kind::HookAsk => (Verdict::Ask, overridden),
            Kind::NativeAsk => (Verdict::Ask, overridden | here(&[Kind::HookAsk])),
            Kind::HookPass => (Verdict::Default, restricted | there(&[Kind::HookPass])),
            Kind::NativeAllow => (Verdict::Allow, restricted | there(&[Kind::NativeAllow])),
            Kind::ImpliedRead => (Verdict::Allow, restricted | there(&[Kind::NativeAllow]) | here(&[Kind::ReadVeto])),
            Kind::DenyByDefault => (Verdict::Deny, restricted | here(&[Kind::HookPass])),
            Kind::AskByDefault => (Verdict::Ask, restricted | here(&[Kind::HookPass])),
            Kind::ReadVeto => return None,
        };
        Some(Suspect { position, side, kind: entry.kind, name: entry.name.clone(), verdict, excused_by })
    }

    /// Tries the calls that the rule names; failing those, its other effects; failing those, its disguises.
    fn examine(&mut self, suspect: &Suspect) {
        let matched = self.index.entries[suspect.position].matched.clone();
        if self.repeats_a_target(suspect, &matched.direct)
            || matches!(self.index.escape(&[&matched.own()], suspect.excused_by), Answer::Covered(_))
        {
            return;
        }
        let mut evidence = Evidence::default();
        let sees_disguises = DENIES.contains(&suspect.kind) || ASKS.contains(&suspect.kind);
        let carrier = self.carrier.clone();
        // An allow on a path grants it as an operand only to a command that is allowed itself.
        let acts_elsewhere = suspect.kind != Kind::NativeAllow || carrier.is_some();
        let rounds = [
            (&matched.direct, false, true),
            (&matched.indirect, false, acts_elsewhere),
            (&matched.certain, true, sees_disguises),
        ];
        for (calls, is_disguised, applies) in rounds {
            if applies && evidence.shown.is_empty() {
                let neighbours = &self.index.neighbours(calls);
                let focus = Focus { calls, neighbours, name: &suspect.name, is_disguised, carrier: carrier.as_deref() };
                for region in suspect.regions(is_disguised) {
                    self.search(suspect, focus, region, &mut evidence);
                }
            }
        }
        let is_unshown = |other: &Verdict| !evidence.shown.contains(&suspect.direction(*other));
        if let Some(other) = evidence.doubts.iter().copied().find(is_unshown) {
            let (from, to) = suspect.in_order(suspect.verdict, other);
            let summary = format!("{}; its calls may change, but no example bears that out", suspect.fate());
            self.changes.push(Change::new(Direction::Unknown, Topic::Call, &suspect.name, summary).values(from, to));
        }
    }

    /// Whether it is a native deny made from a target that came or went with it, and has been reported.
    fn repeats_a_target(&mut self, suspect: &Suspect, calls: &Language) -> bool {
        if suspect.kind != Kind::NativeDeny {
            return false;
        }
        let Answer::Escapes(text) = self.index.escape(&[calls], Kinds::default()) else { return false };
        let is_reported = |at| {
            let moves = [Verdict::Ask, Verdict::Default, Verdict::Allow].map(|it| suspect.in_order(Verdict::Deny, it));
            moves.into_iter().any(|(from, to)| self.reported.contains(&(at, from, to)))
        };
        let target = Kinds::on(suspect.side, &[Kind::HookDeny]);
        self.index.holder(&text, &|at, entry| entry.standing == target && is_reported(at)).is_some()
    }

    fn search(&mut self, suspect: &Suspect, focus: Focus<'_>, region: Region, evidence: &mut Evidence) {
        let (policies, context, direction) = (self.policies, self.context, suspect.direction(region.verdict));
        // Under a default, few calls are left to the client, and they would only repeat what has been shown.
        let has_default = policies[1 - suspect.side].hook().is_some_and(|table| table.default != Fallback::Client);
        if has_default && region.verdict == Verdict::Default && evidence.shown.contains(&direction) {
            return;
        }
        let replay = |call: &ToolCall| {
            let [before, after] = policies.map(|policy| policy.judge(call, &context));
            (Direction::between(before.verdict, after.verdict) == direction).then(|| (call.clone(), before, after))
        };
        match self.index.search(focus, Region { outside: region.outside | suspect.excused_by, ..region }, &replay) {
            Found::Nothing => {}
            Found::CannotTell => evidence.doubts.push(region.verdict),
            Found::Confirmed(text, (call, before, after)) => {
                evidence.shown.push(direction);
                self.report(suspect, &text, call, before, after);
            }
        }
    }

    /// Adds the change, unless a rule that is already reported with the same verdicts matches the same call.
    fn report(&mut self, suspect: &Suspect, text: &str, call: ToolCall, before: Judgement, after: Judgement) {
        let (from, to) = (before.verdict, after.verdict);
        if self.index.holder(text, &|at, _| self.reported.contains(&(at, from, to))).is_some() {
            return;
        }
        let new_target = Kinds::on(suspect.side, &[Kind::HookPass]);
        let lowered_from =
            self.index.holder(text, &|_, entry| suspect.verdict == Verdict::Allow && entry.standing == new_target);
        let position = lowered_from.unwrap_or(suspect.position);
        let entries = &self.index.entries;
        // The reads that an allow on editing implies stand next to it, under the same name.
        let namesakes = [position, position + 1]
            .into_iter()
            .filter(|at| entries.get(*at).is_some_and(|entry| entry.name == entries[position].name));
        self.reported.extend(namesakes.map(|at| (at, from, to)));
        let change = Change::new(Direction::between(from, to), Topic::Call, &entries[position].name, suspect.fate());
        let change = Change { witness: Some(call), from_rule: before.rule, to_rule: after.rule, ..change };
        self.changes.push(change.values(from, to));
    }

    /// An `@file` mention never reaches the hook, so a native deny on reading counts even where the hook has it too.
    fn examine_mentions(&mut self, suspect: &Suspect) {
        if suspect.kind != Kind::NativeDeny || self.policies[1 - suspect.side].hook().is_none() {
            return;
        }
        let there = |kind| Kinds::on(1 - suspect.side, &[kind]);
        let direct = self.index.entries[suspect.position].matched.direct.clone();
        let reads = calls::calls(&["Read"], Language::anything());
        let Answer::Escapes(text) = self.index.escape(&[&direct, &reads], there(Kind::NativeDeny)) else { return };
        if self.index.holder(&text, &|_, entry| entry.standing.meets(there(Kind::HookDeny))).is_some() {
            let calls = Parts::of(&text).tool_calls(&suspect.name);
            let path = calls.first().and_then(|call| call.text("file_path")).unwrap_or_default();
            let summary = format!("{}; it alone stops a prompt that mentions @{path}", suspect.fate());
            let (from, to) = suspect.in_order(Verdict::Deny, Verdict::Default);
            let change = Change::new(Direction::between(from, to), Topic::Rule, &suspect.name, summary);
            self.changes.push(change.values(from, to));
        }
    }
}

impl Suspect {
    /// Where on the other side one of its calls would have another verdict.
    fn regions(&self, is_disguised: bool) -> impl Iterator<Item = Region> {
        let other = 1 - self.side;
        let vetoed = (self.verdict == Verdict::Allow).then(|| Region::vetoed_reads(other));
        Region::all(other).into_iter().chain(vetoed).filter(move |region| {
            let is_of_rules = region.inside.is_some_and(|inside| !inside.meets(Kinds::on(other, DEFAULTS)));
            let is_searched = match self.kind {
                // The native allow made from it answers for the rest.
                Kind::HookPass => region.inside.is_some() && !is_of_rules,
                // A rule that escapes the default answers for itself.
                Kind::DenyByDefault | Kind::AskByDefault => !is_of_rules,
                _ => is_of_rules || !is_disguised,
            };
            is_searched && region.verdict != self.verdict
        })
    }

    /// Its own verdict and the other side's, as before and after.
    fn in_order(&self, own: Verdict, other: Verdict) -> (Verdict, Verdict) {
        if self.side == OLD { (own, other) } else { (other, own) }
    }

    fn direction(&self, other: Verdict) -> Direction {
        Direction::between(self.verdict, other).reversed_if(self.side == NEW)
    }

    fn fate(&self) -> &'static str {
        if self.side == OLD { "is no longer in force" } else { "is new" }
    }
}
