//! Decoded files, and places in them.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

/// How a file's text was stored, so that an edit can be saved the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

/// One decoded file. Spans are byte offsets into `text`, which has no byte-order mark.
pub struct Source {
    /// The path as the user would type it, or `std:name` for a pack.
    pub name: String,
    pub text: String,
    pub encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each `STRIDE` bytes, so that a column costs little on one long line.
    characters_before: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::stored_as(name.into(), text.into(), Encoding::Utf8)
    }

    /// `text` in this file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8Bom => format!("\u{feff}{text}").into(),
            Encoding::Utf16Le => marked().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: Arc::clone(self), start: range.start, end: range.end }
    }

    /// The line and column of a byte offset, both from 1. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, self.characters_to(offset) - self.characters_to(starts[line - 1]) + 1)
    }

    fn characters_to(&self, offset: usize) -> usize {
        const STRIDE: usize = 1024;
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let totals = self.characters_before.get_or_init(|| {
            let running = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += count(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        totals[offset / STRIDE] + count(&bytes[offset - offset % STRIDE..offset])
    }

    pub(super) fn stored_as(name: String, text: String, encoding: Encoding) -> Arc<Self> {
        let name = with_slashes(name);
        Arc::new(Self { name, text, encoding, line_starts: OnceLock::new(), characters_before: OnceLock::new() })
    }
}

/// A path of this machine in the style of every finding. Windows takes either separator, except after `\\?`.
pub fn with_slashes(path: String) -> String {
    if cfg!(windows) && !path.starts_with(r"\\?") { path.replace('\\', "/") } else { path }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// A stretch of one file. It displays as `file:line`.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn text(&self) -> &str {
        self.source.text.get(self.start..self.end).unwrap_or_default()
    }

    pub fn position(&self) -> (usize, usize) {
        self.source.position(self.start)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end && self.source.name == other.source.name
    }

    /// Identifies and orders places: by file, then by offset.
    pub fn key(&self) -> (&str, usize, usize) {
        (&self.source.name, self.start, self.end)
    }

    pub fn wrap<T>(self, value: T) -> Spanned<T> {
        Spanned { value, span: self }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.position().0)
    }
}

/// A value and the place where it was written.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
