//! Keeps credentials out of everything that pepc shows.
//!
//! Where credentials are usually kept, a value is hidden unless it is known to be harmless: in `env`, in headers,
//! in the commands that settings name and in the input of a recorded call.
//! In any other text, what has the form of a credential is hidden.

pub mod credential;
mod documents;
mod inputs;
mod text;

pub use documents::{conceal_setting, hidden_document, secrets_in_document};
pub use inputs::{hidden_command, hidden_input};
pub use text::{MASK, conceal_strings, hidden, hidden_between_styles, join};
