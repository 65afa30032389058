//! A managed file and its drop-ins as the one document that the client makes of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{Shape, catalog};
use crate::source::{Member, Node, Value};

/// The one list that a later file replaces, since its order is its meaning.
const REPLACED_LIST: &str = "fallbackModel";

/// Merges `documents` in order: objects merge, lists unite, and the last valid single value wins.
/// Every value keeps its place in its own file. `None` if there is no document.
pub fn merge(documents: &[Node]) -> Option<Node> {
    let (first, later) = documents.split_first()?;
    let mut merged = first.clone();
    for document in later {
        overlay(&mut merged, document, Some(catalog()));
    }
    Some(merged)
}

fn overlay(base: &mut Node, later: &Node, shape: Option<&Shape>) {
    match (&mut base.value, &later.value) {
        _ if shape.is_some_and(|shape| !shape.admits(later)) => {}
        (Value::Object(members), Value::Object(additions)) => overlay_members(members, additions, shape),
        (Value::List(items), Value::List(additions)) => {
            let present: FxHashSet<serde_json::Value> = items.iter().map(Node::to_json).collect();
            items.extend(additions.iter().filter(|item| !present.contains(&item.to_json())).cloned());
        }
        _ => *base = later.clone(),
    }
}

fn overlay_members(members: &mut Vec<Member>, additions: &[Member], shape: Option<&Shape>) {
    let (present, added) = (last_of_each(members), last_of_each(additions));
    let targets: Vec<Option<usize>> = additions.iter().map(|added| present.get(added.key.as_str()).copied()).collect();
    for (index, (addition, target)) in additions.iter().zip(targets).enumerate() {
        let key = addition.key.as_str();
        match target {
            _ if added[key] != index => {}
            None => members.push(addition.clone()),
            Some(at) if key == REPLACED_LIST => members[at] = addition.clone(),
            Some(at) => {
                let member = &mut members[at];
                overlay(&mut member.node, &addition.node, shape.and_then(|shape| shape.child(key)));
                if member.node.span.key() == addition.node.span.key() {
                    member.key = addition.key.clone();
                }
            }
        }
    }
}

/// Of a repeated key the client reads only the last.
fn last_of_each(members: &[Member]) -> FxHashMap<&str, usize> {
    members.iter().enumerate().map(|(index, member)| (member.key.as_str(), index)).collect()
}
