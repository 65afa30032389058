//! Another POSIX shell that a line starts, and the scripts that the line itself provides.

use std::mem;
use std::rc::Rc;

use super::state::State;
use super::states::Exits;
use super::walk::Walker;
use crate::pattern::{Hole, Text, TextBuf};
use crate::shell::{Access, Dialect};

impl Walker<'_> {
    /// `sh`, `bash` and their like.
    pub fn shell_program(&mut self, name: &Text, arguments: &[TextBuf], index: usize, state: &State) {
        let dialect = if name == "zsh" { Dialect::Zsh } else { Dialect::Bash };
        let outer = mem::replace(&mut self.dialect, dialect);
        self.shell(arguments, index, state);
        // `sh` may be dash, to which `x+=y` is a command and no assignment.
        if name.is_one_of(&["sh", "dash", "ash"]) && arguments.iter().any(|word| word.contains("+=")) {
            let unassigned: Vec<_> = arguments.iter().map(|word| word.replace("+=", "+")).collect();
            self.capture(|walker| walker.shell(&unassigned, index, state));
        }
        self.dialect = outer;
    }

    fn shell(&mut self, arguments: &[TextBuf], index: usize, state: &State) {
        let (mut rest, mut letters) = (arguments, TextBuf::default());
        while let [option, after @ ..] = rest
            && option.starts_with(['-', '+'])
        {
            rest = after;
            let values = match option.as_str() {
                Some("-" | "--") => break,
                Some("--version" | "--help") => return self.print(Hole::Text),
                Some("--rcfile" | "--init-file") => 1,
                Some("--command") => {
                    letters.push("c");
                    0
                }
                _ if option.starts_with("--") => 0,
                _ => {
                    letters.push(option);
                    option.count(['o', 'O'])
                }
            };
            rest = rest.get(values..).unwrap_or_default();
        }
        let mut child = state.child();
        let positionals = |skipped: usize| rest.get(skipped..).unwrap_or_default();
        match rest.first() {
            Some(code) if letters.contains('c') || !letters.is_exact() => {
                child.set_array("@", positionals(2));
                child.set("0", rest.get(1).map_or(Text::new("sh"), TextBuf::as_text));
                self.code(code, &child);
            }
            Some(path) if !letters.contains('s') => {
                child.set_array("@", positionals(1));
                self.note_access(path, Access::Read, false, Some(index), state);
                if path.is_exact() && letters != *"-n" {
                    self.note_command(rest, state);
                }
                if path.has_only(Hole::ARBITRARY) && rest.iter().skip(1).any(|word| word.contains(' ')) {
                    self.doubt(|| "an unknown word may be the shell's `-c`".into());
                }
                if letters == *"-n" || self.run_file(path, &child).is_none() {
                    self.print(Hole::Text);
                }
            }
            _ if letters == *"-n" => {}
            _ => {
                child.set_array("@", positionals(0));
                self.run_file(Text::new("-"), &child);
            }
        }
    }

    /// Runs a script, if the line itself provides it. `-` is standard input.
    pub fn run_file(&mut self, path: &Text, state: &State) -> Option<Exits> {
        let script = self.content(path, state)?;
        let is_input = self.input.as_ref().is_some_and(|input| Rc::ptr_eq(input, &script));
        let input = if is_input { mem::take(&mut self.input) } else { self.input.clone() };
        // A script that runs itself is followed once.
        let stored = self.stored.extract_if(.., |_, content| Rc::ptr_eq(content, &script)).next();
        let exits = self.code(&script, state);
        self.stored.extend(stored);
        self.input = input;
        Some(exits)
    }
}

pub fn is_shell_script(text: &Text) -> bool {
    text.lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .is_none_or(|line| line.split([' ', '/']).any(|word| word.ends_with("sh")))
}
