//! A recursive-descent parser for PowerShell.
//!
//! The language has two modes. A command's arguments are words, and all else is an expression; the first
//! token of a pipeline's stage tells which. Nesting and work are charged to the line's budget. Some text that
//! PowerShell rejects is accepted, which is harmless, since it then runs nothing.

mod command;
mod cursor;
mod definition;
mod expression;
mod statement;
mod string;
mod tree;

pub use tree::*;

use super::{Node, Parsed, Script};
use crate::shell::budget::Budget;

pub fn read(text: &str, budget: &Budget) -> Script {
    let mut parser = Parser { text, at: 0, budget };
    let mut statements = Vec::new();
    let fault = parser.script(&mut statements).err();
    Script { body: Node::Sequence(statements), fault, operators: Vec::new(), end: parser.at }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    budget: &'a Budget,
}

impl Parser<'_> {
    fn script(&mut self, statements: &mut Vec<Node>) -> Parsed<()> {
        super::charge_for(self.text, self.budget)?;
        self.statements(statements)?;
        if self.rest().is_empty() { Ok(()) } else { self.unexpected() }
    }
}

impl From<Statement> for Node {
    fn from(statement: Statement) -> Self {
        Self::PowerShell(statement.into())
    }
}

impl From<Expression> for Node {
    fn from(expression: Expression) -> Self {
        Statement::Pipeline(vec![Stage { action: Action::Expression(expression), outputs: Vec::new() }]).into()
    }
}
