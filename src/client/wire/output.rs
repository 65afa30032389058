//! Tool output, in the shapes that the client accepts as a replacement.

use serde::Serialize;
use serde_json::{Map, Value};

/// What the model gets in place of a tool's output. If the shape is not the tool's own, the client
/// gives the model an error instead, and still not the original.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Output<'a> {
    Edited(&'a Value),
    Shell { stdout: &'a str, stderr: &'a str, interrupted: bool },
    File { r#type: &'static str, file: FileText<'a> },
    Text(&'a str),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileText<'a> {
    file_path: &'a str,
    content: &'a str,
    num_lines: usize,
    start_line: usize,
    total_lines: usize,
}

impl<'a> Output<'a> {
    /// An edited `tool_response`. A failed call's is a bare string, which is not its tool's shape.
    pub fn edited(tool: Option<&str>, response: &'a Value) -> Self {
        match response {
            Value::String(text) => Self::text(tool, text),
            _ => Self::Edited(response),
        }
    }

    pub fn text(tool: Option<&str>, text: &'a str) -> Self {
        match tool {
            Some("Bash" | "PowerShell") => Self::Shell { stdout: text, stderr: "", interrupted: false },
            Some("Read") => {
                let lines = text.lines().count();
                let file =
                    FileText { file_path: "", content: text, num_lines: lines, start_line: 1, total_lines: lines };
                Self::File { r#type: "text", file }
            }
            _ => Self::Text(text),
        }
    }
}

/// Calls `edit` on each string of a `tool_response` but the tags that give it its shape and encoded media,
/// where a chance match would only corrupt the file. The JSON reader has bounded the depth.
pub fn edit_visible_text<E>(
    response: &mut Value,
    edit: &mut impl FnMut(&mut String) -> Result<(), E>,
) -> Result<(), E> {
    match response {
        Value::String(text) => edit(text)?,
        Value::Array(items) => items.iter_mut().try_for_each(|item| edit_visible_text(item, edit))?,
        Value::Object(fields) => {
            let media = is_media(fields);
            for (mut key, mut value) in std::mem::take(fields) {
                let opaque = match (key.as_str(), value.as_str()) {
                    ("type", Some(tag)) => SHAPE_TAGS.contains(&tag),
                    ("data" | "base64", Some(_)) => media,
                    _ => false,
                };
                if !opaque {
                    edit_visible_text(&mut value, edit)?;
                }
                // A field's name is part of the shape; any other key is data.
                if !is_field_name(&key) {
                    edit(&mut key)?;
                }
                fields.insert(key, value);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    Ok(())
}

const SHAPE_TAGS: [&str; 8] = ["text", "image", "base64", "notebook", "pdf", "parts", "create", "update"];

/// An MCP image block or its source, or the `file` of an image or a PDF that was read.
fn is_media(fields: &Map<String, Value>) -> bool {
    matches!(fields.get("type").and_then(Value::as_str), Some("base64" | "image"))
        || fields.contains_key("originalSize")
}

/// `stdout`, `numLines`, `mime_type`, `base64`.
fn is_field_name(key: &str) -> bool {
    let letters = key.trim_end_matches("64");
    letters.starts_with(|c: char| c.is_ascii_lowercase())
        && letters.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}
