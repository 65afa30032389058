//! The decision log: one JSON line for each event.

mod log;
mod record;

pub use log::{KEPT_FILES, Log, MAX_LOG_BYTES};
pub use record::{Basis, Record};
