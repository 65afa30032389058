//! `cmd /c …`. Its built-in commands are judged as the cmdlets that do the same.

use std::mem;

use super::as_path;
use super::cmd_loop::LoopHead;
use super::cmd_text::{commands, split, with_variables};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::eval::state::State;
use crate::shell::eval::walk::Walker;
use crate::shell::eval::words::with_wildcards;
use crate::shell::{Access, Dialect};

/// PowerShell has an alias of each of these names.
const FILE_COMMANDS: [&str; 15] = [
    "rd", "rmdir", "del", "erase", "copy", "move", "ren", "type", "dir", "cd", "chdir", "pushd", "popd", "md", "mkdir",
];

impl Walker<'_> {
    pub fn cmd_program(&mut self, arguments: &[TextBuf], state: &State) {
        let is_start = |word: &TextBuf| {
            word.starts_with('/') && word.trim_start_matches('/').to_ascii_lowercase().is_one_of(&["c", "k", "r"])
        };
        let line = match arguments.iter().position(is_start).and_then(|at| arguments.get(at + 1..)) {
            Some([line]) => line.clone(),
            // The caller's shell quotes each word that has a blank.
            Some(words) => Text::join(
                words.iter().map(|word| if word.contains(' ') { text!["\"", word, "\""] } else { word.clone() }),
                " ",
            ),
            None => self.input.as_deref().cloned().unwrap_or_default(),
        };
        let outer = (mem::replace(&mut self.dialect, Dialect::PowerShell), self.input.take());
        if self.budget.spend(line.len()).is_ok() {
            self.cmd_commands(&commands(&line), state.child());
        }
        (self.dialect, self.input) = outer;
        self.print(Hole::Text);
    }

    pub(super) fn cmd_commands(&mut self, mut commands: &[TextBuf], mut state: State) {
        while let [command, rest @ ..] = commands {
            if let Some(head) = LoopHead::of(command)
                && let [set, body @ ..] = rest
            {
                return self.cmd_loop(&head, set, body, state);
            }
            let command = with_variables(command, &state);
            state = self.capture(|walker| walker.cmd_command(&command, state.clone())).0;
            commands = rest;
        }
    }

    fn cmd_command(&mut self, command: &Text, mut state: State) -> State {
        let (mut words, mut pieces) = (Vec::new(), split(command).into_iter());
        while let Some(piece) = pieces.next() {
            match piece.as_str() {
                Some(arrow @ (">" | "<")) => {
                    let access = if arrow == ">" { Access::Edit } else { Access::Read };
                    let file = pieces.find(|next| next != ">").unwrap_or_default();
                    self.note_access(&as_path(&file), access, false, None, &state);
                }
                _ => words.push(with_wildcards(&as_path(&piece), &state)),
            }
        }
        let words = with_switches_apart(without_keywords(&words));
        let Some((first, rest)) = words.split_first() else { return state };
        let is_switch = |word: &&TextBuf| {
            word.starts_with('/') && word.split('/').all(|letters| letters.before(':').len() <= 2) && word.len() > 1
        };
        let name = first.trim_start_matches('@').to_ascii_lowercase();
        let cmdlet = match name.as_str().unwrap_or_default() {
            builtin if FILE_COMMANDS.contains(&builtin) => name,
            "rename" => "ren".into(),
            "echo" | "rem" | "" if name.is_exact() => return state,
            "set" => {
                if let Some((name, value)) = Text::join(rest, " ").split_once('=')
                    && let Some(name) = name.as_str()
                {
                    state.set(&name.to_uppercase(), value);
                    state.export(&name.to_uppercase());
                }
                return state;
            }
            _ => {
                self.launch(&[&[first.trim_start_matches('@').into()], rest].concat(), state.clone());
                return state;
            }
        };
        let mut words = vec![cmdlet];
        if rest.iter().filter(is_switch).any(|switch| switch.split('/').any(|letter| letter.is_one_of(&["s", "S"]))) {
            words.push("-Recurse".into());
        }
        words.extend(rest.iter().filter(|word| !is_switch(word)).cloned());
        self.run_words(words, state.clone()).succeeded.into_one().unwrap_or(state)
    }
}

/// A built-in command needs no blank before its switches, as in `rd/s/q`.
fn with_switches_apart(words: &[TextBuf]) -> Vec<TextBuf> {
    match words {
        [first, rest @ ..]
            if let Some((name, switches)) = first.split_once('/')
                && name.to_ascii_lowercase().is_one_of(&FILE_COMMANDS) =>
        {
            [&[name.into(), text!["/", switches]], rest].concat()
        }
        _ => words.to_vec(),
    }
}

/// The command after `if exist x`, a loop's `do`, `call` and `start`.
fn without_keywords(mut words: &[TextBuf]) -> &[TextBuf] {
    while let [first, rest @ ..] = words {
        let is = |word: &TextBuf, names: &[&str]| word.to_ascii_lowercase().is_one_of(names);
        let skipped = match first.trim_start_matches('@').to_ascii_lowercase().as_str() {
            Some("call" | "do" | "else") => 0,
            Some("start") => {
                rest.iter().take_while(|word| word.is_empty() || word.starts_with('/') && word.count('/') == 1).count()
            }
            Some("if") => {
                let flags = rest.iter().take_while(|word| is(word, &["not", "/i"])).count();
                flags
                    + match rest.get(flags..).unwrap_or_default() {
                        [test, ..] if is(test, &["exist", "defined", "errorlevel"]) => 2,
                        [_, operator, ..] if is(operator, &["==", "equ", "neq", "lss", "leq", "gtr", "geq"]) => 3,
                        _ => 1,
                    }
            }
            _ => break,
        };
        words = rest.get(skipped..).unwrap_or_default();
    }
    words
}
