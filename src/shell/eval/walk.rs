//! Follows a line's control flow. Every branch is taken, and a loop is run until it shows nothing new.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use super::new_name::NewName;
use super::state::{Function, State};
use super::states::{Exits, States};
use super::value::Variable;
use crate::pattern::{Hole, Mask, Text, TextBuf};
use crate::shell::budget::Budget;
use crate::shell::syntax::{self, Node, RunsOn};
use crate::shell::{Analysis, Dialect, Unreadable};

/// Rounds of a loop that are followed exactly, before what still changes is made unknown.
const EXACT_ROUNDS: usize = 2;
/// What visiting one node in one state costs, in the budget's units.
const NODE_WORK: usize = 16;

pub struct Walker<'a> {
    pub found: Analysis,
    pub budget: &'a Budget,
    pub wrappers: &'a [String],
    pub dialect: Dialect,
    /// Standard input. `None` where it is a file on disk, or nothing.
    pub input: Option<Rc<TextBuf>>,
    /// Standard output, where something will read it.
    pub output: Option<TextBuf>,
    /// What the line has written to files, by path, and to git's configuration.
    pub stored: BTreeMap<TextBuf, Rc<TextBuf>>,
    /// What it has moved or linked.
    pub new_names: Vec<NewName>,
    /// This is the line's own text, not a string that it runs.
    pub is_surface: bool,
    /// What stands for holes in the strings of the tree that is being followed.
    pub mask: Mask,
    pub is_certain: bool,
    /// The states in which `break`, `continue` or `return` was met.
    pub jumped: States,
    pub calls: Vec<Call>,
    /// Functions not yet called, and traps: both are judged when the line ends.
    pub uncalled: BTreeMap<*const Node, Deferred>,
    pub traps: Vec<TextBuf>,
    /// An unknown variable takes its `${x:-default}`, and whether one has been met.
    pub takes_defaults: bool,
    pub met_default: bool,
}

/// A function or an alias that is running.
pub struct Call {
    pub name: TextBuf,
    pub shadowed: Vec<(String, Option<Variable>)>,
}

pub struct Deferred {
    order: usize,
    function: Function,
    is_surface: bool,
}

impl<'a> Walker<'a> {
    pub fn new(budget: &'a Budget, wrappers: &'a [String]) -> Self {
        Self {
            found: Analysis::default(),
            budget,
            wrappers,
            dialect: Dialect::Bash,
            input: None,
            output: None,
            stored: BTreeMap::new(),
            new_names: Vec::new(),
            is_surface: true,
            mask: Mask::default(),
            is_certain: true,
            jumped: States::default(),
            calls: Vec::new(),
            uncalled: BTreeMap::new(),
            traps: Vec::new(),
            takes_defaults: false,
            met_default: false,
        }
    }

    pub fn line(&mut self, line: &Text, grammar: Dialect, state: State) {
        let start = States::from(state);
        let end = self.script(line, grammar, start.clone()).all().or(&start);
        while self.budget.check().is_ok() && !(self.uncalled.is_empty() && self.traps.is_empty()) {
            for trap in mem::take(&mut self.traps) {
                end.iter().for_each(|state| drop(self.code(&trap, state)));
            }
            let mut uncalled: Vec<_> = mem::take(&mut self.uncalled).into_values().collect();
            uncalled.sort_by_key(|deferred| deferred.order);
            for deferred in uncalled {
                (self.is_surface, self.mask) = (deferred.is_surface, deferred.function.mask);
                self.node(&deferred.function.body, end.clone().map(|state| state.set_array("@", &[Hole::Name.into()])));
            }
        }
    }

    /// Runs a string as code for a POSIX shell, in the shell of `state`.
    pub fn code(&mut self, code: &Text, state: &State) -> Exits {
        self.code_in(self.posix_dialect(), code, state)
    }

    /// The same, where an unknown stretch is taken to be data.
    pub fn known_code(&mut self, code: &Text, state: &State) -> Exits {
        self.known_code_in(self.posix_dialect(), code, state)
    }

    pub fn code_in(&mut self, dialect: Dialect, code: &Text, state: &State) -> Exits {
        if code.contains(Hole::ARBITRARY) {
            self.doubt(|| "it runs shell code that is only known when it runs".into());
        }
        self.known_code_in(dialect, code, state)
    }

    fn known_code_in(&mut self, dialect: Dialect, code: &Text, state: &State) -> Exits {
        let outer = (mem::replace(&mut self.is_surface, false), mem::replace(&mut self.dialect, dialect));
        let exits = self.script(code, dialect, state.clone().into());
        (self.is_surface, self.dialect) = outer;
        exits
    }

