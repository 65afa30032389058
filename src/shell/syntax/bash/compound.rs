//! Commands that hold others: groups, branches, loops, tests and functions.

use std::rc::Rc;

use super::word::Context;
use super::{Parsed, Parser};
use crate::shell::syntax::{Node, Part, Word, name_length};

/// In `[[ … ]]`, these evaluate their operands as arithmetic.
const ARITHMETIC_TESTS: [&str; 7] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];

impl Parser<'_> {
    /// One stage of a pipeline, and the blanks after it.
    pub fn command(&mut self) -> Parsed<Node> {
        let _level = self.budget.descend()?;
        if let Some(compound) = self.compound()? {
            Ok(compound)
        } else if self.eat_keyword("function") {
            self.function()
        } else if self.eat_keyword("coproc") {
            Ok(Node::Coprocess(self.coprocess()?.into()))
        } else if self.sees_closer() || self.sees_keyword("!") {
            self.unexpected()
        } else {
            self.simple()
        }
    }

    /// A compound command with its redirections, if one starts here.
    pub fn compound(&mut self) -> Parsed<Option<Node>> {
        let start = self.at;
        let node = if let Some(expression) = self.arithmetic()? {
            Node::Expansion(vec![expression])
        } else if self.is_zsh()
            && let Some(compound) = self.zsh_compound()?
        {
            compound
        } else if self.eat("(") {
            let body = self.body()?;
            self.expect(")")?;
            Node::Subshell(body.into())
        } else if self.eat_keyword("{") {
            Node::Group(self.body_until("}")?.into())
        } else if self.eat_keyword("if") {
            self.branches()?
        } else if self.eat_keyword("while") {
            Node::repeat_while(self.body()?, self.loop_body()?)
        } else if self.eat_keyword("until") {
            Node::repeat_while(Node::Not(self.body()?.into()), self.loop_body()?)
        } else if self.eat_keyword("for") {
            self.for_loop()?
        } else if self.eat_keyword("select") {
            Node::Repeat(self.for_loop()?.into())
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("[[") {
            self.test(start)?
        } else {
            return Ok(None);
        };
        let redirects = self.redirects()?;
        Ok(Some(if redirects.is_empty() { node } else { Node::Redirected(redirects, node.into()) }))
    }

    pub fn body_until(&mut self, keyword: &str) -> Parsed<Node> {
        let body = self.body()?;
        self.expect_keyword(keyword)?;
        Ok(body)
    }

    pub fn branches(&mut self) -> Parsed<Node> {
        let condition = self.body()?;
        if self.is_zsh() && !self.sees_keyword("then") {
            return self.short_branches(condition);
        }
        self.expect_keyword("then")?;
        let mut branches = vec![(condition, self.body()?)];
        while self.eat_keyword("elif") {
            branches.push((self.body_until("then")?, self.body()?));
        }
        let otherwise = if self.eat_keyword("else") { Some(self.body()?.into()) } else { None };
        self.expect_keyword("fi")?;
        Ok(Node::If(branches, otherwise))
    }

    fn for_loop(&mut self) -> Parsed<Node> {
        self.skip_blanks();
        if let Some(header) = self.arithmetic()? {
            return Ok(Node::repeat_while(Node::Expansion(vec![header]), self.for_body()?));
        }
        self.each_loop(Self::for_body)
    }

    /// The variable, the words that it goes through, and the body. Zsh takes several variables in turn.
    pub fn each_loop(&mut self, body: fn(&mut Self) -> Parsed<Node>) -> Parsed<Node> {
        let mut variables = vec![self.required_word()?.written];
        let mut levels = Vec::new();
        while self.is_zsh() && self.sees_word() && !["in", "do", "{"].iter().any(|keyword| self.sees_keyword(keyword)) {
            levels.push(self.budget.descend()?);
            variables.push(self.required_word()?.written);
        }
        self.skip_lines()?;
        let words = if self.is_zsh() && self.eat("(") {
            let words = self.words()?;
            self.expect(")")?;
            Some(words)
        } else if self.eat_keyword("in") {
            Some(self.words()?)
        } else {
            None
        };
        let nest = |body: Node, variable| Node::For { variable, words: words.clone(), body: body.into() };
        Ok(variables.into_iter().fold(body(self)?, nest))
    }

    pub fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        self.skip_blanks();
        while self.sees_argument() {
            words.push(self.word()?);
            self.skip_blanks();
        }
        Ok(words)
    }

    pub fn for_body(&mut self) -> Parsed<Node> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") { self.body_until("}") } else { self.loop_body() }
    }

    fn loop_body(&mut self) -> Parsed<Node> {
        if self.is_zsh() && !self.sees_keyword("do") {
            return self.list();
        }
        self.expect_keyword("do")?;
        self.body_until("done")
    }

    fn case(&mut self) -> Parsed<Node> {
        let mut expanded = self.required_word()?.parts;
        self.skip_lines()?;
        let end =
            if self.is_zsh() && self.eat_keyword("{") { "}" } else { self.expect_keyword("in").map(|()| "esac")? };
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.sees_keyword(end) {
                break;
            }
            self.eat("(");
            expanded.extend(self.required_word()?.parts);
            while self.eat("|") {
                expanded.extend(self.required_word()?.parts);
            }
            self.expect(")")?;
            arms.push(self.sequence()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&") || self.is_zsh() && self.eat(";|")) {
                break;
            }
        }
        self.expect_keyword(end)?;
        Ok(Node::Sequence(vec![Node::Expansion(expanded), Node::Choice(arms)]))
    }

    /// The rest of a `[[ … ]]`. The order of its operators runs no command, so it is not checked.
    fn test(&mut self, start: usize) -> Parsed<Node> {
        let mut parts = Vec::new();
        let mut is_arithmetic = false;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                break;
            }
            is_arithmetic |= ARITHMETIC_TESTS.iter().any(|test| self.sees_keyword(test));
            if self.eat_keyword("=~") {
                self.skip_blanks();
                parts.extend(self.parts(Context::Regex)?);
            } else if self.sees_word() {
                parts.extend(self.word()?.parts);
            } else if !["&&", "||", "|", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                return self.unexpected();
            }
            parts.push(Part::Bare(" ".into()));
        }
        let parts = if is_arithmetic { vec![Part::Arithmetic(parts.into())] } else { parts };
        Ok(Node::Test { written: self.written_since(start)?, parts })
    }

    fn function(&mut self) -> Parsed<Node> {
        self.skip_blanks();
        if self.is_zsh() && self.sees_keyword("{") {
            return self.anonymous_function();
        }
        let name = self.required_word()?.written;
        let mut names = vec![name];
        while self.is_zsh() && self.sees_word() && !self.sees("{") {
            names.push(self.required_word()?.written);
        }
        self.eat_empty_brackets();
        self.function_body(names)
    }

    /// The `()` after a function's name.
    pub fn eat_empty_brackets(&mut self) -> bool {
        let start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if self.eat(")") {
                return true;
            }
        }
        self.at = start;
        false
    }

    /// Zsh can give one body several names.
    pub fn function_body(&mut self, names: Vec<String>) -> Parsed<Node> {
        self.skip_lines()?;
        let body = match self.compound()? {
            Some(body) => body,
            None if self.is_zsh() => self.command()?,
            None => return self.unexpected(),
        };
        let body = Rc::new(body);
        Ok(Node::Sequence(names.into_iter().map(|name| Node::Function { name, body: body.clone() }).collect()))
    }

    /// The first word is the coprocess's name only where a compound command follows it.
    fn coprocess(&mut self) -> Parsed<Node> {
        self.skip_blanks();
        if let Some(compound) = self.compound()? {
            return Ok(compound);
        }
        let start = self.at;
        self.take(name_length(self.rest()));
        if !self.sees_word() && !self.is_zsh() {
            self.skip_blanks();
            if let Some(compound) = self.compound()? {
                return Ok(compound);
            }
        }
        self.at = start;
        self.command()
    }
}
