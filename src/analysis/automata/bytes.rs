//! Sets of bytes: the automata's alphabet.

use std::ops::{BitAnd, BitOr, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ByteSet([u64; 4]);

/// The bytes that make a readable example, the best first.
const READABLE: &[u8] = b"xabcdefghijklmnopqrstuvwyz1234567890XABCDEFGHIJKLMNOPQRSTUVWYZ /.-_=:@+,";

impl ByteSet {
    pub const NONE: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);

    pub const fn one(byte: u8) -> Self {
        Self::NONE.with(byte)
    }

    pub const fn of(bytes: &[u8]) -> Self {
        Self::NONE.and(bytes)
    }

    pub const fn range(first: u8, last: u8) -> Self {
        let (mut set, mut byte) = (Self::NONE, first as usize);
        while byte <= last as usize {
            set = set.with(byte as u8);
            byte += 1;
        }
        set
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            (self, bytes) = (self.with(*first), rest);
        }
        self
    }

    pub const fn but(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            self.0[*first as usize / 64] &= !(1 << (*first % 64));
            bytes = rest;
        }
        self
    }

    const fn with(mut self, byte: u8) -> Self {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
        self
    }

    pub fn contains(self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub(super) fn count(self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    pub(super) fn first(self) -> Option<u8> {
        let (word, bits) = self.0.iter().enumerate().find(|(_, bits)| **bits != 0)?;
        Some((word * 64) as u8 + bits.trailing_zeros() as u8)
    }

    /// The member that reads best in an example, and what it costs to put it there.
    pub(super) fn representative(self) -> Option<(u8, u32)> {
        let readable = self & const { Self::of(READABLE) };
        let best = || READABLE.iter().copied().find(|&byte| self.contains(byte));
        if let Some(byte) = if readable.count() <= 1 { readable.first() } else { best() } {
            return Some((byte, if byte == b'x' { 4 } else { 5 }));
        }
        let graphic = (self & const { Self::range(b'!', b'~') }).first();
        graphic.map(|byte| (byte, 30)).or_else(|| Some((self.first()?, 60)))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|bits| !bits))
    }
}
