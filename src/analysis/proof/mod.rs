//! Proof that no call gets a looser verdict on one side than on another.
//!
//! A call is a set of atoms: the commands that it writes and those that they start, the files that it touches,
//! its host, its tool and its event's fields. Its verdict is the strictest of these:
//!
//! - a deny or an ask that matches one atom, for certain or in doubt;
//! - the default, if something that needs a grant has none and no ask names it;
//! - `default` in place of `allow`, unless the client's own allows cover it.
//!
//! So a verdict can only be loosened by a restriction that is [lost](Proof::lost), by a grant or an ask that is
//! [gained](Proof::gained), by one of the client's [precedence] quirks, or by a change to the hook's own settings.
//! Each is harmless if other clauses match every atom that it does. That needs no list of wrappers and
//! disguises, as both sides take a call apart alike. It does need the [stand-in](stand_in) to look at the same
//! atoms in the same way. Whatever is not proven is a [`Gap`].

mod commands;
mod conditions;
mod default;
mod paths;
mod precedence;
mod stand_in;
mod wrappers;

use super::automata::{Answer, Language};
use super::calls;
use super::clause::{Clause, Enforcer};
use super::rule_index::{Bound, Chosen, RuleIndex};
use crate::client::Effect;
use crate::client::events;
use crate::client::rules::{Access, Form};
use crate::table::{Fallback, Table, Target, Unsure};
pub use paths::alternatives;
pub use precedence::Weakened;
use stand_in::Case;

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// Whether the clause at this position is in force.
    pub has: &'a dyn Fn(usize) -> bool,
    pub defaults: Defaults,
}

/// What a hook makes of a call that no rule matches, and of one that a deny may match.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub unmatched: Fallback,
    pub unsure: Unsure,
}

impl Defaults {
    pub const WITHOUT_HOOK: Self = Self { unmatched: Fallback::Client, unsure: Unsure::Ask };

    pub fn of(hook: Option<&Table>) -> Self {
        hook.map_or(Self::WITHOUT_HOOK, |table| Self { unmatched: table.default, unsure: table.unsure })
    }

    fn unmatched_effect(self) -> Option<Effect> {
        match self.unmatched {
            Fallback::Deny => Some(Effect::Deny),
            Fallback::Ask => Some(Effect::Ask),
            Fallback::Client => None,
        }
    }

    /// What becomes of a call that a rule with this effect may or may not match.
    fn in_doubt(self, effect: Effect) -> Effect {
        if self.unsure == Unsure::Deny { effect } else { Effect::Ask }
    }

    fn shuts(self, event: &str) -> bool {
        events::tier(event) == events::Tier::StateGate
            && (self.unmatched != Fallback::Client || events::find(event).is_none())
    }
}

/// Why a proof fails.
pub enum Gap {
    /// No stand-in was found for this atom, or the search met a limit.
    Atom(Option<String>),
    Precedence(Weakened),
}

/// The positions of the clauses that make one harmless. There are none where it has no bearing on any verdict.
pub type Proven = Result<Vec<usize>, Gap>;

/// Tries to show that `loose` is in fact no looser than `strict`.
#[derive(Clone, Copy)]
pub struct Proof<'a> {
    pub index: &'a RuleIndex,
    pub strict: Side<'a>,
    pub loose: Side<'a>,
    /// The clauses that the proof may rest on.
    pub citable: &'a dyn Fn(usize) -> bool,
    /// Whether the loose side's default may stand in for a lost restriction.
    pub cites_default: bool,
}

