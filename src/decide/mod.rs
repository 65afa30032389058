//! The one evaluator behind `hook`, `serve`, `explain`, `test` and `diff`.

mod candidates;
mod case;
mod commands;
mod conditions;
pub mod effective_policy;
pub mod event;
mod given;
mod grants;
mod location;
mod outlines;
mod paths;
mod redirections;
mod regexes;
mod restrictions;
mod summary;
mod trace;
mod tracked;
mod waivers;

pub use conditions::conditions_hold;
pub use given::with_facts;
pub use summary::{Summary, Unmatched, UnmatchedKind, summary};
pub use trace::{Step, StepKind, trace};

use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::pattern::Match;
use crate::table::{Rule, Table, Unsure};
use case::{Case, Subject};

/// What a table makes of a tool call.
pub struct Decision<'t> {
    /// What is enforced: monitored rules take no part, and under `pep mode=monitor` it is `Default`.
    pub enforced: Ruling<'t>,
    /// What would have been enforced with nothing in monitor mode, where that is stricter.
    pub monitored: Option<Ruling<'t>>,
    /// The strictest deny or ask that matches a part of the call, with that command or path in backticks.
    pub culprit: Option<(&'t Rule, String)>,
    /// Kept for the log's summary.
    examined: Option<Examined<'t>>,
}

/// A call's contents, and the rules that may match them.
struct Examined<'t> {
    contents: case::Contents,
    candidates: Vec<&'t Rule>,
}

#[derive(Clone, Debug)]
pub struct Ruling<'t> {
    pub verdict: Verdict,
    pub cause: Cause<'t>,
}

#[derive(Clone, Debug)]
pub enum Cause<'t> {
    Rule(&'t Rule),
    /// No rule matched `subject`, so the profile's default applies.
    Unmatched {
        subject: String,
    },
    /// `rule` may or may not match; `None` where the line cannot be read at all.
    CannotTell {
        rule: Option<&'t Rule>,
        why: String,
    },
    /// Nothing in the call needs a rule.
    Inert,
}

/// The call lacks what its tool needs, or is past a limit. The hook answers "policy unavailable".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Undecidable(pub String);

pub fn call<'t>(table: &'t Table, call: &ToolCall, context: &CallContext<'_>) -> Result<Decision<'t>, Undecidable> {
    let contents = case::Contents::of(call, context, &table.wrappers)?;
    let case = Case::new(table, call, context, &contents);
    // The strictest hit of the enforced rules, and of the monitored ones.
    let (mut enforced, mut monitored): (Option<Hit<'t>>, Option<Hit<'t>>) = (None, None);
    for rule in case.rules().filter(|rule| rule.effect.restricts()) {
        let strictest = if rule.mode.enforces() { &mut enforced } else { &mut monitored };
        case.each_hit(rule, &mut |subject, certainty| {
            let hit = Hit::new(&case, rule, subject, certainty);
            if strictest.as_ref().is_none_or(|strictest| hit.rank() < strictest.rank()) {
                *strictest = Some(hit);
            }
        });
    }
    let culprit = enforced.as_ref().filter(|hit| !matches!(hit.subject, Subject::Call | Subject::Unseen));
    let culprit = culprit.map(|hit| (hit.rule, format!("`{}`", case.describe(hit.subject))));
    let enforced = match enforced.map(|hit| hit.ruling(&case)) {
        Some(ruling @ Ruling { verdict: Verdict::Deny, cause: Cause::Rule(_) }) => ruling,
        Some(ruling) => ruling.or_stricter(case.granted()),
        None => case.granted(),
    };
    let watched = monitored.map(|hit| hit.ruling(&case)).filter(|ruling| ruling.verdict < enforced.verdict);
    let examined = Some(Examined { candidates: case.into_candidates(), contents });
    if table.mode.enforces() {
        return Ok(Decision { enforced, monitored: watched, culprit, examined });
    }
    let monitored = Some(watched.unwrap_or(enforced)).filter(|ruling| ruling.verdict < Verdict::Default);
    Ok(Decision { monitored, examined, ..Decision::inert(Verdict::Default) })
}

