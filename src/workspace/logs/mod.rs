//! Reading logs of any size: audit logs, files of hook events, and the client's transcripts.

mod blocks;
mod recent;
mod workers;

pub use blocks::{Blocks, lines};
pub use recent::{REMEMBERED_CALLS, Recent};
pub use workers::in_parallel;
