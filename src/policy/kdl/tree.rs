//! The syntax tree.

use super::spelling::escapes;
use crate::source::{Node, Span, Spanned};

/// One KDL node.
#[derive(Clone, Debug)]
pub struct Element {
    /// Empty if it could not be read.
    pub name: Spanned<String>,
    pub annotation: Option<Spanned<String>>,
    pub arguments: Vec<Literal>,
    pub properties: Vec<(Spanned<String>, Literal)>,
    /// `None` where there are no braces.
    pub children: Option<Vec<Element>>,
    pub span: Span,
    /// All that stands before the block, if a syntax error there may have lost or changed some of it.
    pub damage: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Literal {
    pub node: Node,
    /// Text written without quotes.
    pub is_bare: bool,
}

impl Element {
    pub fn has(&self, property: &str) -> bool {
        self.properties.iter().any(|(key, _)| key.value == property)
    }

    /// Stands for text that could not be read at all.
    pub fn unreadable(span: Span) -> Self {
        Self {
            name: span.clone().wrap(String::new()),
            annotation: None,
            arguments: Vec::new(),
            properties: Vec::new(),
            children: None,
            damage: Some(span.clone()),
            span,
        }
    }
}

impl Literal {
    /// The first of `letters` that was written after a backslash, which KDL turned into something else.
    pub fn escape_among(&self, letters: &[char]) -> Option<char> {
        let written = self.node.span.text().strip_prefix('"')?;
        escapes(written).filter_map(|after| after.chars().next()).find(|letter| letters.contains(letter))
    }
}