impl Proof<'_> {
    /// For a clause that only the strict side has.
    pub fn lost(&self, position: usize) -> Proven {
        let clause = &self.index.clauses[position];
        if !clause.effect.restricts() || clause.event.as_ref().is_some_and(|event| self.stays_shut(event)) {
            return Ok(Vec::new());
        }
        let mut cover = Vec::new();
        for case in Case::all(clause) {
            let stands_in = |at, bound| self.still_restricts(at, clause.effect) && self.matches_as(at, bound, &case);
            let by_rules = self.cover(clause, &clause.matched.possible, &stands_in);
            cover.extend(match by_rules {
                Err(_) if self.default_backs(clause) => self.cover_past_default(clause, &stands_in)?,
                by_rules => by_rules?,
            });
        }
        cover.extend(self.path_doubts(clause)?);
        cover.extend(self.lost_side_effects(clause)?);
        self.keeps_precedence(position).map_err(Gap::Precedence)?;
        Ok(cover)
    }

    /// For a clause that only the loose side has.
    pub fn gained(&self, position: usize) -> Proven {
        let clause = &self.index.clauses[position];
        match (clause.enforcer, clause.effect, &clause.event) {
            (Enforcer::Client, Effect::Ask, _) => {
                self.weakens_no_deny(position).map(|()| Vec::new()).map_err(Gap::Precedence)
            }
            (Enforcer::Client, Effect::Allow, _) => self.gained_allow(clause),
            (Enforcer::Hook, Effect::Ask, None) => self.gained_ask(clause),
            (Enforcer::Hook, Effect::Allow | Effect::Pass, None) => self.gained_pass(clause),
            (Enforcer::Hook, Effect::Allow | Effect::Pass, Some(event)) => self.gained_opening(clause, event),
            (_, Effect::Deny, _) | (Enforcer::Hook, Effect::Ask, Some(_)) | (Enforcer::Client, Effect::Pass, _) => {
                Ok(Vec::new())
            }
        }
    }

    /// A rule on a path also stops a tree or a partly unknown path that may be one of its own.
    fn path_doubts(&self, clause: &Clause) -> Proven {
        let mut cover = Vec::new();
        let in_doubt = self.strict.defaults.in_doubt(clause.effect);
        for target in clause.target.iter().flat_map(paths::alternatives) {
            let focus = self.index.translator.target(&target, &[], clause.effect).possible;
            for case in Case::all(clause) {
                cover.extend(self.cover(clause, &focus, &|at, bound| {
                    let other = &self.index.clauses[at];
                    self.still_restricts(at, in_doubt)
                        && (other.is_on_tools()
                            || other.target.as_ref().is_none_or(|it| paths::shares_doubts(it, &target)))
                        && self.matches_as(at, bound, &case)
                })?);
            }
        }
        Ok(cover)
    }

    /// A native rule on a path also stops the operands that the client finds, and the reads that an allow implies.
    fn lost_side_effects(&self, clause: &Clause) -> Proven {
        let (mut cover, case) = (Vec::new(), Case::of(clause));
        if let Some(operands) = &clause.matched.operands {
            cover.extend(self.cover(clause, operands, &|at, bound| {
                self.still_restricts(at, clause.effect) && self.sees_operands(at) && self.matches_as(at, bound, &case)
            })?);
        }
        if let Some(reads) = &clause.matched.implied_read {
            let vetoes = self.cover(clause, reads, &|at, bound| match bound {
                Bound::ImpliedRead => self.still_restricts(at, Effect::Ask),
                _ => self.still_restricts(at, Effect::Ask) && self.matches_as(at, bound, &case) || self.was_allowed(at),
            });
            match vetoes {
                Err(gap) if self.implies_some_of(reads) => return Err(gap),
                vetoes => cover.extend(vetoes.unwrap_or_default()),
            }
        }
        Ok(cover)
    }

    /// The client allows no more if it allowed those calls before, or if a restriction has them.
    fn gained_allow(&self, clause: &Clause) -> Proven {
        let case = Case::of(clause);
        let is_stopped =
            |at, bound| self.ever_restricts(at, Effect::Ask) && self.stops_granted(at, bound, &case, Effect::Ask);
        let mut cover = self.cover(clause, &clause.matched.possible, &|at, bound| {
            bound == Bound::Certain && self.was_allowed(at)
                || is_stopped(at, bound) && !self.yields_to_allow(at, clause)
        })?;
        if let Some(reads) = &clause.matched.implied_read {
            cover.extend(self.cover(clause, reads, &|at, bound| match bound {
                // A veto that only the strict side has answers for itself.
                Bound::ImpliedRead => self.was_allowed(at) || self.ever_restricts(at, Effect::Ask),
                _ => self.was_allowed(at) || is_stopped(at, bound),
            })?);
        }
        // An allow on a path grants an operand only to a command that is allowed itself. Inside the project, a
        // command needs that only for a redirection, which the hook sees as well.
        let is_inside = clause.is_in_project;
        let is_read = matches!(clause.form(), Some(Form::Path(Access::Read, _)));
        if let Some(operands) = &clause.matched.operands
            && !(is_inside && is_read)
            && self.listed_commands(Effect::Allow).any(|at| (self.loose.has)(at))
        {
            cover.extend(self.cover(clause, operands, &|at, bound| {
                bound == Bound::Certain && self.was_allowed(at) && !self.index.clauses[at].is_on_tools()
                    || (is_inside || self.sees_operands(at)) && is_stopped(at, bound)
            })?);
        }
        Ok(cover)
    }

    /// The hook lets no more past its default if it granted those calls before, or if a restriction has them.
    fn gained_pass(&self, clause: &Clause) -> Proven {
        let Some(default) = self.strict.defaults.unmatched_effect() else { return Ok(Vec::new()) };
        let case = Case::of(clause);
        let cover = self.cover_needs(clause, &clause.matched.possible, &|at, bound| {
            let other = &self.index.clauses[at];
            match other.effect {
                Effect::Allow | Effect::Pass => self.passed(at, clause),
                // What an ask names never got the default.
                Effect::Ask if other.is_top_level() && (self.strict.has)(at) => {
                    self.stops_granted(at, bound, &case, Effect::Deny)
                }
                Effect::Deny | Effect::Ask => {
                    self.ever_restricts(at, default) && self.stops_granted(at, bound, &case, default)
                }
            }
        })?;
        self.keeps_unknown_redirections(clause)?;
        Ok(cover)
    }

    /// Under `default=deny`, an ask turns the refusal of what it names into a prompt.
    fn gained_ask(&self, clause: &Clause) -> Proven {
        if self.strict.defaults.unmatched != Fallback::Deny {
            return Ok(Vec::new());
        }
        let needs = match &clause.target {
            Some(target @ (Target::Read(_) | Target::Fetch(_))) => {
                self.index.translator.target(target, &[], Effect::Pass).possible
            }
            Some(Target::Edit(_)) => clause.matched.direct.clone(),
            // The command that removes a tree still needs a grant of its own.
            Some(Target::Remove(_)) => return Ok(Vec::new()),
            _ => clause.matched.possible.clone(),
        };
        let mut cover = Vec::new();
        for case in Case::all(clause) {
            cover.extend(self.cover_needs(clause, &needs, &|at, bound| {
                let other = &self.index.clauses[at];
                match other.effect {
                    // It names a command behind any wrapper, and only a grant of every command has all of those.
                    Effect::Allow | Effect::Pass if clause.command().is_some() => {
                        self.passed(at, clause) && other.command().is_none_or(|pattern| pattern == "*")
                    }
                    Effect::Allow | Effect::Pass => self.passed(at, clause),
                    Effect::Ask => other.is_top_level() && (self.strict.has)(at) && self.matches_as(at, bound, &case),
                    Effect::Deny => self.ever_restricts(at, Effect::Deny) && self.matches_as(at, bound, &case),
                }
            })?);
        }
        Ok(cover)
    }

    /// An allow under `on` opens an event that is shut by default.
    fn gained_opening(&self, clause: &Clause, event: &str) -> Proven {
        if !self.strict.defaults.shuts(event) {
            return Ok(Vec::new());
        }
        self.cover(clause, &clause.matched.possible, &|at, bound| {
            let other = &self.index.clauses[at];
            let is_in_force = (self.strict.has)(at) || self.still_restricts(at, Effect::Deny);
            other.event == clause.event
                && is_in_force
                && other.except.is_empty()
                && bound == Bound::Certain
                && self.applies_with(other, clause, &[])
        })
    }

    /// Covers what the hook's default would meet, with the hook's own clauses. A redirection needs what Write or
    /// Read would, and only a rule on paths restricts it.
    fn cover_needs(&self, clause: &Clause, needs: &Language, chosen: Chosen<'_>) -> Proven {
        let is_hook = |at: usize| self.index.clauses[at].enforcer == Enforcer::Hook;
        let mut cover = self.cover(clause, needs, &|at, bound| is_hook(at) && chosen(at, bound))?;
        let sees_redirections = |at: usize| {
            let other = &self.index.clauses[at];
            let is_on_paths =
                matches!(other.target, Some(Target::Read(_) | Target::Edit(_))) || other.matched.operands.is_some();
            !other.effect.restricts() || other.effect == clause.effect || is_on_paths
        };
        if !cover.iter().all(|at| sees_redirections(*at)) {
            let redirections = needs.clone().and(calls::calls(&["Write", "Read"], Language::anything()));
            cover.extend(self.cover(clause, &redirections, &|at, bound| {
                is_hook(at) && sees_redirections(at) && chosen(at, bound)
            })?);
        }
        Ok(cover)
    }

    /// Covers `focus`, which is some of what `clause` matches.
    fn cover(&self, clause: &Clause, focus: &Language, chosen: Chosen<'_>) -> Proven {
        let chosen = |at, bound| (self.citable)(at) && chosen(at, bound);
        let atom = match self.index.cover(focus, clause.with(), &chosen) {
            Answer::Covered(cover) => return Ok(cover),
            Answer::Escapes(atom) => Some(atom),
            Answer::CannotTell => None,
        };
        self.twin(clause, &chosen).map(|twin| vec![twin]).ok_or(Gap::Atom(atom))
    }

    /// No language holds just what a regex with a word boundary matches, but the same regex does.
    fn twin(&self, clause: &Clause, chosen: Chosen<'_>) -> Option<usize> {
        let Some(Target::Field { .. }) = clause.target else { return None };
        self.index.clauses.iter().enumerate().position(|(at, other)| {
            other.target == clause.target
                && other.effect.restricts() == clause.effect.restricts()
                && chosen(at, if other.except.is_empty() { Bound::Certain } else { Bound::Unconditional })
        })
    }

    /// The loose side has it, and it is at least as strict as `effect`.
    fn still_restricts(&self, at: usize, effect: Effect) -> bool {
        self.index.clauses[at].effect <= effect && (self.loose.has)(at)
    }

    /// The same for either side: if only the strict one has it, its loss is examined by itself.
    fn ever_restricts(&self, at: usize, effect: Effect) -> bool {
        self.index.clauses[at].effect <= effect && ((self.loose.has)(at) || (self.strict.has)(at))
    }

    fn was_allowed(&self, at: usize) -> bool {
        self.index.clauses[at].is_listed(Effect::Allow) && (self.strict.has)(at)
    }

    /// Whether the grant at `at` lets what it shares with `clause` past the strict side's default.
    fn passed(&self, at: usize, clause: &Clause) -> bool {
        let grant = &self.index.clauses[at];
        // A pass does not grant a subagent that runs elsewhere.
        let is_weaker =
            grant.effect == Effect::Pass && clause.effect != Effect::Pass && self.may_call(clause, &["Agent"]);
        grant.is_top_level()
            && (self.strict.has)(at)
            && self.is_like(grant, clause)
            && !is_weaker
            && conditions::is_lifted_for_fewer(grant, clause)
    }

    fn may_call(&self, clause: &Clause, tools: &[&str]) -> bool {
        self.index.may_meet(&clause.matched.possible, &calls::calls(tools, Language::anything()))
    }

    /// The hook takes other words for paths than the client does.
    fn sees_operands(&self, at: usize) -> bool {
        let clause = &self.index.clauses[at];
        clause.native.is_some() || clause.is_on_tools()
    }

    fn implies_some_of(&self, reads: &Language) -> bool {
        self.index.clauses.iter().enumerate().any(|(at, clause)| {
            let is_granted = clause.is_listed(Effect::Allow) && (self.loose.has)(at);
            let implied = clause.matched.implied_read.iter();
            is_granted
                && implied.into_iter().any(|implied| !self.index.includes(implied.clone().complement(), reads.clone()))
        })
    }

    fn stays_shut(&self, event: &str) -> bool {
        let opens = |(at, clause): (usize, &Clause)| {
            clause.event.as_deref() == Some(event) && !clause.effect.restricts() && (self.loose.has)(at)
        };
        self.loose.defaults.shuts(event) && !self.index.clauses.iter().enumerate().any(opens)
    }

    fn listed_commands(&self, effect: Effect) -> impl Iterator<Item = usize> {
        self.index.listed_commands.iter().copied().filter(move |at| self.index.clauses[*at].effect == effect)
    }
}
