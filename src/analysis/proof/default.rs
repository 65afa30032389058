//! What a profile's default adds to a proof.
//!
//! It stands in for a restriction on the calls that no rule lets past it. That never holds for a shell: any line may start a command that names a file or a host, even one that needs no grant.

use super::{Gap, Proof, Proven};
use crate::analysis::automata::Language;
use crate::analysis::calls::{self, EVENT, IndirectCall, SERVER, SHELLS, SOME_PROJECT};
use crate::analysis::clause::Clause;
use crate::analysis::rule_index::Chosen;
use crate::client::events::{self, Tier};
use crate::pattern::path;
use crate::table::Target;

impl Proof<'_> {
    pub(super) fn default_backs(&self, clause: &Clause) -> bool {
        // An ask on a parameter lets any call of its tool past.
        let is_on_parameter =
            |at: usize| self.index.clauses[at].native.as_ref().is_some_and(|it| it.parameter.is_some());
        // An ask on a whole MCP server lets the tools that read its resources past.
        let opens_resources = |at: usize| {
            let other = &self.index.clauses[at];
            other.effect.restricts()
                && matches!(other.target, Some(Target::Mcp { .. }))
                && self.may_call(clause, calls::resource_tools())
        };
        self.cites_default
            && self.loose.defaults.unmatched_effect().is_some_and(|default| default <= clause.effect)
            && clause.event.as_deref().is_none_or(|event| events::tier(event) == Tier::ToolGate)
            && clause.command().is_none()
            && !matches!(clause.target, Some(Target::Read(_) | Target::Edit(_) | Target::Remove(_) | Target::Fetch(_)))
            && !(0..self.index.clauses.len())
                .any(|at| self.lets_past(at, clause) && (is_on_parameter(at) || opens_resources(at)))
    }

    /// Covers those of the clause's calls that may get past the default.
    pub(super) fn cover_past_default(&self, clause: &Clause, stands_in: Chosen<'_>) -> Proven {
        let (calls, anything) = (&clause.matched.possible, Language::anything);
        let mut passing = vec![
            calls::calls(&SHELLS, anything()),
            calls::calls(&[EVENT], anything()),
            IndirectCall::Parameter.of_any_tool(anything()),
        ];
        let readers = calls::resource_tools();
        let grants_near =
            |calls: &Language| self.index.neighbours(calls).into_iter().filter(|at| self.lets_past(*at, clause));
        if grants_near(&calls::calls(readers, Language::text("")))
            .any(|at| self.may_call(&self.index.clauses[at], readers))
        {
            passing.push(calls::calls(&[SERVER], anything()));
        }
        passing.extend(grants_near(calls).map(|at| self.index.clauses[at].matched.possible.clone()));
        let mut cover = Vec::new();
        for passing in passing.into_iter().filter(|passing| self.index.may_meet(calls, passing)) {
            cover.extend(self.cover(clause, &calls.clone().and(passing), stands_in)?);
        }
        Ok(cover)
    }

    /// A redirection to an unknown file is let through where the root is granted, is in doubt where the whole project
    /// is, and is otherwise refused. A restriction that covers such a grant does not match that file.
    pub(super) fn keeps_unknown_redirections(&self, grant: &Clause) -> Result<(), Gap> {
        let any_in_project = format!("{SOME_PROJECT}/\u{1}");
        for (tool, operand) in [("Write", IndirectCall::EditOperand), ("Read", IndirectCall::ReadOperand)] {
            for path in ["/", &any_in_project] {
                let atom = calls::atom(tool, path);
                let counts = |clause: &Clause| path != "/" || may_name_root(clause);
                let was_granted = |at: usize, _| {
                    let other = &self.index.clauses[at];
                    !other.effect.restricts() && self.passed(at, grant) && counts(other)
                };
                let is_granted = counts(grant) && self.index.holds(&grant.matched.certain, &atom);
                if is_granted && self.index.holder(&atom, &was_granted).is_none() {
                    return Err(Gap::Atom(Some(operand.atom("Bash", "/file"))));
                }
            }
        }
        Ok(())
    }

    /// Whether the clause at `at` gives its calls something looser than `clause` did, in place of the default.
    fn lets_past(&self, at: usize, clause: &Clause) -> bool {
        let other = &self.index.clauses[at];
        other.is_top_level() && other.effect > clause.effect && (self.loose.has)(at)
    }
}

/// In a language a `*` may be empty, so `/*` seems to hold the root.
fn may_name_root(grant: &Clause) -> bool {
    match &grant.target {
        Some(Target::Read(pattern) | Target::Edit(pattern)) => path::segments(pattern).all(|name| name == "**"),
        _ => grant.is_on_tools(),
    }
}
