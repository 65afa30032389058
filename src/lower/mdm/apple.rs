//! macOS: the settings as a property list, and as a configuration profile that forces them.

use plist::{Dictionary, Value};
use serde_json::Value as Json;
use uuid::Uuid;

pub const PREFERENCE_DOMAIN: &str = "com.anthropic.claudecode";

pub fn preferences(settings: &Json) -> Result<Value, String> {
    convert(settings, "")
}

/// The identifiers depend on the profile's name alone, so that a rebuilt policy replaces the installed
/// one, and two profiles can stand side by side in one MDM server.
pub fn mobileconfig(profile: &str, preferences: &Value) -> Result<Vec<u8>, String> {
    check_text(profile, || "the profile's name".into())?;
    let identifier = format!("{PREFERENCE_DOMAIN}.pepc.{profile}");
    let title = format!("Claude Code policy: {profile}");

    let forced = vec![dictionary([("mcx_preference_settings", preferences.clone())])];
    let domains = dictionary([(PREFERENCE_DOMAIN, dictionary([("Forced", forced.into())]))]);
    let inner = payload("com.apple.ManagedClient.preferences", &format!("{identifier}.settings"), &title, domains);

    let mut outer = payload("Configuration", &identifier, &title, vec![Value::from(inner)].into());
    outer.insert("PayloadScope".into(), "System".into());
    outer.insert("PayloadRemovalDisallowed".into(), true.into());
    xml(&outer.into())
}

pub fn xml(value: &Value) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    value.to_writer_xml(&mut bytes).map_err(|error| format!("cannot write a property list: {error}"))?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn payload(kind: &str, identifier: &str, title: &str, content: Value) -> Dictionary {
    let uuid = Uuid::new_v5(&Uuid::NAMESPACE_DNS, identifier.as_bytes());
    Dictionary::from_iter([
        ("PayloadType", Value::from(kind)),
        ("PayloadVersion", 1.into()),
        ("PayloadIdentifier", identifier.into()),
        ("PayloadUUID", format!("{uuid:X}").into()),
        ("PayloadDisplayName", title.into()),
        ("PayloadContent", content),
    ])
}

fn dictionary<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Dictionary::from_iter(entries).into()
}

/// `path` is the setting's dotted name, for errors.
fn convert(json: &Json, path: &str) -> Result<Value, String> {
    Ok(match json {
        Json::Null => return Err(format!("`{path}` is null, which a macOS property list cannot hold")),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => (number.as_i64().map(Value::from))
            .or_else(|| number.as_u64().map(Value::from))
            .or_else(|| number.as_f64().map(Value::from))
            .ok_or_else(|| format!("`{path}` is a number that a macOS property list cannot hold"))?,
        Json::String(text) => {
            check_text(text, || format!("`{path}`"))?;
            text.as_str().into()
        }
        Json::Array(items) => {
            let items = items.iter().enumerate().map(|(index, item)| convert(item, &format!("{path}[{index}]")));
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        Json::Object(members) => {
            let mut entries = Dictionary::new();
            for (key, member) in members {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                check_text(key, || format!("the key `{}`", path.escape_debug()))?;
                entries.insert(key.clone(), convert(member, &path)?);
            }
            entries.into()
        }
    })
}

/// XML 1.0 has no spelling, not even an escape, for these characters.
fn check_text(text: &str, subject: impl Fn() -> String) -> Result<(), String> {
    let is_barred =
        |c: &char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    match text.chars().find(is_barred) {
        None => Ok(()),
        Some(c) => Err(format!("{} holds U+{:04X}, which a macOS property list cannot hold", subject(), u32::from(c))),
    }
}
