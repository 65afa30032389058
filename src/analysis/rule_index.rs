//! Clauses, indexed so that a question meets only those that may bear on it.

use std::cell::{OnceCell, RefCell};

use super::automata::{Answer, Language, Overlaps};
use super::clause::{Clause, Enforcer};
use super::examples;
use super::match_set::Translator;
use super::prover::Prover;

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
    pub translator: Translator,
    /// The profile's own.
    pub wrappers: Vec<String>,
    /// What each of the prover's languages is.
    sets: Vec<(usize, Bound)>,
    languages: Vec<Language>,
    /// Those that are not at work. Choosing the clauses for one question can raise another, which needs its own.
    idle_provers: RefCell<Vec<Prover>>,
    /// Has no languages. It answers the questions that come up while another chooses clauses.
    side_prover: RefCell<Prover>,
    overlaps: OnceCell<Overlaps>,
}

impl RuleIndex {
    pub fn new(clauses: Vec<Clause>, translator: Translator, wrappers: Vec<String>) -> Self {
        let sets = clauses.iter().enumerate().flat_map(|(at, clause)| {
            let languages = [
                (Bound::Unconditional, clause.unconditional.as_ref()),
                (Bound::Certain, Some(&clause.matched.certain)),
                (Bound::ImpliedRead, clause.matched.implied_read.as_ref()),
            ];
            languages.into_iter().filter_map(move |(bound, language)| Some(((at, bound), language?.clone())))
        });
        let (sets, languages) = sets.unzip();
        let is_listed_command =
            |clause: &Clause| clause.enforcer == Enforcer::Client && clause.native_command().is_some();
        Self {
            listed_commands: (0..clauses.len()).filter(|at| is_listed_command(&clauses[*at])).collect(),
            clauses,
            translator,
            wrappers,
            sets,
            languages,
            idle_provers: RefCell::default(),
            side_prover: Prover::new(Vec::new()).into(),
            overlaps: OnceCell::new(),
        }
    }

    /// Whether the `chosen` hold every call of `focus`. A cover lists the positions of clauses.
    pub fn cover(&self, focus: &Language, chosen: Chosen<'_>) -> Answer {
        match self.with_prover(|prover| prover.cover(focus, &self.by_set(chosen))) {
            Answer::Covered(sets) => Answer::Covered(sets.into_iter().map(|set| self.sets[set].0).collect()),
            open => open,
        }
    }

    /// A natural call that is in all of `within` and in none of the `avoided`. It is written out as the rules'
    /// `spelling` has it.
    pub fn example(&self, within: &[&Language], avoided: Chosen<'_>, spelling: &str) -> Answer {
        let avoided = self.by_set(avoided);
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
        self.with_prover(|prover| prover.holder(&self.by_set(chosen), call)).map(|set| self.sets[set].0)
    }

    /// The clauses that may share a call with `calls`. The client's come first, as they spell out the most.
    pub fn neighbours(&self, calls: &Language) -> Vec<usize> {
        let overlaps = self.overlaps.get_or_init(|| {
            Overlaps::new(&self.clauses.iter().map(|clause| clause.matched.widest()).collect::<Vec<_>>())
        });
        let mut found = overlaps.candidates(calls);
        found.sort_by_key(|at| self.clauses[*at].enforcer == Enforcer::Hook);
        found
    }

    pub fn holds(&self, calls: &Language, call: &str) -> bool {
        self.side_prover.borrow_mut().holds(calls, call)
    }

    /// A quick test. `false` proves that the two share no call.
    pub fn may_meet(&self, one: &Language, other: &Language) -> bool {
        self.side_prover.borrow_mut().may_meet(one, other)
    }

    /// Whether it is proven that `outer` has every call of `inner`.
    pub fn includes(&self, outer: Language, inner: Language) -> bool {
        matches!(self.side_prover.borrow_mut().cover(&inner.and(outer.complement()), &|_| false), Answer::Covered(_))
    }

    fn with_prover<T>(&self, ask: impl FnOnce(&mut Prover) -> T) -> T {
        let idle = self.idle_provers.borrow_mut().pop();
        let mut prover = idle.unwrap_or_else(|| Prover::new(self.languages.clone()));
        let answer = ask(&mut prover);
        self.idle_provers.borrow_mut().push(prover);
        answer
    }

    fn by_set<'a>(&'a self, chosen: Chosen<'a>) -> impl Fn(usize) -> bool {
        move |set| chosen(self.sets[set].0, self.sets[set].1)
    }
}
