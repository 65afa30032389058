//! The catalog as a JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::catalog::{Shape, catalog};
use crate::client::Version;
use crate::client::events::EVENTS;

/// A schema of managed settings. It admits unknown keys, as the client does; `pepc check` reports them.
pub fn json_schema() -> Value {
    let mut schema = schema_of(catalog());
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!(format!("Managed settings of Claude Code {}", Version::MEASURED));
    schema["properties"]["hooks"]["propertyNames"] = json!({"enum": EVENTS.iter().map(|e| e.name).collect::<Value>()});
    schema
}

fn schema_of(shape: &Shape) -> Value {
    let mut schema = match shape {
        Shape::Any => json!({}),
        Shape::Boolean => json!({"type": "boolean"}),
        Shape::String => json!({"type": "string"}),
        Shape::Scalar => json!({"type": ["string", "number", "boolean"]}),
        Shape::Version => json!({"type": "string", "pattern": r"^v?[0-9]+\.[0-9]+\.[0-9]+([-+].*)?$"}),
        Shape::Number(bounds) => json!({
            "type": if bounds.whole { "integer" } else { "number" },
            "minimum": bounds.min,
            "exclusiveMinimum": bounds.above,
            "maximum": bounds.max,
        }),
        Shape::Words(words) => json!({"enum": words}),
        Shape::List(item) => json!({"type": "array", "items": schema_of(item)}),
        Shape::Filled(item) => json!({"type": "array", "items": schema_of(item), "minItems": 1}),
        Shape::Map(value) => json!({"type": "object", "additionalProperties": schema_of(value)}),
        Shape::Object(fields) => {
            let properties: Map<_, _> =
                fields.entries().map(|(&key, field)| (key.into(), schema_of(&field.shape))).collect();
            let required: Vec<_> = fields.entries().filter(|(_, field)| field.required).map(|(key, _)| key).collect();
            json!({"type": "object", "properties": properties, "required": Some(required).filter(|keys| !keys.is_empty())})
        }
        Shape::Either(shapes) => json!({"anyOf": shapes.iter().map(schema_of).collect::<Value>()}),
    };
    if let Value::Object(keywords) = &mut schema {
        keywords.retain(|_, value| !value.is_null());
    }
    schema
}
