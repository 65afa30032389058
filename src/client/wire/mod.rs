//! What passes between the client and a hook: an event in, an answer out.

mod answer;
mod input;
mod output;

pub use answer::{Answer, json_line};
pub use input::{Input, MAX_INPUT_BYTES, Unreadable, decode_json};
pub use output::{Output, edit_visible_text};
