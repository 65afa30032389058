//! The two places where the client lets a weaker rule beat a deny.
//!
//! It takes an ask that spells out a command before any deny's wildcard. And it compares a deny with a whole
//! pipeline only if none of the commands is asked about, and not all are allowed.

use super::{Proof, commands};
use crate::analysis::automata::Answer;
use crate::analysis::clause::{Clause, Enforcer};
use crate::analysis::rule_index::Bound;
use crate::client::Effect;
use crate::client::rules::{LAUNCHERS, SAFE_WRAPPERS};

/// A deny, and an ask that may come before it on the loose side alone.
#[derive(Clone, Copy)]
pub struct Weakened {
    pub deny: usize,
    pub ask: usize,
}

impl Proof<'_> {
    /// For a lost deny: one that spells out a command also keeps an ask from coming first.
    pub(super) fn keeps_precedence(&self, deny: usize) -> Result<(), Weakened> {
        let clause = &self.index.clauses[deny];
        let Some(command) = clause.spelt_out().filter(|_| clause.effect == Effect::Deny) else { return Ok(()) };
        let is_rival = |ask: &usize| {
            let spelt = self.index.clauses[*ask].spelt_out();
            (self.loose.has)(*ask)
                && spelt
                    .is_some_and(|it| forms(it).any(|form| form == command) || forms(command).any(|form| form == it))
        };
        match self.listed_commands(Effect::Ask).find(is_rival) {
            Some(ask) if !self.spells_out(Effect::Deny, clause, self.loose.has) && !self.is_backed(deny) => {
                Err(Weakened { deny, ask })
            }
            _ => Ok(()),
        }
    }

    /// For a gained entry of the `ask` list.
    pub(super) fn weakens_no_deny(&self, ask: usize) -> Result<(), Weakened> {
        let clause = &self.index.clauses[ask];
        if clause.native_command().is_none() {
            return Ok(());
        }
        let denies = || {
            let is_rival = |deny: &usize| (self.strict.has)(*deny) && tool(&self.index.clauses[*deny]) == tool(clause);
            self.listed_commands(Effect::Deny).filter(is_rival)
        };
        if let Some(command) = clause.spelt_out()
            && !self.spells_out(Effect::Deny, clause, self.loose.has)
            && !self.spells_out(Effect::Ask, clause, self.strict.has)
        {
            let is_displaced =
                |deny: &usize| may_match_beside(&self.index.clauses[*deny], command) && !self.is_backed(*deny);
            denies().find(is_displaced).map_or(Ok(()), |deny| Err(Weakened { deny, ask }))?;
        }
        match denies().find(|deny| self.needs_whole_pipeline(*deny)) {
            Some(deny) if !self.came_first_already(clause) => Err(Weakened { deny, ask }),
            _ => Ok(()),
        }
    }

    /// Whether `allow` could lift a deny on a pipeline, though the hook's ask at `at` matches its commands.
    pub(super) fn yields_to_allow(&self, at: usize, allow: &Clause) -> bool {
        let other = &self.index.clauses[at];
        (other.enforcer, other.effect) == (Enforcer::Hook, Effect::Ask)
            && allow.native_command().is_some()
            && self.listed_commands(Effect::Deny).any(|deny| (self.strict.has)(deny) && self.needs_whole_pipeline(deny))
    }

    /// Whether the loose side's lists restrict all that the hook did by the native rule `clause`, if they match it.
    /// No entry may come before them.
    pub(super) fn list_keeps(&self, clause: &Clause) -> bool {
        let weaker = if clause.effect == Effect::Deny { Effect::Ask } else { Effect::Allow };
        let comes_first = |at: usize| (self.loose.has)(at) && self.index.clauses[at].spelt_out().is_some();
        let hook_has_it = || {
            let is_as_strict = |(at, other): &(usize, &Clause)| {
                other.is_top_level()
                    && other.is_self_contained()
                    && other.except.is_empty()
                    && self.still_restricts(*at, clause.effect)
            };
            let mut others = self.index.clauses.iter().enumerate().filter(is_as_strict);
            others.any(|(_, other)| other.with().is_empty() && other.command() == clause.command())
        };
        clause.command().is_some_and(|pattern| !commands::can_span_pipes(&pattern))
            && (!self.listed_commands(weaker).any(comes_first) || hook_has_it())
    }

    fn needs_whole_pipeline(&self, deny: usize) -> bool {
        let clause = &self.index.clauses[deny];
        let Some(pattern) = clause.command().filter(|pattern| commands::can_span_pipes(pattern)) else { return false };
        // The hook's copy of a native rule is matched alone, and a deny on the first command needs no pipeline.
        let is_as_good = |at: usize| {
            let other = &self.index.clauses[at];
            let is_on_one_command =
                other.command().is_none_or(|other| other != pattern && !commands::can_span_pipes(&other));
            other.native.is_some() && other.except.is_empty() && (other.is_top_level() || is_on_one_command)
        };
        !self.denies_all_of(clause, &is_as_good)
    }

    /// Whether each command of `ask` was asked about or denied by itself, before any pipeline was looked at.
    fn came_first_already(&self, ask: &Clause) -> bool {
        let is_earlier = |at: usize, bound| {
            let other = &self.index.clauses[at];
            let is_listed = other.enforcer == Enforcer::Client && other.effect.restricts() && !other.is_on_tools();
            let is_hook_deny = other.is_top_level() && other.effect == Effect::Deny && other.is_self_contained();
            bound == Bound::Certain && (is_listed && (self.strict.has)(at) || is_hook_deny && (self.loose.has)(at))
        };
        matches!(self.index.cover(&ask.matched.possible, &[], &is_earlier), Answer::Covered(_))
    }

    /// Whether the loose side's hook denies those commands, whatever the client makes of them.
    fn is_backed(&self, deny: usize) -> bool {
        self.denies_all_of(&self.index.clauses[deny], &|at| {
            let other = &self.index.clauses[at];
            other.is_top_level() || other.is_on_tools()
        })
    }

    fn denies_all_of(&self, clause: &Clause, counts: &dyn Fn(usize) -> bool) -> bool {
        let is_chosen = |at, bound| {
            bound == Bound::Certain
                && self.still_restricts(at, Effect::Deny)
                && self.index.clauses[at].is_self_contained()
                && counts(at)
        };
        matches!(self.index.cover(&clause.matched.possible, &[], &is_chosen), Answer::Covered(_))
    }

    /// Whether a side has an entry with this effect that spells out the same command as `clause`.
    fn spells_out(&self, effect: Effect, clause: &Clause, has: &dyn Fn(usize) -> bool) -> bool {
        self.listed_commands(effect).any(|at| {
            let other = &self.index.clauses[at];
            has(at) && other.spelt_out() == clause.spelt_out() && tool(other) == tool(clause)
        })
    }
}

