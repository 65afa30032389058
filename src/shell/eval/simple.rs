//! One simple command: its words, assignments and redirections, and the function or alias that it may name.

use std::mem;
use std::rc::Rc;

use super::builtins;
use super::state::{ELEMENT_END, Outcome, State};
use super::walk::{Call, Walker};
use crate::pattern::hole;
use crate::shell::syntax::{Flow, Node, Redirect, Simple, Word, is_assignment, name_length};
use crate::shell::{Access, Written, programs};

/// Variables whose value some program runs as a command.
const COMMAND_VARIABLES: &str = "EDITOR VISUAL PAGER MANPAGER PROMPT_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER \
    GIT_SSH_COMMAND GIT_EXTERNAL_DIFF KUBE_EDITOR RSYNC_RSH";
/// Variables whose value a shell expands again.
const EXPANDED_VARIABLES: [&str; 5] = ["PS0", "PS1", "PS4", "BASH_ENV", "ENV"];
/// Variables that are already exported and decide what later commands are.
const STEERING_VARIABLES: [&str; 5] = ["PATH", "HOME", "SHELL", "LD_PRELOAD", "LD_LIBRARY_PATH"];

/// Adding to a file copies what is remembered of it. Past this length, that part becomes unknown.
const MAX_APPENDED_TO: usize = 16 << 10;

