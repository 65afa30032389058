//! The client's names, formats and quirks, as measured on [`Version::MEASURED`].

mod call;
pub mod event_fields;
pub mod events;
pub mod mentions;
mod platform;
pub mod rules;
pub mod sandbox;
pub mod settings;
pub mod tools;
pub mod transcript;
mod verdict;
mod version;
pub mod wire;

pub use call::{CallContext, Query, ToolCall};
pub use platform::{Platform, is_managed_name};
pub use verdict::{Effect, Verdict};
pub use version::Version;
