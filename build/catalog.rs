//! Writes the catalog of settings as static data, so that `check` does not start by parsing it.

use serde_json::Value;

pub const FILE: &str = "src/client/settings/catalog.json";

/// An expression of the type `client::settings::Shape`.
pub fn as_rust(catalog: &str) -> String {
    shape(&serde_json::from_str::<Value>(catalog).expect("the catalog is JSON")["settings"])
}

/// JSON has a shape as its name, or as an object with its name for the one key.
fn shape(json: &Value) -> String {
    let Some((name, content)) = json.as_object().and_then(|only| only.iter().next()) else {
        return variant("Shape", json.as_str().expect("a shape has a name"));
    };
    let content = match name.as_str() {
        "number" => bounds(content),
        "words" => list(content, text),
        "either" => list(content, shape),
        "object" => fields(content),
        _ => format!("&{}", shape(content)),
    };
    format!("{}({content})", variant("Shape", name))
}

fn bounds(json: &Value) -> String {
    let [min, above, max] = ["min", "above", "max"].map(|key| json[key].as_f64());
    format!("Bounds {{ min: {min:?}, above: {above:?}, max: {max:?}, whole: {} }}", json["whole"] == true)
}

fn fields(json: &Value) -> String {
    let mut map = phf_codegen::OrderedMap::new();
    for (key, json) in json.as_object().expect("fields are an object") {
        map.entry(key.as_str(), field(json));
    }
    map.build().to_string()
}

fn field(json: &Value) -> String {
    let tier = |name: &Value| variant("Tier", name.as_str().expect("a scope has a name"));
    format!(
        "Field {{ shape: {}, required: {}, scopes: {}, fallback: {:?}, tolerated: {} }}",
        shape(&json["shape"]),
        json["required"] == true,
        json.get("scopes").map_or("None".into(), |scopes| format!("Some({})", list(scopes, tier))),
        json.get("fallback").map(Value::to_string),
        json["tolerated"] == true,
    )
}

fn list(json: &Value, item: impl Fn(&Value) -> String) -> String {
    format!("&[{}]", json.as_array().expect("a list").iter().map(item).collect::<Vec<_>>().join(", "))
}

fn text(json: &Value) -> String {
    format!("{:?}", json.as_str().expect("a text"))
}

fn variant(of: &str, name: &str) -> String {
    format!("{of}::{}{}", name[..1].to_uppercase(), &name[1..])
}
