//! Edits to the members of an object, for the lints whose repairs rename, move or remove one.

use crate::client::settings::{field_at, strictness};
use crate::source::{Edit, Member, Node, Span};

/// Whether `value` would work at `path`, and could only forbid more.
pub fn tightens(path: &[&str], value: &Node) -> bool {
    field_at(path).is_some_and(|field| field.shape.admits(value))
        && strictness::only_forbids(&path.join("."), &value.to_json())
}

/// `None` where the key is written with escapes, or was not written as a key at all.
pub fn renaming(member: &Member, name: &str) -> Option<Edit> {
    let (key, written) = (member.key.as_str(), member.key.span.text());
    let edit = Edit { span: member.key.span.clone(), replacement: written.replace(key, name) };
    if written.trim_matches('"') == key { Some(edit) } else { None }
}

/// Takes a member out of a JSON object together with one comma. `None` where a comment would go with it.
pub fn removal(members: &[Member], index: usize) -> Option<Edit> {
    let member = &members[index];
    let source = &member.key.span.source;
    let is_comma = |from: &Span, to: &Span| source.text.get(from.end..to.start).is_some_and(|gap| gap.trim() == ",");
    let range = match (members[..index].last(), members.get(index + 1)) {
        (_, Some(next)) if is_comma(&member.node.span, &next.key.span) => member.key.span.start..next.key.span.start,
        (Some(last), None) if is_comma(&last.node.span, &member.key.span) => last.node.span.end..member.node.span.end,
        _ => return None,
    };
    Some(Edit { span: source.span(range), replacement: String::new() })
}

/// Puts a copy of `member` first in a JSON `object` that has members, laid out as they are.
pub fn insertion(object: &Node, member: &Member) -> Option<Edit> {
    let (source, first) = (&object.span.source, object.members().first()?.key.span.start);
    let layout = source.text.get(object.span.start + 1..first).filter(|gap| gap.trim().is_empty())?;
    let written = source.text.get(member.key.span.start..member.node.span.end)?;
    let layout = if layout.is_empty() { " " } else { layout };
    Some(Edit { span: source.span(first..first), replacement: format!("{written},{layout}") })
}
