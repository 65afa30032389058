//! The surface of a line: its commands as written, which is all that the client's rules see.

use std::mem;
use std::ops::Range;

use super::simple_command::{Command, visible_end};
use crate::shell::syntax::{self, Node, Part, Simple, Word};

#[derive(Debug, Default)]
pub struct Outline<'a> {
    /// Every simple command, those in groups and substitutions included.
    pub commands: Vec<Command<'a>>,
    pub has_pipe: bool,
    /// `&&`, `||`, `;` or a newline joins two commands.
    pub has_list: bool,
    /// Subshells, braces, `&`, functions and the like.
    pub has_groups: bool,
    /// Some word is known only at run time, or the line does not parse.
    pub has_unknowns: bool,
    /// The line less a final comment.
    text: &'a str,
    /// Where `&&`, `||` and `|` stand in `text`.
    operators: Vec<Range<usize>>,
    /// How many of them come before the latest command.
    operators_passed: usize,
    /// Where the last word ends, if only redirections follow it.
    words_end: Option<usize>,
    /// The `time` before the next command. To the client it is that command's first word.
    keyword: String,
}

impl<'a> Outline<'a> {
    pub fn of(line: &'a str) -> Self {
        let script = syntax::read_line(line, syntax::read);
        if script.fault.is_some() {
            let parts = line.split([';', '&', '|', '\n', '(', ')']).map(str::trim).filter(|part| !part.is_empty());
            let commands = parts.map(Command::split).collect();
            return Self { commands, has_unknowns: true, text: line.trim_end(), ..Self::default() };
        }
        let text = line.get(..script.end).unwrap_or(line);
        let mut outline = Self { text, operators: script.operators, ..Self::default() };
        outline.node(&script.body);
        outline
    }

    /// The whole line, with one space on each side of `&&`, `||` and `|`.
    pub fn whole(&self) -> String {
        self.respaced(self.text.len())
    }

    /// The same, less the redirections at its end.
    pub fn whole_without_redirections(&self) -> String {
        self.respaced(self.words_end.unwrap_or(self.text.len()))
    }

    /// The text between each two pipes, with no redirections, and a space on each side of every operator.
    pub fn stages(&self) -> Vec<String> {
        let mut stages: Vec<String> = Vec::new();
        for command in &self.commands {
            match stages.last_mut() {
                Some(stage) if command.operator != Some("|") => {
                    stage.extend([" ", command.operator.unwrap_or(";"), " ", &command.text]);
                }
                _ => stages.push(command.text.to_string()),
            }
        }
        if let Some(first) = stages.first_mut()
            && self.text.trim_start().starts_with("! ")
        {
            first.insert_str(0, "! ");
        }
        if let Some(last) = stages.last_mut()
            && self.words_end.is_none()
            && self.text.ends_with(';')
        {
            last.push_str(" ;");
        }
        stages
    }