impl Walker<'_> {
    pub fn simple(&mut self, simple: &Simple, state: State) -> Outcome {
        let outer = (mem::take(&mut self.takes_defaults), mem::take(&mut self.met_default));
        let printed = self.output.as_ref().map_or(0, String::len);
        let mut outcome = self.expand_and_run(simple, state.clone());
        if self.met_default {
            // Once more, as it runs where the variables behind `${x:-default}` are unset.
            self.takes_defaults = true;
            if let Some(output) = &mut self.output {
                output.truncate(printed);
            }
            outcome = outcome.and(self.perhaps(|walker| walker.expand_and_run(simple, state)));
        }
        (self.takes_defaults, self.met_default) = outer;
        outcome
    }

    fn expand_and_run(&mut self, simple: &Simple, mut state: State) -> Outcome {
        let words = self.expand_command(&simple.words, &mut state);
        if let Some(first) = simple.words.first() {
            self.run_alias(&first.written, simple.words.get(1..).unwrap_or_default(), &state);
        }
        let keeps_input = words == ["exec"];
        let mut input = None;
        let outcome = self.redirected(&simple.redirects, state, |walker, mut state| {
            let mut shadowed = Vec::new();
            for assignment in &simple.assignments {
                let text = walker.expand_text(&assignment.parts, &mut state);
                let name = text.get(..name_length(&text)).unwrap_or_default();
                shadowed.push((name.to_owned(), state.variable(name).cloned()));
                walker.assign(&text, &mut state);
                if !words.is_empty() {
                    state.export(name);
                }
            }
            input.clone_from(&walker.input);
            walker.note_written(simple, &words, &state);
            let Some(name) = words.first() else {
                let is_plain = simple.assignments.iter().all(|word| !word.written.contains(['(', '`']));
                return if is_plain { Outcome::success(state) } else { Outcome::either(state) };
            };
            let outcome = match state.function(name) {
                Some(body) => walker.call(&body, &words, state),
                None => walker.launch(&words, state),
            };
            if shadowed.is_empty() {
                return outcome;
            }
            outcome.map(|state| shadowed.iter().rev().for_each(|(name, old)| state.restore(name, old.clone())))
        });
        if keeps_input {
            self.input = input;
        }
        outcome
    }

    fn note_written(&mut self, simple: &Simple, words: &[String], state: &State) {
        if !self.is_surface {
            return;
        }
        let steers = |word: &Word| {
            STEERING_VARIABLES.contains(&word.written.get(..name_length(&word.written)).unwrap_or_default())
        };
        let is_inert = match words {
            [] => !simple.assignments.iter().any(steers),
            // A function's own commands are judged where they are written.
            [name, ..] if state.function(name).is_some() => true,
            // It only hands a heredoc on, as in `git commit -m "$(cat <<EOF …)"`.
            [name] if name == "cat" => {
                self.output.is_some() && matches!(simple.redirects.as_slice(), [Redirect { flow: Flow::Text, .. }])
            }
            _ => builtins::is_inert(words),
        };
        let written: Vec<_> = simple.assignments.iter().chain(&simple.words).map(|word| word.written.clone()).collect();
        if self.budget.spend(written.iter().map(String::len).sum()).is_ok() {
            let command = (!words.is_empty()).then_some(self.found.commands.len());
            self.found.written.push(Written { words: written, is_inert, command });
        }
    }

    /// Carries out `name=value`, `name+=value` or `name[key]=value`, already expanded.
    pub fn assign(&mut self, assignment: &str, state: &mut State) {
        let Some((name, rest)) =
            assignment.split_at_checked(name_length(assignment)).filter(|_| is_assignment(assignment))
        else {
            return;
        };
        let value = if let Some(value) = rest.strip_prefix('=') {
            value.to_owned()
        } else if let Some(more) = rest.strip_prefix("+=") {
            let old = state.value(name).unwrap_or_default();
            match (old.strip_suffix(ELEMENT_END), more.ends_with(ELEMENT_END)) {
                (Some(_), false) => hole::TEXT.to_string(),
                (None, true) if !old.is_empty() => format!("{old}{ELEMENT_END}{more}"),
                _ => [old, more].concat(),
            }
        } else {
            self.reevaluate(rest.split_once("]=").map_or(rest, |(key, _)| key), state);
            hole::TEXT.to_string()
        };
        if COMMAND_VARIABLES.contains(name)
            && COMMAND_VARIABLES.split(' ').any(|known| known == name)
            && hole::is_literal(&value)
        {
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
        let Some(alias) = state.alias(name).filter(|_| self.calls.iter().all(|call| call.name != name)) else { return };
        let code = arguments.iter().fold(alias.to_owned(), |code, word| code + " " + &word.written);
        self.calls.push(Call { name: name.to_owned(), shadowed: Vec::new() });
        self.perhaps(|walker| walker.code(&code, state));
        self.calls.pop();
    }

    fn call(&mut self, body: &Rc<Node>, words: &[String], mut state: State) -> Outcome {
        let Some((name, arguments)) = words.split_first() else { return Outcome::either(state) };
        // A child shell, or one that has unset the function, would run the program of that name.
        if programs::find(name).is_some() {
            self.capture(|walker| walker.launch(words, state.clone()));
        } else {
            self.note_command(words);
        }
        if self.calls.iter().any(|call| call.name == *name) {
            self.doubt(|| format!("the function `{name}` calls itself"));
            return Outcome::either(state);
        }
        self.uncalled.remove(&Rc::as_ptr(body));
        self.calls.push(Call { name: name.clone(), shadowed: vec![("@".into(), state.variable("@").cloned())] });
        state.set("@", &array(arguments));
        let outer = mem::take(&mut self.jumped);
        let after = self.round(body, state.into());
        self.jumped = outer;
        let shadowed = self.calls.pop().map(|call| call.shadowed).unwrap_or_default();
        Outcome::either(
            after.map(|state| shadowed.iter().rev().for_each(|(name, old)| state.restore(name, old.clone()))),
        )
    }

    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        run: impl FnOnce(&mut Self, State) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return run(self, state);
        }
        let mut input = self.input.clone();
        // Where standard output goes, if not where it went before: a file and whether it is added to.
        let mut destination = None;
        let mut is_mixed = false;
        for Redirect { descriptor, flow, target } in redirects {
            let (feeds, drains) = (descriptor.unwrap_or(0) == 0, descriptor.unwrap_or(1) == 1);
            if *flow == Flow::Text {
                let text = Rc::from(self.expand_text(target, &mut state));
                match descriptor.filter(|_| !feeds) {
                    Some(number) => drop(self.stored.insert(format!("/dev/fd/{number}"), text)),
                    None => input = Some(text),
                }
                continue;
            }
            for path in self.expand_parts(target, &mut state) {
                let is_descriptor = path.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                match flow {
                    Flow::CopyInput if feeds => input = Some(hole::TEXT.to_string().into()),
                    Flow::CopyInput | Flow::Text => {}
                    Flow::CopyOutput if is_descriptor => is_mixed |= drains,
                    Flow::Read | Flow::ReadWrite => {
                        self.touch(
                            &path,
                            if *flow == Flow::Read { Access::Read } else { Access::Edit },
                            false,
                            None,
                            &state,
                        );
                        input = if feeds { self.content(&path, &state) } else { input };
                    }
                    Flow::Write | Flow::Append | Flow::CopyOutput => {
                        self.touch(&path, Access::Edit, false, None, &state);
                        is_mixed |= drains && path.starts_with("/dev/") && path != "/dev/null";
                        destination =
                            if drains { Some((state.locate(&path), *flow == Flow::Append)) } else { destination };
                    }
                }
            }
        }
        let outer = mem::replace(&mut self.input, input);
        let outcome = if is_mixed {
            self.perhaps(|walker| run(walker, state))
        } else if let Some((path, appends)) = destination {
            let (outcome, text) = self.capture(|walker| run(walker, state));
            self.store(path, &text, appends);
            outcome
        } else {
            run(self, state)
        };
        self.input = outer;
        outcome
    }

    /// Remembers what was written to a file, in case the line goes on to run it.
    pub fn store(&mut self, path: String, text: &str, appends: bool) {
        let path = path.replace("/./", "/");
        let before = self.stored.get(&path).filter(|_| appends).map_or("", |before| before);
        let before = if before.len() > MAX_APPENDED_TO { "\u{1}\n" } else { before };
        if self.budget.spend(before.len() / 16 + text.len()).is_ok() && path != "/dev/null" {
            let content = [before, text].concat().into();
            self.stored.insert(path, content);
        }
    }

    /// What a file holds, if the line itself provides that.
    pub fn content(&self, path: &str, state: &State) -> Option<Rc<str>> {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => self.input.clone(),
            _ if self.stored.is_empty() => None,
            _ => {
                let content = self.stored.get(&state.locate(path).replace("/./", "/"))?;
                // A file that some program filled is like any other on disk.
                let is_known = path.starts_with("/dev/fd/") || !content.chars().all(hole::is_hole);
                is_known.then(|| content.clone())
            }
        }
    }
}

/// The value of an array with these elements.
pub fn array(elements: &[String]) -> String {
    elements.iter().flat_map(|element| [element, "\0"]).collect()
}