    fn posix_dialect(&self) -> Dialect {
        if self.dialect == Dialect::Zsh { Dialect::Zsh } else { Dialect::Bash }
    }

    fn script(&mut self, text: &Text, grammar: Dialect, states: States) -> Exits {
        let (text, mask) = text.masked();
        let outer = mem::replace(&mut self.mask, mask);
        let read = match grammar {
            Dialect::Bash => syntax::read,
            Dialect::Zsh => syntax::read_zsh,
            Dialect::PowerShell => syntax::powershell::read,
        };
        let script = read(&text, self.budget);
        let exits = match &script.fault {
            None => self.node(&script.body, states),
            Some(fault) => {
                self.unreadable(fault);
                self.found.is_unreadable |= self.is_surface;
                // Bash runs a script line by line, so it gets as far as the fault.
                self.node(&script.body, states.clone());
                Exits::either(states)
            }
        };
        self.mask = outer;
        exits
    }

    pub fn unreadable(&mut self, error: &Unreadable) {
        self.found.is_ambiguous |= *error == Unreadable::Ambiguous;
        self.doubt(|| format!("it does not parse ({error})"));
    }

    pub fn doubt(&mut self, why: impl FnOnce() -> String) {
        self.found.doubt.get_or_insert_with(why);
    }

    pub fn node(&mut self, node: &Node, states: States) -> Exits {
        let work = states.iter().map(|state| NODE_WORK + state.size()).sum();
        let Ok(_level) = self.budget.spend(work).and_then(|()| self.budget.descend()) else {
            return Exits::default();
        };
        match node {
            Node::Simple(simple) => self.in_each(&states, |walker, state| walker.simple(simple, state)),
            Node::Sequence(nodes) => self.sequence(nodes, states),
            Node::List(first, rest) => self.list(first, rest, states),
            Node::Pipeline(stages) => self.pipeline(stages, states),
            Node::Subshell(body) => {
                self.subshell(body, states.clone());
                Exits::either(states)
            }
            Node::Group(body) | Node::Timed { body, .. } => self.node(body, states),
            Node::Coprocess(body) => {
                let outer = self.input.replace(Rc::new(Hole::Text.into()));
                self.subshell(body, states.clone());
                self.input = outer;
                Exits::either(states)
            }
            Node::PowerShell(statement) => self.in_each(&states, |walker, state| walker.statement(statement, state)),
            Node::Not(body) => {
                let Exits { succeeded, failed } = self.node(body, states);
                Exits { succeeded: failed, failed: succeeded }
            }
            Node::If(branches, otherwise) => {
                self.perhaps(|walker| walker.branches(branches, otherwise.as_deref(), states))
            }
            Node::Choice(arms) => self.perhaps(|walker| {
                let after = arms.iter().fold(states, |states, arm| walker.node(arm, states.clone()).all().and(states));
                Exits::either(after)
            }),
            Node::Repeat(body) => Exits::either(self.repeat(states, |walker, states| walker.round(body, states))),
            Node::For { variable, words, body } => self.in_each(&states, |walker, mut state| {
                let values = match words {
                    Some(words) => walker.expand_words(words, &mut state),
                    None => state.elements("@").into_owned(),
                };
                walker.for_each(variable, values, body, state)
            }),
            Node::Function { name, body } => {
                let function = Function { body: body.clone(), mask: self.mask };
                let deferred =
                    Deferred { order: self.uncalled.len(), function: function.clone(), is_surface: self.is_surface };
                self.uncalled.insert(Rc::as_ptr(body), deferred);
                Exits::success(states.map(|state| state.define(name, Some(function.clone()))))
            }
            Node::Redirected(redirects, body) => self.in_each(&states, |walker, state| {
                walker.redirected(redirects, false, state, |walker, state| walker.node(body, state.into()))
            }),
            Node::Test { parts, .. } | Node::Expansion(parts) => {
                Exits::either(states.map(|state| drop(self.expand_text(parts, state))))
            }
        }
    }

    fn in_each(&mut self, states: &States, mut run: impl FnMut(&mut Self, State) -> Exits) -> Exits {
        let mut run_all = |walker: &mut Self| {
            states.iter().fold(Exits::default(), |exits, state| exits.and(run(walker, state.clone())))
        };
        if states.iter().len() > 1 { self.perhaps(run_all) } else { run_all(self) }
    }

