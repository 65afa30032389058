//! Whether one clause can stand in for another: whether having the other's calls in its language means that it
//! matches them whenever the other does.
//!
//! A clause's conditions are facts that are free of its pattern. A stand-in either has conditions that hold
//! wherever the other's do, and then counts for all of its pattern, or counts only for what it matches for certain.

use std::mem::discriminant;

use super::{Proof, commands, paths};
use crate::analysis::automata::Language;
use crate::analysis::clause::{Clause, Enforcer};
use crate::analysis::rule_index::Bound;
use crate::client::Effect;
use crate::client::events::{self, Tier};
use crate::client::rules::{self, Access, CommandPattern, Form};
use crate::pattern::name;
use crate::table::{Condition, Target};

/// Past this many ways to meet a clause's `with` lists and conditions, they are not taken one by one.
const MAX_CASES: usize = 64;

/// One way for a clause to match.
#[derive(Clone)]
pub struct Case<'a> {
    clause: &'a Clause,
    /// The entries of its `with` lists that the command is known to have.
    arguments: Vec<&'a str>,
    /// The lines of its `when`, each with the patterns of which one is known to match.
    when: Vec<Condition>,
}

impl<'a> Case<'a> {
    /// Every way at once.
    pub fn of(clause: &'a Clause) -> Self {
        Self { clause, arguments: Vec::new(), when: clause.conditions.when.clone() }
    }

    pub fn all(clause: &'a Clause) -> Vec<Self> {
        let mut cases = vec![Self::of(clause)];
        for entries in clause.with() {
            cases = Self::split(cases, entries, |case, entry| case.arguments.push(entry));
        }
        for (at, line) in clause.conditions.when.iter().enumerate() {
            cases = Self::split(cases, &line.patterns, |case, pattern| case.when[at].patterns = vec![pattern.clone()]);
        }
        cases
    }

    /// Each case once for each of the `choices`.
    fn split(cases: Vec<Self>, choices: &'a [String], choose: impl Fn(&mut Self, &'a String)) -> Vec<Self> {
        if cases.len() * choices.len() > MAX_CASES {
            return cases;
        }
        let mut split = Vec::new();
        for (mut case, choice) in cases.iter().flat_map(|case| choices.iter().map(|choice| (case.clone(), choice))) {
            choose(&mut case, choice);
            split.push(case);
        }
        split
    }

    /// Whether some argument is sure to match one of `entries`.
    fn has_one_of(&self, entries: &[String]) -> bool {
        let is_listed = |argument: &str| {
            entries
                .iter()
                .any(|entry| entry == argument || !argument.starts_with('-') && name::matches(entry, argument))
        };
        self.arguments.iter().any(|argument| is_listed(argument))
            || self.clause.with().iter().any(|own| own.iter().all(|argument| is_listed(argument)))
    }
}

