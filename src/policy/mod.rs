//! The KDL language: from files to one resolved [`Policy`] for a profile and platform.

mod controls;
mod grammar;
mod ids;
pub mod kdl;
mod load;
mod merge;
mod model;
pub mod packs;
mod resolve;

pub use grammar::vocabulary;
pub use load::{Files, Reader, is_pack, load, path_of};
pub use model::*;
pub use packs::pack;
pub use resolve::{Resolved, resolve};
