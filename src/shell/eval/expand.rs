//! Expands words as bash does, and follows the commands that their substitutions run.

use std::mem;
use std::rc::Rc;

use super::state::{State, split_name};
use super::walk::Walker;
use super::words::with_wildcards;
use super::{braces, builtins};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::Dialect;
use crate::shell::syntax::{self, Part, Word, is_assignment, is_name, name_length};

/// How the result of an expansion is treated.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    /// Split into words, with wildcards live.
    Bare,
    /// The operand of an unquoted `${x:-a b}`, whose own text is split too.
    Operand,
    Quoted,
}

/// The words that an expansion has made so far.
#[derive(Default)]
pub struct Fields {
    done: Vec<TextBuf>,
    /// `None` between words, where an empty expansion makes none.
    current: Option<TextBuf>,
    /// The elements of the last `(a b)`.
    array: Option<Vec<TextBuf>>,
}

/// What `name=(a b)` or `name+=(a b)` leaves in the variable.
pub struct Array {
    pub name: String,
    pub elements: Vec<TextBuf>,
}

impl Fields {
    pub fn push(&mut self, text: impl AsRef<Text>) {
        self.current.get_or_insert_default().push(text);
    }

    pub fn end_word(&mut self) {
        self.done.extend(self.current.take());
    }

    pub fn push_value(&mut self, value: &Text, quoting: Quoting, state: &State) {
        if quoting == Quoting::Quoted {
            return self.push(value);
        }
        let separators = state.value("IFS").unwrap_or(Text::new(" \t\n"));
        if !separators.is_exact() {
            return self.push(Hole::Words);
        }
        for (at, piece) in value.split(|c: char| separators.contains(c)).enumerate() {
            if at > 0 {
                self.end_word();
            }
            if !piece.is_empty() {
                self.push(with_wildcards(piece, state).replace(Hole::Text, Hole::Words));
            }
        }
    }

    fn finish(mut self) -> Vec<TextBuf> {
        self.end_word();
        self.done
    }
}

