//! From words to elements. A fault costs at most the rest of its own node's head.

use std::sync::Arc;

use ::kdl::{KdlEntry, KdlValue};

use super::spelling::is_keyword;
use super::tokens::Kind;
use super::tree::{Element, Literal};
use super::words::Word;
use super::{braces, words};
use crate::source::{Diagnostic, Node, Source, Span, Spanned, Value};

const MAX_BYTES: usize = 4 << 20;
/// Bounds the memory of the elements and of their faults.
const MAX_WORDS: usize = 500_000;
const MAX_DEPTH: usize = 32;

const SPLIT_UP: &str = "cover more with each pattern, or split the file into parts and `use` them";
const SHAPE: &str = r#"a line is a name, then values with spaces between, then any block: deny "id" reason="…" { … }"#;
const NO_NAME: &str = "a node's name is missing here";
const NAME_FIRST: &str = "start with its name, and put any `{` on the same line: deny \"id\" {";

/// As much of the file as can be read. Every fault is added to `findings`.
pub fn parse(source: &Arc<Source>, findings: &mut Vec<Diagnostic>) -> Vec<Element> {
    match words_within_limits(source, findings) {
        Ok(words) => Parser { source, rest: &words, end: 0, findings }.nodes(),
        Err(refusal) => {
            findings.push(refusal);
            vec![Element::unreadable(source.span(0..0))]
        }
    }
}

fn words_within_limits(source: &Arc<Source>, findings: &mut Vec<Diagnostic>) -> Result<Vec<Word>, Diagnostic> {
    if source.text.len() > MAX_BYTES {
        let message = format!("this file is larger than the limit of {} MiB for a policy", MAX_BYTES >> 20);
        return Err(Diagnostic::syntax(source.span(0..0), message, SPLIT_UP));
    }
    let words = words::read(source, findings);
    if let Some(word) = words.get(MAX_WORDS) {
        let message = format!("this file has more than the limit of {MAX_WORDS} words and signs");
        return Err(Diagnostic::syntax(source.span(word.range.clone()), message, SPLIT_UP));
    }
    let words = braces::balance(source, words, findings);
    let mut depth = 0;
    for word in &words {
        depth = depth + usize::from(word.kind == Kind::OpenBrace) - usize::from(word.kind == Kind::CloseBrace);
        if depth > MAX_DEPTH {
            let message = format!("blocks nest deeper than the limit of {MAX_DEPTH}");
            return Err(Diagnostic::syntax(source.span(word.range.clone()), message, "look for a missing `}` above"));
        }
    }
    Ok(words)
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    /// Their braces balance.
    rest: &'a [Word],
    /// Where the last word that was taken ends.
    end: usize,
    findings: &'a mut Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    /// Up to a `}` or the end of the file.
    fn nodes(&mut self) -> Vec<Element> {
        let mut nodes: Vec<Element> = Vec::new();
        let mut is_separated = true;
        while let Some(first) = self.rest.first().filter(|word| word.kind != Kind::CloseBrace) {
            if self.take(Kind::Newline) || self.take(Kind::Semicolon) {
                is_separated = true;
            } else if first.kind == Kind::OpenBrace
                && let Some(owner) = nodes.last_mut().filter(|node| node.children.is_none())
            {
                self.findings.push(self.fault(NO_NAME, NAME_FIRST));
                self.blocks(owner);
                is_separated = false;
            } else {
                let mut fault = None;
                if !std::mem::take(&mut is_separated) {
                    fault = Some(self.fault("a node ends with its block", "put this on a new line, or after a `;`"));
                }
                let is_commented = self.take(Kind::Slashdash);
                let mut node = self.head(fault);
                self.blocks(&mut node);
                if !is_commented {
                    nodes.push(node);
                }
            }
        }
        nodes
    }

    /// The name, arguments and properties. Only the first fault in them is reported, since it may cause the rest.
    fn head(&mut self, mut fault: Option<Diagnostic>) -> Element {
        let (words, mut node) = (self.rest, Element::unreadable(self.next_span()));
        fault = fault.or(self.name(&mut node).err());
        while !self.is_past_head() {
            fault = fault.or(self.entry(&mut node).err());
        }
        node.span.end = self.end.max(node.span.start);
        let is_doubtful = words[..words.len() - self.rest.len()].iter().any(|word| word.is_doubtful);
        node.damage = if is_doubtful || fault.is_some() { Some(node.span.clone()) } else { None };
        if !is_doubtful {
            self.findings.extend(fault);
        }
        node
    }

    fn name(&mut self, node: &mut Element) -> Result<(), Diagnostic> {
        node.annotation = self.annotation()?;
        if self.is_past_head() {
            return Err(self.fault(NO_NAME, NAME_FIRST));
        }
        node.name = self.identifier()?;
        Ok(())
    }

    /// One argument or property. It takes at least one word.
    fn entry(&mut self, node: &mut Element) -> Result<(), Diagnostic> {
        let start = self.next_span();
        let is_joined = start.start == self.end;
        let is_commented = self.take(Kind::Slashdash);
        let has_key = !self.is_past_head() && self.rest.get(1).is_some_and(|word| word.kind == Kind::Equals);
        let key = if has_key { Some(self.identifier()?) } else { None };
        if has_key {
            self.take(Kind::Equals);
        }
        self.annotation()?;
        let value = self.literal()?;
        match key {
            _ if is_commented => {}
            _ if is_joined => return Err(invalid(start, "expected a space before this")),
            Some(key) => node.properties.push((key, value)),
            None => node.arguments.push(value),
        }
        Ok(())
    }

    fn blocks(&mut self, node: &mut Element) {
        while self.is_at_block() {
            let is_commented = self.take(Kind::Slashdash);
            if !is_commented && node.children.is_some() {
                self.findings.push(self.fault("a node has only one block", "join the two"));
            }
            self.take(Kind::OpenBrace);
            let children = self.nodes();
            self.take(Kind::CloseBrace);
            node.span.end = self.end;
            if !is_commented {
                node.children.get_or_insert_default().extend(children);
            }
        }
    }

    fn annotation(&mut self) -> Result<Option<Spanned<String>>, Diagnostic> {
        let opening = self.next_span();
        if !self.take(Kind::OpenParen) {
            return Ok(None);
        }
        let name = self.identifier()?;
        if self.take(Kind::CloseParen) { Ok(Some(name)) } else { Err(invalid(opening, "this `(` is never closed")) }
    }

    fn identifier(&mut self) -> Result<Spanned<String>, Diagnostic> {
        let is_typo = self.rest.first().is_some_and(|word| word.meant.is_some());
        let Node { value, span } = self.literal()?.node;
        match value {
            Value::String(name) => Ok(span.wrap(name)),
            _ if is_typo => Ok(span.clone().wrap(span.text().to_owned())),
            _ => Err(invalid(span, "expected a name")),
        }
    }

    fn literal(&mut self) -> Result<Literal, Diagnostic> {
        let (Some(word), false) = (self.rest.first(), self.is_past_head()) else {
            let last = self.source.text.floor_char_boundary(self.end.saturating_sub(1));
            return Err(invalid(self.source.span(last..self.end), "expected a value after this"));
        };
        let span = self.next_span();
        self.take(word.kind);
        let value = match (&word.meant, word.kind) {
            (Some(meant), _) => meant.clone(),
            (None, Kind::Bare | Kind::Quoted) => decode(&span)?,
            (None, Kind::Unclosed) => Value::String(span.text().trim_start_matches(['#', '"', '\'']).into()),
            (None, Kind::Slashdash) => {
                return Err(Diagnostic::syntax(span, "a `/-` cannot comment out another", "one `/-` is enough"));
            }
            (None, _) => return Err(invalid(span, "expected a value")),
        };
        let is_bare = word.meant.is_none() && word.kind == Kind::Bare && matches!(value, Value::String(_));
        Ok(Literal { node: Node { value, span }, is_bare })
    }

    fn is_past_head(&self) -> bool {
        let ends_node = |word: &Word| matches!(word.kind, Kind::Newline | Kind::Semicolon | Kind::CloseBrace);
        self.rest.first().is_none_or(ends_node) || self.is_at_block()
    }

    fn is_at_block(&self) -> bool {
        let word = self.rest.iter().take(2).find(|word| word.kind != Kind::Slashdash);
        word.is_some_and(|word| word.kind == Kind::OpenBrace)
    }

    fn take(&mut self, kind: Kind) -> bool {
        let Some((word, rest)) = self.rest.split_first().filter(|(word, _)| word.kind == kind) else { return false };
        (self.end, self.rest) = (word.range.end, rest);
        true
    }

    fn next_span(&self) -> Span {
        self.source.span(self.rest.first().map_or(self.end..self.end, |word| word.range.clone()))
    }

    fn fault(&self, message: &str, help: &str) -> Diagnostic {
        Diagnostic::syntax(self.next_span(), message, help)
    }
}

