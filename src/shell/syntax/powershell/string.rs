//! Strings, here-strings and variables.

use std::mem;

use super::cursor::is_in_name;
use super::{Expression, Parser, read};
use crate::shell::syntax::{Parsed, unclosed};

/// The text and the expansions that make one string.
pub struct Pieces {
    done: Vec<Expression>,
    text: String,
    /// What its text becomes.
    kind: fn(String) -> Expression,
}

impl Pieces {
    pub fn new(kind: fn(String) -> Expression) -> Self {
        Self { done: Vec::new(), text: String::new(), kind }
    }

    pub fn push_char(&mut self, c: char) {
        self.text.push(c);
    }

    pub fn push(&mut self, piece: Expression) {
        self.end_text();
        self.done.push(piece);
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.done.push((self.kind)(mem::take(&mut self.text)));
        }
    }

    pub fn finish(mut self) -> Expression {
        if self.done.is_empty() {
            return (self.kind)(self.text);
        }
        self.end_text();
        Expression::Joined(self.done)
    }
}

impl Parser<'_> {
    /// `'…'` or `"…"`. Within either, its quote is written twice.
    pub fn quoted(&mut self) -> Parsed<Expression> {
        let quote = self.peek();
        self.next();
        let mut pieces = Pieces::new(Expression::Literal);
        loop {
            if self.peek() == quote {
                self.next();
                if self.peek() != quote {
                    return Ok(pieces.finish());
                }
            } else if quote == Some('"') && self.peek().is_some() {
                self.expanded_piece(&mut pieces, false)?;
                continue;
            }
            let Some(c) = self.next() else { return unclosed("a quote") };
            pieces.push_char(c);
        }
    }

    /// The lines between `@'` and `'@`, or between `@"` and `"@`.
    pub fn here_string(&mut self) -> Parsed<Expression> {
        let expands = self.eat("@\"") || !self.eat("@'");
        let end = if expands { "\"@" } else { "'@" };
        self.take_while(|c| c.is_whitespace() && c != '\n');
        let mut pieces = Pieces::new(Expression::Literal);
        if !self.eat_line_end() {
            return self.unexpected();
        }
        let mut is_closed = self.eat(end);
        while !is_closed {
            if self.eat_line_end() {
                is_closed = self.eat(end);
                if !is_closed {
                    pieces.push_char('\n');
                }
            } else if expands && self.peek().is_some() {
                self.expanded_piece(&mut pieces, true)?;
            } else {
                let Some(c) = self.next() else { return unclosed("a here-string") };
                pieces.push_char(c);
            }
        }
        Ok(pieces.finish())
    }

    fn eat_line_end(&mut self) -> bool {
        if self.rest().starts_with("\r\n") {
            self.at += 1;
        }
        self.eat("\n")
    }

    /// One character, escape, variable or `$(…)`.
    pub fn expanded_piece(&mut self, pieces: &mut Pieces, is_here_string: bool) -> Parsed<()> {
        if self.eat("`") {
            pieces.push_char(self.escape());
        } else if self.eat("$(") {
            pieces.push(self.embedded(is_here_string)?);
        } else if let Some(name) = self.variable()? {
            pieces.push(Expression::Variable(name));
        } else if let Some(c) = self.next() {
            pieces.push_char(c);
        }
        Ok(())
    }

    fn escape(&mut self) -> char {
        match self.next() {
            None => '`',
            Some('0') => '\0',
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('e') => '\x1b',
            Some('f') => '\x0c',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('v') => '\x0b',
            Some('u') if self.eat("{") => {
                let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
                self.eat("}");
                code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            Some(other) => other,
        }
    }

    /// The rest of a `$(…)` within a string. PowerShell finds its end by counting brackets, quoted or not, and
    /// takes a level of escapes off its double quotes before it reads it.
    fn embedded(&mut self, is_here_string: bool) -> Parsed<Expression> {
        let (mut code, mut depth) = (String::new(), 0_usize);
        loop {
            if !is_here_string && (self.sees("\"\"") || self.sees("`\"")) {
                self.next();
            }
            match self.next() {
                None => return unclosed("a subexpression"),
                Some(')') if depth == 0 => break,
                Some(c) => {
                    depth = depth + usize::from(c == '(') - usize::from(c == ')');
                    code.push(c);
                }
            }
        }
        Ok(Expression::Nested(read(&code, self.budget).into_body()?.into()))
    }

    /// The name of the variable here, if there is one.
    pub fn variable(&mut self) -> Parsed<Option<String>> {
        let is_in_variable = |c: char| is_in_name(c) || c == '?';
        let mut name = String::new();
        match (self.peek(), self.peek_past(1)) {
            (Some('$'), Some(sign @ ('$' | '^' | '?'))) => {
                self.at += 2;
                name.push(sign);
            }
            (Some('$'), Some('{')) => {
                self.at += 2;
                while !self.eat("}") {
                    self.eat("`");
                    let Some(c) = self.next() else { return unclosed("a variable's name") };
                    name.push(c);
                }
            }
            (Some('$'), Some(first)) if is_in_variable(first) => {
                self.next();
                name.push_str(self.take_while(is_in_variable));
                while self.peek_past(1).is_some_and(is_in_variable) && self.eat(":") {
                    name.extend([":", self.take_while(is_in_variable)]);
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(name.to_lowercase()))
    }
}
