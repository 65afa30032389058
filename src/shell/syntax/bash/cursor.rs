//! Moves through the text: operators, keywords, blanks and comments.
//!
//! Bash drops a backslash and the line end after it before it looks for tokens, so one may stand inside any
//! of them.

use super::{Parsed, Parser, Unreadable};

pub const CONTINUATION: &str = "\\\n";
/// Unquoted, each of these ends a word.
pub const METACHARACTERS: &[u8] = b" \t\n;&|<>()";

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or(self.rest());
        self.at += taken.len();
        taken
    }

    /// A copy of the text from `start` to the end of the last token. Each level of nesting makes its own.
    pub fn written_since(&self, start: usize) -> Parsed<String> {
        let written = self.text.get(start..self.token_end).unwrap_or_default();
        self.budget.spend(written.len())?;
        Ok(written.to_owned())
    }

    pub fn skip_continuations(&mut self) {
        while self.rest().starts_with(CONTINUATION) {
            self.at += CONTINUATION.len();
        }
    }

    pub fn sees(&self, token: &str) -> bool {
        after(self.rest(), token).is_some()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = after(self.rest(), token) else { return false };
        self.at = self.text.len() - rest.len();
        self.token_end = self.at;
        true
    }

    /// Whether a word can start here.
    pub fn sees_word(&self) -> bool {
        if self.is_zsh() && self.sees_keyword("}") {
            return false;
        }
        continues_word(self.rest()) || self.number_range_length().is_some()
    }

    /// The same, where it is not a command's first. There, in zsh, a bracket starts a pattern.
    pub fn sees_argument(&self) -> bool {
        self.sees_word() || self.is_zsh() && self.sees("(") && !self.sees("()")
    }

    /// A keyword is a whole word with no quotes.
    pub fn sees_keyword(&self, keyword: &str) -> bool {
        after(self.rest(), keyword).is_some_and(|rest| !continues_word(rest))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.missing(token) }
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { self.missing(keyword) }
    }

    /// Also skips a comment after them.
    pub fn skip_blanks(&mut self) {
        loop {
            match self.rest().as_bytes() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += CONTINUATION.len(),
                [b'#', ..] => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    /// Skips blanks and line ends, and reads the heredocs that start after one.
    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.rest().starts_with('\n') {
            self.at += 1;
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn missing<T>(&self, token: &str) -> Parsed<T> {
        if self.rest().is_empty() {
            Err(Unreadable::Syntax(format!("`{token}` is missing")))
        } else {
            self.unexpected()
        }
    }

    /// Names a keyword or an operator, and never the user's own text, which may hold a secret.
    pub fn unexpected<T>(&self) -> Parsed<T> {
        let keyword = super::list::CLOSING_KEYWORDS.into_iter().find(|keyword| self.sees_keyword(keyword));
        Err(Unreadable::Syntax(match (self.rest().chars().next(), keyword) {
            (_, Some(keyword)) => format!("`{keyword}` is out of place"),
            (None | Some('\n'), _) => "the line ends too soon".into(),
            (Some(_), _) if self.sees_word() => "a word is out of place".into(),
            (Some(operator), _) => format!("`{operator}` is out of place"),
        }))
    }
}

/// What follows `token` at the start of `text`.
fn after<'t>(text: &'t str, token: &str) -> Option<&'t str> {
    let mut rest = text;
    for expected in token.bytes() {
        rest = past_continuations(rest);
        if rest.as_bytes().first() != Some(&expected) {
            return None;
        }
        rest = rest.get(1..)?;
    }
    Some(rest)
}

fn past_continuations(mut text: &str) -> &str {
    while let [b'\\', b'\n', ..] = text.as_bytes() {
        text = text.get(CONTINUATION.len()..).unwrap_or_default();
    }
    text
}

fn continues_word(text: &str) -> bool {
    match past_continuations(text).as_bytes().first() {
        None => false,
        Some(b'<' | b'>') => after(text, "<(").or(after(text, ">(")).is_some(),
        Some(byte) => !METACHARACTERS.contains(byte),
    }
}
