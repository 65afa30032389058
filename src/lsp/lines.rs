//! Between byte offsets and the protocol's positions, which count UTF-16 units.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// Then a column needs no counting, however long its line.
    is_ascii: bool,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let breaks = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let starts = std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect();
        Self { text, starts, is_ascii: text.is_ascii() }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        for (at, character) in self.text[start..].char_indices() {
            if units >= position.character as usize || matches!(character, '\n' | '\r') {
                return start + at;
            }
            units += character.len_utf16();
        }
        self.text.len()
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        let column = if self.is_ascii { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, character: column as u32 }
    }
}
