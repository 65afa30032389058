//! Passes text with holes through a reader of plain strings, such as a shell's parser for `sh -c "cat $f"`.
//!
//! Each hole becomes a character that the text does not hold, and that no reader gives a meaning.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Hole, Symbol, Text, TextBuf};

/// Stand-ins come from one block of characters, counting down from the last, which are for private use.
const BLOCK: u32 = 16;

/// Which characters stand for holes. The default has none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask {
    block: Option<u32>,
}

impl Text {
    /// The text as a string, and the mask that gives any piece of that string its holes back.
    pub fn masked(&self) -> (Cow<'_, str>, Mask) {
        if let Some(known) = self.as_str() {
            return (known.into(), Mask::default());
        }
        let chars = self.stretches().flat_map(|(known, _)| known.chars()).filter(|c| !c.is_ascii());
        let taken: BTreeSet<_> = chars.map(|c| u32::from(c) / BLOCK).collect();
        let block = (0..=u32::from(char::MAX) / BLOCK).rfind(|block| !taken.contains(block)).unwrap_or_default();
        let masked = self.symbols().filter_map(|symbol| match symbol {
            Symbol::Char(c) => Some(c),
            Symbol::Hole(hole) => char::from_u32(block * BLOCK + u32::from(hole as u8 - Hole::FIRST_BYTE)),
        });
        (masked.collect(), Mask { block: Some(block) })
    }
}

impl Mask {
    pub fn restore(self, piece: &str) -> Cow<'_, Text> {
        if self.block.is_none() || piece.is_ascii() {
            return Cow::Borrowed(Text::new(piece));
        }
        let mut restored = TextBuf::default();
        piece.chars().for_each(|c| self.restore_onto(&mut restored, c));
        Cow::Owned(restored)
    }

    pub fn restore_onto(self, text: &mut TextBuf, c: char) {
        let (block, offset) = (u32::from(c) / BLOCK, u32::from(c) % BLOCK);
        match Hole::from_repr(Hole::FIRST_BYTE.saturating_add(offset as u8)) {
            Some(hole) if self.block == Some(block) => text.push(hole),
            _ => text.push(&*c.encode_utf8(&mut [0; 4])),
        }
    }
}
