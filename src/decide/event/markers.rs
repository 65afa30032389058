//! A model that has seen a marker in a secret's place may write it back, and the secret would be lost.

use serde_json::Value;

use super::redact::{self, MARKER_START};
use crate::client::wire::Input;
use crate::client::{CallContext, Effect, tools};
use crate::decide::{Undecidable, rule_matches};
use crate::table::{Conditions, Mode, Rule, Table, Target};

/// The input that an edit replaces. A marker there is in the file already, as plain text.
const REPLACED: &str = "old_string";

/// The id of a redaction whose marker this call would add to a file.
pub fn written<'t>(table: &'t Table, input: &Input, context: &CallContext<'_>) -> Result<Option<&'t str>, Undecidable> {
    let Some(fields) = input.field("tool_input") else { return Ok(None) };
    let can_write =
        matches!(input.tool_name(), Some(tool) if tools::is_shell(tool) || tools::ruled_by(tool) == Some("Edit"));
    if !can_write || added(fields, MARKER_START) <= 0 {
        return Ok(None);
    }
    let mut ids = redact::enforced_ids(table);
    let (Some(id), Some(call)) = (ids.find(|id| added(fields, &redact::marker(id)) > 0), input.call()) else {
        return Ok(None);
    };
    let any_write = Rule {
        id: id.into(),
        effect: Effect::Deny,
        reason: None,
        mode: Mode::Enforce,
        waiver: None,
        conditions: Conditions::default(),
        targets: vec![Target::Edit("*".into())],
        except: vec![Target::Edit("/dev/**".into())],
    };
    Ok(if rule_matches(table, &any_write, &call, context)? == Some(false) { None } else { Some(id) })
}

pub fn reason(id: &str) -> String {
    format!(
        "Denied by policy rule `{id}`: this would write `{}` to a file. That text only stands for a secret that you \
         were not shown, and the real value would be lost. Edit around it, or copy the file with `cp`.",
        redact::marker(id)
    )
}

/// How many more times `text` stands in what the call writes than in what it replaces.
fn added(input: &Value, text: &str) -> isize {
    match input {
        Value::String(value) => value.matches(text).count().cast_signed(),
        Value::Array(items) => items.iter().map(|item| added(item, text)).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| if key == REPLACED { -added(value, text) } else { added(value, text) })
            .sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
