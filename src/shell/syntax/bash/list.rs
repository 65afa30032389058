//! Statements, `&&` and `||` lists, and pipelines.

use super::{Parsed, Parser};
use crate::shell::syntax::{Node, RunsOn};

/// No command starts with one of these.
pub const CLOSING_KEYWORDS: [&str; 10] = ["then", "elif", "else", "fi", "do", "done", "esac", "}", "in", "]]"];

impl Parser<'_> {
    /// Reads as far as something that starts no command, which is the caller's to check.
    pub fn statements(&mut self, statements: &mut Vec<Node>) -> Parsed<()> {
        loop {
            self.skip_lines()?;
            if self.sees_closer() {
                return Ok(());
            }
            let list = self.list()?;
            if self.sees_closer() || self.sees("\n") || self.eat(";") {
                statements.push(list);
            } else if self.is_zsh() && (self.eat("&!") || self.eat("&|")) || self.eat("&") {
                statements.push(Node::Subshell(list.into()));
            } else if self.is_zsh() {
                // A condition ends where the body of a short `if` or `while` starts.
                statements.push(list);
                return Ok(());
            } else {
                return self.unexpected();
            }
        }
    }

    /// Any number of statements.
    pub fn sequence(&mut self) -> Parsed<Node> {
        let mut statements = Vec::new();
        self.statements(&mut statements)?;
        Ok(Node::Sequence(statements))
    }

    /// One statement or more.
    pub fn body(&mut self) -> Parsed<Node> {
        self.skip_lines()?;
        if self.sees_closer() && !self.is_zsh() { self.unexpected() } else { self.sequence() }
    }

    pub fn sees_closer(&self) -> bool {
        self.rest().is_empty()
            || [")", ";;", ";&"].iter().any(|operator| self.sees(operator))
            || CLOSING_KEYWORDS.iter().any(|keyword| self.sees_keyword(keyword))
            || self.is_zsh() && (self.sees(";|") || self.sees_keyword("end"))
    }

    pub fn list(&mut self) -> Parsed<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            if self.eat_operator("&&")? {
                rest.push((RunsOn::Success, self.pipeline()?));
            } else if self.eat_operator("||")? {
                rest.push((RunsOn::Failure, self.pipeline()?));
            } else {
                return Ok(if rest.is_empty() { first } else { Node::List(first.into(), rest) });
            }
        }
    }

    fn pipeline(&mut self) -> Parsed<Node> {
        let start = self.at;
        if self.eat_keyword("!") {
            self.skip_blanks();
            return Ok(Node::Not(self.prefixed_pipeline()?.into()));
        }
        if self.eat_keyword("time") {
            for option in ["-p", "--"] {
                self.skip_blanks();
                self.eat_keyword(option);
            }
            self.skip_blanks();
            let keyword = self.text.get(start..self.at).unwrap_or_default().to_owned();
            return Ok(Node::Timed { keyword, body: self.prefixed_pipeline()?.into() });
        }
        let first = self.command()?;
        if !self.eat_pipe()? {
            return Ok(first);
        }
        let mut stages = vec![first, self.command()?];
        while self.eat_pipe()? {
            stages.push(self.command()?);
        }
        Ok(Node::Pipeline(stages))
    }

    /// What follows `!` or `time`, which may be nothing.
    fn prefixed_pipeline(&mut self) -> Parsed<Node> {
        let _level = self.budget.descend()?;
        if self.rest().is_empty() || self.sees(";") || self.sees("\n") {
            return Ok(Node::Sequence(Vec::new()));
        }
        self.pipeline()
    }

    fn eat_pipe(&mut self) -> Parsed<bool> {
        Ok(!self.sees("||") && (self.eat_operator("|&")? || self.eat_operator("|")?))
    }

    /// The command after such an operator may be on a later line.
    fn eat_operator(&mut self, operator: &str) -> Parsed<bool> {
        let start = self.at;
        if !self.eat(operator) {
            return Ok(false);
        }
        self.level.operators.push(start..self.at);
        self.skip_lines()?;
        Ok(true)
    }
}
