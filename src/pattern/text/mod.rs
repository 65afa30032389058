//! Text that is only partly known.
//!
//! What a shell word will hold is often settled only when the line runs. Such a stretch is a [`Hole`]. [`Text`] and
//! [`TextBuf`] are to text with holes what `str` and `String` are to plain text, and have the same methods.
//!
//! A hole is stored as one of the bytes that UTF-8 never uses. So no input can spell one, a `str` is a `Text` at no
//! cost, and a `Text` is a `str` only if [`Text::as_str`] finds that it is wholly known.

mod mask;
mod needle;

use std::borrow::Borrow;
use std::fmt::{self, Write};
use std::ops::Deref;

use ref_cast::{RefCastCustom, ref_cast_custom};

pub use mask::Mask;

/// A stretch of text that the line does not spell out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Hole {
    /// Any text, within one word: `"$x"`.
    Text = Hole::FIRST_BYTE,
    /// Any text, making any number of words: `$x`.
    Words,
    /// Some text, within one word, that is not an option: a number, or a file that `find` found.
    Name,
    /// An unquoted `*`.
    Star,
    /// An unquoted `?` or `[…]`.
    One,
    /// The home folder. Callers spell it out before they match.
    Home,
}

impl Hole {
    const FIRST_BYTE: u8 = 0xf5;
    /// Those that can hold anything at all, such as an option or shell code.
    pub const ARBITRARY: [Self; 2] = [Self::Text, Self::Words];
    /// Those whose value is only known when the line runs.
    pub const UNKNOWN: [Self; 3] = [Self::Text, Self::Words, Self::Name];
    /// Those that stand for more than one text: the unknown ones and the wildcards.
    pub const INEXACT: [Self; 5] = [Self::Text, Self::Words, Self::Name, Self::Star, Self::One];

    pub fn as_text(self) -> &'static Text {
        Text::from_bytes(match self {
            Self::Text => &[Self::Text as u8],
            Self::Words => &[Self::Words as u8],
            Self::Name => &[Self::Name as u8],
            Self::Star => &[Self::Star as u8],
            Self::One => &[Self::One as u8],
            Self::Home => &[Self::Home as u8],
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Char(char),
    Hole(Hole),
}

#[derive(PartialEq, Eq, PartialOrd, Ord, RefCastCustom)]
#[repr(transparent)]
pub struct Text([u8]);

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextBuf(Vec<u8>);

/// Joins strings, texts and holes into a [`TextBuf`].
macro_rules! text {
    ($($piece:expr),+) => { $crate::pattern::Text::join([$($crate::pattern::Text::new(&$piece)),+], "") };
}
pub(crate) use text;

impl Text {
    /// A path's segment that stands for any depth of folders, as the shell's `**` does.
    pub const ANY_DEPTH: &Self = Self::from_bytes(&[Hole::Star as u8; 2]);

    pub fn new(text: &(impl AsRef<Self> + ?Sized)) -> &Self {
        text.as_ref()
    }

    #[ref_cast_custom]
    pub(super) const fn from_bytes(bytes: &[u8]) -> &Self;

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// `None` where it has a hole.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }

    /// What comes before the first hole.
    pub fn known_start(&self) -> &str {
        self.0.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    /// Whether it stands for just one text, on a given machine.
    pub fn is_exact(&self) -> bool {
        self.0.is_ascii() || !self.contains(Hole::INEXACT)
    }

    pub fn is_one_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self == *word)
    }

    /// In bytes, of which a hole takes one.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each known stretch, which may be empty, with the hole that ends it.
    fn stretches(&self) -> impl Iterator<Item = (&str, Option<Hole>)> {
        self.0.utf8_chunks().map(|chunk| (chunk.valid(), chunk.invalid().first().copied().and_then(Hole::from_repr)))
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.stretches().flat_map(|(known, hole)| known.chars().map(Symbol::Char).chain(hole.map(Symbol::Hole)))
    }

    /// Changes each known stretch, and keeps the holes.
    pub fn map_known<T: AsRef<Self>>(&self, change: impl Fn(&str) -> T) -> TextBuf {
        let mut changed = TextBuf(Vec::with_capacity(self.len()));
        for (known, hole) in self.stretches() {
            changed.push(change(known));
            changed.0.extend(hole.map(|hole| hole as u8));
        }
        changed
    }

    pub fn to_lowercase(&self) -> TextBuf {
        self.map_known(str::to_lowercase)
    }

    pub fn to_ascii_lowercase(&self) -> TextBuf {
        TextBuf(self.0.to_ascii_lowercase())
    }

    pub fn join(pieces: impl IntoIterator<Item = impl AsRef<Self>>, separator: impl AsRef<Self>) -> TextBuf {
        let mut joined = TextBuf::default();
        for (at, piece) in pieces.into_iter().enumerate() {
            if at > 0 {
                joined.push(&separator);
            }
            joined.push(piece);
        }
        joined
    }
}

impl TextBuf {
    pub fn push(&mut self, text: impl AsRef<Text>) {
        self.0.extend_from_slice(&text.as_ref().0);
    }

    /// Goes back to a length that it had before.
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub fn as_text(&self) -> &Text {
        Text::from_bytes(&self.0)
    }
}

/// For people to read.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.symbols().try_for_each(|symbol| {
            f.write_char(match symbol {
                Symbol::Char(c) => c,
                Symbol::Hole(Hole::Text | Hole::Words | Hole::Name) => '…',
                Symbol::Hole(Hole::Star) => '*',
                Symbol::Hole(Hole::One) => '?',
                Symbol::Hole(Hole::Home) => '~',
            })
        })
    }
}

impl fmt::Debug for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.stretches()).finish()
    }
}

impl Default for &Text {
    fn default() -> Self {
        Text::new("")
    }
}

impl Deref for TextBuf {
    type Target = Text;

    fn deref(&self) -> &Text {
        self.as_text()
    }
}

impl Borrow<Text> for TextBuf {
    fn borrow(&self) -> &Text {
        self
    }
}

impl ToOwned for Text {
    type Owned = TextBuf;

    fn to_owned(&self) -> TextBuf {
        TextBuf(self.0.to_vec())
    }
}

/// Each of these can be passed where a text is wanted.
macro_rules! is_text {
    ($($kind:ty: $it:ident => $text:expr;)+) => {$(
        impl AsRef<Text> for $kind {
            fn as_ref(&self) -> &Text {
                let $it = self;
                $text
            }
        }
    )+};
}

is_text! {
    Text: text => text;
    TextBuf: text => text;
    Hole: hole => hole.as_text();
    str: text => Text::from_bytes(text.as_bytes());
    String: text => Text::from_bytes(text.as_bytes());
}

impl<T: AsRef<Text> + ?Sized> From<&T> for TextBuf {
    fn from(text: &T) -> Self {
        text.as_ref().to_owned()
    }
}

impl From<Hole> for TextBuf {
    fn from(hole: Hole) -> Self {
        hole.as_text().to_owned()
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.0 == *other.as_bytes()
    }
}

impl PartialEq<str> for TextBuf {
    fn eq(&self, other: &str) -> bool {
        **self == *other
    }
}
