//! Text that is only partly known.
//!
//! What a shell word will hold is often settled only when the line runs. Such a stretch is a *hole*, kept
//! in the text as one control character, so that it survives joining, splitting and being parsed again
//! (`sh -c "cat $f"`). Patterns never hold control characters.

use std::borrow::Cow;

/// Any text, within one word: `"$x"`.
pub const TEXT: char = '\u{1}';
/// Any text, making any number of words: `$x`.
pub const WORDS: char = '\u{2}';
/// Some text, within one word, that is not an option: a number, or a file that `find` found.
pub const NAME: char = '\u{3}';
/// An unquoted `*`.
pub const STAR: char = '\u{4}';
/// An unquoted `?` or `[…]`.
pub const ONE: char = '\u{5}';
/// The home folder. Callers spell it out before they match.
pub const HOME: char = '\u{6}';

/// A path's segment that stands for any depth of folders, as the shell's `**` does.
pub const BELOW: &str = "\u{4}\u{4}";

pub fn is_hole(c: char) -> bool {
    (TEXT..=ONE).contains(&c)
}

/// A hole that is not a file name wildcard.
pub fn is_unknown(c: char) -> bool {
    (TEXT..=NAME).contains(&c)
}

pub fn is_literal(text: &str) -> bool {
    !text.bytes().any(|byte| is_hole(byte.into()))
}

/// Outside text, with the characters that have a meaning here turned into [`TEXT`], which stands for them too.
pub fn admit(text: &str) -> Cow<'_, str> {
    let is_reserved = |c: char| c <= HOME;
    if text.bytes().any(|byte| is_reserved(byte.into())) {
        Cow::Owned(text.replace(is_reserved, "\u{1}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// For people to read.
pub fn show(text: &str) -> String {
    let shown = |c| match c {
        TEXT | WORDS | NAME => '…',
        STAR => '*',
        ONE => '?',
        HOME => '~',
        '\0' => ' ',
        other => other,
    };
    text.chars().map(shown).collect()
}