fn decode(span: &Span) -> Result<Value, Diagnostic> {
    let text = span.text();
    // Most values have nothing to decode, and the crate would spend most of a build on them.
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if let Some(plain) = inner.filter(|inner| !inner.contains(['\\', '"'])) {
        return Ok(Value::String(plain.into()));
    }
    if text.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_keyword(text) {
        return Ok(Value::String(text.into()));
    }
    let entry = KdlEntry::parse(text).map_err(|error| {
        let cause = error.diagnostics.first().and_then(|fault| fault.message.as_deref()).unwrap_or("unexpected text");
        let first_line = span.start..span.start + text.lines().next().map_or(0, str::len);
        invalid(span.source.span(first_line), &cause.to_lowercase())
    })?;
    let number = match entry.value() {
        KdlValue::String(text) => return Ok(Value::String(text.clone())),
        KdlValue::Bool(flag) => return Ok(Value::Bool(*flag)),
        KdlValue::Null => return Ok(Value::Null),
        KdlValue::Integer(integer) => serde_json::Number::from_i128(*integer),
        KdlValue::Float(float) => serde_json::Number::from_f64(*float),
    };
    let help = "write a smaller one, or put it in quotes";
    number.map(Value::Number).ok_or_else(|| Diagnostic::syntax(span.clone(), "JSON cannot hold this number", help))
}

fn invalid(span: Span, cause: &str) -> Diagnostic {
    Diagnostic::syntax(span, format!("this is not valid KDL: {cause}"), SHAPE)
}
