//! Which rules other rules cover entirely, alone or together.

use super::automata::{Answer, Language};
use super::calls::{self, Parts};
use super::match_set::{Listed, MatchSet, Roots, Translator};
use super::prover::{Chosen, Prover};
use crate::client::settings::Scope;
use crate::client::{Effect, ToolCall};
use crate::table::Target;

/// One target of a policy's rule, or one entry of a `permissions` list as a [`Target::Native`].
pub struct Item<'a> {
    pub effect: Effect,
    pub target: &'a Target,
    pub except: &'a [Target],
    /// Native rules with the same effect and file form one list, in which order matters to `!` paths.
    pub file: &'a str,
}

/// Proof that one item is covered.
pub struct Cover {
    /// The positions of the items that cover it. None can be left out.
    pub by: Vec<usize>,
    /// One of its calls.
    pub example: Option<ToolCall>,
}

pub struct Coverage {
    match_sets: Vec<Option<MatchSet>>,
    names: Vec<String>,
    /// Has the certain calls of each item, and after them all, the implied reads of each.
    prover: Prover,
}

impl Coverage {
    pub fn new(items: &[Item<'_>], scope: Scope, wrappers: &[String]) -> Self {
        let match_sets = match_sets(items, scope, &Translator::new(Roots::ANYWHERE, wrappers));
        let nothing = Language::nothing();
        let column = |pick: fn(&MatchSet) -> Option<&Language>| {
            match_sets
                .iter()
                .map(move |matched| matched.as_ref().and_then(pick))
                .map(|found| found.unwrap_or(&nothing).clone())
        };
        let languages = column(|matched| Some(&matched.certain)).chain(column(|matched| matched.implied_read.as_ref()));
        let prover = Prover::new(languages.collect());
        Self { match_sets, names: items.iter().map(|item| item.target.to_string()).collect(), prover }
    }

    /// Whether the `stricter` items leave the allow or ask at `position` no call to decide.
    pub fn overridden(&mut self, position: usize, effect: Effect, stricter: Chosen<'_>) -> Option<Cover> {
        let matched = self.match_sets[position].as_ref()?;
        let Some(read) = matched.implied_read.clone() else {
            let count = self.match_sets.len();
            return self.cover(position, &matched.direct.clone(), &|at| at < count && stricter(at));
        };
        // The client edits a notebook only after reading it, so what stops the other tools stops that one.
        let edits = matched.direct.clone().without(calls::calls(&["NotebookEdit"], Language::anything()));
        let focus = if effect.restricts() { edits } else { edits.or(read) };
        let count = self.match_sets.len();
        self.cover(position, &focus, &|at| stricter(at % count))
    }

    /// Whether the `peers` match every call that the item at `position` does.
    pub fn repeated(&mut self, position: usize, peers: Chosen<'_>) -> Option<Cover> {
        let own = self.match_sets[position].as_ref()?.own();
        let count = self.match_sets.len();
        self.cover(position, &own, &|at| at < count && at != position && peers(at))
    }

    fn cover(&mut self, position: usize, focus: &Language, chosen: Chosen<'_>) -> Option<Cover> {
        let mut by: Vec<usize> =
            self.prover.cover(focus, chosen)?.iter().map(|at| at % self.match_sets.len()).collect();
        by.sort_unstable();
        by.dedup();
        let example = match self.prover.find(&[focus], &|_| false) {
            Answer::Escapes(text) => Parts::of(&text).tool_calls(&self.names[position]).into_iter().next(),
            Answer::Covered(_) | Answer::CannotTell => None,
        };
        Some(Cover { by, example })
    }
}

fn match_sets(items: &[Item<'_>], scope: Scope, translator: &Translator) -> Vec<Option<MatchSet>> {
    let mut match_sets = vec![None; items.len()];
    let mut natives = Vec::new();
    for (position, item) in items.iter().enumerate() {
        match item.target {
            Target::Native(text) if item.except.is_empty() => natives.push(((item.effect, item.file), position, text)),
            target => match_sets[position] = Some(translator.target(target, item.except, item.effect)),
        }
    }
    natives.sort_by_key(|(list, ..)| *list);
    for list in natives.chunk_by(|one, other| one.0 == other.0) {
        let texts: Vec<&str> = list.iter().map(|(.., text)| text.as_str()).collect();
        for (listed, (_, position, _)) in Listed::all(&texts, list[0].0.0).iter().zip(list) {
            match_sets[*position] = listed.as_ref().map(|listed| translator.native(listed, scope));
        }
    }
    match_sets
}
