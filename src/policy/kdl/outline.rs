//! Where each node starts and ends, and which block it is in.
//!
//! The `kdl` crate is given one node at a time, without its block. On a whole file it recurses at
//! every stray character, its time doubles with each nested `/-`, and a fault inside a block is
//! blamed on the block.

use std::ops::Range;
use std::sync::Arc;

use super::tokens::{Kind, Token};
use crate::source::{Code, Diagnostic, Source};

const MAX_DEPTH: usize = 32;
/// Bounds the memory of the elements and of their faults.
const MAX_WORDS: usize = 500_000;

pub struct Outline {
    /// The name, arguments and properties.
    pub head: Range<usize>,
    pub children: Option<Vec<Outline>>,
    pub end: usize,
}

/// The file's nodes, and those that a `/-` comments out, which must be valid too.
pub fn read(source: &Arc<Source>, tokens: &[Token]) -> Result<(Vec<Outline>, Vec<Outline>), Diagnostic> {
    let words = words(tokens);
    let mut cursor = Cursor { source, rest: &words, commented: Vec::new() };
    if let Some(word) = words.get(MAX_WORDS) {
        let message = format!("this file has more than the limit of {MAX_WORDS} words and signs");
        return Err(cursor.fault(word, &message, super::SPLIT_UP));
    }
    if let Some([_, second]) = words.array_windows().find(|pair| pair.iter().all(|word| word.kind == Kind::Slashdash)) {
        return Err(cursor.fault(second, "a `/-` cannot comment out another", "one `/-` is enough"));
    }
    let nodes = cursor.nodes(0)?;
    match cursor.rest.first() {
        Some(stray) => Err(cursor.fault(stray, "this `}` closes no block", "remove it, or add the missing `{`")),
        None => Ok((nodes, cursor.commented)),
    }
}

/// The tokens less spaces, comments, and the line ends that end no node.
fn words(tokens: &[Token]) -> Vec<&Token> {
    let mut words: Vec<&Token> = Vec::new();
    for token in tokens {
        match (words.last().map(|word| word.kind), token.kind) {
            (_, Kind::Space | Kind::LineComment | Kind::BlockComment | Kind::HashComment)
            | (Some(Kind::Slashdash | Kind::Newline), Kind::Newline) => {}
            (Some(Kind::Continuation), Kind::Newline) => drop(words.pop()),
            _ => words.push(token),
        }
    }
    words
}

struct Cursor<'a> {
    source: &'a Arc<Source>,
    rest: &'a [&'a Token],
    commented: Vec<Outline>,
}

impl<'a> Cursor<'a> {
    /// Up to a `}` or the end of the file.
    fn nodes(&mut self, depth: usize) -> Result<Vec<Outline>, Diagnostic> {
        let mut nodes = Vec::new();
        while let Some(first) = self.rest.first().filter(|word| word.kind != Kind::CloseBrace) {
            if self.take(Kind::Newline).or_else(|| self.take(Kind::Semicolon)).is_some() {
                continue;
            }
            let is_commented = self.take(Kind::Slashdash).is_some();
            let node = self.node(first, depth)?;
            if is_commented { self.commented.push(node) } else { nodes.push(node) }
        }
        Ok(nodes)
    }

    fn node(&mut self, first: &Token, depth: usize) -> Result<Outline, Diagnostic> {
        let Some(head) = self.head() else {
            let help = "start with its name, and put any `{` on the same line: deny \"id\" {";
            return Err(self.fault(first, "a node's name is missing here", help));
        };
        let mut node = Outline { end: head.end, head, children: None };
        while self.is_at_block() {
            let is_commented = self.take(Kind::Slashdash).is_some();
            let Some(opening) = self.take(Kind::OpenBrace) else { break };
            if depth == MAX_DEPTH {
                let message = format!("blocks nest deeper than the limit of {MAX_DEPTH}");
                return Err(self.fault(opening, &message, "look for a missing `}` above"));
            }
            let children = self.nodes(depth + 1)?;
            let Some(closing) = self.take(Kind::CloseBrace) else {
                let help = "add the missing `}`, here or in a block inside it";
                return Err(self.fault(opening, "this block is never closed", help));
            };
            node.end = closing.range.end;
            if is_commented {
                self.commented.extend(children);
            } else if node.children.replace(children).is_some() {
                return Err(self.fault(opening, "a node has only one block", "join the two"));
            }
        }
        match self.rest.first().filter(|_| !self.is_at_end()) {
            Some(more) => Err(self.fault(more, "a node ends with its block", "put this on a new line, or after a `;`")),
            None => Ok(node),
        }
    }

    fn head(&mut self) -> Option<Range<usize>> {
        let (start, mut end) = (self.rest.first()?.range.start, None);
        while !self.is_at_end() && !self.is_at_block() {
            end = Some(self.rest.split_off_first()?.range.end);
        }
        Some(start..end?)
    }

    fn is_at_end(&self) -> bool {
        self.rest.first().is_none_or(|word| matches!(word.kind, Kind::Newline | Kind::Semicolon | Kind::CloseBrace))
    }

    fn is_at_block(&self) -> bool {
        self.rest.iter().find(|word| word.kind != Kind::Slashdash).is_some_and(|word| word.kind == Kind::OpenBrace)
    }

    fn take(&mut self, kind: Kind) -> Option<&'a Token> {
        self.rest.first().filter(|word| word.kind == kind)?;
        self.rest.split_off_first().copied()
    }

    fn fault(&self, word: &Token, message: &str, help: &str) -> Diagnostic {
        Diagnostic::new(Code::Syntax, self.source.span(word.range.clone()), message).help(help)
    }
}
