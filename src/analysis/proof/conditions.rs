//! `when`, `unless` and waivers for some users. Facts are free, so one condition follows from another only by
//! naming the same fact, with patterns that are at least as broad.

use std::mem::discriminant;

use super::Proof;
use crate::analysis::clause::Clause;
use crate::client::Effect;
use crate::pattern::name;
use crate::table::{Condition, Fact, Target};

impl Proof<'_> {
    /// Whether `other` applies wherever `clause` does and the lines of `when` hold.
    pub(super) fn applies_with(&self, other: &Clause, clause: &Clause, when: &[Condition]) -> bool {
        if !is_lifted_for_fewer(other, clause) {
            return false;
        }
        let (theirs, ours) = (&other.conditions, &clause.conditions);
        let follows = |line: &Condition, known: &[Condition]| known.iter().any(|known| self.implies(known, line));
        let is_lifted_less = theirs.unless.is_empty()
            || !ours.unless.is_empty() && ours.unless.iter().all(|line| follows(line, &theirs.unless));
        theirs.when.iter().all(|line| follows(line, when)) && is_lifted_less && self.has_the_same_facts(other, clause)
    }

    /// A fact of the machine is that of one command or file, and a line can change it from one to the next.
    fn has_the_same_facts(&self, other: &Clause, clause: &Clause) -> bool {
        let is_on_machine = |clause: &Clause| clause.conditions.lines().any(|line| !line.fact.is_in_event());
        // A rule on a whole call is judged for each command only if it has exceptions.
        let is_split = |clause: &Clause| (clause.is_on_tools() || clause.native.is_some()) && !clause.except.is_empty();
        let kind = |clause: &Clause| (clause.target.as_ref().map(discriminant), is_split(clause));
        let is_same_command = |pattern: String| other.command() == Some(pattern.clone()) || !self.may_wrap(&pattern);
        !is_on_machine(other)
            || is_on_machine(clause) && kind(other) == kind(clause) && clause.command().is_none_or(is_same_command)
    }

    fn implies(&self, known: &Condition, line: &Condition) -> bool {
        let covers = |outer: &String, inner: &String| match &line.fact {
            _ if outer == inner => true,
            Fact::File => false,
            Fact::Input(name) => {
                let [outer, inner] = [outer, inner].map(|regex| {
                    let field = Target::Field { name: name.clone(), regex: regex.clone() };
                    self.index.translator.target(&field, &[], Effect::Deny)
                });
                self.index.includes(outer.certain, inner.possible)
            }
            _ => name::matches(outer, inner),
        };
        known.fact == line.fact
            && known.patterns.iter().all(|inner| line.patterns.iter().any(|outer| covers(outer, inner)))
    }
}

/// Whether every user for whom `other` is waived is one for whom `clause` is.
pub fn is_lifted_for_fewer(other: &Clause, clause: &Clause) -> bool {
    other.waived_for.iter().all(|user| clause.waived_for.iter().any(|pattern| name::matches(pattern, user)))
}
