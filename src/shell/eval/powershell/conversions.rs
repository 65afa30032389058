//! What `+` and a cast make of values.

use crate::pattern::{Hole, Text, text};
use crate::shell::eval::value::Value;

pub fn add(left: Value, right: Value) -> Value {
    let is_number = |text: &Text| text.has_only(|c: char| c.is_ascii_digit()) && !text.is_empty();
    match left {
        Value::Scalar(left) if is_number(&left) => Value::Scalar(Hole::Name.into()),
        Value::Scalar(left) => Value::Scalar(text![left, right.joined(" ")]),
        Value::Array(left) => Value::Array([left, right.into_elements()].concat()),
    }
}

pub fn cast(kind: &str, value: Value) -> Value {
    match kind.strip_prefix("system.").unwrap_or(kind) {
        "string" => Value::Scalar(value.joined(" ")),
        "void" => Value::Array(Vec::new()),
        "int" | "long" | "double" | "bool" => Value::Scalar(Hole::Name.into()),
        "char" | "char[]" | "byte[]" => Value::unknown(),
        kind if kind.ends_with("[]") || kind.contains("list") || kind == "array" => Value::Array(value.into_elements()),
        _ => value,
    }
}
