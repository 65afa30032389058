//! Processes that were found by name, so that stopping them is judged as `Stop-Process -Name`.

use crate::pattern::{Hole, Text, TextBuf, text};

const MARK: &str = " (process ";

/// Stands for each process of that name, and for its id. The unknown start keeps it from passing for a path.
pub fn named(name: &Text) -> TextBuf {
    text![Hole::Text, MARK, name, ")"]
}

pub fn name_of(item: &Text) -> Option<&Text> {
    item.strip_prefix(Hole::Text)?.strip_prefix(MARK)?.strip_suffix(')')
}

/// `-Name` and a name, for each such process among `items`.
pub fn as_arguments(items: &[TextBuf]) -> Vec<TextBuf> {
    items.iter().filter_map(|item| name_of(item)).flat_map(|name| ["-Name".into(), name.into()]).collect()
}
