//! The audit record: one JSON line for each event. Fields are only ever added, so every log stays readable.

mod basis;
mod reader;
mod record;
mod shadow;

pub use basis::Basis;
pub use reader::LoggedCall;
pub use record::{FORMAT_VERSION, Record};
pub use shadow::ShadowRecord;

pub use crate::decide::{Unmatched, UnmatchedKind};
