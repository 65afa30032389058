//! A recursive-descent parser for bash.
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

use std::ops::Range;

use super::{Node, Part, Script, Unreadable};
use crate::shell::budget::Budget;
use heredoc::PendingHeredoc;
use word::Context;

/// What parsing one byte costs, in the budget's units.
const BYTE_WORK: usize = 4;
/// What starting a parser costs.
const START_WORK: usize = 256;

type Parsed<T> = Result<T, Unreadable>;

pub fn read(text: &str, budget: &Budget) -> Script {
    let mut parser = Parser::new(text, budget);
    let mut statements = Vec::new();
    let fault = parser.script(&mut statements).err();
    Script { body: Node::Sequence(statements), fault, operators: parser.level.operators, end: parser.token_end }
}

/// Reads text in which only `$`, backticks and backslashes are special, as in the body of a heredoc.
pub fn read_expansions(text: &str, budget: &Budget) -> Result<Vec<Part>, Unreadable> {
    let mut parser = Parser::new(text, budget);
    parser.charge_for_text()?;
    parser.parts(Context::Heredoc)
}

struct Parser<'a> {
    text: &'a str,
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
    fn new(text: &'a str, budget: &'a Budget) -> Self {
        Self { text, at: 0, token_end: 0, level: Level::default(), budget }
    }

    fn charge_for_text(&self) -> Parsed<()> {
        self.budget.spend(START_WORK + self.text.len() * BYTE_WORK)
    }

    fn script(&mut self, statements: &mut Vec<Node>) -> Parsed<()> {
        self.charge_for_text()?;
        self.statements(statements)?;
        if self.rest().is_empty() { Ok(()) } else { self.unexpected() }
    }
}

fn unclosed<T>(what: &str) -> Parsed<T> {
    Err(Unreadable::Syntax(format!("{what} is not closed")))
}

fn ambiguous<T>() -> Parsed<T> {
    Err(Unreadable::Syntax("the line can be read in more than one way".into()))
}
