//! The client's settings: which keys exist, what they take, where they count and how files merge.

mod catalog;
pub mod hooks;
mod inspect;
mod merge;
pub mod reading;
mod schema;
pub mod strictness;

pub use catalog::{Bounds, Field, Fields, ITEM, Shape, Tier, catalog, field_at, paths_of, shapes_at, takes_only_list};
pub use inspect::{Deviation, DeviationKind, inspect};
pub use merge::merge;
pub use schema::json_schema;

use super::Version;
use crate::source::Node;

/// Whose file a setting stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// An administrator's managed-settings.json, drop-in or device profile
    Managed,
    /// A repository's .claude/settings.json or settings.local.json
    Project,
    /// A person's ~/.claude/settings.json
    User,
}

/// A project's shared file stands for both of its files.
impl From<Scope> for Tier {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Managed => Self::Managed,
            Scope::Project => Self::Project,
            Scope::User => Self::User,
        }
    }
}

/// The value that the client ends up with for the single-valued setting at `path`. In managed
/// settings an invalid value of a lock is not dropped, but replaced: see [`Field::reading_of`].
pub fn in_force(settings: &Node, path: &[&str], scope: Scope) -> Option<serde_json::Value> {
    let (node, field) = (settings.at(path)?, field_at(path)?);
    if field.shape.admits(node) {
        return Some(node.to_json());
    }
    if scope == Scope::Managed { field.reading_of(node) } else { None }
}

/// The setting for whose wrong value the client skips the whole of a project or user file.
pub fn voided_by(document: &Node, scope: Scope) -> Option<String> {
    if scope == Scope::Managed {
        return None;
    }
    inspect(document, Tier::Project)
        .into_iter()
        .find(Deviation::voids_unmanaged_file)
        .map(|deviation| deviation.path.join("."))
}

/// `settings` without the keys that the client does not know, outside lists.
pub fn without_unknown_keys(settings: &serde_json::Value) -> serde_json::Value {
    fn prune(value: &mut serde_json::Value, shape: &Shape) {
        if let (Some(members), Some(fields)) = (value.as_object_mut(), shape.fields()) {
            members.retain(|key, _| fields.contains_key(key.as_str()));
            members.iter_mut().for_each(|(key, value)| prune(value, &fields[key.as_str()].shape));
        }
    }
    let mut known = settings.clone();
    prune(&mut known, catalog());
    known
}

/// The release that `requiredMinimumVersion` or `requiredMaximumVersion` names. The client also takes
/// a leading `v` and a suffix such as `-beta`.
pub fn release(text: &str) -> Option<Version> {
    text.trim().trim_start_matches('v').split(['-', '+']).next()?.parse().ok()
}
