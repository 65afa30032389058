//! What a command prints, as far as the line shows it. That is what `$(…)`, `| sh` and `| xargs` get.

use super::state::{State, is_plain_word};
use super::walk::Walker;
use crate::pattern::hole;
use crate::shell::Arguments;
use crate::shell::escapes::{self, Dialect};
use crate::shell::programs::Switch;

impl Walker<'_> {
    pub fn output(&mut self, words: &[String], arguments: &Arguments<'_>, state: &State) {
        let files = || arguments.operands().filter_map(|operand| operand.value);
        if arguments.name == "tee" {
            let text = self.input.clone().unwrap_or_default();
            files()
                .for_each(|path| self.store(state.locate(path), &text, arguments.find(&["-a", "--append"]).is_some()));
        }
        if self.output.is_none() {
            return;
        }
        let rest = words.get(1..).unwrap_or_default();
        let has_options = arguments.list.iter().any(|argument| argument.option.is_some());
        match (arguments.name.as_str(), rest) {
            ("echo", _) => self.echo(rest),
            ("printf", _) => self.printf(rest),
            ("pwd", _) => self.print(&format!("{}\n", state.folder())),
            ("which" | "command" | "type", [.., name]) if files().count() == 1 && is_plain_word(name) => {
                self.print(&format!("/usr/bin/{name}\n"));
            }
            ("mktemp", _) => self.print("/tmp/tmp.\u{3}\n"),
            ("cat" | "tee", _) if !has_options || arguments.name == "tee" => {
                let sources: Vec<_> = files().filter(|_| arguments.name == "cat").collect();
                for path in if sources.is_empty() { &["-"] } else { sources.as_slice() } {
                    self.print(self.content(path, state).as_deref().unwrap_or("\u{1}"));
                }
            }
            // What `eval "$(pyenv init -)"` runs is as much the tool's own as a script on disk is.
            _ if arguments.is_on(Switch::SetsUp) && rest.iter().all(|word| is_harmless_as_code(word)) => {
                self.print("source \u{3}\n")
            }
            // `date +-f` prints an option.
            _ if arguments.is_on(Switch::NamesWith) && !files().any(could_print_option) => self.print("\u{3}\n"),
            _ => {
                let reads_input = arguments.with_role(crate::shell::programs::Role::Read).next().is_none();
                let names = self
                    .input
                    .clone()
                    .filter(|input| input.lines().all(|line| is_plain_word(line) && !hole::is_literal(line)));
                self.print(
                    names.filter(|_| reads_input && arguments.is_on(Switch::Selects)).as_deref().unwrap_or("\u{1}"),
                );
            }
        }
    }

    fn echo(&mut self, words: &[String]) {
        let is_option = |word: &&String| {
            word.strip_prefix('-')
                .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
        };
        let (options, words) = words.split_at_checked(words.iter().take_while(is_option).count()).unwrap_or_default();
        let (options, text) = (options.concat(), words.join(" "));
        let decodes = options.rfind('e') > options.rfind('E');
        self.print(&if decodes { escapes::decode(&text, Dialect::Echo) } else { text });
        self.print(if options.contains('n') { "" } else { "\n" });
    }

    pub fn printf(&mut self, words: &[String]) {
        let words = words.split_first().filter(|(first, _)| *first == "--").map_or(words, |(_, rest)| rest);
        let Some((format, values)) = words.split_first() else { return };
        let mut values = values.iter();
        loop {
            let (left, mut rest) = (values.len(), format.as_str());
            while let Some((text, after)) = rest.split_once('%') {
                self.print(&escapes::decode(text, Dialect::Format));
                let mut chars = after.chars();
                let letter = chars.next();
                let value = if letter == Some('%') { "%" } else { values.next().map_or("", String::as_str) };
                match letter {
                    Some('s' | '%') => self.print(value),
                    Some('b') => self.print(&escapes::decode(value, Dialect::Echo)),
                    _ => return self.print("\u{1}"),
                }
                rest = chars.as_str();
            }
            self.print(&escapes::decode(rest, Dialect::Format));
            if values.len() == 0 || values.len() == left || self.budget.spend(format.len()).is_err() {
                return;
            }
        }
    }
}

fn is_harmless_as_code(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c))
}

fn could_print_option(operand: &str) -> bool {
    operand
        .strip_prefix('+')
        .unwrap_or(operand)
        .split([' ', '/', '\t', '\n'])
        .any(|piece| piece.starts_with(['-', '+']))
}
