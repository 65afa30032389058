//! Moves through the text: characters, keywords, blanks and comments.

use super::Parser;
use crate::shell::syntax::{Parsed, Unreadable, unclosed};

/// PowerShell takes typographic dashes and quotes for the plain ones.
pub fn plain(c: char) -> char {
    match c {
        '\u{2013}'..='\u{2015}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201e}' => '"',
        '\r' => '\n',
        other => other,
    }
}

pub fn ends_word(c: char) -> bool {
    c.is_whitespace() || "\0&(),;{|}".contains(c)
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// In its plain form.
    pub fn peek(&self) -> Option<char> {
        self.peek_past(0)
    }

    pub fn peek_past(&self, skipped: usize) -> Option<char> {
        self.rest().chars().nth(skipped).map(plain)
    }

    /// As written.
    pub fn next(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !is_wanted(plain(c))).unwrap_or(rest.len());
        self.at += length;
        rest.get(..length).unwrap_or_default()
    }

    /// A copy of what was read since `start`. Each level of nesting makes its own.
    pub fn written_since(&self, start: usize) -> Parsed<String> {
        let written = self.text.get(start..self.at).unwrap_or_default();
        self.budget.spend(written.len())?;
        Ok(written.to_owned())
    }

    /// What follows `token`, which is in lower case.
    fn after(&self, token: &str) -> Option<&'a str> {
        let mut chars = self.rest().chars();
        let matches = token.chars().all(|wanted| chars.next().is_some_and(|c| plain(c).to_ascii_lowercase() == wanted));
        if matches { Some(chars.as_str()) } else { None }
    }

    pub fn sees(&self, token: &str) -> bool {
        self.after(token).is_some()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.after(token) else { return false };
        self.at = self.text.len() - rest.len();
        true
    }

    pub fn sees_keyword(&self, keyword: &str) -> bool {
        self.after(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    /// Reads on through line ends, but only if `is_there` then finds what it looks for.
    pub fn on_a_later_line(&mut self, is_there: impl FnOnce(&mut Self) -> bool) -> Parsed<bool> {
        let start = self.at;
        self.skip_lines()?;
        let is_found = is_there(self);
        if !is_found {
            self.budget.spend(self.at - start)?;
            self.at = start;
        }
        Ok(is_found)
    }

    /// It may be on a later line.
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        self.skip_lines()?;
        match self.eat(token) {
            true => Ok(()),
            false if self.rest().is_empty() => Err(Unreadable::Syntax(format!("`{token}` is missing"))),
            false => self.unexpected(),
        }
    }

    /// Also skips comments, and line ends after a backtick.
    pub fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n' || c == '\0');
            if self.eat("<#") {
                let Some(length) = self.rest().find("#>") else { return unclosed("a comment") };
                self.at += length + "#>".len();
            } else if self.sees("#") {
                self.take_while(|c| c != '\n');
            } else if self.rest().starts_with("`\r\n") {
                self.at += "`\r\n".len();
            } else if self.sees("`") && self.peek_past(1).is_some_and(char::is_whitespace) {
                self.next();
                self.next();
            } else {
                return Ok(());
            }
        }
    }

    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks()?;
        while self.eat("\n") {
            self.skip_blanks()?;
        }
        Ok(())
    }

    /// Skips line ends and semicolons.
    pub fn skip_separators(&mut self) -> Parsed<()> {
        self.skip_lines()?;
        while self.eat(";") {
            self.skip_lines()?;
        }
        Ok(())
    }

    pub fn sees_statement_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n' | ';' | ')' | '}'))
    }

    /// Names a sign, and never the user's own text, which may hold a secret.
    pub fn unexpected<T>(&self) -> Parsed<T> {
        Err(Unreadable::Syntax(match self.peek() {
            None | Some('\n') => "the line ends too soon".into(),
            Some(sign) if sign.is_ascii_punctuation() => format!("`{sign}` is out of place"),
            Some(_) => "a word is out of place".into(),
        }))
    }
}
