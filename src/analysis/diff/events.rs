//! Changes under `on`: rules, redactions and context.

use std::collections::BTreeSet;

use super::{Change, Direction, Topic, regex, table};
use crate::analysis::automata::{Answer, Language};
use crate::analysis::calls::{IndirectCall, Parts};
use crate::analysis::match_set::{MatchSet, Roots, Translator};
use crate::analysis::prover::Prover;
use crate::client::{Effect, Verdict};
use crate::table::{EventPolicy, Fallback, Redaction, Table, Target};

pub fn changes(old: Option<&Table>, new: Option<&Table>) -> Vec<Change> {
    let names: BTreeSet<&str> =
        [old, new].into_iter().flatten().flat_map(|table| &table.events).map(|policy| policy.event.as_str()).collect();
    let mut changes = Vec::new();
    for event in names {
        // Where nothing shuts the event, an allow opens nothing.
        let is_shut = |table: Option<&Table>| table.is_some_and(|table| table.default != Fallback::Client);
        let (was_shut, is_shut) = (is_shut(old), is_shut(new));
        let [old, new] =
            [old, new].map(|table| table.into_iter().flat_map(|table| table.on(event)).collect::<Vec<_>>());
        if old == new {
            continue;
        }
        let (before, after) = (conditions(&old), conditions(&new));
        changes.extend(uncovered(event, &before, &after, false, is_shut));
        changes.extend(uncovered(event, &after, &before, true, was_shut));
        changes.extend(redactions(event, &old, &new));
        let context =
            |policies: &[&EventPolicy]| policies.iter().flat_map(|it| it.context.clone()).collect::<BTreeSet<_>>();
        if context(&old) != context(&new) {
            let subject = format!("on {event:?} context");
            let change = Change::new(Direction::Neutral, Topic::Event, subject, "tells the model something else");
            changes.push(change.values(context(&old), context(&new)));
        }
    }
    changes
}

/// One way for an enforced rule to match.
#[derive(PartialEq)]
struct Condition<'a> {
    effect: Effect,
    /// `None` matches every such event.
    target: Option<&'a Target>,
    except: &'a [Target],
}

/// A rule that is waived for a time counts, since it comes back. The waiver is reported by itself.
fn conditions<'a>(policies: &[&'a EventPolicy]) -> Vec<Condition<'a>> {
    let rules = policies.iter().flat_map(|policy| &policy.rules);
    let enforced = rules.filter(|rule| rule.status().is_ever_enforced());
    let each = enforced.flat_map(|rule| {
        let targets = rule.targets.iter().map(Some).chain(rule.targets.is_empty().then_some(None));
        targets.map(|target| Condition { effect: rule.effect, target, except: &rule.except })
    });
    each.collect()
}

