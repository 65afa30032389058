//! What is known of the shell at one point in a line.
//!
//! Each way through the line's branches has its own [`State`], so expansion never has to guess.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::pattern::hole;
use crate::shell::syntax::Node;

/// The most states followed at once. Past it they are merged, and what they disagree on becomes unknown.
const MAX_STATES: usize = 12;
/// The most variables whose values are kept. The rest are unknown.
const MAX_VARIABLES: usize = 256;

/// Ends each element of an array's value. The positional parameters are the array `@`.
pub const ELEMENT_END: char = '\0';

#[derive(Clone, Default, PartialEq, Eq)]
pub struct State(Rc<Shell>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Shell {
    /// An absent one is unknown. Aliases are kept here too, under names that no variable can have.
    variables: BTreeMap<Rc<str>, Variable>,
    functions: BTreeMap<Rc<str>, Function>,
    folder: Rc<str>,
    /// This state follows from a `cd` that failed, which is possible and unlikely.
    after_failed_cd: bool,
    /// An attribute such as `declare -n` is in use, so no assignment can be taken at its word.
    is_opaque: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    /// `None` where it is known to be unset.
    pub value: Option<Rc<str>>,
    pub is_exported: bool,
}

#[derive(Clone)]
struct Function(Rc<Node>);

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Function {}

impl State {
    pub fn in_folder(folder: &str) -> Self {
        Self(Rc::new(Shell { folder: folder.into(), ..Shell::default() }))
    }

    /// `None` where it is known to be unset.
    pub fn value(&self, name: &str) -> Option<&str> {
        match (self.0.variables.get(name), name) {
            (_, _) if self.0.is_opaque && !matches!(name, "IFS" | "HOME") => Some("\u{1}"),
            (Some(variable), _) => variable.value.as_deref(),
            (None, "HOME" | "USERPROFILE") => Some("\u{6}"),
            (None, "PWD") => Some(self.folder()),
            (None, "IFS") => Some(" \t\n"),
            (None, "SHELL" | "BASH" | "0") => Some("bash"),
            (None, "$" | "?" | "!" | "#" | "RANDOM" | "UID" | "PPID" | "BASHPID" | "USER" | "LOGNAME" | "TMPDIR") => {
                Some("\u{3}")
            }
            (None, _) => Some("\u{1}"),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.0.variables.get(name)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let is_exported = self.variable(name).is_some_and(|variable| variable.is_exported);
        self.restore(name, Some(Variable { value: Some(value.into()), is_exported }));
    }

    pub fn export(&mut self, name: &str) {
        self.restore(name, self.variable(name).map(|variable| Variable { is_exported: true, ..variable.clone() }));
    }

    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        // An opaque shell has no use for more names.
        if !self.0.variables.contains_key(name)
            && (variable.is_none() || self.0.is_opaque && self.size() >= MAX_VARIABLES)
        {
            return;
        }
        let shell = Rc::make_mut(&mut self.0);
        match variable {
            Some(_) if shell.variables.len() >= MAX_VARIABLES && !shell.variables.contains_key(name) => {
                shell.is_opaque = true;
            }
            Some(variable) => drop(shell.variables.insert(name.into(), variable)),
            None => drop(shell.variables.remove(name)),
        }
    }

    pub fn alias(&self, name: &str) -> Option<&str> {
        self.0.variables.first_key_value().filter(|(first, _)| first.starts_with(' '))?;
        self.variable(&format!(" {name}"))?.value.as_deref()
    }

    pub fn set_alias(&mut self, name: &str, text: &str) {
        self.set(&format!(" {name}"), text);
    }

    pub fn function(&self, name: &str) -> Option<Rc<Node>> {
        self.0.functions.get(name).map(|function| function.0.clone())
    }

    pub fn define(&mut self, name: &str, body: Option<Rc<Node>>) {
        let functions = &mut Rc::make_mut(&mut self.0).functions;
        match body {
            Some(body) => functions.insert(name.into(), Function(body)),
            None => functions.remove(name),
        };
    }

    pub fn folder(&self) -> &str {
        &self.0.folder
    }

    pub fn move_to(&mut self, folder: &str) {
        Rc::make_mut(&mut self.0).folder = folder.into();
        self.restore("PWD", None);
    }

    /// Where `path` is, seen from the working folder.
    pub fn locate(&self, path: &str) -> String {
        if crate::shell::is_absolute(path) || path.starts_with(hole::is_unknown) {
            path.to_owned()
        } else {
            [self.folder(), "/", path].concat()
        }
    }

    pub fn after_failed_cd(&self) -> bool {
        self.0.after_failed_cd
    }

    pub fn astray(mut self) -> Self {
        Rc::make_mut(&mut self.0).after_failed_cd = true;
        self
    }

    pub fn make_opaque(&mut self) {
        Rc::make_mut(&mut self.0).is_opaque = true;
    }

    /// What a new shell starts with.
    pub fn child(&self) -> Self {
        let mut shell = Shell::clone(&self.0);
        shell.variables.retain(|name, variable| variable.is_exported || &**name == "HOME");
        Self(shell.into())
    }

    /// How much there is to copy when it changes.
    pub fn size(&self) -> usize {
        self.0.variables.len() + self.0.functions.len()
    }

    /// Forgets whatever `other` disagrees on.
    fn absorb(&mut self, other: &Self) {
        let (ours, theirs) = (Rc::make_mut(&mut self.0), &other.0);
        let names = ours.variables.keys().chain(theirs.variables.keys());
        let differing: Vec<_> =
            names.filter(|name| ours.variables.get(*name) != theirs.variables.get(*name)).cloned().collect();
        for name in differing {
            let is_name = |shell: &Shell| {
                shell.variables.get(&name).and_then(|it| it.value.as_deref()).is_some_and(is_plain_word)
            };
            let value = if is_name(ours) && is_name(theirs) { hole::NAME } else { hole::TEXT };
            ours.variables.insert(name, Variable { value: Some(value.to_string().into()), is_exported: true });
        }
        for (name, function) in &theirs.functions {
            ours.is_opaque |= ours.functions.entry(name.clone()).or_insert_with(|| function.clone()) != function;
        }
        if ours.folder != theirs.folder {
            ours.folder = hole::TEXT.to_string().into();
        }
        ours.after_failed_cd &= theirs.after_failed_cd;
        ours.is_opaque |= theirs.is_opaque;
    }
}

/// Whether `text` is certainly one word that is not an option.
pub fn is_plain_word(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(['-', '+'])
        && !text.contains([' ', '\t', '\n', ELEMENT_END, hole::TEXT, hole::WORDS])
}

/// The ways in which a point in the line can be reached.
#[derive(Clone, Default, PartialEq)]
pub struct States(Vec<State>);

impl States {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, State> {
        self.0.iter()
    }

    pub fn add(&mut self, state: State) {
        if self.0.contains(&state) {
            return;
        }
        self.0.push(state);
        if self.0.len() > MAX_STATES {
            if let Some(unlikely) = self.0.iter().position(State::after_failed_cd) {
                self.0.remove(unlikely);
            } else {
                *self = self.merged();
            }
        }
    }

    pub fn and(mut self, others: Self) -> Self {
        if self.is_empty() {
            return others;
        }
        others.0.into_iter().for_each(|state| self.add(state));
        self
    }

    /// Code that cannot be reached is judged all the same, in the states of `fallback`.
    pub fn or(self, fallback: &Self) -> Self {
        if self.is_empty() { fallback.clone() } else { self }
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        let mut changed = Self::default();
        for mut state in self.0 {
            change(&mut state);
            changed.add(state);
        }
        changed
    }

    pub fn merged(&self) -> Self {
        let merged = self.0.iter().cloned().reduce(|mut all, state| {
            all.absorb(&state);
            all
        });
        Self(merged.into_iter().collect())
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(vec![state])
    }
}

/// The states after a command, by its exit status.
#[derive(Default)]
pub struct Outcome {
    pub succeeded: States,
    pub failed: States,
}

impl Outcome {
    pub fn success(states: impl Into<States>) -> Self {
        Self { succeeded: states.into(), failed: States::default() }
    }

    pub fn either(states: impl Into<States>) -> Self {
        let states = states.into();
        Self { succeeded: states.clone(), failed: states }
    }

    pub fn and(self, other: Self) -> Self {
        Self { succeeded: self.succeeded.and(other.succeeded), failed: self.failed.and(other.failed) }
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        Self { succeeded: self.succeeded.map(&mut change), failed: self.failed.map(change) }
    }

    pub fn all(self) -> States {
        self.succeeded.and(self.failed)
    }
}