fn tool(clause: &Clause) -> Option<&str> {
    clause.native.as_ref().map(|rule| rule.tool.as_str())
}

/// Whether the client may look past this first word.
fn is_looked_past(word: &str) -> bool {
    word.contains(['=', '/']) || SAFE_WRAPPERS.contains(&word) || LAUNCHERS.iter().any(|it| it.name == word)
}

/// `command`, and each end of it that the client may take for the command.
fn forms(command: &str) -> impl Iterator<Item = &str> {
    let has_more = command.split(' ').next().is_some_and(is_looked_past);
    let ends = command.match_indices([' ', '/']).map(|(at, _)| &command[at + 1..]);
    [command].into_iter().chain(ends.take(if has_more { usize::MAX } else { 0 }))
}

/// Whether `deny` may match some form of a command that also has the form `command`.
fn may_match_beside(deny: &Clause, command: &str) -> bool {
    let (Some(matcher), Some(pattern)) = (deny.native_command(), deny.command()) else { return false };
    let mut past_wrappers = pattern.split(' ').skip_while(|word| is_looked_past(word) && !word.contains(['*', '/']));
    let word = past_wrappers.next().unwrap_or_default();
    let is_first = pattern.starts_with(word);
    let may_start_earlier = match word.split_once('*') {
        Some((start, _)) if is_first => {
            let wrappers = SAFE_WRAPPERS.iter().copied().chain(LAUNCHERS.iter().map(|it| it.name));
            start.contains(['=', '/']) || wrappers.into_iter().any(|wrapper| wrapper.starts_with(start))
        }
        Some(_) => true,
        // After a wrapper, a plain word is the program unless it is one of the wrapper's own.
        None if word.starts_with(char::is_alphabetic) && !word.contains('/') => {
            !is_first && (command.starts_with(word) || pattern.starts_with("flock "))
        }
        None => !is_first || word.contains('/'),
    };
    let ending = pattern.rsplit('*').next().unwrap_or_default();
    forms(command).any(|form| matcher.matches(form))
        || may_start_earlier && (command.ends_with(ending) || ending.ends_with(command))
}
