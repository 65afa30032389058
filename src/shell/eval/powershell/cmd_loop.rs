//! cmd's `for %f in (set) do …`.

use super::as_path;
use super::cmd_text::{commands, split, with_variables};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::Access;
use crate::shell::eval::state::State;
use crate::shell::eval::walk::Walker;

/// What stands before the set.
pub struct LoopHead {
    /// As `%f`.
    variable: String,
    kind: Kind,
}

enum Kind {
    Names,
    /// `/r`: the names at any depth of this folder.
    NamesBelow(TextBuf),
    /// `/l`
    Numbers,
    /// `/f`: the lines of files, of a text or of a command's output.
    Lines,
}

impl LoopHead {
    pub fn of(command: &Text) -> Option<Self> {
        let is = |word: &TextBuf, name: &str| word.trim_start_matches('@').to_ascii_lowercase() == *name;
        let words = split(command);
        let start = words.iter().position(|word| is(word, "for"))?;
        let [options @ .., variable, last] = words.get(start + 1..)? else { return None };
        if !is(last, "in") || !variable.starts_with('%') {
            return None;
        }
        let has = |switch| options.iter().any(|option| is(option, switch));
        let kind = if has("/f") {
            Kind::Lines
        } else if has("/l") {
            Kind::Numbers
        } else if has("/r") {
            let folder = options.iter().find(|option| !is(option, "/r") && !is(option, "/d"));
            Kind::NamesBelow(folder.cloned().unwrap_or_else(|| ".".into()))
        } else {
            Kind::Names
        };
        Some(Self { variable: format!("%{}", variable.trim_start_matches('%')), kind })
    }
}

impl Walker<'_> {
    /// The body is taken to be all the rest of the line, as it is where it has no brackets.
    pub(super) fn cmd_loop(&mut self, head: &LoopHead, set: &Text, body: &[TextBuf], mut state: State) {
        let Ok(_level) = self.budget.descend() else { return };
        let set = with_variables(set, &state);
        let names = split(&set.replace(',', " "));
        let mut items = match &head.kind {
            Kind::Names => names,
            Kind::NamesBelow(folder) => {
                let folder = with_variables(folder, &state);
                names.iter().map(|name| text![folder, "/", Text::ANY_DEPTH, "/", name]).collect()
            }
            Kind::Numbers => Vec::new(),
            Kind::Lines => {
                self.note_line_sources(&set, &state);
                Vec::new()
            }
        };
        if items.is_empty() {
            items.push(Hole::Name.into());
        }
        for item in items {
            if self.budget.spend(body.iter().map(|command| command.len() + item.len()).sum()).is_err() {
                return;
            }
            state.set(&head.variable, &item);
            self.cmd_commands(body, state.clone());
        }
    }

    /// A command is in single quotes or backticks. Anything else may name files.
    fn note_line_sources(&mut self, set: &Text, state: &State) {
        match set.trim_start_matches(' ').strip_prefix(['\'', '`']) {
            Some(line) => self.cmd_commands(&commands(line.trim_end_matches(['\'', '`', ' '])), state.child()),
            None => {
                for file in split(set) {
                    self.note_access(&as_path(&file), Access::Read, false, None, state);
                }
            }
        }
    }
}
