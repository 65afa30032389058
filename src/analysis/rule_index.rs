//! Clauses, indexed so that a question meets only those that may bear on it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::automata::{Answer, Language, NoOthers, Others, Overlaps};
use super::clause::{Clause, Enforcer};
use super::examples;
use super::match_set::Translator;
use super::prover::Prover;
use super::sketches::Sketches;
use crate::client::rules::{Access, Form};

/// Which of a clause's sets of calls is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Certain,
    /// What it matches wherever its `with` lists hold and its exceptions do not.
    Unconditional,
    ImpliedRead,
}

/// Says which sets of which clauses, by position, take part in a question.
pub type Chosen<'a> = &'a dyn Fn(usize, Bound) -> bool;

pub struct RuleIndex {
    pub clauses: Vec<Clause>,
    /// The entries of the client's lists that are on commands.
    pub listed_commands: Vec<usize>,
    pub translator: Rc<Translator>,
    /// The profile's own.
    pub wrappers: Vec<String>,
    sketches: Sketches,
    /// For each clause, its [`Sketches::rivals`].
    rivals: Vec<OnceCell<Option<Vec<usize>>>>,
    /// Those that are not at work. Choosing the clauses for one question can raise another, which needs its own.
    idle_provers: RefCell<Vec<Prover>>,

    overlaps: OnceCell<Overlaps>,
}

impl RuleIndex {
    pub fn new(clauses: Vec<Clause>, translator: Rc<Translator>, wrappers: Vec<String>) -> Self {
        let is_listed_command =
            |clause: &Clause| clause.enforcer == Enforcer::Client && clause.native_command().is_some();
        Self {
            listed_commands: (0..clauses.len()).filter(|at| is_listed_command(&clauses[*at])).collect(),
            sketches: Sketches::new(&clauses),
            rivals: vec![OnceCell::new(); clauses.len()],
            clauses,
            translator,
            wrappers,
            idle_provers: RefCell::default(),

            overlaps: OnceCell::new(),
        }
    }

    /// A quick test. `false` shows that the other `chosen` do not cover the clause at `position`.
    pub fn may_be_covered(&self, position: usize, chosen: &dyn Fn(usize) -> bool) -> bool {
        let rivals = self.rivals[position].get_or_init(|| self.sketches.rivals(position, &self.clauses[position]));
        rivals.as_ref().is_none_or(|rivals| rivals.iter().copied().any(chosen))
    }

    /// Whether the `chosen` hold every call of `focus`, which also has the `arguments`. A cover lists positions.
    pub fn cover(&self, focus: &Language, arguments: &[Vec<String>], chosen: Chosen<'_>) -> Answer {
        match self.with_prover(|prover| prover.cover(focus, &ChosenSets { index: self, arguments, chosen })) {
            Answer::Covered(sets) => Answer::Covered(sets.into_iter().map(|set| set / BOUNDS.len()).collect()),
            open => open,
        }
    }

    /// A natural call that is in all of `within` and in none of the `avoided`. It is written out as the rules'
    /// `spelling` has it.
    pub fn example(&self, within: &[&Language], avoided: Chosen<'_>, spelling: &str) -> Answer {
        let avoided = ChosenSets { index: self, arguments: &[], chosen: avoided };
        self.with_prover(|prover| {
            let text = match prover.find(within, &avoided) {
                Answer::Escapes(text) => text,
                settled => return settled,
            };
            let fuller = examples::completed(&text, spelling);
            let fits = fuller != text
                && within.iter().all(|calls| prover.holds(calls, &fuller))
                && prover.holder(&avoided, &fuller).is_none();
            Answer::Escapes(if fits { fuller } else { text })
        })
    }

    /// The first of the `chosen` that holds `call`.
    pub fn holder(&self, call: &str, chosen: Chosen<'_>) -> Option<usize> {
        let chosen = ChosenSets { index: self, arguments: &[], chosen };
        self.with_prover(|prover| prover.holder(&chosen, call)).map(|set| set / BOUNDS.len())
    }

    /// The clauses that may share a call with `calls`. The client's come first, as they spell out the most.
    pub fn neighbours(&self, calls: &Language) -> Vec<usize> {
        let overlaps = self
            .overlaps
            .get_or_init(|| Overlaps::new(self.clauses.iter().map(|clause| clause.matched.unkept().widest())));
        let mut found = overlaps.candidates(calls);
        found.sort_by_key(|at| self.clauses[*at].enforcer == Enforcer::Hook);
        found
    }

    pub fn holds(&self, calls: &Language, call: &str) -> bool {
        self.with_prover(|prover| prover.holds(calls, call))
    }

    /// A quick test. `false` proves that the two share no call.
    pub fn may_meet(&self, one: &Language, other: &Language) -> bool {
        self.with_prover(|prover| prover.may_meet(one, other))
    }

    /// Whether it is proven that `outer` has every call of `inner`.
    pub fn includes(&self, outer: Language, inner: Language) -> bool {
        matches!(self.with_prover(|prover| prover.cover(&inner.and(outer.complement()), &NoOthers)), Answer::Covered(_))
    }

    fn with_prover<T>(&self, ask: impl FnOnce(&mut Prover) -> T) -> T {
        let idle = self.idle_provers.borrow_mut().pop();
        let mut prover = idle.unwrap_or_else(Prover::new);
        let answer = ask(&mut prover);
        self.idle_provers.borrow_mut().push(prover);
        answer
    }
}

/// The sets of calls that take part in one question. Each clause has a position for each of the [`BOUNDS`].
struct ChosenSets<'a> {
    index: &'a RuleIndex,
    arguments: &'a [Vec<String>],
    chosen: Chosen<'a>,
}

const BOUNDS: [Bound; 3] = [Bound::Unconditional, Bound::Certain, Bound::ImpliedRead];

impl Others for ChosenSets<'_> {
    fn language(&self, set: usize) -> &Language {
        let clause = &self.index.clauses[set / BOUNDS.len()];
        match BOUNDS[set % BOUNDS.len()] {
            Bound::Unconditional => clause.unconditional.as_deref(),
            Bound::Certain => Some(&clause.matched.certain),
            Bound::ImpliedRead => clause.matched.implied_read.as_ref(),
        }
        .expect("only a set that exists is named as a holder")
    }

    fn holder(&self, text: &str, holds: &mut dyn FnMut(&Language) -> bool) -> Option<usize> {
        let candidates = self.index.sketches.candidates(text, self.arguments).into_iter();
        candidates.flat_map(|at| at * BOUNDS.len()..(at + 1) * BOUNDS.len()).find(|&set| {
            let (at, bound) = (set / BOUNDS.len(), BOUNDS[set % BOUNDS.len()]);
            let clause = &self.index.clauses[at];
            let exists = match bound {
                Bound::Unconditional => clause.unconditional.is_some(),
                Bound::Certain => true,
                Bound::ImpliedRead => {
                    matches!(clause.form(), Some(Form::Path(Access::Edit, _))) && clause.matched.implied_read.is_some()
                }
            };
            exists && (self.chosen)(at, bound) && holds(self.language(set))
        })
    }
}
