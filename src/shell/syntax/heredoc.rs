//! Finds a heredoc's end as bash does, which joins continued lines before it looks for the delimiter.

use super::word::{Context, Reader};
use super::{Part, Word};
use crate::shell::Unreadable;

pub struct Body {
    pub content: String,
    expands: bool,
    pub is_terminated: bool,
    /// At a line such as `EOF)`, bash alone ends a heredoc within a substitution. For the first such line, the
    /// length of the content before it, and the offset of what follows its delimiter.
    pub early_end: Option<(usize, usize)>,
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
        early_end: None,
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
        if [whole, &joined].iter().any(|line| line.strip_suffix('\n').unwrap_or(line) == delimiter) {
            body.is_terminated = true;
            return Some(body);
        }
        if let Some(after) = whole.strip_prefix(&delimiter).filter(|after| after.contains(')')) {
            // In joined lines no offset is known.
            let offset = if joined.len() == line.len() { body.end - after.len() } else { text.len() };
            body.early_end.get_or_insert((body.content.len(), offset));
        }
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
