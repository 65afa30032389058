//! Statements: branches, loops and jumps.

use super::cursor::is_in_name;
use super::{Action, Expression, Parser, Stage, Statement, Word};
use crate::shell::syntax::{Node, Parsed};

const LOOPS: [&str; 5] = ["while", "do", "for", "foreach", "switch"];
const JUMPS: [&str; 5] = ["return", "exit", "throw", "break", "continue"];
/// The sections of a function or a script, and a handler of errors. Each may or may not run.
const SECTIONS: [&str; 6] = ["begin", "process", "end", "clean", "dynamicparam", "trap"];

impl Parser<'_> {
    /// Reads as far as a closing bracket, which is the caller's to check.
    pub fn statements(&mut self, statements: &mut Vec<Node>) -> Parsed<()> {
        loop {
            self.skip_separators()?;
            if self.sees_statement_end() {
                return Ok(());
            }
            statements.push(self.statement()?);
        }
    }

    pub fn statements_until(&mut self, close: &str) -> Parsed<Node> {
        let mut statements = Vec::new();
        self.statements(&mut statements)?;
        self.expect(close)?;
        Ok(Node::Sequence(statements))
    }

    /// `{ … }`
    pub fn block(&mut self) -> Parsed<Node> {
        self.expect("{")?;
        self.statements_until("}")
    }

    /// `( … )`
    fn condition(&mut self) -> Parsed<Node> {
        self.expect("(")?;
        self.statements_until(")")
    }

    pub fn statement(&mut self) -> Parsed<Node> {
        let _level = self.budget.descend()?;
        self.skip_lines()?;
        self.skip_label()?;
        if self.eat_keyword("if") {
            self.branches()
        } else if self.eat_keyword("while") {
            Ok(Node::repeat_while(self.condition()?, self.block()?))
        } else if self.eat_keyword("do") {
            self.do_loop()
        } else if self.eat_keyword("for") {
            self.for_loop()
        } else if self.eat_keyword("foreach") {
            self.foreach_loop()
        } else if self.eat_keyword("switch") {
            self.switch()
        } else if self.eat_keyword("try") {
            self.try_block()
        } else if JUMPS.iter().any(|jump| self.eat_keyword(jump)) {
            self.skip_blanks()?;
            Ok(Statement::Jump(if self.sees_statement_end() { None } else { Some(self.chain()?) }).into())
        } else if self.eat_section()? {
            Ok(Node::Choice(vec![self.block()?]))
        } else if let Some(definition) = self.definition()? {
            Ok(definition)
        } else {
            self.chain()
        }
    }

    /// `:name` before a loop. Anywhere else it is a command's name.
    fn skip_label(&mut self) -> Parsed<()> {
        let start = self.at;
        let is_label = self.eat(":")
            && !self.take_while(is_in_name).is_empty()
            && self.on_a_later_line(|parser| LOOPS.iter().any(|keyword| parser.sees_keyword(keyword)))?;
        if !is_label {
            self.at = start;
        }
        Ok(())
    }

    fn eat_section(&mut self) -> Parsed<bool> {
        let start = self.at;
        if !SECTIONS.iter().any(|section| self.eat_keyword(section)) {
            return Ok(false);
        }
        self.skip_error_types()?;
        let is_section = self.sees("{");
        if !is_section {
            self.at = start;
        }
        Ok(is_section)
    }

    fn branches(&mut self) -> Parsed<Node> {
        let mut branches = vec![(self.condition()?, self.block()?)];
        while self.eat_clause("elseif")? {
            branches.push((self.condition()?, self.block()?));
        }
        let otherwise = if self.eat_clause("else")? { Some(self.block()?.into()) } else { None };
        Ok(Node::If(branches, otherwise))
    }

    fn eat_clause(&mut self, keyword: &str) -> Parsed<bool> {
        self.on_a_later_line(|parser| parser.eat_keyword(keyword))
    }

    fn do_loop(&mut self) -> Parsed<Node> {
        let body = self.block()?;
        if !(self.eat_clause("while")? || self.eat_clause("until")?) {
            return self.unexpected();
        }
        Ok(Node::Repeat(Node::Sequence(vec![body, self.condition()?]).into()))
    }

    fn for_loop(&mut self) -> Parsed<Node> {
        self.expect("(")?;
        let (start, condition, step) = (self.for_section()?, self.for_section()?, self.for_section()?);
        self.expect(")")?;
        let round = Node::Sequence(vec![self.block()?, step]);
        Ok(Node::Sequence(vec![start, Node::repeat_while(condition, round)]))
    }

    fn for_section(&mut self) -> Parsed<Node> {
        self.skip_lines()?;
        let section = if self.sees_statement_end() { Node::Sequence(Vec::new()) } else { self.chain()? };
        self.eat(";");
        Ok(section)
    }

    fn foreach_loop(&mut self) -> Parsed<Node> {
        self.expect("(")?;
        self.skip_lines()?;
        let Some(variable) = self.variable()? else { return self.unexpected() };
        self.expect("in")?;
        let items = self.statements_until(")")?;
        Ok(Statement::ForEach { variable, items, body: self.block()? }.into())
    }

    fn switch(&mut self) -> Parsed<Node> {
        let mut file = None;
        self.skip_lines()?;
        while self.eat("-") {
            let option = self.take_while(char::is_alphabetic).to_ascii_lowercase();
            self.skip_lines()?;
            if "file".starts_with(&option) {
                file = Some(self.word()?);
                self.skip_lines()?;
            }
        }
        let items = match file {
            Some(file) => content_of(file),
            None => self.condition()?,
        };
        self.expect("{")?;
        let mut arms = Vec::new();
        loop {
            self.skip_separators()?;
            if self.eat("}") {
                return Ok(Statement::ForEach { variable: "_".into(), items, body: Node::Choice(arms) }.into());
            }
            let test = match self.argument()? {
                Expression::Block(body) => invocation(Expression::Block(body)),
                pattern => pattern.into(),
            };
            arms.push(Node::If(vec![(test, self.block()?)], None));
        }
    }

    fn try_block(&mut self) -> Parsed<Node> {
        let mut blocks = vec![self.block()?];
        while self.eat_clause("catch")?
            || self.on_a_later_line(|parser| parser.sees("catch[") && parser.eat("catch"))?
        {
            self.skip_error_types()?;
            blocks.push(self.block()?);
        }
        let last = if self.eat_clause("finally")? { Some(self.block()?) } else { None };
        Ok(Node::Sequence([Node::Choice(blocks)].into_iter().chain(last).collect()))
    }

    fn skip_error_types(&mut self) -> Parsed<()> {
        self.skip_lines()?;
        while self.sees("[") {
            self.bracketed_type()?;
            self.skip_lines()?;
            self.eat(",");
            self.skip_lines()?;
        }
        Ok(())
    }
}

/// `switch -File` reads its file as `Get-Content` does.
fn content_of(file: Word) -> Node {
    let name = Word { written: "Get-Content".into(), value: Expression::Bare("Get-Content".into()) };
    let action = Action::Command { words: vec![name, file], is_invoked: false };
    Statement::Pipeline(vec![Stage { action, outputs: Vec::new() }]).into()
}

fn invocation(block: Expression) -> Node {
    let action = Action::Command { words: vec![Word { written: "{…}".into(), value: block }], is_invoked: true };
    Statement::Pipeline(vec![Stage { action, outputs: Vec::new() }]).into()
}
