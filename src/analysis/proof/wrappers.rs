//! A profile's new wrapper shows the hook more commands, which mostly tightens. But an ask or an exception for
//! such a command then covers the wrapper too, and an unlisted program's words are no longer taken for files that it reads.

use super::{Proof, commands};
use crate::analysis::calls::SHELLS;
use crate::analysis::clause::{Clause, Enforcer};
use crate::client::Effect;
use crate::client::events::{self, Tier};
use crate::table::{Fact, Fallback, Target};

impl Proof<'_> {
    /// The clauses through which a wrapper that only the loose side has may loosen a verdict.
    pub fn gained_wrapper(&self, wrapper: &str) -> Vec<usize> {
        let is_listed = commands::is_of_listed_program(wrapper);
        // Of two wrappers that fit a command, the hook follows one.
        let has_namesake =
            self.index.wrappers.iter().any(|it| it != wrapper && !commands::are_of_other_programs(it, wrapper));
        let is_at_stake = |at: &usize| {
            let clause: &Clause = &self.index.clauses[*at];
            let exempts_commands = clause.except.iter().any(|it| matches!(it, Target::Run { .. }));
            let is_hook_restriction = clause.enforcer == Enforcer::Hook && self.ever_restricts(*at, Effect::Ask);
            // The command behind it may switch the branch for those that follow.
            let has_changing_fact = clause
                .conditions
                .lines()
                .any(|it| !it.fact.is_in_event() && !matches!(it.fact, Fact::Env(_) | Fact::User));
            is_hook_restriction
                && self.may_see_a_line(clause)
                && match &clause.target {
                    _ if has_changing_fact => true,
                    Some(Target::Run { pattern, .. }) => {
                        let lifts_default =
                            clause.effect == Effect::Ask && self.strict.defaults.unmatched == Fallback::Deny;
                        has_namesake
                            || lifts_default
                            || exempts_commands && !commands::are_of_other_programs(pattern, wrapper)
                    }
                    Some(Target::Read(_)) => has_namesake || !is_listed || exempts_commands,
                    Some(Target::Edit(_) | Target::Remove(_) | Target::Fetch(_)) => has_namesake || exempts_commands,
                    Some(Target::Tool(_) | Target::Native(_)) => exempts_commands,
                    Some(Target::Mcp { .. } | Target::Field { .. }) | None => false,
                }
        };
        (0..self.index.clauses.len()).filter(is_at_stake).collect()
    }

    fn may_see_a_line(&self, clause: &Clause) -> bool {
        let is_about_call = |event| matches!(events::tier(event), Tier::ToolGate | Tier::OutputGate);
        clause.event.as_deref().is_none_or(is_about_call) && (!clause.is_on_tools() || self.may_call(clause, &SHELLS))
    }
}
