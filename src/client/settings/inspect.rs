//! Compares one settings document with the catalog.

use super::catalog::{Field, Fields, ITEM, Shape, Tier, catalog};
use crate::client::events;
use crate::source::{Member, Node};

pub struct Deviation<'a> {
    /// The keys that lead to the deviation, with [`ITEM`] for an item of a list.
    pub path: Vec<&'a str>,
    /// The setting that holds the deviation: the last field on the path before any list or map.
    pub setting: Option<&'static Field>,
    pub kind: DeviationKind<'a>,
}

pub enum DeviationKind<'a> {
    /// A key that is not among the `known` ones of its object.
    Unknown { member: &'a Member, known: &'static Fields },
    /// A setting that the client takes only from other kinds of file.
    OutOfScope { member: &'a Member, read_from: &'static [Tier] },
    /// A value that has none of the `expected` shapes.
    Mismatch { node: &'a Node, expected: Vec<&'static Shape> },
    /// An object that lacks a required key.
    Missing { node: &'a Node, key: &'static str },
}

impl Deviation<'_> {
    /// Whether the client skips a whole project or user file for it. A managed file only loses a part.
    pub fn voids_unmanaged_file(&self) -> bool {
        let node = match self.kind {
            DeviationKind::Mismatch { node, .. } | DeviationKind::Missing { node, .. } => node,
            DeviationKind::Unknown { .. } | DeviationKind::OutOfScope { .. } => return false,
        };
        match self.path[..] {
            ["hooks", event, ..] => events::find(event).is_some_and(|event| event.is_strictly_validated),
            ["env", _] | ["permissions", "allow" | "ask" | "deny", ITEM] => false,
            ["requiredMinimumVersion" | "requiredMaximumVersion"] if node.as_str().is_some() => false,
            _ => !self.setting.is_some_and(|setting| setting.tolerated),
        }
    }
}

/// Every way in which `document`, as a file of the kind `tier`, departs from the catalog.
pub fn inspect(document: &Node, tier: Tier) -> Vec<Deviation<'_>> {
    let mut walk = Walk { tier, path: Vec::new(), setting: None, is_in_collection: false, deviations: Vec::new() };
    walk.value(document, catalog());
    walk.deviations
}

/// It goes no deeper than the catalog does.
struct Walk<'a> {
    tier: Tier,
    path: Vec<&'a str>,
    setting: Option<&'static Field>,
    is_in_collection: bool,
    deviations: Vec<Deviation<'a>>,
}

impl<'a> Walk<'a> {
    fn value(&mut self, node: &'a Node, shape: &'static Shape) {
        if !shape.admits(node) {
            return self.report(DeviationKind::Mismatch { node, expected: shape.alternatives().iter().collect() });
        }
        match shape {
            Shape::List(item) | Shape::Filled(item) => self.collection(node.items().iter().map(|n| (ITEM, n)), item),
            Shape::Map(value) => self.collection(node.members().iter().map(|m| (m.key.as_str(), &m.node)), value),
            Shape::Object(fields) => self.object(node, fields),
            Shape::Either(shapes) => self.either(node, shapes),
            _ => {}
        }
    }

    fn collection(&mut self, entries: impl Iterator<Item = (&'a str, &'a Node)>, shape: &'static Shape) {
        let was_in_collection = std::mem::replace(&mut self.is_in_collection, true);
        for (key, node) in entries {
            self.path.push(key);
            self.value(node, shape);
            self.path.pop();
        }
        self.is_in_collection = was_in_collection;
    }

    fn object(&mut self, node: &'a Node, fields: &'static Fields) {
        let outer = self.setting;
        for member in node.members() {
            self.path.push(&member.key);
            match fields.get(member.key.as_str()) {
                None => self.report(DeviationKind::Unknown { member, known: fields }),
                Some(field) => self.field(member, field),
            }
            self.path.pop();
            self.setting = outer;
        }
        for (key, _) in fields.entries().filter(|(key, field)| field.required && node.get(key).is_none()) {
            self.report(DeviationKind::Missing { node, key });
        }
    }

    fn field(&mut self, member: &'a Member, field: &'static Field) {
        if !self.is_in_collection {
            self.setting = Some(field);
        }
        if let Some(read_from) = field.scopes.filter(|tiers| !tiers.contains(&self.tier)) {
            self.report(DeviationKind::OutOfScope { member, read_from });
        }
        self.value(&member.node, &field.shape);
    }

    /// Judges `node` as the alternative that it comes closest to.
    fn either(&mut self, node: &'a Node, shapes: &'static [Shape]) {
        let admitting = || shapes.iter().filter(|shape| shape.admits(node));
        let is_chosen =
            |shape: &&Shape| tag(shape).is_none_or(|(key, word)| node.get(key).is_some_and(|n| word.admits(n)));
        let before = self.deviations.len();
        let trial = |shape| {
            self.value(node, shape);
            self.deviations.split_off(before)
        };
        if let Some(deviations) = admitting().filter(is_chosen).map(trial).min_by_key(Vec::len) {
            return self.deviations.extend(deviations);
        }
        let Some((key, _)) = admitting().find_map(tag) else { return };
        let Some(word) = node.get(key) else { return self.report(DeviationKind::Missing { node, key }) };
        self.path.push(key);
        self.report(DeviationKind::Mismatch {
            node: word,
            expected: admitting().filter_map(tag).map(|tag| tag.1).collect(),
        });
        self.path.pop();
    }

    fn report(&mut self, kind: DeviationKind<'a>) {
        self.deviations.push(Deviation { path: self.path.clone(), setting: self.setting, kind });
    }
}

/// The required key whose one word tells an object from its alternatives, as a hook's `type` does.
fn tag(shape: &Shape) -> Option<(&'static str, &Shape)> {
    let is_tag = |field: &Field| field.required && matches!(&field.shape, Shape::Words(words) if words.len() == 1);
    shape.fields()?.entries().find(|(_, field)| is_tag(field)).map(|(key, field)| (*key, &field.shape))
}
