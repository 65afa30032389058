//! A deterministic automaton built on demand, by Brzozowski's derivatives.
//!
//! A state is an expression for the strings that may still follow. Reading a byte rewrites it. Equal
//! expressions share one [`State`], and the constructors simplify as they go, so a product with a dead
//! part, or of a language with its own complement, is pruned at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bytes::{Alphabet, Tests, price};
use super::language::Shape;
use super::{ByteSet, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(u32);

const DEAD: State = State(0);
const END: State = State(1);
const ANYTHING: State = State(2);

/// A state made of many parts costs more, so a search also ends at this many parts for each state of its budget.
const PARTS_PER_STATE: usize = 20;
const MAX_QUICK_CHOICES: u32 = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    End,
    Byte(ByteSet),
    Then(State, State),
    Repeat(State),
    Union(Rc<[State]>),
    Intersection(Rc<[State]>),
    Not(State),
}

struct Node {
    term: Term,
    accepts: bool,
    /// Every other byte leads to the dead state.
    live: ByteSet,
    tests: Tests,
}

pub struct Automaton {
    nodes: Vec<Node>,
    alphabet: Alphabet,
    /// How many parts have gone into unions and intersections.
    parts_joined: usize,
    states: FxHashMap<Term, State>,
    steps: FxHashMap<(State, u8), State>,
    /// By address. The language is kept so that the address is not reused.
    starts: FxHashMap<*const Shape, (Language, State)>,
}

/// The search met its budget of states.
pub struct Exhausted;

impl Automaton {
    pub fn new() -> Self {
        let mut automaton = Self {
            nodes: Vec::new(),
            alphabet: Alphabet::default(),
            parts_joined: 0,
            states: FxHashMap::default(),
            steps: FxHashMap::default(),
            starts: FxHashMap::default(),
        };
        for term in [Term::Byte(ByteSet::NONE), Term::End, Term::Not(DEAD)] {
            automaton.intern(term);
        }
        automaton
    }

