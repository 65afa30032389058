//! A recursive-descent parser for bash, which also reads zsh.
//!
//! It makes one pass with no separate lexer, since what is a token depends on where it stands. Nesting and
//! work are charged to the line's budget. Text that another common shell would divide into other commands is
//! refused as ambiguous. Some text that bash rejects is accepted, such as an extended glob.

mod compound;
mod cursor;
mod expansion;
mod heredoc;
mod list;
mod simple;
mod word;
mod zsh;

use std::ops::Range;

use super::{Node, Parsed, Part, Script, Unreadable, charge_for, unclosed};
use crate::shell::budget::Budget;
use heredoc::PendingHeredoc;
use word::Context;

pub fn read(text: &str, budget: &Budget) -> Script {
    Parser::new(text, Shell::Bash, budget).into_script()
}

pub fn read_zsh(text: &str, budget: &Budget) -> Script {
    Parser::new(text, Shell::Zsh, budget).into_script()
}

/// Reads text in which only `$`, backticks and backslashes are special, as in the body of a heredoc.
pub fn read_expansions(text: &str, budget: &Budget) -> Result<Vec<Part>, Unreadable> {
    Parser::new(text, Shell::Bash, budget).into_expansions()
}

pub fn read_zsh_expansions(text: &str, budget: &Budget) -> Result<Vec<Part>, Unreadable> {
    Parser::new(text, Shell::Zsh, budget).into_expansions()
}

#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Bash,
    Zsh,
}

struct Parser<'a> {
    text: &'a str,
    shell: Shell,
    at: usize,
    /// Where the last word or operator ended.
    token_end: usize,
    level: Level,
    budget: &'a Budget,
}

/// What the line and each substitution in it keep apart.
#[derive(Default)]
struct Level {
    is_substitution: bool,
    /// Those whose bodies start after the next line end.
    heredocs: Vec<PendingHeredoc>,
    operators: Vec<Range<usize>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, shell: Shell, budget: &'a Budget) -> Self {
        Self { text, shell, at: 0, token_end: 0, level: Level::default(), budget }
    }

    /// A parser of the same shell for other text, such as the content of backticks.
    fn for_text<'t>(&'t self, text: &'t str) -> Parser<'t> {
        Parser::new(text, self.shell, self.budget)
    }

    fn is_zsh(&self) -> bool {
        self.shell == Shell::Zsh
    }

    fn into_script(mut self) -> Script {
        let mut statements = Vec::new();
        let fault = self.script(&mut statements).err();
        Script { body: Node::Sequence(statements), fault, operators: self.level.operators, end: self.token_end }
    }

    fn into_expansions(mut self) -> Parsed<Vec<Part>> {
        charge_for(self.text, self.budget)?;
        self.parts(Context::Heredoc)
    }

    fn script(&mut self, statements: &mut Vec<Node>) -> Parsed<()> {
        charge_for(self.text, self.budget)?;
        self.statements(statements)?;
        if self.rest().is_empty() { Ok(()) } else { self.unexpected() }
    }
}

fn ambiguous<T>() -> Parsed<T> {
    Err(Unreadable::Ambiguous)
}