    fn respaced(&self, end: usize) -> String {
        let cuts = self.operators.iter().flat_map(|operator| [operator.start, operator.end]).filter(|&cut| cut < end);
        let mut start = 0;
        let parts = cuts.chain([end]).filter_map(|cut| self.text.get(mem::replace(&mut start, cut)..cut));
        parts.map(str::trim).collect::<Vec<_>>().join(" ")
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Sequence(nodes) => {
                self.has_list |= nodes.len() > 1;
                nodes.iter().for_each(|node| self.node(node));
            }
            Node::List(first, rest) => {
                self.has_list = true;
                self.node(first);
                rest.iter().for_each(|(_, node)| self.node(node));
            }
            Node::Pipeline(stages) => {
                self.has_pipe = true;
                stages.iter().for_each(|stage| self.node(stage));
            }
            Node::Not(body) => self.node(body),
            Node::Timed { keyword, body } => {
                self.keyword.push_str(keyword);
                self.node(body);
                self.keyword.clear();
            }
            Node::If(branches, otherwise) => {
                let bodies = branches.iter().flat_map(|(condition, branch)| [condition, branch]);
                self.compound(bodies.chain(otherwise.as_deref()));
            }
            Node::For { words, body, .. } => {
                words.iter().flatten().for_each(|word| self.word(word));
                self.compound([&**body]);
            }
            Node::Repeat(body) if matches!(**body, Node::If(..)) => self.compound([&**body]),
            Node::Repeat(body) | Node::Subshell(body) | Node::Group(body) => self.group([&**body]),
            Node::Function { body, .. } => self.group([&**body]),
            Node::Choice(arms) => self.group(arms),
            Node::Redirected(redirects, body) => {
                self.group([&**body]);
                redirects.iter().for_each(|redirect| self.parts(&redirect.target));
            }
            Node::Test { written, parts } => {
                self.commands.push(Command::split(mem::take(&mut self.keyword) + written));
                self.expansion(parts);
            }
            Node::Expansion(parts) => self.expansion(parts),
            // The client does not look into it.
            Node::Coprocess(_) | Node::PowerShell(_) => self.group([]),
        }
    }

    fn compound<'n>(&mut self, bodies: impl IntoIterator<Item = &'n Node>) {
        self.has_list = true;
        self.keyword.clear();
        bodies.into_iter().for_each(|body| self.node(body));
        self.words_end = None;
    }

    /// A compound command that no allow rule covers.
    fn group<'n>(&mut self, bodies: impl IntoIterator<Item = &'n Node>) {
        self.has_groups = true;
        self.compound(bodies);
    }

    fn expansion(&mut self, parts: &[Part]) {
        self.group([]);
        for part in parts {
            match part {
                Part::Arithmetic(inner) => self.parts(inner),
                _ => self.part(part),
            }
        }
    }

    fn simple(&mut self, simple: &Simple) {
        let passed = self.operators.partition_point(|operator| operator.end <= simple.start);
        let operator =
            self.operators.get(mem::replace(&mut self.operators_passed, passed)..passed).and_then(<[_]>::last);
        let operator = operator.and_then(|operator| self.text.get(operator.clone()));
        self.commands.push(Command { operator, ..Command::of(simple, &mem::take(&mut self.keyword)) });
        let is_last = simple.start + simple.written.len() == self.text.len();
        self.words_end = if is_last { Some(visible_end(simple)) } else { None };
        for assignment in &simple.assignments {
            self.has_unknowns |= assignment.written.contains('$');
            self.parts(&assignment.parts);
        }
        simple.words.iter().for_each(|word| self.word(word));
        simple.redirects.iter().for_each(|redirect| self.parts(&redirect.target));
    }

    fn word(&mut self, word: &Word) {
        self.has_unknowns |= word.written.contains("\\ ") && !word.written.contains(['"', '\'']);
        self.has_unknowns |= word.written.starts_with("$\"") || expands_braces(&word.parts);
        self.parts(&word.parts);
    }

    fn parts(&mut self, parts: &[Part]) {
        parts.iter().for_each(|part| self.part(part));
    }

    fn part(&mut self, part: &Part) {
        match part {
            Part::Bare(_) | Part::Literal(_) => {}
            Part::Quoted(inner) => self.parts(inner),
            Part::Array(words) => words.iter().for_each(|word| self.parts(&word.parts)),
            Part::Decoded(_) => self.has_unknowns = true,
            Part::Heredoc(heredoc) => {
                self.has_unknowns |= heredoc.expands;
                self.parts(heredoc.parts());
            }
            Part::Parameter(parameter) => {
                self.has_unknowns |= parameter.is_braced || parameter.name != "HOME";
                self.parts(parameter.subscript.as_deref().unwrap_or_default());
                self.parts(&parameter.operand);
            }
            Part::Arithmetic(inner) => {
                self.has_unknowns = true;
                self.parts(inner);
            }
            Part::Substitution(body) | Part::Process { body, .. } => {
                self.has_unknowns = true;
                let mut inner = Self::default();
                inner.node(body);
                self.commands.append(&mut inner.commands);
            }
        }
    }
}

/// Whether unquoted braces hold a comma or a range.
fn expands_braces(parts: &[Part]) -> bool {
    let bare = parts.iter().filter_map(|part| if let Part::Bare(text) = part { Some(text.as_str()) } else { None });
    let bare: String = bare.collect();
    let inside = bare.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    inside.is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
}