impl Walker<'_> {
    /// A command's words. The operands of `export` and its like are assignments, which are not split.
    pub fn expand_command(&mut self, words: &[Word], state: &mut State) -> (Vec<TextBuf>, Vec<Array>) {
        if !words.first().is_some_and(|first| builtins::DECLARING.contains(&first.written.as_str())) {
            return (self.expand_words(words, state), Vec::new());
        }
        let (mut expanded, mut arrays) = (Vec::new(), Vec::new());
        for word in words {
            if is_assignment(&word.written) {
                let (text, array) = self.expand_assignment(word, state);
                expanded.push(text);
                arrays.extend(array);
            } else {
                expanded.extend(self.expand_parts(&word.parts, state));
            }
        }
        (expanded, arrays)
    }

    /// Its text, and the array that it makes, if it makes one.
    pub fn expand_assignment(&mut self, word: &Word, state: &mut State) -> (TextBuf, Option<Array>) {
        let mut fields = Fields::default();
        self.expand(&word.parts, Quoting::Quoted, state, &mut fields);
        let (array, text) = (fields.array.take(), Text::join(fields.finish(), " "));
        let Some(mut elements) = array else { return (text, None) };
        let (name, rest) = split_name(&text);
        if rest.starts_with("+=") {
            let scalar = state.value(name).map(Text::to_owned);
            elements = [state.array(name).unwrap_or(scalar.as_slice()), &elements].concat();
        }
        let size = elements.iter().map(|element| element.len() + 1).sum();
        let array = self.budget.spend(size).ok().map(|()| Array { name: name.to_owned(), elements });
        (text, array)
    }

    pub fn expand_words(&mut self, words: &[Word], state: &mut State) -> Vec<TextBuf> {
        words.iter().flat_map(|word| self.expand_parts(&word.parts, state)).collect()
    }

    /// The words that one word makes.
    pub fn expand_parts(&mut self, parts: &[Part], state: &mut State) -> Vec<TextBuf> {
        let regrouped = if self.dialect == Dialect::Zsh { braces::with_groups_as_braces(parts) } else { None };
        let parts = regrouped.as_deref().unwrap_or(parts);
        let mut fields = Fields::default();
        if !braces::has_braces(parts) {
            self.expand(parts, Quoting::Bare, state, &mut fields);
            return fields.finish();
        }
        for parts in braces::expand(parts, self.budget).unwrap_or_default() {
            self.expand(&parts, Quoting::Bare, state, &mut fields);
            fields.end_word();
        }
        fields.finish()
    }

    /// As one string, with no splitting and no wildcards: an assignment, a heredoc.
    pub fn expand_text(&mut self, parts: &[Part], state: &mut State) -> TextBuf {
        let mut fields = Fields::default();
        self.expand(parts, Quoting::Quoted, state, &mut fields);
        Text::join(fields.finish(), " ")
    }

    pub fn expand(&mut self, parts: &[Part], quoting: Quoting, state: &mut State, fields: &mut Fields) {
        let Ok(_level) = self.budget.descend() else { return };
        for (at, part) in parts.iter().enumerate() {
            let size =
                if let Part::Bare(text) | Part::Literal(text) | Part::Decoded(text) = part { text.len() } else { 0 };
            if self.budget.spend(size + 1).is_err() {
                return;
            }
            match part {
                Part::Bare(text) => {
                    let rest =
                        &self.mask.restore(if at == 0 { tilde(text, parts.len() == 1, state, fields) } else { text });
                    match quoting {
                        Quoting::Bare if rest.contains(['*', '?', '[']) => fields.push(with_wildcards(rest, state)),
                        Quoting::Operand => fields.push_value(rest, quoting, state),
                        Quoting::Bare | Quoting::Quoted => fields.push(rest),
                    }
                }
                Part::Literal(text) | Part::Decoded(text) => fields.push(self.mask.restore(text)),
                Part::Heredoc(heredoc) => self.expand(heredoc.parts(), Quoting::Quoted, state, fields),
                Part::Quoted(inner) if inner.is_empty() => fields.push(""),
                Part::Quoted(inner) => self.expand(inner, Quoting::Quoted, state, fields),
                Part::Parameter(parameter) => self.parameter(parameter, quoting, state, fields),
                Part::Substitution(body) => {
                    let (_, printed) = self.capture(|walker| walker.subshell(body, state.clone().into()));
                    fields.push_value(printed.trim_end_matches('\n'), quoting, state);
                }
                Part::Process { body, is_fed } => {
                    let input = if *is_fed { Some(Rc::new(Hole::Text.into())) } else { self.input.clone() };
                    let outer = mem::replace(&mut self.input, input);
                    let (_, printed) = self.capture(|walker| walker.subshell(body, state.clone().into()));
                    self.input = outer;
                    let path = text!["/dev/fd/", (63 + self.stored.len()).to_string()];
                    fields.push(&path);
                    self.store(path, &printed, false);
                }
                Part::Arithmetic(inner) => {
                    let expression = self.expand_text(inner, state);
                    self.arithmetic(&expression, state);
                    fields.push(Hole::Name);
                }
                Part::Array(words) => {
                    let is_keyed = words.iter().any(|word| word.written.starts_with('['));
                    let elements = self.expand_words(words, state);
                    fields.push(text!["(", Text::join(&elements, " "), ")"]);
                    fields.array = Some(if is_keyed { vec![Hole::Words.into()] } else { elements });
                }
            }
        }
    }

    /// Arithmetic evaluates the variables that it names, and expands their subscripts: `x='a[$(cmd)]'; ((x))`.
    pub fn arithmetic(&mut self, expression: &Text, state: &mut State) {
        let Ok(_level) = self.budget.descend() else { return };
        if expression.contains('[') {
            self.reevaluate(expression, state);
        }
        let (expression, _) = expression.masked();
        let mut rest = &*expression;
        while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric() || c == '_') {
            let tail = rest.get(start..).unwrap_or_default();
            let (name, after) = tail.split_at_checked(name_length(tail)).unwrap_or((tail, ""));
            rest = after;
            let next = after.trim_start().trim_start_matches(['+', '-', '*', '/']);
            if let Some(variable) = state.variable(name).cloned() {
                // Hidden meanwhile, so that a variable that names itself is followed once.
                state.restore(name, None);
                for value in variable.elements() {
                    if self.budget.spend(value.len() + 1).is_err() {
                        break;
                    }
                    self.arithmetic(value, state);
                }
                state.restore(name, Some(variable));
            }
            let is_changed =
                next.starts_with('=') && !next.starts_with("==") || after.starts_with("++") || after.starts_with("--");
            if is_changed && is_name(name) {
                state.set(name, Hole::Name);
            }
        }
    }

    /// Follows the substitutions in text that bash expands a second time.
    pub fn reevaluate(&mut self, text: &Text, state: &mut State) {
        if !text.contains("$(") && !text.contains('`') {
            return;
        }
        let (text, mask) = text.masked();
        let outer = (mem::replace(&mut self.is_surface, false), mem::replace(&mut self.mask, mask));
        let read = if self.dialect == Dialect::Zsh { syntax::read_zsh_expansions } else { syntax::read_expansions };
        match read(&text, self.budget) {
            Ok(parts) => drop(self.expand_text(&parts, state)),
            Err(error) => self.unreadable(&error),
        }
        (self.is_surface, self.mask) = outer;
    }
}

/// Expands a tilde at the start of a word or of an assignment's value, and returns the text after it.
fn tilde<'t>(text: &'t str, is_whole_word: bool, state: &State, fields: &mut Fields) -> &'t str {
    let Some((before, rest)) = text.split_once('~') else { return text };
    let (user, after) = rest.split_at_checked(rest.find('/').unwrap_or(rest.len())).unwrap_or((rest, ""));
    let starts_value = before.is_empty() || before.strip_suffix('=').is_some_and(is_name);
    if !starts_value || after.is_empty() && !is_whole_word {
        return text;
    }
    let folder = match user {
        "" => state.value("HOME").unwrap_or(Hole::Home.as_text()).to_owned(),
        "+" | "0" => state.folder().to_owned(),
        "-" => state.value("OLDPWD").unwrap_or_default().to_owned(),
        "root" => "/root".into(),
        _ if is_name(&user.replace(['-', '.'], "_")) => text![Hole::Home, "/../", user],
        _ => return text,
    };
    fields.push(before);
    fields.push(&folder);
    after
}
