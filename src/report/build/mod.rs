//! What `pepc build` says of the profiles that it built.

mod details;
mod gaps;
mod overview;

pub use details::details;
pub use overview::{Outcome, overview};
