//! One simple command: its words, assignments and redirections, and the function or alias that it may name.

use std::borrow::Cow;
use std::mem;
use std::rc::Rc;

use super::state::{Function, State, split_name};
use super::states::{Exits, States};
use super::walk::{Call, Walker};
use super::{builtins, zsh};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::syntax::{Flow, Redirect, Simple, Word, is_assignment, name_length};
use crate::shell::{Dialect, WrittenCommand, programs};

/// Variables whose value some program runs as a command.
#[rustfmt::skip]
const COMMAND_VARIABLES: [&str; 12] = [
    "EDITOR", "VISUAL", "PAGER", "MANPAGER", "PROMPT_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER",
    "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "KUBE_EDITOR", "RSYNC_RSH",
];
/// Variables whose value a shell expands again.
const EXPANDED_VARIABLES: [&str; 5] = ["PS0", "PS1", "PS4", "BASH_ENV", "ENV"];
/// Variables that are already exported and decide what later commands are.
const STEERING_VARIABLES: [&str; 5] = ["PATH", "HOME", "SHELL", "LD_PRELOAD", "LD_LIBRARY_PATH"];

impl Walker<'_> {
    pub fn simple(&mut self, simple: &Simple, state: State) -> Exits {
        let outer = (mem::take(&mut self.takes_defaults), mem::take(&mut self.met_default));
        let printed = self.printed_length();
        let mut exits = self.expand_and_run(simple, state.clone());
        if self.met_default {
            // Once more, as it runs where the variables behind `${x:-default}` are unset.
            self.takes_defaults = true;
            if let Some(output) = &mut self.output {
                output.truncate(printed);
            }
            exits = exits.and(self.perhaps(|walker| walker.expand_and_run(simple, state)));
        }
        (self.takes_defaults, self.met_default) = outer;
        exits
    }

    fn expand_and_run(&mut self, simple: &Simple, mut state: State) -> Exits {
        let (words, arrays) = self.expand_command(&simple.words, &mut state);
        if let Some(first) = simple.words.first() {
            self.run_alias(&first.written, simple.words.get(1..).unwrap_or_default(), &state);
        }
        let keeps_input = matches!(words.as_slice(), [name] if name == "exec");
        let feeds_program =
            !builtins::is_inert(&words) && words.first().is_some_and(|name| state.function(name).is_none());
        let mut input = None;
        let exits = self.redirected(&simple.redirects, feeds_program, state, |walker, mut state| {
            let mut shadowed = Vec::new();
            for assignment in &simple.assignments {
                let (text, array) = walker.expand_assignment(assignment, &mut state);
                let (name, _) = split_name(&text);
                shadowed.push((name.to_owned(), state.variable(name).cloned()));
                walker.assign(&text, &mut state);
                if let Some(array) = array {
                    state.set_array(name, &array.elements);
                }
                if !words.is_empty() {
                    state.export(name);
                }
            }
            input.clone_from(&walker.input);
            if walker.output.is_none() && words.first().is_some_and(|name| name.is_one_of(&["echo", "printf"])) {
                walker.note_printed_credentials(&simple.words, &state);
            }
            if walker.is_surface {
                let written = simple.assignments.iter().chain(&simple.words).map(|word| word.written.as_str());
                walker.note_written(written, walker.is_inert(simple, &words, &state), !words.is_empty());
            }
            let Some(name) = words.first() else {
                let is_plain = simple.assignments.iter().all(|word| !word.written.contains(['(', '`']));
                return if is_plain { Exits::success(state) } else { Exits::either(state) };
            };
            let mut exits = match state.function(name) {
                Some(function) => walker.call(&function, &words, state),
                None => walker.launch(&words, state),
            };
            for array in &arrays {
                exits = exits.map(|state| state.set_array(&array.name, &array.elements));
            }

            exits.map(|state| state.unshadow(&shadowed))
        });
        if keeps_input {
            self.input = input;
        }
        exits
    }

    /// Whether it does nothing that a rule needs to grant.
    fn is_inert(&self, simple: &Simple, words: &[TextBuf], state: &State) -> bool {
        let steers = |word: &Word| {
            let name = word.written.get(..name_length(&word.written)).unwrap_or_default();
            // zsh ties these arrays to what a name runs.
            let is_tied = self.dialect == Dialect::Zsh
                && ["path=(", "path+=(", "functions[", "commands[", "aliases["]
                    .iter()
                    .any(|start| word.written.starts_with(start));
            is_tied || STEERING_VARIABLES.contains(&name)
        };
        match words {
            [] => !simple.assignments.iter().any(steers),
            // A function's own commands are judged where they are written.
            [name, ..] if state.function(name).is_some() => true,
            // It only hands a heredoc on, as in `git commit -m "$(cat <<EOF …)"`.
            [name] if name == "cat" => {
                self.output.is_some() && matches!(simple.redirects.as_slice(), [Redirect { flow: Flow::Text, .. }])
            }
            _ => builtins::is_inert(words),
        }
    }

    /// For one of the line's own commands. If it `runs` anything, that is the next command to be noted.
    pub fn note_written<'w>(&mut self, words: impl Iterator<Item = &'w str>, is_inert: bool, runs: bool) {
        let words: Vec<_> = words.map(|word| self.mask.restore(word).to_string()).collect();
        if self.is_surface && self.budget.spend(words.iter().map(String::len).sum()).is_ok() {
            let command = if runs { Some(self.found.commands.len()) } else { None };
            self.found.written.push(WrittenCommand { words, is_inert, command });
        }
    }

    /// Carries out `name=value`, `name+=value` or `name[key]=value`, already expanded.
    pub fn assign(&mut self, assignment: &Text, state: &mut State) {
        if !is_assignment(&assignment.masked().0) {
            return;
        }
        let (name, rest) = split_name(assignment);
        let value = match (rest.strip_prefix('='), rest.strip_prefix("+=")) {
            (Some(value), _) => value.to_owned(),
            (_, Some(_)) if state.array(name).is_some() => Hole::Text.into(),
            (_, Some(more)) => text![state.value(name).unwrap_or_default(), more],
            (None, None) => {
                self.reevaluate(rest.before("]="), state);
                if self.dialect == Dialect::Zsh {
                    zsh::redefine(name, rest, state);
                }
                Hole::Text.into()
            }
        };
        if COMMAND_VARIABLES.contains(&name) && value.is_exact() {
            self.capture(|walker| walker.known_code(&value, state));
        } else if EXPANDED_VARIABLES.contains(&name) {
            self.reevaluate(&value, state);
        }
        if self.budget.spend(value.len()).is_ok() {
            state.set(name, &value);
        }
    }

    /// Whether aliases are on is not known, so the caller judges the command as written too.
    fn run_alias(&mut self, name: &str, arguments: &[Word], state: &State) {
        let Some(alias) = state.alias(name) else { return };
        if self.calls.iter().any(|call| call.name == *name) {
            return;
        }
        let code = Text::join(
            [Cow::Borrowed(alias)].into_iter().chain(arguments.iter().map(|word| self.mask.restore(&word.written))),
            " ",
        );
        self.calls.push(Call { name: name.into(), shadowed: Vec::new() });
        self.perhaps(|walker| walker.code(&code, state));
        self.calls.pop();
    }

    pub fn call(&mut self, function: &Function, words: &[TextBuf], state: State) -> Exits {
        let Some((name, arguments)) = words.split_first() else { return Exits::either(state) };
        // A child shell, or one that has unset the function, would run the program of that name.
        if name.as_str().and_then(programs::find).is_some() {
            self.capture(|walker| walker.launch(words, state.clone()));
        } else {
            self.note_command(words, &state);
        }
        if self.calls.iter().any(|call| call.name == *name) {
            self.doubt(|| format!("the function `{}` calls itself", name.as_text()));
            return Exits::either(state);
        }
        self.uncalled.remove(&Rc::as_ptr(&function.body));
        Exits::either(self.run_function(function, name, arguments, state))
    }

    pub fn run_function(
        &mut self,
        function: &Function,
        name: &Text,
        arguments: &[TextBuf],
        mut state: State,
    ) -> States {
        self.calls.push(Call { name: name.into(), shadowed: vec![("@".into(), state.variable("@").cloned())] });
        state.set_array("@", arguments);
        let outer = (mem::take(&mut self.jumped), mem::replace(&mut self.mask, function.mask));
        let after = self.round(&function.body, state.into());
        (self.jumped, self.mask) = outer;
        let shadowed = self.calls.pop().map(|call| call.shadowed).unwrap_or_default();
        after.map(|state| state.unshadow(&shadowed))
    }
}
