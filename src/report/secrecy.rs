//! Applies [`crate::source::secrecy`] to findings and to recorded calls.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::client::{ToolCall, tools};
use crate::lint::places;
use crate::source::secrecy::{MASK, conceal_strings, hidden, hidden_input, join, secrets_in_document};
use crate::source::{Code, Diagnostic, Source};

/// The most credentials that are looked for in one message. Each costs a pass over it.
const MAX_QUOTED: usize = 100;

/// A shorter value would be found in the words of any message.
const MIN_QUOTED_BYTES: usize = 4;

/// The credentials in the files that some findings point into. The files are scanned whole, since
/// `inline-secret` may be off, or may never have run on a file that does not parse.
pub struct Secrets<'a> {
    /// For each file, sorted and disjoint.
    ranges: BTreeMap<&'a str, Vec<Range<usize>>>,
}

impl<'a> Secrets<'a> {
    pub fn around(diagnostics: &'a [Diagnostic]) -> Self {
        let mut ranges: BTreeMap<&str, Vec<Range<usize>>> = BTreeMap::new();
        for diagnostic in diagnostics {
            for span in places(diagnostic) {
                let scan = || secrets_in_document(&span.source.text);
                let in_file = ranges.entry(&span.source.name).or_insert_with(scan);
                if diagnostic.code == Code::InlineSecret {
                    in_file.push(span.start..span.end);
                }
            }
        }
        ranges.values_mut().for_each(join);
        Self { ranges }
    }

    /// The credentials that overlap `window` of `source`.
    pub fn within(&self, source: &Source, window: Range<usize>) -> &[Range<usize>] {
        let all = self.ranges.get(source.name.as_str()).map_or(&[][..], Vec::as_slice);
        let later = &all[all.partition_point(|range| range.end <= window.start)..];
        &later[..later.partition_point(|range| range.start < window.end)]
    }

    /// `text`, which belongs to `diagnostic`, without the credentials that it quotes.
    pub fn conceal(&self, diagnostic: &Diagnostic, text: &str) -> String {
        let mut shown = text.to_owned();
        for span in places(diagnostic) {
            let secrets = self.within(&span.source, span.start..span.end);
            if secrets.len() > MAX_QUOTED {
                return MASK.into();
            }
            for secret in secrets.iter().filter_map(|range| span.source.text.get(range.clone())) {
                if secret.len() >= MIN_QUOTED_BYTES && shown.contains(secret) {
                    shown = shown.replace(secret, MASK);
                }
            }
        }
        hidden(&shown).into_owned()
    }
}

/// Inputs that name something of the client's own.
const NAMES: [&str; 2] = ["skill", "subagent_type"];

/// Leaves the command, path or URL of a built-in tool, and the switches. Any other input is hidden.
pub fn conceal_input(call: &mut ToolCall) {
    let inputs = tools::inputs(&call.tool_name);
    let Some(fields) = call.tool_input.as_object_mut() else { return call.tool_input = MASK.into() };
    for (name, value) in fields {
        let is_subject = NAMES.contains(&name.as_str()) || inputs.iter().any(|input| input.pointer[1..] == **name);
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::String(text) if is_subject => *text = hidden_input(text).into_owned(),
            _ => *value = MASK.into(),
        }
    }
}

/// A report as JSON, without credentials in any of its texts.
pub fn json(report: &impl serde::Serialize) -> String {
    let mut value = serde_json::json!(report);
    conceal_strings(&mut value);
    format!("{value:#}\n")
}
