//! The server's messages to its operator.

use crate::host::terminal;
use crate::source::printable;

pub fn say(news: &str) {
    terminal::warn(&format!("pepc serve: {}\n", printable(news)));
}
