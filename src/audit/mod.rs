//! The audit record: one JSON line for each event. Fields are only ever added, so every log stays readable.

mod reader;
mod record;

pub use reader::LoggedCall;
pub use record::{Basis, FORMAT_VERSION, Record, ShadowRecord, Unmatched, UnmatchedKind};
