//! Pipelines, and a command with its arguments.

use super::cursor::{ends_word, is_in_name, plain};
use super::string::Pieces;
use super::{Action, Expression, Parser, Stage, Statement, Word};
use crate::shell::syntax::{Node, Parsed, RunsOn};

const ASSIGNMENTS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];

impl Parser<'_> {
    /// Pipelines joined by `&&` and `||`, or an assignment.
    pub fn chain(&mut self) -> Parsed<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            if self.eat("&&") {
                rest.push((RunsOn::Success, self.pipeline()?));
            } else if self.eat("||") {
                rest.push((RunsOn::Failure, self.pipeline()?));
            } else {
                // An `&` sends it to the background.
                self.eat("&");
                return Ok(if rest.is_empty() { first } else { Node::List(first.into(), rest) });
            }
        }
    }

    fn pipeline(&mut self) -> Parsed<Node> {
        self.skip_lines()?;
        let first = if self.sees_expression() {
            let target = self.expression()?;
            if let Some(operator) = ASSIGNMENTS.into_iter().find(|operator| self.eat(operator)) {
                return Ok(Statement::Assignment { target, operator, value: self.statement()? }.into());
            }
            self.redirected(target)?
        } else {
            self.command()?
        };
        let mut stages = vec![first];
        while self.on_a_later_line(|parser| !parser.sees("||") && parser.eat("|"))? {
            self.skip_lines()?;
            stages.push(self.command()?);
        }
        Ok(Statement::Pipeline(stages).into())
    }

    fn redirected(&mut self, expression: Expression) -> Parsed<Stage> {
        let mut outputs = Vec::new();
        while self.redirection(&mut outputs)? {
            self.skip_blanks()?;
        }
        if !self.sees_command_end() && !self.sees_attributed() {
            return self.unexpected();
        }
        Ok(Stage { action: Action::Expression(expression), outputs })
    }

    fn sees_command_end(&self) -> bool {
        self.sees_statement_end() || self.sees("|") || self.sees("&")
    }

    fn command(&mut self) -> Parsed<Stage> {
        let sources = self.sees(".") && self.peek_past(1).is_some_and(|c| ends_word(c) || "$'\"".contains(c));
        let is_invoked = self.eat("&") || sources && self.eat(".");
        self.skip_blanks()?;
        let start = self.at;
        // Here even a redirection's sign is taken for a name.
        let name = match self.redirection_sign() {
            Some(_) => Expression::Bare(self.written_since(start)?),
            None => self.argument()?,
        };
        let mut words = vec![Word { written: self.written_since(start)?, value: name }];
        let mut outputs = Vec::new();
        loop {
            self.skip_blanks()?;
            if self.sees_command_end() {
                return Ok(Stage { action: Action::Command { words, is_invoked }, outputs });
            } else if self.eat_keyword("--%") {
                self.verbatim_words(&mut words)?;
            } else if !self.redirection(&mut outputs)? {
                words.push(self.word()?);
            }
        }
    }

    /// Reads `>file`, `2>>file` or `2>&1`, if one is here.
    fn redirection(&mut self, outputs: &mut Vec<Expression>) -> Parsed<bool> {
        let sign = self.redirection_sign();
        if matches!(sign, Some(">" | ">>")) {
            self.skip_blanks()?;
            outputs.push(self.argument()?);
        }
        Ok(sign.is_some())
    }

    /// Less the number of its stream.
    fn redirection_sign(&mut self) -> Option<&'static str> {
        if matches!((self.peek(), self.peek_past(1)), (Some('1'..='6' | '*'), Some('>'))) {
            self.next();
        }
        [">&1", ">&2", ">>", ">"].into_iter().find(|sign| self.eat(sign))
    }

    /// After `--%`, only double quotes are special, up to the end of the line or a pipe.
    fn verbatim_words(&mut self, words: &mut Vec<Word>) -> Parsed<()> {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            let (start, mut text, mut is_quoted) = (self.at, String::new(), false);
            while let Some(c) = self.peek()
                && c != '\n'
                && (is_quoted || !(c.is_whitespace() || c == '|' || self.sees("&&")))
            {
                is_quoted ^= c == '"';
                text.extend(self.next().filter(|&c| c != '"'));
            }
            if self.at == start {
                return Ok(());
            }
            words.push(Word { written: self.written_since(start)?, value: Expression::Bare(text) });
        }
    }

    /// A parameter, an argument, or a list of arguments.
    pub fn word(&mut self) -> Parsed<Word> {
        let start = self.at;
        let value = match self.parameter() {
            Some(name) if name.ends_with(':') => {
                self.skip_blanks()?;
                Expression::Joined(vec![Expression::Bare(name), self.argument_list()?])
            }
            Some(name) => Expression::Bare(name),
            None => self.argument_list()?,
        };
        Ok(Word { written: self.written_since(start)?, value })
    }

    /// `-Name` or `-Name:`. A dot ends it, so `-f.x` is two words.
    fn parameter(&mut self) -> Option<String> {
        let start = self.at;
        if self.eat("-") && self.peek().is_some_and(char::is_alphabetic) {
            let name = format!("-{}", self.take_while(is_in_name));
            if self.eat(":") {
                return Some(name + ":");
            }
            if self.peek().is_none_or(|c| c == '.' || c != ',' && ends_word(c)) {
                return Some(name);
            }
        }
        self.at = start;
        None
    }

    fn argument_list(&mut self) -> Parsed<Expression> {
        let mut items = vec![self.argument()?];
        loop {
            let end = self.at;
            self.skip_blanks()?;
            if !self.eat(",") {
                self.at = end;
                return Ok(Expression::list(items));
            }
            self.skip_lines()?;
            items.push(self.argument()?);
        }
    }

    /// Text straight after a string or a bracket starts another argument. After a variable, it joins it.
    pub fn argument(&mut self) -> Parsed<Expression> {
        let start = self.at;
        match (self.peek(), self.peek_past(1)) {
            (Some('\'' | '"' | '(' | '{'), _) | (Some('$'), Some('(')) | (Some('@'), Some('(' | '{' | '\'' | '"')) => {
                let value = self.primary()?;
                return self.accesses(value, false);
            }
            (Some('@'), Some(next)) if is_in_name(next) => {
                self.next();
                let name = self.take_while(|c| is_in_name(c) || c == ':').to_lowercase();
                if self.peek().is_none_or(ends_word) {
                    return Ok(Expression::Splat(name));
                }
            }
            (Some('$'), _) => {
                if let Some(name) = self.variable()?
                    && (self.peek().is_none_or(ends_word) || self.sees_access(false))
                {
                    return self.accesses(Expression::Variable(name), false);
                }
            }
            (Some('.'), Some('\'' | '"' | '$')) => {
                self.next();
                return Ok(Expression::Bare(".".into()));
            }
            (Some(c), _) if !ends_word(c) && !matches!(c, '<' | '>') => {}
            _ => return self.unexpected(),
        }
        self.at = start;
        self.bare_word()
    }

    fn bare_word(&mut self) -> Parsed<Expression> {
        let mut pieces = Pieces::new(Expression::Bare);
        // A dash has its plain form only where it starts an option.
        let dashes = self.take_while(|c| c == '-');
        dashes.chars().for_each(|dash| pieces.push_char(plain(dash)));
        loop {
            match self.peek() {
                Some('\'' | '"') => pieces.push(self.quoted()?),
                Some(c) if !ends_word(c) => self.expanded_piece(&mut pieces, false)?,
                _ => return Ok(pieces.finish()),
            }
        }
    }
}
