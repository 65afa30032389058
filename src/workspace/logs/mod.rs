//! Reading logs of any size: audit logs, files of hook events, and the client's transcripts.

mod blocks;
mod workers;

pub use blocks::{Blocks, lines};
pub use workers::in_parallel;
