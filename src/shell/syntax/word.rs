//! Reads the quotes and expansions of a word from its text.
//!
//! The parser's own view of a word loses commands: those inside `${…}`, and any substitution that it cannot
//! parse. So it is trusted to find the words, and each substitution is parsed again on its own.

use std::ops::Range;
use std::rc::Rc;

use super::{Node, Parameter, Part, Word, name_length};
use super::{grammar, plain};
use crate::shell::Unreadable;
use crate::shell::budget::Budget;
use crate::shell::escapes::{self, Dialect};

/// Longer ones come before those that they start with.
const OPERATORS: &str = ":- := :+ :? - = + ? ## # %% % // /# /% / ^^ ^ ,, , ~~ ~ : @ *";

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// Up to an unquoted blank or operator.
    Word,
    /// To the end, with blanks and operators as text: `[[ … ]]`, a pattern, an assignment.
    Loose,
    /// To the end, with quotes as text.
    Heredoc,
    DoubleQuotes,
    /// Up to the unmatched `close`.
    Within {
        close: u8,
        is_quoted: bool,
    },
}

pub struct Reader<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the parser saw substitutions, in order. Each is checked before it is believed.
    /// `None` where the parser has not run, and only plain substitutions are read.
    hints: Option<&'a [Range<usize>]>,
    pub budget: &'a Budget,
}

fn unclosed<T>(what: &str) -> Result<T, Unreadable> {
    Err(Unreadable::Syntax(format!("{what} is not closed")))
}

impl<'a> Reader<'a> {
    /// Reads `text` from the offset `at`.
    pub fn new(text: &'a str, at: usize, hints: &'a [Range<usize>], budget: &'a Budget) -> Self {
        Self { text, at, hints: Some(hints), budget }
    }