    /// Runs what may or may not happen, whose output is therefore unknown.
    pub fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.printed_length();
        let result = run(self);
        if let Some(output) = self.output.as_mut().filter(|output| output.len() > before) {
            output.truncate(before);
            output.push(Hole::Text);
        }
        result
    }

    pub fn printed_length(&self) -> usize {
        self.output.as_ref().map_or(0, |output| output.len())
    }

    pub fn print(&mut self, text: impl AsRef<Text>) {
        if let Some(output) = &mut self.output
            && self.budget.spend(text.as_ref().len()).is_ok()
        {
            output.push(text);
        }
    }

    /// What `run` prints.
    pub fn capture<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, TextBuf) {
        let outer = self.output.replace(TextBuf::default());
        let result = run(self);
        (result, mem::replace(&mut self.output, outer).unwrap_or_default())
    }

    pub fn subshell(&mut self, body: &Node, states: States) -> States {
        let outer = mem::take(&mut self.jumped);
        let after = self.node(body, states).all();
        self.jumped = outer;
        after
    }

    fn sequence(&mut self, nodes: &[Node], mut states: States) -> Exits {
        let Some((last, before)) = nodes.split_last() else { return Exits::success(states) };
        let mut is_reached = true;
        for node in before {
            let after = self.reached(is_reached, node, states.clone()).all();
            is_reached &= !after.is_empty();
            states = after.or(&states);
        }
        self.reached(is_reached, last, states)
    }

    fn reached(&mut self, is_reached: bool, node: &Node, states: States) -> Exits {
        if is_reached { self.node(node, states) } else { self.perhaps(|walker| walker.node(node, states)) }
    }

    fn list(&mut self, first: &Node, rest: &[(RunsOn, Node)], states: States) -> Exits {
        let mut exits = self.node(first, states.clone());
        for (runs_on, node) in rest {
            let taken = mem::take(if *runs_on == RunsOn::Success { &mut exits.succeeded } else { &mut exits.failed });
            let is_sure = exits.succeeded.is_empty() && exits.failed.is_empty() && !taken.is_empty();
            let taken = taken.or(&exits.succeeded).or(&exits.failed).or(&states);
            exits = exits.and(self.reached(is_sure, node, taken));
        }
        exits
    }

    fn pipeline(&mut self, stages: &[Node], states: States) -> Exits {
        let Some((last, before)) = stages.split_last() else { return Exits::either(states) };
        let outer = self.input.clone();
        for stage in before {
            self.input = Some(self.capture(|walker| walker.subshell(stage, states.clone())).1.into());
        }
        // Zsh, which the client also uses, runs the last stage in the shell itself.
        let after = self.subshell(last, states.clone());
        self.input = outer;
        Exits::either(states.and(after))
    }

    fn branches(&mut self, branches: &[(Node, Node)], otherwise: Option<&Node>, mut states: States) -> Exits {
        let mut exits = Exits::default();
        for (condition, branch) in branches {
            let Exits { succeeded, failed } = self.node(condition, states.clone());
            exits = exits.and(self.node(branch, succeeded.clone().or(&failed).or(&states)));
            states = failed.or(&succeeded).or(&states);
        }
        exits.and(match otherwise {
            Some(branch) => self.node(branch, states),
            None => Exits::success(states),
        })
    }

    /// One round of a loop, or a function's body: it also ends at a jump, which may leave outer loops too.
    pub fn round(&mut self, body: &Node, states: States) -> States {
        let outer = mem::take(&mut self.jumped);
        let after = self.node(body, states).all().and(self.jumped.clone());
        self.jumped = outer.and(mem::take(&mut self.jumped));
        after
    }

    fn repeat(&mut self, mut states: States, mut run: impl FnMut(&mut Self, States) -> States) -> States {
        self.perhaps(|walker| {
            let mut rounds = 0;
            loop {
                let after = states.clone().and(run(walker, states.clone()));
                let after = if rounds >= EXACT_ROUNDS { after.merged() } else { after };
                if after == states || walker.budget.check().is_err() {
                    return states;
                }
                (states, rounds) = (after, rounds + 1);
            }
        })
    }

    pub fn for_each(&mut self, variable: &str, values: Vec<TextBuf>, body: &Node, state: State) -> Exits {
        let mut states = States::from(state);
        if values.is_empty() {
            self.perhaps(|walker| walker.round(body, states.clone().map(|state| state.set(variable, Hole::Name))));
        }
        for value in values {
            let value = value.replace(Hole::Words, Hole::Text);
            let run =
                |walker: &mut Self, states: States| walker.round(body, states.map(|state| state.set(variable, &value)));
            states = if value.is_exact() { run(self, states.clone()).or(&states) } else { self.repeat(states, run) };
        }
        Exits::either(states.and(self.jumped.clone()))
    }
}
