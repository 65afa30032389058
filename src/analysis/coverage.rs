//! Which rules can be removed without changing any verdict, and thanks to which others.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::automata::Answer;
use super::calls::Parts;
use super::clause::Clause;
pub use super::match_set::Listed;
use super::match_set::{Roots, Translator};
pub use super::proof::Defaults;
use super::proof::{Gap, Proof, Side};
use super::rule_index::RuleIndex;
use crate::client::settings::Scope;
use crate::client::{Effect, ToolCall};
use crate::table::{Conditions, Target};

/// One target of a policy's rule, or one entry of a `permissions` list as a [`Target::Native`].
pub struct Item<'a> {
    pub effect: Effect,
    pub target: &'a Target,
    pub except: &'a [Target],
    pub conditions: Conditions,
    /// The entries that it puts in the client's list.
    pub natives: Vec<Listed>,
    /// Native rules with the same effect and file form one list, in which order matters to `!` paths.
    pub file: &'a str,
}

/// What a profile's hook does besides matching rules.
pub struct Hook {
    pub defaults: Defaults,
    pub wrappers: Vec<String>,
}

/// Proof that one item is covered.
pub struct Cover {
    /// The positions of the items that cover it.
    pub by: Vec<usize>,
    /// One of its calls.
    pub example: Option<ToolCall>,
    /// It is an ask that the client takes before the deny that covers it, so removing it does change a verdict.
    pub weakens_deny: bool,
}

pub struct Coverage {
    index: RuleIndex,
    defaults: Defaults,
    /// For each item, the positions of its clauses; and for each clause, its item.
    clauses: Vec<Range<usize>>,
    owners: Vec<usize>,
}

impl Coverage {
    pub fn new(mut items: Vec<Item<'_>>, scope: Scope, hook: Option<Hook>) -> Self {
        let has_hook = hook.is_some();
        let Hook { defaults, wrappers } =
            hook.unwrap_or(Hook { defaults: Defaults::WITHOUT_HOOK, wrappers: Vec::new() });
        let translator = Rc::new(Translator::new(Roots::ANYWHERE, &wrappers));
        let negated: Vec<Effect> = items.iter().filter(|it| it.target.is_negation()).map(|it| it.effect).collect();
        let (mut clauses, mut ranges, mut owners) = (Vec::with_capacity(items.len()), Vec::new(), Vec::new());
        let entries = entries(&mut items);
        for (position, (item, entries)) in items.iter().zip(entries).enumerate() {
            let start = clauses.len();
            if has_hook && !Clause::is_left_to_client(item.target, item.effect, negated.contains(&item.effect)) {
                let clause = Clause::of_hook(item.effect, Some(item.target), Rc::from(item.except), &translator);
                clauses.push(Clause { conditions: item.conditions.clone(), ..clause });
            }
            clauses.extend(entries.into_iter().map(|listed| Clause::of_list(listed, scope, &translator)));
            ranges.push(start..clauses.len());
            owners.resize(clauses.len(), position);
        }
        Self { index: RuleIndex::new(clauses, translator, wrappers), defaults, clauses: ranges, owners }
    }

    /// Whether the `chosen` items leave the one at `position` nothing to decide.
    pub fn cover(&self, position: usize, chosen: &dyn Fn(usize) -> bool) -> Option<Cover> {
        let with = Side { has: &|_| true, defaults: self.defaults };
        let without = Side { has: &|at| self.owners[at] != position, ..with };
        let citable = |at: usize| self.owners[at] != position && chosen(self.owners[at]);
        if !self.clauses[position].clone().any(|at| self.index.may_be_covered(at, &citable)) {
            return None;
        }
        let removed =
            Proof { index: &self.index, strict: with, loose: without, citable: &citable, cites_default: false };
        let added = Proof { strict: without, loose: with, ..removed };
        let (mut by, mut weakens_deny) = (Vec::new(), false);
        for at in self.clauses[position].clone() {
            by.extend(removed.lost(at).ok()?);
            match added.gained(at) {
                Ok(cover) => by.extend(cover),
                Err(Gap::Precedence(_)) if self.index.clauses[at].spelt_out().is_some() => weakens_deny = true,
                Err(_) => return None,
            }
        }
        let mut by: Vec<usize> = by.into_iter().map(|at| self.owners[at]).collect();
        by.sort_unstable();
        by.dedup();
        if by.is_empty() { None } else { Some(Cover { by, example: self.example(position), weakens_deny }) }
    }

    fn example(&self, position: usize) -> Option<ToolCall> {
        let clause = &self.index.clauses[self.clauses[position].start];
        let name = clause.to_string();
        let found = match clause.spelt_out().zip(clause.native.as_ref()) {
            Some((command, rule)) => return Some(super::calls::tool_call(&rule.tool, command)),
            None => self.index.example(&[&clause.matched.direct], &|_, _| false, &name),
        };
        if let Answer::Escapes(atom) = found { Some(Parts::of(&atom).tool_call(&name)) } else { None }
    }
}

/// Takes each item's entries, and gives them as their lists read them.
fn entries(items: &mut [Item<'_>]) -> Vec<Vec<Listed>> {
    let mut lists: BTreeMap<_, (Vec<usize>, Vec<Listed>)> = BTreeMap::new();
    for (position, item) in items.iter_mut().enumerate() {
        let (owners, entries) = lists.entry((item.effect, item.file)).or_default();
        entries.append(&mut item.natives);
        owners.resize(entries.len(), position);
    }
    let mut entries: Vec<Vec<Listed>> = items.iter_mut().map(|item| mem::take(&mut item.natives)).collect();
    for (owners, list) in lists.into_values() {
        for (position, listed) in owners.into_iter().zip(Listed::together(list)) {
            entries[position].extend(listed);
        }
    }
    entries
}
