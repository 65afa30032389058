//! Expands words as bash does, and follows the commands that their substitutions run.

use std::mem;

use super::simple::array;
use super::state::{ELEMENT_END, State};
use super::walk::Walker;
use super::{braces, builtins};
use crate::pattern::{MAX_LENGTH, hole, path};
use crate::shell::syntax::word::{Context, Reader};
use crate::shell::syntax::{Part, Word, is_assignment, is_name, name_length};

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
    done: Vec<String>,
    /// `None` between words, where an empty expansion makes none.
    current: Option<String>,
}

impl Fields {
    pub fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    pub fn end_word(&mut self) {
        self.done.extend(self.current.take());
    }

    pub fn push_value(&mut self, value: &str, quoting: Quoting, state: &State) {
        if quoting == Quoting::Quoted {
            return self.push(value);
        }
        let separators = state.value("IFS").unwrap_or(" \t\n");
        if !hole::is_literal(separators) {
            return self.push("\u{2}");
        }
        for (at, piece) in value.split(|c| separators.contains(c)).enumerate() {
            if at > 0 {
                self.end_word();
            }
            if !piece.is_empty() {
                self.push(&with_wildcards(piece, state).replace(hole::TEXT, "\u{2}"));
            }
        }
    }

    fn finish(mut self) -> Vec<String> {
        self.end_word();
        self.done
    }
}

impl Walker<'_> {
    /// A command's words. The operands of `export` and its like are assignments, which are not split.
    pub fn expand_command(&mut self, words: &[Word], state: &mut State) -> Vec<String> {
        if !words.first().is_some_and(|first| builtins::DECLARING.contains(&first.written.as_str())) {
            return self.expand_words(words, state);
        }
        let mut expanded = Vec::new();
        for word in words {
            if is_assignment(&word.written) {
                expanded.push(self.expand_text(&word.parts, state));
            } else {
                expanded.extend(self.expand_parts(&word.parts, state));
            }
        }
        expanded
    }

    pub fn expand_words(&mut self, words: &[Word], state: &mut State) -> Vec<String> {
        let mut fields = Fields::default();
        words.iter().for_each(|word| self.expand_word(&word.parts, state, &mut fields));
        fields.finish()
    }

    pub fn expand_parts(&mut self, parts: &[Part], state: &mut State) -> Vec<String> {
        let mut fields = Fields::default();
        self.expand_word(parts, state, &mut fields);
        fields.finish()
    }

    fn expand_word(&mut self, parts: &[Part], state: &mut State, fields: &mut Fields) {
        if !braces::has_braces(parts) {
            self.expand(parts, Quoting::Bare, state, fields);
            return fields.end_word();
        }
        for parts in braces::expand(parts, self.budget).unwrap_or_default() {
            self.expand(&parts, Quoting::Bare, state, fields);
            fields.end_word();
        }
    }

    /// As one string, with no splitting and no wildcards: an assignment, a heredoc.
    pub fn expand_text(&mut self, parts: &[Part], state: &mut State) -> String {
        let mut fields = Fields::default();
        self.expand(parts, Quoting::Quoted, state, &mut fields);
        fields.finish().join(" ")
    }

    pub fn expand(&mut self, parts: &[Part], quoting: Quoting, state: &mut State, fields: &mut Fields) {
        let Ok(_level) = self.budget.descend() else { return };
        for (at, part) in parts.iter().enumerate() {
            let size = if let Part::Bare(text) | Part::Literal(text) = part { text.len() } else { 0 };
            if self.budget.spend(size + 1).is_err() {
                return;
            }
            match part {
                Part::Bare(text) => {
                    let rest = if at == 0 { tilde(text, parts.len() == 1, state, fields) } else { text };
                    match quoting {
                        Quoting::Bare if rest.contains(['*', '?', '[']) => fields.push(&with_wildcards(rest, state)),
                        Quoting::Operand => fields.push_value(rest, quoting, state),
                        Quoting::Bare | Quoting::Quoted => fields.push(rest),
                    }
                }
                Part::Literal(text) => fields.push(text),
                Part::Quoted(inner) if inner.is_empty() => fields.push(""),
                Part::Quoted(inner) => self.expand(inner, Quoting::Quoted, state, fields),
                Part::Parameter(parameter) => self.parameter(parameter, quoting, state, fields),
                Part::Substitution(body) => {
                    let (_, printed) = self.capture(|walker| walker.subshell(body, state.clone().into()));
                    fields.push_value(printed.trim_end_matches('\n'), quoting, state);
                }
                Part::Process { body, is_fed } => {
                    let input = if *is_fed { Some(hole::TEXT.to_string().into()) } else { self.input.clone() };
                    let outer = mem::replace(&mut self.input, input);
                    let (_, printed) = self.capture(|walker| walker.subshell(body, state.clone().into()));
                    self.input = outer;
                    let path = format!("/dev/fd/{}", 63 + self.stored.len());
                    fields.push(&path);
                    self.store(path, &printed, false);
                }
                Part::Arithmetic(inner) => {
                    let expression = self.expand_text(inner, state);
                    self.arithmetic(&expression, state);
                    fields.push("\u{3}");
                }
                Part::Array(words) => {
                    let is_keyed = words.iter().any(|word| word.written.starts_with('['));
                    let elements = self.expand_words(words, state);
                    fields.push(&if is_keyed { format!("{}{ELEMENT_END}", hole::WORDS) } else { array(&elements) });
                }
            }
        }
    }

    /// Arithmetic evaluates the variables that it names, and expands their subscripts: `x='a[$(cmd)]'; ((x))`.
    pub fn arithmetic(&mut self, expression: &str, state: &mut State) {
        let Ok(_level) = self.budget.descend() else { return };
        if expression.contains('[') {
            self.reevaluate(expression, state);
        }
        let mut rest = expression;
        while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric() || c == '_') {
            let tail = rest.get(start..).unwrap_or_default();
            let (name, after) = tail.split_at_checked(name_length(tail)).unwrap_or((tail, ""));
            rest = after;
            let next = after.trim_start().trim_start_matches(['+', '-', '*', '/']);
            if let Some(variable) = state.variable(name).cloned()
                && let Some(value) = variable.value.as_deref().filter(|value| self.budget.spend(value.len()).is_ok())
            {
                // Hidden meanwhile, so that a variable that names itself is followed once.
                state.restore(name, None);
                self.arithmetic(value, state);
                state.restore(name, Some(variable.clone()));
            }
            let is_changed =
                next.starts_with('=') && !next.starts_with("==") || after.starts_with("++") || after.starts_with("--");
            if is_changed && is_name(name) {
                state.set(name, "\u{3}");
            }
        }
    }

    /// Follows the substitutions in text that bash expands a second time.
    pub fn reevaluate(&mut self, text: &str, state: &mut State) {
        if !text.contains("$(") && !text.contains('`') {
            return;
        }
        let outer = mem::replace(&mut self.is_surface, false);
        match Reader::new(text, 0, &[], self.budget).parts(Context::Heredoc) {
            Ok(parts) => drop(self.expand_text(&parts, state)),
            Err(error) => self.unreadable(&error),
        }
        self.is_surface = outer;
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
        "" => state.value("HOME").unwrap_or("\u{6}").to_owned(),
        "+" | "0" => state.folder().to_owned(),
        "-" => state.value("OLDPWD").unwrap_or_default().to_owned(),
        "root" => "/root".to_owned(),
        _ if is_name(&user.replace(['-', '.'], "_")) => format!("{}/../{user}", hole::HOME),
        _ => return text,
    };
    fields.push(before);
    fields.push(&folder);
    after
}

