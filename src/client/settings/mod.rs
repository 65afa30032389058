//! The client's settings: which keys exist, and where they count.

/// Whose file a setting stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Managed,
    Project,
    User,
}

/// Whether the setting at `path` takes a list and no single value. A list's items are named `-`.
pub fn takes_only_list(_path: &[&str]) -> bool {
    todo!()
}
