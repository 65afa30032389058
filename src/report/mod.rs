//! Findings as people and programs read them.

pub mod build;
pub mod census;
pub mod diff;
pub mod enforcement;
mod excerpt;
pub mod explain;
mod findings;
mod github;
pub mod grid;
mod human;
pub mod inventory;
pub mod lints;
mod markup;
pub mod sandbox;
mod sarif;
pub mod secrecy;
pub mod style;
mod summary;
pub mod test;
pub mod test_data;
pub mod unusable;

pub use findings::Findings;
pub use github::github;
pub use human::human;
pub use sarif::sarif;
pub use summary::{repairs, summary};

use crate::source::printable;

/// `text` on one line, cut after `most` characters.
fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

/// `lead`, then `items` with commas between them. Further lines are indented as far as `lead` reaches.
fn wrapped(lead: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const WIDTH: usize = 100;
    let indent = lead.chars().count();
    let (mut text, mut column) = (lead.to_owned(), indent);
    for (index, item) in items.into_iter().enumerate() {
        let item = printable(item.as_ref());
        let length = item.chars().count() + 2;
        if index > 0 && column + length > WIDTH {
            text += &format!(",\n{:indent$}", "");
            column = indent;
        } else if index > 0 {
            text += ", ";
        }
        text += &item;
        column += length;
    }
    text + "\n"
}

/// "1 rule", "2 rules".
pub fn counted<N: std::fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
