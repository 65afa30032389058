//! KDL syntax: text in, elements with exact spans out. The only module that knows the `kdl` crate.

mod format;
mod outline;
mod plain;
mod tokens;
mod typos;

use std::collections::BTreeMap;
use std::sync::Arc;

use ::kdl::{KdlDiagnostic, KdlEntry, KdlIdentifier, KdlNode, KdlValue};
pub use format::format;
use outline::Outline;
use tokens::{Kind, Token};

use crate::source::{Code, Diagnostic, Node, Source, Span, Spanned, Value};

/// The `kdl` crate reads about 2 MB a second.
const MAX_BYTES: usize = 4 << 20;
const SPLIT_UP: &str = "cover more with each pattern, or split the file into parts and `use` them";

/// One KDL node.
#[derive(Clone, Debug)]
pub struct Element {
    pub name: Spanned<String>,
    pub annotation: Option<Spanned<String>>,
    pub arguments: Vec<Literal>,
    pub properties: Vec<(Spanned<String>, Literal)>,
    /// `None` where there are no braces.
    pub children: Option<Vec<Element>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Literal {
    pub node: Node,
    /// Text written without quotes.
    pub is_bare: bool,
}

impl Literal {
    /// The first of `letters` that was written after a backslash, which KDL turned into something else.
    pub fn escape_among(&self, letters: &[char]) -> Option<char> {
        let written = Some(self.node.span.text()).filter(|text| text.starts_with('"'))?;
        typos::escapes(written).filter_map(|after| after.chars().next()).find(|letter| letters.contains(letter))
    }
}

/// The elements, if the text can be read past its faults, which are added to `findings`.
pub fn parse(source: &Arc<Source>, findings: &mut Vec<Diagnostic>) -> Option<Vec<Element>> {
    if let Some(refusal) = too_large(source).or_else(|| forbidden_character(source)) {
        findings.push(refusal);
        return None;
    }
    let tokens = tokens::scan(&source.text);
    let mut reader = Reader { source, meant: BTreeMap::new(), findings, is_whole: true };
    let masked = reader.mask(&tokens);
    // An unclosed string swallows the braces after it, so anything further would be noise.
    if tokens.iter().any(|token| token.kind == Kind::Unclosed) {
        return None;
    }
    let (nodes, commented) = outline::read(source, &tokens).map_err(|fault| reader.findings.push(fault)).ok()?;
    reader.elements(&masked, commented);
    let elements = reader.elements(&masked, nodes);
    reader.is_whole.then_some(elements)
}

/// Whether `word` needs quotes, in KDL or to be safe from being taken for a slip.
pub fn is_keyword(word: &str) -> bool {
    ["true", "false", "null", "inf", "nan"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// `text` as a KDL string.
pub fn quote(text: &str) -> String {
    let needs_escape = |c: char| is_forbidden(c) || c.is_control() || (c.is_whitespace() && c != ' ');
    if text.contains(['"', '\\']) && !text.contains(needs_escape) && !text.contains("\"#") && !text.starts_with('"') {
        return format!("#\"{text}\"#");
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => quoted.extend(c.escape_unicode()),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    /// What each slip stood for, by its offset.
    meant: BTreeMap<usize, Value>,
    findings: &'a mut Vec<Diagnostic>,
    /// No node was left out for a fault.
    is_whole: bool,
}

impl Reader<'_> {
    /// The text with slips made harmless and block comments blanked (the crate recurses on them),
    /// with every offset unchanged.
    fn mask(&mut self, tokens: &[Token]) -> String {
        let mut masked = String::with_capacity(self.source.text.len());
        for Token { kind, range } in tokens {
            let span = self.source.span(range.clone());
            let filler = match typos::find(*kind, &span) {
                Some(slip) => {
                    self.findings.push(slip.diagnostic);
                    let filler = if slip.meant.is_some() { "x" } else { " " };
                    self.meant.extend(slip.meant.map(|value| (range.start, value)));
                    filler
                }
                None if *kind == Kind::BlockComment => " ",
                None => {
                    masked.push_str(span.text());
                    continue;
                }
            };
            masked.push_str(&filler.repeat(range.len()));
        }
        masked
    }

    fn elements(&mut self, masked: &str, nodes: Vec<Outline>) -> Vec<Element> {
        nodes.into_iter().filter_map(|node| self.element(masked, node)).collect()
    }

    fn element(&mut self, masked: &str, Outline { head, children, end }: Outline) -> Option<Element> {
        let children = children.map(|children| self.elements(masked, children));
        // Nothing is left of a line that held only slips.
        let text = Some(&masked[head.clone()]).filter(|text| !text.trim().is_empty())?;
        let head = self.source.span(head);
        let element = plain::element(&head).or_else(|| self.decode(&head, text))?;
        Some(Element { children, span: Span { end, ..head }, ..element })
    }

    /// `text` is `head`'s, masked.
    fn decode(&mut self, head: &Span, text: &str) -> Option<Element> {
        let node = KdlNode::parse(text).map_err(|error| self.findings.push(reword(head, error.diagnostics.first())));
        self.is_whole &= node.is_ok();
        let node = node.ok()?;
        let (mut arguments, mut properties) = (Vec::new(), Vec::new());
        for entry in node.entries() {
            match entry.name() {
                Some(name) => properties.push((self.identifier(head, name), self.literal(head, entry))),
                None => arguments.push(self.literal(head, entry)),
            }
        }
        Some(Element {
            name: self.identifier(head, node.name()),
            annotation: node.ty().map(|name| self.identifier(head, name)),
            arguments,
            properties,
            children: None,
            span: head.clone(),
        })
    }

    fn identifier(&self, head: &Span, identifier: &KdlIdentifier) -> Spanned<String> {
        let span = within(head, identifier.span());
        let name = if self.meant.contains_key(&span.start) { span.text() } else { identifier.value() }.to_owned();
        span.wrap(name)
    }

    fn literal(&mut self, head: &Span, entry: &KdlEntry) -> Literal {
        let mut span = within(head, entry.span());
        span.start = span.end - entry.format().map_or(0, |format| format.value_repr.len());
        if let Some(value) = self.meant.remove(&span.start) {
            return Literal { node: Node { value, span }, is_bare: false };
        }
        let number = |number: Option<serde_json::Number>| number.map(Value::Number);
        let value = match entry.value() {
            KdlValue::String(text) => Some(Value::String(text.clone())),
            KdlValue::Bool(flag) => Some(Value::Bool(*flag)),
            KdlValue::Null => Some(Value::Null),
            KdlValue::Integer(integer) => number(serde_json::Number::from_i128(*integer)),
            KdlValue::Float(float) => number(serde_json::Number::from_f64(*float)),
        };
        let value = value.unwrap_or_else(|| {
            let fault = Diagnostic::new(Code::Syntax, span.clone(), "JSON cannot hold this number");
            self.findings.push(fault.help("write a smaller one, or put it in quotes"));
            Value::Number(0.into())
        });
        let is_bare = entry.value().is_string() && !span.text().starts_with(['"', '#']);
        Literal { node: Node { value, span }, is_bare }
    }
}

/// The crate counts from the start of the text that it was given.
fn within(head: &Span, span: miette::SourceSpan) -> Span {
    let boundary = |offset| head.start + head.text().floor_char_boundary(offset);
    head.source.span(boundary(span.offset())..boundary(span.offset() + span.len()))
}

fn reword(head: &Span, fault: Option<&KdlDiagnostic>) -> Diagnostic {
    let mut span =
        fault.map(|fault| within(head, fault.span)).filter(|span| span.start < span.end).unwrap_or(head.clone());
    span.end = span.start + span.text().lines().next().map_or(0, str::len);
    let cause = fault.and_then(|fault| fault.message.as_deref()).unwrap_or("Unexpected text");
    let help = fault
        .and_then(|fault| fault.help.as_deref())
        .unwrap_or(r#"a line is a name, then values with spaces between, then any block: deny "id" reason="…" { … }"#);
    Diagnostic::new(Code::Syntax, span, format!("this is not valid KDL: {}", cause.to_lowercase())).help(help)
}

fn too_large(source: &Arc<Source>) -> Option<Diagnostic> {
    let message = || format!("this file is larger than the limit of {} MiB for a policy", MAX_BYTES >> 20);
    (source.text.len() > MAX_BYTES).then(|| Diagnostic::new(Code::Syntax, source.span(0..0), message()).help(SPLIT_UP))
}

fn forbidden_character(source: &Arc<Source>) -> Option<Diagnostic> {
    let (at, c) = source.text.char_indices().find(|&(_, c)| is_forbidden(c))?;
    let message = format!(
        "KDL forbids the invisible character U+{:04X}, which can make text read differently from how it acts",
        u32::from(c)
    );
    let help = format!("delete it, or write `{}` inside a quoted string", c.escape_unicode());
    Some(Diagnostic::new(Code::Syntax, source.span(at..at + c.len_utf8()), message).help(help))
}

fn is_forbidden(c: char) -> bool {
    matches!(c, '\0'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{7f}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
