//! Settings in a message, spelt as the file under review would spell them.

use serde_json::Value;

use crate::client::settings::{Bounds, ITEM, Shape};
use crate::lint::Subject;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Kdl,
}

impl Syntax {
    pub fn of(subject: &Subject<'_>) -> Self {
        if subject.policy.is_some() { Self::Kdl } else { Self::Json }
    }

    pub fn value(self, value: &Value) -> String {
        match (self, value) {
            (Self::Kdl, Value::Bool(_) | Value::Null) => format!("#{value}"),
            _ => value.to_string(),
        }
    }

    /// The text that sets `path` to `value`.
    pub fn setting(self, path: &[&str], value: &Value) -> String {
        let mut text = self.value(value);
        for (depth, key) in path.iter().rev().enumerate() {
            if depth > 0 {
                text = format!("{{ {text} }}");
            }
            text = match self {
                Self::Json => format!("\"{key}\": {text}"),
                Self::Kdl => format!("{key} {text}"),
            };
        }
        text
    }

    /// Advice to set `path` to `value`.
    pub fn advise(self, path: &[&str], value: impl Into<Value>) -> String {
        let place = if self == Self::Kdl { " in `settings`" } else { "" };
        format!("set `{}`{place}", self.setting(path, &value.into()))
    }

    /// What a value with one of these shapes is: "a string or a list of strings".
    pub fn expectation(self, shapes: &[&Shape]) -> String {
        let mut forms: Vec<String> = Vec::new();
        for form in shapes.iter().flat_map(|shape| self.forms(shape)) {
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        any_of(&forms)
    }

    fn forms(self, shape: &Shape) -> Vec<String> {
        let form = match shape {
            Shape::Boolean => return [true, false].map(|flag| format!("`{}`", self.value(&flag.into()))).into(),
            Shape::Words(words) => return words.iter().map(|word| format!("`\"{word}\"`")).collect(),
            Shape::Either(shapes) => return shapes.iter().flat_map(|shape| self.forms(shape)).collect(),
            Shape::Number(bounds) => return vec![number(bounds)],
            Shape::List(item) if matches!(**item, Shape::String) => "a list of strings",
            Shape::List(item) if matches!(**item, Shape::Object(_)) => "a list of objects",
            Shape::List(_) => "a list",
            Shape::Filled(_) => "a list of at least one string",
            Shape::Any => "any value",
            Shape::String | Shape::Scalar => "a string",
            Shape::Version => "a version of three numbers, such as `\"2.1.295\"`",
            Shape::Map(_) | Shape::Object(_) => "an object",
        };
        vec![form.into()]
    }
}

/// `hooks.Stop[].matcher`.
pub fn dotted(path: &[&str]) -> String {
    path.join(".").replace(&format!(".{ITEM}"), "[]")
}

/// "a, b or c".
pub fn any_of(choices: &[String]) -> String {
    match choices {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => choices.concat(),
    }
}

fn number(bounds: &Bounds) -> String {
    let limits = [("at least", bounds.min), ("above", bounds.above), ("at most", bounds.max)];
    let limits: Vec<String> =
        limits.iter().filter_map(|(word, limit)| Some(format!(" {word} {}", (*limit)?))).collect();
    let kind = if bounds.whole { "a whole number" } else { "a number" };
    if limits.is_empty() { kind.into() } else { format!("{kind} that is{}", limits.join(" and")) }
}
