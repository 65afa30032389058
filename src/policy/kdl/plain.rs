//! A short cut for the usual node, which has nothing to decode: a name, then strings with no escapes,
//! each perhaps with a key. The `kdl` crate reads all others; on these it would be most of a build.

use super::{Element, Literal};
use crate::source::{Node, Span, Spanned, Value};

/// The node without its block, or `None` if it is anything else.
pub fn element(head: &Span) -> Option<Element> {
    let (name, mut rest) = word(head, head.text())?;
    let (mut arguments, mut properties) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let entry = rest.strip_prefix(' ')?;
        let (key, value) = match word(head, entry) {
            Some((key, after)) => (Some(key), after.strip_prefix('=')?),
            None => (None, entry),
        };
        let (text, after) = value.strip_prefix('"')?.split_once('"').filter(|(text, _)| !text.contains('\\'))?;
        let node = Node { value: Value::String(text.into()), span: between(head, value, after) };
        let literal = Literal { node, is_bare: false };
        match key {
            Some(key) => properties.push((key, literal)),
            None => arguments.push(literal),
        }
        rest = after;
    }
    Some(Element { name, annotation: None, arguments, properties, children: None, span: head.clone() })
}

fn word<'t>(head: &Span, text: &'t str) -> Option<(Spanned<String>, &'t str)> {
    let (word, after) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    (!word.is_empty() && !super::is_keyword(word)).then(|| (between(head, text, after).wrap(word.into()), after))
}

/// From the start of one of `head`'s tails to the start of a shorter one.
fn between(head: &Span, tail: &str, shorter: &str) -> Span {
    head.source.span(head.end - tail.len()..head.end - shorter.len())
}