    pub fn plain(text: &'a str, budget: &'a Budget) -> Self {
        Self { text, at: 0, hints: None, budget }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += if is_there { prefix.len() } else { 0 };
        is_there
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or(self.rest());
        self.at += taken.len();
        taken
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    pub fn word(&mut self, context: Context) -> Result<Word, Unreadable> {
        let start = self.at;
        let parts = self.parts(context)?;
        Ok(Word { written: self.text.get(start..self.at).unwrap_or_default().to_owned(), parts })
    }

    pub fn parts(&mut self, context: Context) -> Result<Vec<Part>, Unreadable> {
        let _level = self.budget.descend()?;
        let (close, is_quoted) = match context {
            Context::Word | Context::Loose => (None, false),
            Context::Heredoc => (None, true),
            Context::DoubleQuotes => (Some(b'"'), true),
            Context::Within { close, is_quoted } => (Some(close), is_quoted),
        };
        let is_special = |byte: &u8| !byte.is_ascii_alphanumeric() && b"\\'\"$`<>()[]} \t\n;&|".contains(byte);
        let (mut parts, mut depth) = (Vec::new(), 0usize);
        loop {
            let plain = self.take(self.rest().bytes().take_while(|byte| !is_special(byte)).count());
            push_text(&mut parts, plain, is_quoted);
            match self.rest().as_bytes() {
                [] if close.is_some() => return unclosed("a quote or bracket"),
                [] => return Ok(parts),
                [byte, ..] if Some(*byte) == close && depth == 0 => {
                    self.at += 1;
                    return Ok(parts);
                }
                [b'\\', ..] => self.escape(&mut parts, context, is_quoted),
                [b'\'', ..] if !is_quoted => {
                    self.at += 1;
                    let Some(length) = self.rest().find('\'') else { return unclosed("a quote") };
                    parts.push(Part::Literal(self.take(length).to_owned()));
                    self.at += 1;
                }
                [b'"', ..] if context != Context::Heredoc => {
                    self.at += 1;
                    parts.push(Part::Quoted(self.parts(Context::DoubleQuotes)?.into()));
                }
                [b'`', ..] => parts.push(self.backticks(context == Context::DoubleQuotes)?),
                [b'$', ..] => self.dollar(&mut parts, is_quoted)?,
                [arrow @ (b'<' | b'>'), b'(', ..] if !is_quoted => {
                    parts.push(Part::Process { is_fed: *arrow == b'>', body: self.substitution()? });
                }
                [b'(', ..] if close.is_none() && !is_quoted && self.group(&mut parts)? => {}
                [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')', ..]
                    if context == Context::Word =>
                {
                    return Ok(parts);
                }
                [byte, ..] => {
                    match (byte, close) {
                        (b'(', Some(b')')) | (b'[', Some(b']')) => depth += 1,
                        _ if Some(*byte) == close => depth -= 1,
                        _ => {}
                    }
                    push_text(&mut parts, self.take(1), is_quoted);
                }
            }
        }
    }

    fn escape(&mut self, parts: &mut Vec<Part>, context: Context, is_quoted: bool) {
        self.at += 1;
        let escaped = self.take_char();
        let loses_backslash = match escaped {
            "\n" => return,
            "$" | "`" | "\\" => true,
            "\"" => context != Context::Heredoc,
            "}" => !is_quoted || matches!(context, Context::Within { .. }),
            _ => !is_quoted && !escaped.is_empty(),
        };
        push_text(parts, if loses_backslash { "" } else { "\\" }, true);
        push_text(parts, escaped, true);
    }

    /// Reads an array after `=`, or an extended glob, if the `(` here starts one.
    fn group(&mut self, parts: &mut Vec<Part>) -> Result<bool, Unreadable> {
        let is_first = parts.len() == 1;
        let Some(Part::Bare(before)) = parts.last_mut() else { return Ok(false) };
        if is_first && super::is_name(before.trim_end_matches(['+', '='])) && before.ends_with('=') {
            self.at += 1;
            parts.push(self.array()?);
        } else if before.ends_with(['?', '*', '+', '@', '!']) {
            // Its choices are tried as braces are, beside a plain `*`.
            let is_negated = before.pop() == Some('!');
            self.at += 1;
            let mut choices = self.parts(Context::Within { close: b')', is_quoted: false })?;
            choices.retain(|part| !is_negated || !matches!(part, Part::Bare(_) | Part::Literal(_)));
            push_text(parts, "{*,", false);
            parts.extend(choices.into_iter().map(|part| match part {
                Part::Bare(text) => Part::Bare(text.replace('|', ",")),
                other => other,
            }));
            push_text(parts, "}", false);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn array(&mut self) -> Result<Part, Unreadable> {
        let mut words = Vec::new();
        while !self.eat(")") {
            if self.eat("#") {
                self.take(self.rest().find('\n').unwrap_or(usize::MAX));
            } else if !(self.eat(" ") || self.eat("\t") || self.eat("\n")) {
                let word = self.word(Context::Word)?;
                if word.written.is_empty() {
                    return unclosed("an array");
                }
                words.push(word);
            }
        }
        Ok(Part::Array(words.into()))
    }

    fn dollar(&mut self, parts: &mut Vec<Part>, is_quoted: bool) -> Result<(), Unreadable> {
        self.at += 1;
        while self.eat("\\\n") {}
        let part = match self.rest().as_bytes() {
            [b'(', ..] => match self.arithmetic()? {
                Some(expression) => expression,
                None => {
                    self.at -= 1;
                    Part::Substitution(self.substitution()?)
                }
            },
            [b'[', ..] => {
                self.at += 1;
                Part::Arithmetic(self.parts(Context::Within { close: b']', is_quoted: true })?.into())
            }
            [b'{', ..] => Part::Parameter(self.braced(is_quoted)?.into()),
            [b'\'', ..] if !is_quoted => {
                self.at += 1;
                Part::Literal(escapes::decode(self.until_unescaped(b'\'')?, Dialect::Quote))
            }
            [b'"', ..] if !is_quoted => return Ok(()),
            _ => match self.name(false) {
                name if name.is_empty() => {
                    push_text(parts, "$", is_quoted);
                    return Ok(());
                }
                name => Part::Parameter(Parameter { name, ..Parameter::default() }.into()),
            },
        };
        parts.push(part);
        Ok(())
    }

    /// Reads `((…))`. Where the brackets close apart, as in `((a) )`, they are subshells and nothing is read.
    pub fn arithmetic(&mut self) -> Result<Option<Part>, Unreadable> {
        let start = self.at;
        if self.eat("((") {
            let expression = self.parts(Context::Within { close: b')', is_quoted: true });
            self.budget.spend(self.at - start)?;
            if let Ok(parts) = expression
                && self.eat(")")
            {
                return Ok(Some(Part::Arithmetic(parts.into())));
            }
        }
        self.at = start;
        Ok(None)
    }

    fn name(&mut self, is_braced: bool) -> String {
        match self.rest().as_bytes() {
            [b'0'..=b'9', ..] if !is_braced => self.take(1).to_owned(),
            [b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!', ..] => self.take(1).to_owned(),
            _ => {
                let mut name = self.take(name_length(self.rest())).to_owned();
                while self.eat("\\\n") {
                    name.push_str(self.take(name_length(self.rest())));
                }
                name
            }
        }
    }

    fn braced(&mut self, is_quoted: bool) -> Result<Parameter, Unreadable> {
        self.at += 1;
        let prefix = match self.rest().as_bytes() {
            [b'#' | b'!', next, ..] if !b"}:".contains(next) => self.take(1).chars().next(),
            _ => None,
        };
        let name = self.name(true);
        let subscript =
            self.eat("[").then(|| self.parts(Context::Within { close: b']', is_quoted: true })).transpose()?;
        let operator =
            if self.rest().starts_with('}') { Some("") } else { OPERATORS.split(' ').find(|op| self.eat(op)) };
        let Some(operator) = operator.filter(|_| !name.is_empty()) else {
            return Err(Unreadable::Syntax("a `${…}` is not one that bash knows".into()));
        };
        // In a pattern, single quotes keep their meaning even within double quotes. An offset is arithmetic.
        let is_quoted = operator == ":" || is_quoted && !operator.starts_with(['#', '%', '/']);
        let operand = self.parts(Context::Within { close: b'}', is_quoted })?;
        Ok(Parameter { prefix, name, subscript, operator, operand })
    }

    /// Reads `$(…)`, `<(…)` or `>(…)`. It ends at the first `)` before which stands a whole script.
    fn substitution(&mut self) -> Result<Rc<Node>, Unreadable> {
        let opening = self.at;
        self.at += 2;
        let Some(hints) = self.hints else {
            return plain::read_closed(self).map_or_else(|| unclosed("a substitution"), |node| Ok(node.into()));
        };
        let hint = hints.binary_search_by_key(&opening, |hint| hint.start).ok().and_then(|at| hints.get(at));
        let start = self.at;
        let closers = self.rest().match_indices(')').map(|(offset, _)| start + offset);
        let mut first_error = None;
        for end in hint.map(|hint| hint.end.saturating_sub(1)).into_iter().chain(closers) {
            let Some(body) = self.text.get(start..=end).and_then(|body| body.strip_suffix(')')) else { continue };
            match grammar::read_closed(body, self.budget) {
                Ok(node) => {
                    self.at = end + 1;
                    return Ok(node.into());
                }
                Err(error @ Unreadable::Limit(_)) => return Err(error),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or_else(|| unclosed("a substitution"), Err)
    }

    fn backticks(&mut self, is_in_quotes: bool) -> Result<Part, Unreadable> {
        self.at += 1;
        let mut chars = self.until_unescaped(b'`')?.chars().peekable();
        let mut body = String::new();
        while let Some(c) = chars.next() {
            let is_escapable = |next: &char| matches!(next, '$' | '`' | '\\' | '\n') || is_in_quotes && *next == '"';
            match chars.next_if(|next| c == '\\' && is_escapable(next)) {
                Some('\n') => {}
                escaped => body.push(escaped.unwrap_or(c)),
            }
        }
        Ok(Part::Substitution(grammar::read(&body, self.budget)?.into()))
    }

    fn until_unescaped(&mut self, close: u8) -> Result<&'a str, Unreadable> {
        let mut is_escaped = false;
        let Some(length) = self.rest().bytes().position(|byte| {
            let is_close = byte == close && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_close
        }) else {
            return unclosed("a quote");
        };
        let text = self.take(length);
        self.at += 1;
        Ok(text)
    }
}

fn push_text(parts: &mut Vec<Part>, text: &str, is_quoted: bool) {
    match (parts.last_mut(), is_quoted) {
        _ if text.is_empty() => {}
        (Some(Part::Literal(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Literal(text.to_owned())),
        (_, false) => parts.push(Part::Bare(text.to_owned())),
    }
}
