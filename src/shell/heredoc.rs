//! Finds a heredoc's end as bash does, which joins continued lines before it looks for the delimiter.

use super::Unreadable;
use super::syntax::{Part, Word};
use super::word::{Context, Reader};

pub struct Body {
    pub content: String,
    expands: bool,
    pub is_terminated: bool,
    /// It has a line such as `EOF)`, at which bash ends a heredoc within a substitution.
    pub may_end_early: bool,
    /// Offsets into the line: of the body, of its delimiter, and past the delimiter.
    start: usize,
    pub content_end: usize,
    pub end: usize,
}

/// `None` where the delimiter is not plain text.
pub fn read(text: &str, start: usize, delimiter: &Word, strips_tabs: bool) -> Option<Body> {
    let expands = delimiter.parts.iter().all(|part| matches!(part, Part::Bare(_)));
    let delimiter = unquoted(&delimiter.parts)?;
    let mut body = Body {
        content: String::new(),
        expands,
        is_terminated: false,
        may_end_early: false,
        start,
        content_end: start,
        end: start,
    };
    let mut joined = String::new();
    for line in text.get(start..)?.split_inclusive('\n') {
        body.end += line.len();
        let bare = line.strip_suffix('\n').unwrap_or(line);
        if expands && bare.len() < line.len() && is_continued(bare) {
            joined.push_str(bare.strip_suffix('\\').unwrap_or(bare));
            continue;
        }
        joined.push_str(line);
        let whole = if strips_tabs { joined.trim_start_matches('\t') } else { &joined };
        if whole.strip_suffix('\n').unwrap_or(whole) == delimiter {
            body.is_terminated = true;
            return Some(body);
        }
        body.may_end_early |= whole.starts_with(&delimiter) && whole.contains(')');
        body.content.push_str(whole);
        body.content_end = body.end;
        joined.clear();
    }
    body.content.push_str(&joined);
    body.content_end = body.end;
    Some(body)
}

impl Body {
    /// `reader` is at the start of the content.
    pub fn parts(&self, mut reader: Reader<'_>) -> Result<Vec<Part>, Unreadable> {
        Ok(vec![if self.expands {
            Part::Quoted(reader.parts(Context::Heredoc)?.into())
        } else {
            Part::Literal(self.content.clone())
        }])
    }

    /// `text` with this heredoc's continued lines joined, if it has any.
    pub fn rejoined(&self, text: &str) -> Option<String> {
        let lines = text.get(self.start..self.end).filter(|lines| self.expands && lines.contains("\\\n"))?;
        let joined = lines.split_inclusive('\n').map(|line| match line.strip_suffix("\\\n") {
            Some(start) if !is_continued(start) => start,
            _ => line,
        });
        let parts = [text.get(..self.start)?].into_iter().chain(joined).chain([text.get(self.end..)?]);
        Some(parts.collect::<String>()).filter(|rejoined| rejoined.len() < text.len())
    }
}

/// Whether `text` ends in a backslash that is not itself escaped.
pub fn is_continued(text: &str) -> bool {
    text.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}

fn unquoted(parts: &[Part]) -> Option<String> {
    let texts = parts.iter().map(|part| match part {
        Part::Bare(text) | Part::Literal(text) => Some(text.clone()),
        Part::Quoted(inner) => unquoted(inner),
        _ => None,
    });
    texts.collect()
}
