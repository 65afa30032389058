//! The usual slips in writing KDL, each with what was meant.

use super::spelling::{escapes, is_forbidden, quote};
use super::tokens::Kind;
use crate::source::{Diagnostic, Edit, Span, Value};

pub struct Slip {
    pub diagnostic: Diagnostic,
    /// The value to carry on with, so that one run finds every later fault too. `None` drops the token.
    pub meant: Option<Value>,
}

pub fn find(kind: Kind, span: &Span) -> Option<Slip> {
    let text = span.text();
    match kind {
        Kind::Bare => in_bare_word(text, span),
        Kind::Quoted => stray_backslash(text, span),
        Kind::Misquoted => {
            let mut inner = text.chars();
            inner.next();
            inner.next_back();
            let message = "KDL strings take straight double quotes; with these, each word is a separate value";
            Some(meant_text(span, message, inner.as_str()))
        }
        Kind::HashComment => {
            let comment = format!("//{}", text.trim_start_matches('#'));
            Some(respell(span, "a KDL comment starts with `//`", "write `//` for `#`", comment, None))
        }
        _ => None,
    }
}

fn in_bare_word(word: &str, span: &Span) -> Option<Slip> {
    let keyword = word.trim_start_matches('#').to_ascii_lowercase();
    let value = match keyword.as_str() {
        "true" | "false" => Some(Value::Bool(keyword == "true")),
        "null" => Some(Value::Null),
        _ => None,
    };
    if value.is_some() && word.strip_prefix('#') != Some(&keyword) {
        let message = format!("KDL spells this `#{keyword}`");
        return Some(respell(span, &message, &format!("write `#{keyword}`"), format!("#{keyword}"), value));
    }
    if word == "," {
        let message = "KDL separates values with spaces, not commas";
        return Some(respell(span, message, "remove the comma", String::new(), None));
    }
    if word.starts_with('[') || word == "]" {
        let help = r#"write a list's values one after another: availableModels "sonnet" "opus""#;
        return Some(Slip {
            diagnostic: Diagnostic::syntax(span.clone(), "KDL has no square brackets", help),
            meant: None,
        });
    }
    let message = if word.contains("://") {
        "a URL needs quotes: without them, all from `//` on is a comment"
    } else if word.contains(['/', '\\']) {
        "a path needs quotes"
    } else if word.starts_with(|c: char| c.is_ascii_digit())
        && word.matches(['.', '-']).count() > 1
        && !word.contains(['e', 'E'])
    {
        "a version or a date needs quotes, or it is read as a number"
    } else {
        return None;
    };
    Some(meant_text(span, message, word))
}

fn stray_backslash(text: &str, span: &Span) -> Option<Slip> {
    let inner = text.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.starts_with('"'))?;
    // `"C:\temp"` is valid KDL, and holds a tab.
    let is_drive_path = inner.get(1..3) == Some(":\\") && inner.get(3..4) != Some("\\");
    let is_unknown = |after: &str| {
        !after.starts_with(['"', 'b', 'f', 'n', 'r', 't', 's'])
            && !after.starts_with("u{")
            && !after.starts_with(char::is_whitespace)
    };
    if !is_drive_path && !escapes(inner).any(is_unknown) {
        return None;
    }
    let raw = format!("#\"{inner}\"#");
    let help = if is_drive_path {
        format!("use forward slashes, {}, or a raw string, {raw}", quote(&inner.replace('\\', "/")))
    } else {
        format!("double each backslash, or use a raw string: {raw}")
    };
    let diagnostic = Diagnostic::syntax(span.clone(), "a backslash starts an escape in a quoted string", help);
    let meant = if is_drive_path { inner.replace('\\', "/") } else { inner.to_owned() };
    Some(Slip { diagnostic, meant: Some(Value::String(meant)) })
}

pub fn forbidden_character(span: &Span) -> Option<Diagnostic> {
    let (at, c) = span.text().char_indices().find(|&(_, c)| is_forbidden(c))?;
    let message = format!(
        "KDL forbids the invisible character U+{:04X}, which can make text read differently from how it acts",
        u32::from(c)
    );
    let help = format!("delete it, or write `{}` inside a quoted string", c.escape_unicode());
    Some(Diagnostic::syntax(span.source.span(span.start + at..span.start + at + c.len_utf8()), message, help))
}

pub fn unclosed(span: &Span) -> Diagnostic {
    let text = span.source.text[span.start..].lines().next().unwrap_or_default();
    let (message, help) = if text.starts_with("/*") {
        ("this comment is never closed", "end it with `*/`; comments nest, so each `/*` inside needs its own")
    } else if text.contains("\\\"") {
        (
            "this string is never closed, since `\\\"` is a quote inside it",
            "double a final backslash, or use forward slashes",
        )
    } else {
        ("this string is never closed", "put straight double quotes at both ends, on one line")
    };
    Diagnostic::syntax(span.source.span(span.start..span.start + text.len()), message, help)
}

fn meant_text(span: &Span, message: &str, text: &str) -> Slip {
    respell(span, message, &format!("write {}", quote(text)), quote(text), Some(Value::String(text.into())))
}

fn respell(span: &Span, message: &str, help: &str, replacement: String, meant: Option<Value>) -> Slip {
    let edit = Edit { span: span.clone(), replacement };
    Slip { diagnostic: Diagnostic::syntax(span.clone(), message, help).fix(vec![edit], false), meant }
}
