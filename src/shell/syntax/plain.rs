//! A short cut for the commonest lines: simple commands, joined by `|`, `&&`, `||`, `;` and line ends, with
//! heredocs and with substitutions that are as plain.
//!
//! Starting the parser costs a fresh process more than all the rest of a decision. Any line with more in it,
//! or with a fault, is left to the parser.

use std::ops::Range;

use super::grammar::KEYWORDS;
use super::heredoc;
use super::word::{Context, Reader};
use super::{Flow, Node, Part, Redirect, RunsOn, Simple, Word, is_assignment, name_length};
use crate::shell::budget::Budget;

/// Longer ones come before those that they start with.
const REDIRECTS: [(&str, Option<i32>, Flow); 7] = [
    ("2>&", Some(2), Flow::CopyOutput),
    ("2>", Some(2), Flow::Write),
    (">>", None, Flow::Append),
    (">", None, Flow::Write),
    ("<<-", None, Flow::Text),
    ("<<", None, Flow::Text),
    ("<", None, Flow::Read),
];

/// Also tells whether the text ends inside a comment.
pub fn read(text: &str, budget: &Budget) -> Option<(Node, bool)> {
    let mut reader = Reader::plain(text, budget);
    let mut script = Script { reader: &mut reader, is_enclosed: false, heredocs: None, ends_in_comment: false };
    let (node, ends_in_comment) = (script.sequence()?, script.ends_in_comment);
    reader.rest().is_empty().then_some((node, ends_in_comment))
}

/// Reads the body of a substitution, and its `)`.
pub fn read_closed(reader: &mut Reader<'_>) -> Option<Node> {
    Script { reader, is_enclosed: true, heredocs: None, ends_in_comment: false }.sequence().filter(|_| reader.eat(")"))
}

struct Script<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// It is the body of a substitution.
    is_enclosed: bool,
    /// The bodies of this line's heredocs. They are read early, on the guess that the next line end ends the line.
    heredocs: Option<Range<usize>>,
    ends_in_comment: bool,
}

impl Script<'_, '_> {
    fn sequence(&mut self) -> Option<Node> {
        let mut lists = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.reader.rest().as_bytes(), [] | [b')', ..]) {
                return self.heredocs.is_none().then_some(Node::Sequence(lists));
            }
            lists.push(self.list()?);
            if !self.reader.eat(";") && !matches!(self.reader.rest().as_bytes(), [] | [b')' | b'\n', ..]) {
                return None;
            }
        }
    }

    fn list(&mut self) -> Option<Node> {
        let (first, mut rest) = (self.pipeline()?, Vec::new());
        let links = [("&&", RunsOn::Success), ("||", RunsOn::Failure)];
        while let Some((_, runs_on)) = links.into_iter().find(|(link, _)| self.reader.eat(link)) {
            rest.push((runs_on, self.pipeline()?));
        }
        Some(if rest.is_empty() { first } else { Node::List(first.into(), rest) })
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.simple()?];
        while !self.reader.rest().starts_with("||") && self.reader.eat("|") {
            stages.push(self.simple()?);
        }
        if stages.len() == 1 { stages.pop() } else { Some(Node::Pipeline(stages)) }
    }

    fn simple(&mut self) -> Option<Node> {
        let mut simple = Simple::default();
        self.skip_lines()?;
        loop {
            self.skip_blanks();
            if let Some((operator, descriptor, flow)) = REDIRECTS.into_iter().find(|(it, ..)| self.reader.eat(it)) {
                while self.reader.eat(" ") {}
                let word = self.word().filter(|word| !word.written.is_empty() && !word.written.starts_with('#'))?;
                let target = if flow == Flow::Text { self.heredoc(&word, operator == "<<-")? } else { word.parts };
                simple.redirects.push(Redirect { descriptor, flow, target });
                continue;
            }
            let word = self.word()?;
            match word.written.as_str() {
                "" => break,
                _ if !simple.words.is_empty() => simple.words.push(word),
                first if KEYWORDS.contains(&first) || first.starts_with("!(") => return None,
                first if first.as_bytes().get(name_length(first)) == Some(&b'[') && first != "[" => return None,
                first if is_assignment(first) => simple.assignments.push(word),
                _ => simple.words.push(word),
            }
        }
        (!simple.words.is_empty() || !simple.assignments.is_empty()).then_some(Node::Simple(simple))
    }

    /// Not one that may be a descriptor, or hide a keyword or an operator behind a continued line.
    fn word(&mut self) -> Option<Word> {
        let word = self.reader.word(Context::Word).ok()?;
        let is_unquoted = |byte: &u8| !b"'\"(".contains(byte);
        let is_split = word.written.bytes().take_while(is_unquoted).any(|byte| byte == b'\n');
        (!is_split && !self.reader.rest().starts_with(['<', '>'])).then_some(word)
    }

    fn heredoc(&mut self, delimiter: &Word, strips_tabs: bool) -> Option<Vec<Part>> {
        let next_line = self.reader.at + self.reader.rest().find('\n')? + 1;
        let before = self.heredocs.clone().unwrap_or(next_line..next_line);
        self.reader.text.get(..before.end).filter(|text| text.ends_with('\n'))?;
        let mut body = heredoc::read(self.reader.text, before.end, delimiter, strips_tabs)?;
        self.reader.budget.spend(body.end.saturating_sub(self.reader.at) / 8).ok()?;
        match (body.is_terminated, body.early_end) {
            (true, None) => {}
            // Other shells find no end at all, and run nothing.
            (false, Some((length, end))) if self.is_enclosed && self.reader.text.get(end..)?.starts_with(')') => {
                body.content.truncate(length);
                body.end = end;
            }
            _ => return None,
        }
        self.heredocs = Some(before.start..body.end);
        body.parts(Reader::plain(&body.content, self.reader.budget)).ok()
    }

    /// And a comment after them.
    fn skip_blanks(&mut self) {
        while self.reader.eat(" ") || self.reader.eat("\t") || self.reader.eat("\\\n") {}
        if self.reader.eat("#") {
            let length = self.reader.rest().find('\n');
            self.ends_in_comment = length.is_none();
            self.reader.at += length.unwrap_or(self.reader.rest().len());
        }
    }

    /// `None` where the guess at a heredoc's start was wrong.
    fn skip_lines(&mut self) -> Option<()> {
        self.skip_blanks();
        while self.reader.eat("\n") {
            if let Some(bodies) = self.heredocs.take() {
                self.reader.at = (self.reader.at == bodies.start).then_some(bodies.end)?;
            }
            self.skip_blanks();
        }
        Some(())
    }
}
