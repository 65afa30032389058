//! Every setting of the measured client. `scripts/catalog.ts` writes the data, and the build makes it static.

use crate::source::{Node, Value};

/// Stands for any item of a list in a setting's path.
pub const ITEM: &str = "-";

/// The values that a setting takes.
#[derive(Debug)]
pub enum Shape {
    Any,
    Boolean,
    String,
    /// A string, or a number or boolean that the client turns into one.
    Scalar,
    /// A release number. The client ignores any other string, silently.
    Version,
    Number(Bounds),
    Words(&'static [&'static str]),
    List(&'static Shape),
    /// A list with at least one item.
    Filled(&'static Shape),
    /// An object with keys of the user's choosing.
    Map(&'static Shape),
    Object(Fields),
    /// Never nested.
    Either(&'static [Shape]),
}

/// In the order of their names.
pub type Fields = phf::OrderedMap<&'static str, Field>;

#[derive(Debug)]
pub struct Field {
    pub shape: Shape,

    pub required: bool,
    /// The only files from which the client takes it; `None` for all.
    pub scopes: Option<&'static [Tier]>,
    /// What the client reads when a managed file's value is invalid, as JSON. Without one it drops the value.
    fallback: Option<&'static str>,
    /// An invalid value in a project or user file costs only itself, where others cost the whole file.
    pub tolerated: bool,
}

/// A kind of settings file. It is finer than a scope, since some settings count in a project's
/// untracked file and not in its shared one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    Managed,
    User,
    Project,
    Local,
}

#[derive(Debug)]
pub struct Bounds {
    pub min: Option<f64>,
    pub above: Option<f64>,
    pub max: Option<f64>,

    pub whole: bool,
}

/// The shape of a whole settings file.
pub fn catalog() -> &'static Shape {
    static CATALOG: Shape = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
    &CATALOG
}

/// Each form that the value at `path` may take; none if there is no such setting.
pub fn shapes_at(path: &[&str]) -> Vec<&'static Shape> {
    path.iter().fold(vec![catalog()], |shapes, key| {
        shapes.into_iter().filter_map(|shape| shape.child(key)).flat_map(Shape::alternatives).collect()
    })
}

/// Whether the setting at `path` takes a list and no single value. A list's items are named `-`.
pub fn takes_only_list(path: &[&str]) -> bool {
    let shapes = shapes_at(path);
    !shapes.is_empty() && shapes.into_iter().all(|shape| matches!(shape, Shape::List(_) | Shape::Filled(_)))
}

/// The field at `path`, in the first alternative that has one.
pub fn field_at(path: &[&str]) -> Option<&'static Field> {
    let (key, parent) = path.split_last()?;
    shapes_at(parent).into_iter().find_map(|shape| shape.fields()?.get(*key))
}

/// Every path at which a setting named `key` stands, going through objects only.
pub fn paths_of(key: &str) -> Vec<Vec<&'static str>> {
    fn search(shape: &'static Shape, key: &str, path: &mut Vec<&'static str>, found: &mut Vec<Vec<&'static str>>) {
        for (name, field) in shape.alternatives().iter().filter_map(Shape::fields).flatten() {
            path.push(name);
            if *name == key {
                found.push(path.clone());
            }
            search(&field.shape, key, path, found);
            path.pop();
        }
    }
    let mut found = Vec::new();
    search(catalog(), key, &mut Vec::new(), &mut found);
    found
}

impl Field {
    /// What the client makes of the `invalid` value in managed settings; `None` if it drops it.
    pub fn reading_of(&self, invalid: &Node) -> Option<serde_json::Value> {
        let fallback: serde_json::Value = serde_json::from_str(self.fallback?).expect("the build wrote it");
        match &invalid.value {
            Value::Null if !fallback.is_array() => None,
            Value::Bool(false) if fallback == "disable" => None,
            Value::String(text) if fallback.is_boolean() && text.parse::<bool>().is_ok() => {
                Some((text == "true").into())
            }
            _ => Some(fallback),
        }
    }
}

impl Shape {
    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(shapes) => shapes,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn fields(&self) -> Option<&Fields> {
        match self {
            Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn child(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(fields) => fields.get(key).map(|field| &field.shape),
            Self::Map(value) => Some(value),
            Self::List(item) | Self::Filled(item) if key == ITEM => Some(item),
            _ => None,
        }
    }

    /// Whether `node` itself fits, whatever it holds.
    pub fn admits(&self, node: &Node) -> bool {
        match (self, &node.value) {
            (Self::Either(shapes), _) => shapes.iter().any(|shape| shape.admits(node)),
            (Self::Words(words), Value::String(text)) => words.contains(&text.as_str()),
            (Self::Version, Value::String(text)) => super::release(text).is_some(),
            (Self::Number(bounds), Value::Number(number)) => number.as_f64().is_some_and(|n| bounds.hold(n)),
            (Self::Filled(_), Value::List(items)) => !items.is_empty(),
            (Self::Any, _)
            | (Self::Boolean | Self::Scalar, Value::Bool(_))
            | (Self::String | Self::Scalar, Value::String(_))
            | (Self::Scalar, Value::Number(_))
            | (Self::List(_), Value::List(_))
            | (Self::Map(_) | Self::Object(_), Value::Object(_)) => true,
            _ => false,
        }
    }
}

impl Bounds {
    fn hold(&self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min)
            && self.above.is_none_or(|floor| number > floor)
            && self.max.is_none_or(|max| number <= max)
            && (!self.whole || number.fract() == 0.0)
    }
}
