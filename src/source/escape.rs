//! Keeps users' text from acting on a terminal.

use std::borrow::Cow;

/// `text` on one line, with control and direction-changing characters spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_active) {
        return Cow::Borrowed(text);
    }
    let shown = text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() });
    Cow::Owned(shown.collect())
}

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
