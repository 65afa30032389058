//! The KDL language: from files to one resolved [`Policy`] for a profile and platform.

mod grammar;
pub mod kdl;
mod load;
mod merge;
mod model;
pub mod packs;
mod resolve;

pub use grammar::vocabulary;
pub use load::{Files, Reader, load, path_of};
pub use model::*;
pub use packs::pack;
pub use resolve::{Resolved, resolve};
