//! A settings document as the client takes it, where that differs from what is written.

use std::collections::BTreeSet;

use serde_json::Value;

use super::catalog::{Shape, Tier, field_at};
use super::inspect::{DeviationKind, inspect};
use crate::source::{self, Node, Source};

pub struct Reading {
    /// With the client's own value in place of an invalid one, where that is known.
    pub settings: Value,
    /// The dotted path and the JSON of each other invalid value. It may cost the list or the block around it.
    pub refused: BTreeSet<(String, String)>,
    /// The settings that this kind of file cannot set.
    pub out_of_scope: Vec<Vec<String>>,
}

pub fn reading(settings: &Value, tier: Tier) -> Reading {
    let mut document = Node::from_json(settings, &Source::new("", "").span(0..0));
    if tier == Tier::User {
        anchor_user_paths(&mut document);
    }
    let mut reading = Reading { settings: document.to_json(), refused: BTreeSet::new(), out_of_scope: Vec::new() };
    for deviation in inspect(&document, tier) {
        let path = &deviation.path;
        let node = match deviation.kind {
            DeviationKind::Unknown { .. } => continue,
            DeviationKind::OutOfScope { .. } => {
                reading.out_of_scope.push(path.iter().map(|key| key.to_string()).collect());
                continue;
            }
            DeviationKind::Mismatch { node, .. } | DeviationKind::Missing { node, .. } => node,
        };
        let is_outside_lists = document.at(path).is_some();
        match substitute(path, node, tier) {
            Some(value) if is_outside_lists => *value_at(&mut reading.settings, path) = value,
            _ => drop(reading.refused.insert((path.join("."), node.to_json().to_string()))),
        }
    }
    reading
}

/// The value that the client takes for the invalid `node` at `path`. Null stands for "not set".
pub fn substitute(path: &[&str], node: &Node, tier: Tier) -> Option<Value> {
    let is_null = matches!(node.value, source::Value::Null);
    if let ["env", _] = path {
        return if is_null { Some("null".into()) } else { None };
    }
    let field = field_at(path)?;
    // A word that this client does not know may mean something to the next.
    let has_choices = matches!(&field.shape, Shape::Words(words) if words.len() > 1);
    match field.reading_of(node) {
        Some(value) if tier == Tier::Managed && !has_choices => Some(value),
        _ if is_null => Some(Value::Null),
        _ => None,
    }
}

/// In a user's own settings, a relative path of the sandbox starts at `~/.claude`. This spells that out.
pub fn anchor_user_paths(document: &mut Node) {
    let filesystem = document.get_mut("sandbox").and_then(|sandbox| sandbox.get_mut("filesystem"));
    let Some(source::Value::Object(lists)) = filesystem.map(|node| &mut node.value) else { return };
    for list in lists {
        let source::Value::List(items) = &mut list.node.value else { continue };
        for item in items {
            if let Some(path) = item.as_str().filter(|path| !path.starts_with(['/', '~']) && !path.contains(':')) {
                item.value = source::Value::String(format!("~/.claude/{}", path.strip_prefix("./").unwrap_or(path)));
            }
        }
    }
}

/// `path` must lead through objects.
pub fn value_at<'v>(settings: &'v mut Value, path: &[impl AsRef<str>]) -> &'v mut Value {
    path.iter().fold(settings, |value, key| &mut value[key.as_ref()])
}
