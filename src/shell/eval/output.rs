//! What a command prints, as far as the line shows it. That is what `$(…)`, `| sh` and `| xargs` get.

use std::rc::Rc;

use super::state::{State, temporary_folder};
use super::value::is_plain_word;
use super::walk::Walker;
use crate::pattern::{Hole, Symbol, Text, TextBuf, text};
use crate::shell::escapes::{self, Reader};
use crate::shell::programs::{Role, Switch};
use crate::shell::{Arguments, Dialect};

impl Walker<'_> {
    pub fn output(&mut self, words: &[TextBuf], arguments: &Arguments<'_>, state: &State) {
        let files = || arguments.operand_values();
        if arguments.name == *"tee" {
            let text = self.input.clone().unwrap_or_default();
            files().for_each(|path| self.store(state.locate(path), &text, arguments.has(&["-a", "--append"])));
        }
        if self.output.is_none() {
            return;
        }
        let rest = words.get(1..).unwrap_or_default();
        let has_options = arguments.list.iter().any(|argument| argument.option.is_some());
        match (arguments.name.as_str().unwrap_or_default(), rest) {
            ("echo", _) => self.echo(rest),
            ("print", [end, words @ ..]) if self.dialect == Dialect::Zsh && end.is_one_of(&["-", "--"]) => {
                self.echo(words)
            }
            ("print", _) if self.dialect == Dialect::Zsh && !has_options => self.echo(rest),
            ("printf", _) => self.printf(rest),
            ("pwd", _) => self.print(text![state.folder(), "\n"]),
            ("which" | "command" | "type", [.., name]) if files().count() == 1 && is_plain_word(name) => {
                self.print(text!["/usr/bin/", name, "\n"]);
            }
            // Either spelling of a path is judged as the same file.
            ("cygpath" | "wslpath", [.., path]) if files().count() == 1 => self.print(text![path, "\n"]),
            ("mktemp", _) => self.print(text![temporary_folder(), "\n"]),
            ("cat", _) if !has_options && files().next().is_some() => {
                files().for_each(|path| self.print_if_known(self.content(path, state)));
            }
            ("cat", _) if !has_options => self.print_if_known(self.input.clone()),
            ("tee", _) => self.print_if_known(self.input.clone()),
            // What `eval "$(pyenv init -)"` runs is as much the tool's own as a script on disk is.
            _ if arguments.is_on(Switch::SetsUp) && rest.iter().all(|word| is_harmless_as_code(word)) => {
                self.print(text!["source ", Hole::Name, "\n"])
            }
            // `date +-f` prints an option.
            _ if arguments.is_on(Switch::NamesWith) && !files().any(could_print_option) => {
                self.print(text![Hole::Name, "\n"])
            }
            // A filter of names that `find` found leaves such names.
            _ if arguments.is_on(Switch::Selects) && !arguments.has_role(Role::Read) => {
                let has_names = |input: &Rc<TextBuf>| input.lines().all(|line| is_plain_word(line) && !line.is_exact());
                self.print_if_known(self.input.clone().filter(has_names));
            }
            _ => self.print(Hole::Text),
        }
    }

    fn print_if_known(&mut self, text: Option<Rc<TextBuf>>) {
        self.print(text.as_deref().map_or(Hole::Text.as_text(), TextBuf::as_text));
    }

    fn echo(&mut self, words: &[TextBuf]) {
        let is_option = |word: &&TextBuf| {
            word.strip_prefix('-').is_some_and(|letters| !letters.is_empty() && letters.has_only(['n', 'e', 'E']))
        };
        let (options, words) = words.split_at_checked(words.iter().take_while(is_option).count()).unwrap_or_default();
        let (options, text) = (Text::join(options, ""), Text::join(words, " "));
        let decodes = options.after_last('E').contains('e') || self.dialect == Dialect::Zsh && !options.contains('E');
        self.print(&if decodes { decode(&text, Reader::Echo) } else { text });
        self.print(if options.contains('n') { "" } else { "\n" });
    }

    pub fn printf(&mut self, words: &[TextBuf]) {
        let words = words.split_first().filter(|(first, _)| *first == "--").map_or(words, |(_, rest)| rest);
        let Some((format, values)) = words.split_first() else { return };
        let mut values = values.iter();
        loop {
            let (left, mut rest) = (values.len(), format.as_text());
            while let Some((text, after)) = rest.split_once('%') {
                self.print(decode(text, Reader::Format));
                let mut next_value = || values.next().map(TextBuf::as_text).unwrap_or_default();
                match after.symbols().next() {
                    Some(Symbol::Char('%')) => self.print("%"),
                    Some(Symbol::Char('s')) => self.print(next_value()),
                    Some(Symbol::Char('b')) => self.print(decode(next_value(), Reader::Echo)),
                    _ => return self.print(Hole::Text),
                }
                rest = after.strip_prefix(['%', 's', 'b']).unwrap_or_default();
            }
            self.print(decode(rest, Reader::Format));
            if values.len() == 0 || values.len() == left || self.budget.spend(format.len()).is_err() {
                return;
            }
        }
    }
}

fn decode(text: &Text, reader: Reader) -> TextBuf {
    let (text, mask) = text.masked();
    mask.restore(&escapes::decode(&text, reader)).into_owned()
}

fn is_harmless_as_code(word: &Text) -> bool {
    word.has_only(|c: char| c.is_ascii_alphanumeric() || "-_./=".contains(c))
}

fn could_print_option(operand: &Text) -> bool {
    operand
        .strip_prefix('+')
        .unwrap_or(operand)
        .split([' ', '/', '\t', '\n'])
        .any(|piece| piece.starts_with(['-', '+']))
}
