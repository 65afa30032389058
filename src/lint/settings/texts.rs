//! Every string of a subject, for the lints that read text wherever it stands.

use std::ops::Range;

use crate::lint::Subject;
use crate::policy::Purpose;
use crate::source::{Node, Span, Value};

pub struct Text<'a> {
    pub value: &'a str,
    pub span: Span,
    /// The key that it stands under, or the option that it follows; empty for a key itself and for a policy's own strings.
    pub key: &'a str,
    pub kind: TextKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// A deny or ask rule's pattern: making it work can only tighten.
    Restriction,
    /// Any other text that a program compares or looks up.
    Exact,
    /// A shell line, which may print words for people.
    Command,
    /// Words for people or the model.
    Prose,
    Comment,
}

pub fn texts<'a>(subject: &Subject<'a>) -> Vec<Text<'a>> {
    let mut texts = Vec::new();
    for document in subject.documents {
        in_node(document, "", TextKind::Exact, &mut texts);
    }
    for text in subject.policy.iter().flat_map(|policy| policy.texts.iter()) {
        let kind = match text.purpose {
            Purpose::Restriction => TextKind::Restriction,
            Purpose::Exact => TextKind::Exact,
            Purpose::Prose => TextKind::Prose,
            Purpose::Id => continue,
        };
        texts.push(Text { value: &text.value, span: text.value.span.clone(), key: "", kind });
    }
    texts
}

impl Text<'_> {
    /// Where `part` of the value is written, or the whole text if it is written with escapes.
    pub fn place_of(&self, part: Range<usize>) -> Span {
        // Quotes and escapes only ever move it to the right.
        let from = self.span.text().ceil_char_boundary(part.start);
        let start = self.span.text()[from..].find(&self.value[part.clone()]).map(|at| self.span.start + from + at);
        start.map_or_else(|| self.span.clone(), |start| self.span.source.span(start..start + part.len()))
    }
}

fn in_node<'a>(node: &'a Node, key: &'a str, kind: TextKind, texts: &mut Vec<Text<'a>>) {
    match &node.value {
        Value::String(value) => texts.push(Text { value, span: node.span.clone(), key, kind }),
        Value::List(items) => {
            let mut option = None;
            for item in items {
                in_node(item, option.unwrap_or(key), kind, texts);
                option = item.as_str().filter(|text| text.starts_with("--"));
            }
        }
        Value::Object(members) => {
            for member in members {
                texts.push(Text { value: &member.key, span: member.key.span.clone(), key: "", kind: TextKind::Exact });
                let kind = if super::reading::is_comment(member) {
                    TextKind::Comment
                } else {
                    kind_under(key, &member.key, kind)
                };
                in_node(&member.node, &member.key, kind, texts);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn kind_under(parent: &str, key: &str, inherited: TextKind) -> TextKind {
    match key {
        "deny" | "ask" if parent == "permissions" => TextKind::Restriction,
        "command" | "args" | "awsAuthRefresh" | "awsCredentialExport" | "gcpAuthRefresh" => TextKind::Command,
        "attribution"
        | "autoMode"
        | "claudeMd"
        | "companyAnnouncements"
        | "description"
        | "label"
        | "language"
        | "outputStyle"
        | "pluginTrustMessage"
        | "prompt"
        | "reason"
        | "spinnerTipsOverride"
        | "spinnerVerbs"
        | "statusMessage"
        | "when" => TextKind::Prose,
        "name" if matches!(parent, "sshConfigs" | "owner") => TextKind::Prose,
        _ if key.ends_with("Helper") => TextKind::Command,
        _ => inherited,
    }
}