/// The globs of a search's filter, with their wildcards as holes. None where it does not narrow the search.
pub fn name_filters(filter: &str, is_list: bool) -> Vec<String> {
    let choices = Some(filter).filter(|filter| filter.len() <= MAX_LENGTH).and_then(|it| path::expand_braces(it).ok());
    let choices = choices.unwrap_or_else(|| vec![hole::STAR.to_string()]);
    let globs = choices.iter().flat_map(|choice| choice.split(|c| is_list && matches!(c, ' ' | ',')));
    globs.filter(|glob| !glob.is_empty() && !glob.starts_with('!')).map(name_filter).collect()
}

/// A pattern for file names, as `find -name` and `grep --include` take it: its `*` also finds hidden files.
pub fn name_filter(pattern: &str) -> String {
    let marked = with_wildcards(pattern, &State::default()).replace(hole::TEXT, "\u{3}");
    match marked.strip_prefix(hole::STAR).filter(|rest| !rest.starts_with(hole::STAR)) {
        Some(rest) => format!("{}{rest}", hole::NAME),
        None => marked,
    }
}

/// `text` with its wildcards as holes.
pub fn with_wildcards(text: &str, state: &State) -> String {
    // A plain `*` passes over hidden files; a name does not.
    let finds_hidden = state.variable("GLOBIGNORE").is_some();
    let mut marked = String::with_capacity(text.len());
    let mut chars = text.chars();
    let last_bracket = text.rfind(']').map_or(usize::MAX, |at| text.len() - at);
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '*' | '?' if finds_hidden => marked.push(hole::NAME),
            '*' => marked.push(hole::STAR),
            '?' => marked.push(hole::ONE),
            '[' if rest.len() > last_bracket
                && let Some((members, after)) = rest.split_once(']') =>
            {
                // A class of one is just a way to spell that character.
                marked.push(members.parse().unwrap_or(hole::ONE));
                chars = after.strip_prefix(']').filter(|_| members.ends_with(':')).unwrap_or(after).chars();
            }
            _ => marked.push(c),
        }
    }
    marked
}
