//! Sets of bytes: the automata's alphabet.

use std::ops::{BitAnd, BitOr, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByteSet {
    ascii: u128,
    upper: u128,
}

/// The bytes that make a readable example, the best first.
const READABLE: &[u8] = b"xabcdefghijklmnopqrstuvwyz1234567890XABCDEFGHIJKLMNOPQRSTUVWYZ /.-_=:@+,";

impl ByteSet {
    pub const NONE: Self = Self { ascii: 0, upper: 0 };
    pub const ALL: Self = Self { ascii: u128::MAX, upper: u128::MAX };

    pub const fn one(byte: u8) -> Self {
        if byte < 128 { Self { ascii: 1 << byte, upper: 0 } } else { Self { ascii: 0, upper: 1 << (byte - 128) } }
    }

    pub const fn of(bytes: &[u8]) -> Self {
        Self::NONE.and(bytes)
    }

    pub const fn range(first: u8, last: u8) -> Self {
        let (from, past) = (Self::below(first), Self::below(last).and(&[last]));
        Self { ascii: past.ascii & !from.ascii, upper: past.upper & !from.upper }
    }

    const fn below(byte: u8) -> Self {
        let bit = Self::one(byte);
        Self { ascii: bit.ascii.wrapping_sub(1), upper: bit.upper.saturating_sub(1) }
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            let bit = Self::one(*first);
            (self, bytes) = (Self { ascii: self.ascii | bit.ascii, upper: self.upper | bit.upper }, rest);
        }
        self
    }

    pub const fn but(self, bytes: &[u8]) -> Self {
        let removed = Self::of(bytes);
        Self { ascii: self.ascii & !removed.ascii, upper: self.upper & !removed.upper }
    }

    #[inline]
    pub fn contains(self, byte: u8) -> bool {
        (if byte < 128 { self.ascii } else { self.upper }) >> (byte % 128) & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.ascii | self.upper == 0
    }

    #[inline]
    pub(super) fn count(self) -> u32 {
        self.ascii.count_ones() + self.upper.count_ones()
    }

    /// The members, in order.
    pub(super) fn bytes(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let (half, offset) = if self.ascii != 0 { (&mut self.ascii, 0) } else { (&mut self.upper, 128) };
            let lowest = (*half != 0).then(|| half.trailing_zeros() as u8 + offset);
            *half &= half.wrapping_sub(1);
            lowest
        })
    }

    /// The member that reads best in an example.
    pub(super) fn representative(self) -> Option<u8> {
        if (self & const { Self::of(READABLE) }).is_empty() {
            return (self & const { Self::range(b'!', b'~') }).bytes().next().or_else(|| self.bytes().next());
        }
        READABLE.iter().copied().find(|&byte| self.contains(byte))
    }
}

/// What it costs to put `byte` in an example.
pub(super) fn price(byte: u8) -> u32 {
    match byte {
        b'x' => 4,
        _ if const { ByteSet::of(READABLE) }.contains(byte) => 5,
        _ if byte.is_ascii_graphic() => 30,
        _ => 60,
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self { ascii: self.ascii & other.ascii, upper: self.upper & other.upper }
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { ascii: self.ascii | other.ascii, upper: self.upper | other.upper }
    }
}

impl Not for ByteSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { ascii: !self.ascii, upper: !self.upper }
    }
}

/// The sets that an expression tests its next byte against. Bytes that none of them tells apart act alike.
#[derive(Clone, Copy, Default)]
pub(super) struct Tests {
    /// Each is a set of its own.
    singles: ByteSet,
    /// A bit for each larger set, by its place in the [`Alphabet`].
    wide: u128,
}

impl BitOr for Tests {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { singles: self.singles | other.singles, wide: self.wide | other.wide }
    }
}

/// The larger sets that one automaton has met.
#[derive(Default)]
pub(super) struct Alphabet(Vec<ByteSet>);

impl Alphabet {
    /// Once there is no bit left for a set, each of its bytes counts as a set of its own.
    pub fn test(&mut self, set: ByteSet) -> Tests {
        if set.count() > 1 {
            let place = self.0.iter().position(|known| *known == set).unwrap_or(self.0.len());
            if place < u128::BITS as usize {
                if place == self.0.len() {
                    self.0.push(set);
                }
                return Tests { singles: ByteSet::NONE, wide: 1 << place };
            }
        }
        Tests { singles: set, wide: 0 }
    }

    /// One byte for each group of `bytes` that `tests` cannot tell apart.
    pub fn representatives(&self, bytes: ByteSet, tests: Tests) -> impl Iterator<Item = u8> + use<> {
        let rest = bytes & !tests.singles;
        let mut classes = vec![rest];
        for place in (ByteSet { ascii: tests.wide, upper: 0 }).bytes() {
            let set = self.0[usize::from(place)];
            for at in 0..classes.len() {
                let (inside, outside) = (classes[at] & set, classes[at] & !set);
                if !inside.is_empty() && !outside.is_empty() {
                    classes[at] = inside;
                    classes.push(outside);
                }
            }
        }
        classes.into_iter().filter_map(ByteSet::representative).chain((bytes & tests.singles).bytes())
    }
}