/// The conditions of `here` that those of `there` do not cover.
fn uncovered(
    event: &str,
    here: &[Condition<'_>],
    there: &[Condition<'_>],
    is_new: bool,
    is_shut_there: bool,
) -> Vec<Change> {
    let translator = Translator::new(Roots::ANYWHERE, &[]);
    let match_sets: Vec<Option<MatchSet>> = there.iter().map(|other| other.matched(&translator)).collect();
    let certain =
        |matched: &Option<MatchSet>| matched.as_ref().map_or_else(Language::nothing, |matched| matched.certain.clone());
    let mut prover = Prover::new(match_sets.iter().map(certain).collect());
    let mut changes = Vec::new();
    let effective = here.iter().filter(|condition| is_shut_there || condition.effect.restricts());
    for condition in effective.filter(|condition| !there.iter().any(|other| other.repeats(condition))) {
        let matched = condition.matched(&translator);
        let answer = matched.map(|matched| prover.find(&[&matched.own()], &|at| there[at].can_stand_in_for(condition)));
        let mut rivals = there.iter().zip(&match_sets).filter(|(other, _)| {
            other.can_stand_in_for(condition) && other.field() == condition.field() && !here.contains(other)
        });
        let (is_certain, example) = match &answer {
            Some(Answer::Covered(_)) => continue,
            Some(Answer::Escapes(text)) => {
                (rivals.all(|(_, matched)| matched.is_some()), Parts::of(text).subject.split_once('='))
            }
            Some(Answer::CannotTell) | None => (rivals.next().is_none(), None),
        };
        let own = condition.effect.verdict();
        let other = if condition.effect.restricts() { Verdict::Default } else { Verdict::Deny };
        let (from, to) = if is_new { (other, own) } else { (own, other) };
        let mut summary = String::from(if is_new { "is new" } else { "is no longer in force" });
        match example.filter(|_| condition.field().is_some()) {
            _ if !is_certain => summary += "; pepc cannot tell whether the other side's regexes cover it",
            Some((_, text)) => summary += &format!(", for a text such as {text:?}"),
            None => {}
        }
        let direction = if is_certain { Direction::between(from, to) } else { Direction::Unknown };
        changes
            .push(Change::new(direction, Topic::Event, format!("on {event:?} {condition}"), summary).values(from, to));
    }
    changes
}

impl Condition<'_> {
    fn field(&self) -> Option<&str> {
        match self.target? {
            Target::Field { name, .. } => Some(name),
            _ => None,
        }
    }

    fn can_stand_in_for(&self, other: &Self) -> bool {
        let is_as_strong =
            if other.effect.restricts() { self.effect <= other.effect } else { !self.effect.restricts() };
        is_as_strong && self.except.iter().all(|exception| other.except.contains(exception))
    }

    fn repeats(&self, other: &Self) -> bool {
        self.can_stand_in_for(other) && (self.target.is_none() || self.target == other.target)
    }

    /// Without its exceptions. `None` for a regex that is no plain language.
    fn matched(&self, translator: &Translator) -> Option<MatchSet> {
        Some(match self.target {
            None => MatchSet::only(Language::anything()),
            Some(Target::Field { name, regex }) => {
                let assignments = Language::text(format!("{name}=")).then(regex::texts_matching(regex)?);
                MatchSet::only(IndirectCall::Parameter.calls_of("Event", assignments))
            }
            Some(target) => translator.target(target, &[], self.effect),
        })
    }
}

impl std::fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.effect)?;
        self.target.iter().try_for_each(|target| write!(f, " {target}"))?;
        self.except.iter().try_for_each(|exception| write!(f, " except {exception}"))
    }
}

/// Which stretch a regex matches decides what is hidden, so only the same regex is the same redaction.
fn redactions(event: &str, old: &[&EventPolicy], new: &[&EventPolicy]) -> Vec<Change> {
    let [old, new]: [Vec<&Redaction>; 2] = [old, new].map(|side| side.iter().flat_map(|it| &it.redactions).collect());
    let subject = |redaction: &Redaction| format!("on {event:?} redact {:?}", redaction.id);
    let change = |redaction: &Redaction, direction, summary| {
        let direction = if redaction.mode.enforces() { direction } else { Direction::Neutral };
        Change::new(direction, Topic::Event, subject(redaction), summary)
    };
    let mut changes = Vec::new();
    for before in &old {
        let same_regex = new.iter().find(|after| after.regex == before.regex);
        match same_regex.or_else(|| new.iter().find(|after| after.id == before.id)) {
            None => {
                changes.push(change(before, Direction::Widen, "no longer hides its matches").values(&before.regex, ()))
            }
            Some(after) => {
                let standings = ((before.mode, before.waiver.as_ref()), (after.mode, after.waiver.as_ref()));
                changes.extend(table::standing(&subject(after), standings.0, standings.1));
                if same_regex.is_none() {
                    changes.push(
                        change(before, Direction::Unknown, "hides other text").values(&before.regex, &after.regex),
                    );
                }
            }
        }
    }
    for after in
        new.iter().filter(|after| !old.iter().any(|before| before.regex == after.regex || before.id == after.id))
    {
        changes.push(change(after, Direction::Narrow, "is new").values((), &after.regex));
    }
    changes
}
