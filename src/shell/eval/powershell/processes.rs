//! Processes that were found by name, so that stopping them is judged as `Stop-Process -Name`.

use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::eval::state::State;
use crate::shell::eval::walk::Walker;

const MARK: &str = " (process ";

/// Stands for each process of that name, and for its id. The unknown start keeps it from passing for a path.
pub fn named(name: &Text) -> TextBuf {
    text![Hole::Text, MARK, name, ")"]
}

pub fn name_of(item: &Text) -> Option<&Text> {
    item.strip_prefix(Hole::Text)?.strip_prefix(MARK)?.strip_suffix(')')
}

/// Whether these arguments of `Get-CimInstance` find processes by anything but an id.
pub fn are_searched_by(arguments: &[TextBuf]) -> bool {
    let query = Text::join(arguments, " ").to_lowercase();
    query.contains("win32_process") && !query.contains("processid")
}

/// `-Name` and a name, for each such process among `items`.
pub fn as_arguments(items: &[TextBuf]) -> Vec<TextBuf> {
    items.iter().filter_map(|item| name_of(item)).flat_map(|name| ["-Name".into(), name.into()]).collect()
}

impl Walker<'_> {
    /// For the other ways to stop them: `.Kill()` and `taskkill /PID`.
    pub(super) fn stop_processes(&mut self, items: &[TextBuf], state: &State) {
        let names = as_arguments(items);
        if !names.is_empty() {
            self.launch(&[vec!["Stop-Process".into()], names].concat(), state.clone());
        }
    }
}