impl Proof<'_> {
    /// Whether the restriction at `at` matches an atom of `bound` whenever, and as surely as, the case does.
    pub(super) fn matches_as(&self, at: usize, bound: Bound, case: &Case<'_>) -> bool {
        let (other, clause) = (&self.index.clauses[at], case.clause);
        let looks_alike = match (clause.form(), other.form()) {
            _ if other.is_on_tools() || other.target.is_none() => true,
            // In a list an ask can displace a deny, which never happens in the hook.
            (Some(Form::Command(_)), Some(_))
                if (clause.enforcer, other.enforcer) == (Enforcer::Hook, Enforcer::Client) =>
            {
                self.list_keeps(clause)
            }
            (Some(_), Some(_)) => true,
            // The client matches lines that the hook finds harmless, and only it sees every `@file` mention.
            (Some(Form::Command(_)), None) => false,
            (Some(Form::Path(Access::Read, _)), None) => !clause.is_listed(Effect::Deny),
            (Some(_), None) | (None, None) => self.is_like(other, clause),
            (None, Some(_)) => false,
        };
        looks_alike && self.hears(other, clause) && self.meets_conditions(other, bound, case)
    }

    /// Whether the restriction at `at` matches, as strictly as `effect`, what the case grants within `bound`.
    pub(super) fn stops_granted(&self, at: usize, bound: Bound, case: &Case<'_>, effect: Effect) -> bool {
        let (other, clause) = (&self.index.clauses[at], case.clause);
        // A grant looks at a command as it is written, and the hook's restrictions at what it expands to.
        let sees_the_words = match (clause.command(), other.command()) {
            (Some(granted), Some(restricted)) if other.native.is_none() && commands::can_hide_words(&granted) => {
                let doubt_is_enough =
                    commands::is_plain(&granted) && self.loose.defaults.in_doubt(other.effect) <= effect;
                other.with().is_empty() && (commands::is_prefix(&restricted) || doubt_is_enough)
            }
            _ => self.is_like(other, clause),
        };
        sees_the_words && self.hears(other, clause) && self.meets_conditions(other, bound, case)
    }

    /// A URL may have no host that can be read, so no list of hosts has all that the hook's rule on a tool has.
    pub(super) fn is_like(&self, other: &Clause, clause: &Clause) -> bool {
        let is_on_hosts =
            matches!(other.target, Some(Target::Fetch(_))) || matches!(other.form(), Some(Form::Domain(_)));
        !(is_on_hosts && clause.enforcer == Enforcer::Hook && clause.is_on_tools())
    }

    /// Whether `other` is asked about every event that `clause` is.
    fn hears(&self, other: &Clause, clause: &Clause) -> bool {
        match (other.event.as_deref(), clause.event.as_deref()) {
            (None, None) => true,
            (None, Some(event)) => events::tier(event) == Tier::ToolGate,
            (Some(theirs), Some(ours)) => theirs == ours,
            // A skill's shell commands come under an event of their own.
            (Some(event), None) => event == events::BEFORE_CALL && !self.may_call(clause, &["Bash"]),
        }
    }

    fn meets_conditions(&self, other: &Clause, bound: Bound, case: &Case<'_>) -> bool {
        let clause = case.clause;
        let is_harmless =
            |exception| self.is_shared(exception, other, clause) || self.is_apart(exception, other, clause);
        if !self.applies_with(other, clause, &case.when) {
            return false;
        }
        match bound {
            Bound::Unconditional => {
                other.with().iter().all(|entries| case.has_one_of(entries)) && other.except.iter().all(is_harmless)
            }
            Bound::Certain => {
                let shows_arguments =
                    || !clause.effect.restricts() || clause.command().is_some_and(|it| !commands::takes_files(&it));
                (other.with().is_empty() || shows_arguments())
                    && other
                        .except
                        .iter()
                        .all(|exception| self.is_subtracted(exception, other, clause) || is_harmless(exception))
            }
            Bound::ImpliedRead => false,
        }
    }

    /// Whether `other`'s `exception` can exempt nothing that `clause` matches.
    fn is_apart(&self, exception: &Target, other: &Clause, clause: &Clause) -> bool {
        match (exception, clause.command()) {
            _ if !other.is_on_calls() => false,
            (Target::Run { pattern: exempt, .. }, Some(pattern)) => {
                commands::are_apart(exempt, &pattern) && !self.may_wrap(&pattern)
            }
            // The client's matcher looks past assignments and wrappers too.
            (Target::Native(text), Some(pattern)) => native_command(text).is_some_and(|exempt| {
                commands::are_apart(&exempt, &pattern)
                    && !self.may_wrap(&pattern)
                    && !self.may_wrap(&exempt)
                    && !exempt.contains(['=', '|', '&', ';'])
            }),
            (
                Target::Read(_) | Target::Edit(_) | Target::Remove(_) | Target::Fetch(_) | Target::Mcp { .. },
                Some(_),
            ) => true,
            _ => false,
        }
    }

    /// Whether `clause` exempts all that `other`'s `exception` does.
    fn is_shared(&self, exception: &Target, other: &Clause, clause: &Clause) -> bool {
        let is_on_reading = |clause: &Clause| matches!(clause.target, Some(Target::Read(_)));
        let means_the_same = match exception {
            Target::Field { .. } => true,
            // It also lifts the ban on editing that a deny on reading brings.
            Target::Read(_) if is_on_reading(other) && !is_on_reading(clause) => false,
            _ => other.is_on_calls() == clause.is_on_calls(),
        };
        let is_comparable = |own: &&Target| discriminant(*own) == discriminant(exception) && is_one_pattern(own);
        let is_included = || {
            let matched = |target: &Target| self.index.translator.target(target, &[], Effect::Pass);
            let own = Language::union(clause.except.iter().filter(is_comparable).map(|own| matched(own).certain));
            self.index.includes(own, matched(exception).possible)
        };
        means_the_same
            && (clause.except.contains(exception)
                || clause.except.iter().any(|own| is_comparable(&own)) && is_included())
    }

    /// Whether `other`'s certain calls leave out all that its `exception` may exempt of those of `clause`.
    fn is_subtracted(&self, exception: &Target, other: &Clause, clause: &Clause) -> bool {
        match exception {
            _ if !other.is_on_calls() => false,
            Target::Run { pattern: exempt, .. } => self.exempts_as_spelt(exempt, clause),
            Target::Read(exempt) | Target::Edit(exempt) | Target::Remove(exempt) => {
                paths::are_comparable(exempt, clause)
            }
            Target::Fetch(_) | Target::Mcp { .. } | Target::Tool(_) => true,
            Target::Native(text) => {
                self.exempts_as_spelt(&native_command(text).unwrap_or("*".into()), clause)
                    && paths::anchor(clause).is_none()
            }
            Target::Field { .. } => false,
        }
    }

    /// Whether an exception for these commands takes no more from `clause` than the texts that both match.
    fn exempts_as_spelt(&self, exempt: &str, clause: &Clause) -> bool {
        let Some(pattern) = clause.command() else { return true };
        // A restriction looks past options that stand before its own words, so it may see another command in what the
        // exception spells out. And an exception also covers the wrappers around its command.
        let may_skip_options = clause.effect.restricts() && exempt.contains(" -");
        !(may_skip_options || self.may_wrap(&pattern) || commands::may_meet_by_alias(exempt, &pattern))
    }

    pub(super) fn may_wrap(&self, pattern: &str) -> bool {
        commands::may_start_commands(pattern)
            || self.index.wrappers.iter().any(|it| !commands::are_of_other_programs(it, pattern))
    }
}

/// The pattern of a native exception, if it is on commands.
fn native_command(text: &str) -> Option<String> {
    match rules::Rule::parse(text, Effect::Allow).ok()?.form {
        Form::Command(CommandPattern::Prefix(start)) => Some(format!("{start} *")),
        Form::Command(pattern) => Some(pattern.example("*").into()),
        _ => None,
    }
}

/// Whether an exception is all in its pattern, as the same target in a grant would be.
fn is_one_pattern(exception: &Target) -> bool {
    match exception {
        Target::Run { with, .. } => with.is_empty(),
        Target::Native(_) => false,
        Target::Remove(_)
        | Target::Read(_)
        | Target::Edit(_)
        | Target::Fetch(_)
        | Target::Mcp { .. }
        | Target::Tool(_)
        | Target::Field { .. } => true,
    }
}
