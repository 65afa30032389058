//! The surface of a PowerShell line: every command in it, whether it would run or not.

use super::cmdlets;
use super::command::Command;
use crate::client::rules::Access;
use crate::shell::syntax::powershell::{self, Action, Expression, Stage, Statement};
use crate::shell::syntax::{self, Node};

#[derive(Default)]
pub struct Outline {
    pub commands: Vec<Command>,
    /// It is more than commands with plain words, joined by `;` and `|`.
    pub(super) has_unknowns: bool,
    /// It has brackets or a redirection to a file, or does not parse. Not even an exact allow covers it.
    pub(super) has_blocks: bool,
    /// The files of redirections, and those that are piped to a cmdlet.
    files: Vec<(Access, String)>,
}

impl Outline {
    pub fn of(line: &str) -> Self {
        let mut outline = Self::default();
        match syntax::read_line(line, powershell::read).into_body() {
            Ok(body) => outline.node(&body),
            Err(_) => {
                outline.has_blocks = true;
                for text in line.split([';', '|', '&', '\n', '{', '}', '(', ')']) {
                    let written: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
                    outline.commands.push(Command { values: written.clone(), written, is_piped: false });
                }
            }
        }
        outline.has_unknowns |= line.contains(" --%") || line.trim_end().ends_with('&');
        outline
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (Access, String)> {
        self.files.iter().cloned().chain(self.commands.iter().flat_map(cmdlets::files))
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Sequence(nodes) => nodes.iter().for_each(|node| self.node(node)),
            Node::PowerShell(statement) => self.statement(statement),
            Node::List(first, rest) => {
                self.has_unknowns = true;
                self.node(first);
                rest.iter().for_each(|(_, node)| self.node(node));
            }
            Node::If(branches, otherwise) => {
                let bodies = branches.iter().flat_map(|(condition, branch)| [condition, branch]);
                bodies.chain(otherwise.as_deref()).for_each(|body| self.block(body));
            }
            Node::Choice(arms) => arms.iter().for_each(|arm| self.block(arm)),
            Node::Repeat(body) => self.block(body),
            Node::Function { body, .. } => self.block(body),
            // The other shells' own.
            _ => self.has_blocks = true,
        }
    }

    fn block(&mut self, body: &Node) {
        self.has_blocks = true;
        self.node(body);
    }

    fn statement(&mut self, statement: &Statement) {
        self.has_unknowns |= !matches!(statement, Statement::Pipeline(_));
        match statement {
            Statement::Pipeline(stages) => self.pipeline(stages),
            Statement::Assignment { target, value, .. } => {
                self.expression(target);
                self.node(value);
            }
            Statement::ForEach { items, body, .. } => [items, body].into_iter().for_each(|node| self.block(node)),
            Statement::Parameters(parameters) => {
                parameters.iter().flat_map(|(_, default)| default).for_each(|default| self.expression(default));
            }
            Statement::Jump(value) => value.iter().for_each(|value| self.node(value)),
        }
    }

    fn pipeline(&mut self, stages: &[Stage]) {
        let mut piped_text = None;
        for (position, stage) in stages.iter().enumerate() {
            match &stage.action {
                Action::Expression(expression) => {
                    self.has_unknowns = true;
                    piped_text = plain_text(expression);
                    self.expression(expression);
                }
                Action::Command { words, is_invoked } => {
                    self.has_unknowns |= is_invoked;
                    let values =
                        words.iter().map(|word| plain_text(&word.value).unwrap_or_else(|| word.written.clone()));
                    let written = words.iter().map(|word| word.written.clone()).collect();
                    let command = Command { written, values: values.collect(), is_piped: position > 0 };
                    self.files.extend(cmdlets::access(&command).zip(piped_text.take()));
                    self.commands.push(command);
                    words.iter().for_each(|word| self.expression(&word.value));
                }
            }
            for output in stage.outputs.iter().filter(|it| !matches!(it, Expression::Variable(name) if name == "null"))
            {
                self.has_blocks = true;
                self.files.extend(plain_text(output).map(|path| (Access::Edit, path)));
                self.expression(output);
            }
        }
    }

    fn expression(&mut self, expression: &Expression) {
        use Expression::{Array, Bare, Block, Cast, Index, Joined, List, Literal, Member, Nested, Operator};
        self.has_unknowns |= !matches!(expression, Bare(_) | Literal(_) | Joined(_) | List(_));
        match expression {
            Bare(_) | Literal(_) | Expression::Variable(_) | Expression::Splat(_) | Expression::Type(_) => {}
            Joined(inner) | List(inner) | Operator(_, inner) => inner.iter().for_each(|inner| self.expression(inner)),
            Expression::Table(entries) => {
                for (key, value) in entries {
                    self.expression(key);
                    self.block(value);
                }
            }
            Nested(body) | Array(body) => self.block(body),
            Block(body) => self.block(body),
            Cast(_, operand) => self.expression(operand),
            Member { target, name, arguments } => {
                [&**target, name]
                    .into_iter()
                    .chain(arguments.iter().flatten())
                    .for_each(|inner| self.expression(inner));
            }
            Index(target, index) => [target, index].into_iter().for_each(|inner| self.expression(inner)),
        }
    }
}

fn plain_text(expression: &Expression) -> Option<String> {
    match expression {
        Expression::Bare(text) | Expression::Literal(text) => Some(text.clone()),
        Expression::Joined(pieces) => pieces.iter().map(plain_text).collect(),
        _ => None,
    }
}
