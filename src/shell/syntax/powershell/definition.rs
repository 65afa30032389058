//! Functions, their parameters, and classes.

use super::cursor::{ends_word, is_in_name};
use super::{Expression, Parser, Statement};
use crate::shell::syntax::{Node, Parsed};

impl Parser<'_> {
    pub fn definition(&mut self) -> Parsed<Option<Node>> {
        Ok(if ["function", "filter", "workflow"].iter().any(|keyword| self.eat_keyword(keyword)) {
            Some(self.function()?)
        } else if self.eat_keyword("class") || self.eat_keyword("enum") {
            Some(self.class()?)
        } else if self.eat_keyword("param") {
            Some(self.parameters()?)
        } else {
            None
        })
    }

    /// Whether a definition starts here, to which the attribute before it belongs.
    pub fn sees_attributed(&self) -> bool {
        ["param", "class", "enum"].iter().any(|keyword| self.sees_keyword(keyword))
    }

    fn function(&mut self) -> Parsed<Node> {
        self.skip_lines()?;
        let scoped = self.take_while(|c| !ends_word(c));
        let name = scoped.rsplit(':').next().unwrap_or(scoped).replace(['`', '\'', '"'], "").to_lowercase();
        self.skip_lines()?;
        let body = if self.sees("(") { Node::Sequence(vec![self.parameters()?, self.block()?]) } else { self.block()? };
        Ok(Node::Function { name, body: body.into() })
    }

    /// `([string] $a, $b = 1)`. The code in their attributes comes after them.
    fn parameters(&mut self) -> Parsed<Node> {
        self.expect("(")?;
        let (mut parameters, mut checks) = (Vec::new(), Vec::new());
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                let parameters = Node::from(Statement::Parameters(parameters));
                return Ok(if checks.is_empty() {
                    parameters
                } else {
                    Node::Sequence(vec![parameters, Node::Choice(checks)])
                });
            } else if self.sees("[") {
                let (_, arguments) = self.bracketed_type()?;
                checks.extend(arguments.into_iter().filter(|it| matches!(it, Expression::Block(_))).map(Node::from));
            } else if let Some(name) = self.variable()? {
                let has_default = self.on_a_later_line(|parser| parser.eat("="))?;
                parameters.push((name, if has_default { Some(self.item()?) } else { None }));
            } else if !self.eat(",") {
                return self.unexpected();
            }
        }
    }

    /// Only the code in it is kept: the methods, and the first values of its properties.
    fn class(&mut self) -> Parsed<Node> {
        self.take_while(|c| is_in_name(c) || c.is_whitespace() || ":,.[]".contains(c));
        self.expect("{")?;
        let mut code = Vec::new();
        loop {
            self.skip_separators()?;
            if self.eat("}") {
                return Ok(Node::Choice(code));
            } else if self.sees("[") {
                code.extend(self.bracketed_type()?.1.into_iter().map(Node::from));
            } else if self.eat("=") {
                code.push(self.expression()?.into());
            } else if self.eat(":") {
                self.expect("base")?;
                self.expect("(")?;
                code.extend(self.call_arguments()?.into_iter().map(Node::from));
            } else if self.sees("(") {
                code.push(self.parameters()?);
            } else if self.sees("{") {
                code.push(self.block()?);
            } else if self.variable()?.is_none() && self.take_while(is_in_name).is_empty() {
                return self.unexpected();
            }
        }
    }
}