    /// A measure of the memory held.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.steps.len()
    }

    pub fn start(&mut self, language: &Language) -> State {
        let address = Rc::as_ptr(&language.0);
        if let Some((_, state)) = self.starts.get(&address) {
            return *state;
        }
        let state = self.prepend(language, END);
        self.starts.insert(address, (language.clone(), state));
        state
    }

    pub fn accepts(&mut self, mut state: State, text: &str) -> bool {
        for byte in text.bytes() {
            if state == DEAD || state == ANYTHING {
                break;
            }
            state = self.step(state, byte);
        }
        self.node(state).accepts
    }

    /// A quick test that walks both while they leave little choice. `false` proves that they share no member.
    pub fn may_meet(&mut self, mut one: State, mut other: State, steps_left: &mut usize) -> bool {
        loop {
            let shared = self.node(one).live & self.node(other).live;
            let both_accept = self.node(one).accepts && self.node(other).accepts;
            if both_accept || shared.count() > MAX_QUICK_CHOICES || *steps_left == 0 {
                return true;
            }
            *steps_left -= 1;
            let mut choices = shared.bytes();
            let Some(byte) = choices.next() else { return false };
            for choice in choices {
                let next = (self.step(one, choice), self.step(other, choice));
                if self.may_meet(next.0, next.1, steps_left) {
                    return true;
                }
            }
            (one, other) = (self.step(one, byte), self.step(other, byte));
        }
    }

    /// The most readable short member, by Dijkstra's search.
    pub fn member(&mut self, start: State, max_states: usize) -> Result<Option<Vec<u8>>, Exhausted> {
        let mut reached_by: FxHashMap<State, Option<(State, u8)>> = FxHashMap::default();
        let mut queue = BinaryHeap::from([Reverse((0, 0, start, None))]);
        let mut arrivals = 0_usize;
        let max_parts = self.parts_joined + max_states * PARTS_PER_STATE;
        while let Some(Reverse((cost, _, state, edge))) = queue.pop() {
            if reached_by.contains_key(&state) {
                continue;
            }
            reached_by.insert(state, edge);
            if self.node(state).accepts {
                let edges = std::iter::successors(edge, |(from, _)| reached_by[from]);
                let mut text: Vec<u8> = edges.map(|(_, byte)| byte).collect();
                text.reverse();
                return Ok(Some(text));
            }
            if reached_by.len() > max_states || self.parts_joined > max_parts {
                return Err(Exhausted);
            }
            for byte in self.alphabet.representatives(self.node(state).live, self.node(state).tests) {
                let next = self.step(state, byte);
                if next != DEAD && !reached_by.contains_key(&next) {
                    arrivals += 1;
                    queue.push(Reverse((cost + price(byte), arrivals, next, Some((state, byte)))));
                }
            }
        }
        Ok(None)
    }

    /// The parts of a sequence that could read its first byte, each with what follows it.
    fn leading_parts(&self, sequence: State) -> impl Iterator<Item = (State, State)> {
        let split = |state| match self.node(state).term {
            Term::Then(first, rest) => (first, rest),
            _ => (state, END),
        };
        std::iter::successors(Some(split(sequence)), move |&(part, rest)| {
            (rest != END && self.node(part).accepts).then(|| split(rest))
        })
    }

    fn step(&mut self, state: State, byte: u8) -> State {
        let node = self.node(state);
        match node.term {
            _ if !node.live.contains(byte) => return DEAD,
            Term::Byte(_) => return END,
            Term::Then(first, rest) if matches!(self.node(first).term, Term::Byte(_)) => return rest,
            _ => {}
        }
        if let Some(next) = self.steps.get(&(state, byte)) {
            return *next;
        }
        let next = match node.term.clone() {
            Term::End | Term::Byte(_) => DEAD,
            Term::Then(..) => {
                let parts: Vec<_> = self.leading_parts(state).collect();
                let ways = parts.into_iter().map(|(part, rest)| self.step_then(part, byte, rest)).collect();
                self.union(ways)
            }
            Term::Repeat(inner) => self.step_then(inner, byte, state),
            Term::Union(parts) => {
                let parts = parts.iter().map(|part| self.step(*part, byte)).collect();
                self.union(parts)
            }
            Term::Intersection(parts) => {
                let parts = parts.iter().map(|part| self.step(*part, byte)).collect();
                self.intersection(parts)
            }
            Term::Not(inner) => {
                let inner = self.step(inner, byte);
                self.not(inner)
            }
        };
        self.steps.insert((state, byte), next);
        next
    }

    /// Spreading `rest` over the choices keeps each state a flat set, so that fewer of them differ.
    fn step_then(&mut self, first: State, byte: u8, rest: State) -> State {
        let first = self.step(first, byte);
        let Term::Union(choices) = self.node(first).term.clone() else {
            return self.then(first, rest);
        };
        let choices = choices.iter().map(|choice| self.then(*choice, rest)).collect();
        self.union(choices)
    }

    /// The state for `language` followed by `rest`.
    fn prepend(&mut self, language: &Language, rest: State) -> State {
        let first = match &*language.0 {
            Shape::Text(text) => {
                return text.bytes().rfold(rest, |rest, byte| {
                    let first = self.intern(Term::Byte(ByteSet::one(byte)));
                    self.then(first, rest)
                });
            }
            Shape::Sequence(parts) => return parts.iter().rfold(rest, |rest, part| self.prepend(part, rest)),
            Shape::Byte(set) => self.intern(Term::Byte(*set)),
            Shape::Run(ByteSet::ALL) => ANYTHING,
            Shape::Run(set) => {
                let byte = self.intern(Term::Byte(*set));
                self.intern(Term::Repeat(byte))
            }
            _ if rest != END => self.start(language),
            Shape::Repeat(inner) => {
                let inner = self.start(inner);
                self.intern(Term::Repeat(inner))
            }
            Shape::Union(choices) => {
                let choices = choices.iter().map(|choice| self.start(choice)).collect();
                self.union(choices)
            }
            Shape::Intersection(parts) => {
                let parts = parts.iter().map(|part| self.start(part)).collect();
                self.intersection(parts)
            }
            Shape::Complement(inner) => {
                let inner = self.start(inner);
                self.not(inner)
            }
        };
        self.then(first, rest)
    }

    fn then(&mut self, first: State, rest: State) -> State {
        match (first, rest) {
            (DEAD, _) | (_, DEAD) => DEAD,
            (END, only) | (only, END) => only,
            _ => self.intern(Term::Then(first, rest)),
        }
    }

    fn union(&mut self, choices: Vec<State>) -> State {
        let choices = self.flatten(choices, DEAD, |term| if let Term::Union(inner) = term { inner } else { &[] });
        match choices[..] {
            [] => DEAD,
            [only] => only,
            _ if choices.contains(&ANYTHING) => ANYTHING,
            _ => self.intern(Term::Union(choices.into())),
        }
    }

    pub fn intersection(&mut self, parts: Vec<State>) -> State {
        let parts =
            self.flatten(parts, ANYTHING, |term| if let Term::Intersection(inner) = term { inner } else { &[] });
        let is_required = |state: &State| parts.binary_search(state).is_ok();
        let contradicts = |part: &State| match self.node(*part).term {
            Term::Not(excluded) => match &self.node(excluded).term {
                Term::Union(choices) => is_required(&excluded) || choices.iter().any(is_required),
                _ => is_required(&excluded),
            },
            _ => *part == DEAD,
        };
        match parts[..] {
            [] => ANYTHING,
            [only] => only,
            _ if parts.iter().any(contradicts) => DEAD,
            _ => self.intern(Term::Intersection(parts.into())),
        }
    }

    pub fn not(&mut self, inner: State) -> State {
        match self.node(inner).term {
            Term::Not(original) => original,
            _ => self.intern(Term::Not(inner)),
        }
    }

    /// `parts` as a sorted set, with nested ones lifted out and `neutral` dropped.
    fn flatten(&mut self, mut parts: Vec<State>, neutral: State, nested: fn(&Term) -> &[State]) -> Vec<State> {
        for at in 0..parts.len() {
            if let [first, rest @ ..] = nested(&self.node(parts[at]).term) {
                parts[at] = *first;
                parts.extend(rest);
            }
        }
        self.parts_joined += parts.len();
        parts.retain(|part| *part != neutral);
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    fn intern(&mut self, term: Term) -> State {
        if let Some(state) = self.states.get(&term) {
            return *state;
        }
        let all_tests = |parts: &[State]| parts.iter().fold(Tests::default(), |all, part| all | self.node(*part).tests);
        let (accepts, live, tests) = match &term {
            Term::End => (true, ByteSet::NONE, Tests::default()),
            Term::Byte(set) => (false, *set, self.alphabet.test(*set)),
            Term::Then(first, rest) => match (self.node(*first), self.node(*rest)) {
                (first, rest) if first.accepts => (rest.accepts, first.live | rest.live, first.tests | rest.tests),
                (first, _) => (false, first.live, first.tests),
            },
            Term::Repeat(inner) => (true, self.node(*inner).live, self.node(*inner).tests),
            Term::Union(choices) => {
                let live = choices.iter().fold(ByteSet::NONE, |live, choice| live | self.node(*choice).live);
                (choices.iter().any(|choice| self.node(*choice).accepts), live, all_tests(choices))
            }
            Term::Intersection(parts) => {
                let live = parts.iter().fold(ByteSet::ALL, |live, part| live & self.node(*part).live);
                (parts.iter().all(|part| self.node(*part).accepts), live, all_tests(parts))
            }
            Term::Not(inner) => (!self.node(*inner).accepts, ByteSet::ALL, self.node(*inner).tests),
        };
        let state = State(self.nodes.len() as u32);
        self.nodes.push(Node { term: term.clone(), accepts, live, tests });
        self.states.insert(term, state);
        state
    }

    fn node(&self, state: State) -> &Node {
        &self.nodes[state.0 as usize]
    }
}