/// Whether one rule's targets, less its exceptions, match the call. `None` is "cannot tell".
///
/// In a shell line, a deny or an ask needs one command, and an allow or a pass all that need a rule.
pub fn rule_matches(
    table: &Table,
    rule: &Rule,
    call: &ToolCall,
    context: &CallContext<'_>,
) -> Result<Option<bool>, Undecidable> {
    let contents = case::Contents::of(call, context, &table.wrappers)?;
    Ok(Case::new(table, call, context, &contents).matches(rule))
}

/// The rules that are tried on the call. No other could match it.
pub fn candidates<'t>(
    table: &'t Table,
    call: &ToolCall,
    context: &CallContext<'_>,
) -> Result<Vec<&'t Rule>, Undecidable> {
    let contents = case::Contents::of(call, context, &table.wrappers)?;
    Ok(Case::new(table, call, context, &contents).find_candidates())
}

impl Case<'_, '_, '_> {
    fn matches(&self, rule: &Rule) -> Option<bool> {
        if !rule.effect.restricts() {
            return Some(self.is_granted_by(rule));
        }
        let mut best = Match::No;
        self.each_hit(rule, &mut |_, certainty| best = best.max(certainty));
        if best == Match::Maybe { None } else { Some(best == Match::Yes) }
    }
}

impl Decision<'_> {
    /// One that no rule had a part in.
    fn inert(verdict: Verdict) -> Self {
        Self { enforced: Ruling { verdict, cause: Cause::Inert }, monitored: None, culprit: None, examined: None }
    }
}

impl Ruling<'_> {
    fn or_stricter(self, other: Self) -> Self {
        if other.verdict < self.verdict { other } else { self }
    }
}

/// A deny or an ask that matches, or may match, some part of a call.
struct Hit<'t> {
    rule: &'t Rule,
    subject: Subject,
    is_certain: bool,
    /// Nothing of the subject is known, so it may match any rule.
    is_blind: bool,
    /// The rule names something inside a tree that is removed, and not the tree.
    is_indirect: bool,
    verdict: Verdict,
}

impl<'t> Hit<'t> {
    fn new(case: &Case<'_, '_, '_>, rule: &'t Rule, subject: Subject, certainty: Match) -> Self {
        let is_certain = certainty == Match::Yes;
        let verdict =
            if is_certain || case.table.unsure == Unsure::Deny { rule.effect.verdict() } else { Verdict::Ask };
        Self {
            rule,
            subject,
            is_certain,
            is_blind: !is_certain && case.is_unknown(subject),
            is_indirect: case.is_inside_removed(rule, subject),
            verdict,
        }
    }

    /// The least one decides. The order of rules plays no part, even in which one is named.
    fn rank(&self) -> (Verdict, bool, bool, bool, Effect, &'t str) {
        (self.verdict, !self.is_certain, self.is_blind, self.is_indirect, self.rule.effect, &self.rule.id)
    }

    fn ruling(&self, case: &Case<'_, '_, '_>) -> Ruling<'t> {
        if self.is_certain {
            return Ruling { verdict: self.verdict, cause: Cause::Rule(self.rule) };
        }
        let cause = if self.is_blind {
            // No rule is to blame. The log still needs a monitored rule's name.
            let rule = if self.rule.mode.enforces() { None } else { Some(self.rule) };
            Cause::CannotTell { rule, why: case.why_unsure(self.subject) }
        } else {
            let facts = case.facts(self.subject);
            let why = match self.rule.conditions.lines().find(|line| facts.line_holds(line) == Match::Maybe) {
                Some(line) => format!("`{}` is not known for `{}`", line.fact, case.describe(self.subject)),
                None => case.why_unsure(self.subject),
            };
            Cause::CannotTell { rule: Some(self.rule), why }
        };
        Ruling { verdict: self.verdict, cause }
    }
}
