//! The KDL language: from files to one resolved [`Policy`] for a profile and platform.

mod model;

pub use model::*;
