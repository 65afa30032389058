//! Removes secrets from a tool's output.
//!
//! Every regex searches the original text and overlapping matches are merged, so the order of the rules
//! does not matter and one replacement cannot hide another's match.

use std::ops::Range;
use std::rc::Rc;

use regex::Regex;
use serde_json::Value;

use crate::client::wire::{Input, edit_visible_text};
use crate::client::{CallContext, events};
use crate::decide::Undecidable;
use crate::decide::regexes::LazyRegex;
use crate::decide::waivers;
use crate::table::{Redaction, Table};

pub const MARKER_START: &str = "[REDACTED:";

#[derive(Debug, Default)]
pub struct Redacted<'t> {
    /// The `tool_response` with its secrets replaced, if it had any.
    pub output: Option<Value>,
    /// The ids of the redactions that changed it.
    pub enforced: Vec<&'t str>,
    /// The ids of those that would have, but for monitor mode.
    pub monitored: Vec<&'t str>,
}

pub fn apply<'t>(table: &'t Table, input: &Input, context: &CallContext<'_>) -> Result<Redacted<'t>, Undecidable> {
    let mut searches = Vec::new();
    for redaction in table.on(input.name()).flat_map(|policy| &policy.redactions) {
        if !waivers::lifts(redaction.waiver.as_ref(), context) {
            searches.push((
                redaction.id.as_str(),
                redaction.mode.enforces() && table.mode.enforces(),
                regex_of(table, redaction),
            ));
        }
    }
    let mut redacted = Redacted::default();
    if searches.is_empty() {
        return Ok(redacted);
    }

    let missing = || Undecidable("the event has no `tool_response`".to_owned());
    let mut output = input.tool_response().ok_or_else(missing)?.clone();
    edit_visible_text(&mut output, &mut |text| {
        let mut secrets = Vec::new();
        for (id, enforced, regex) in &searches {
            let Some(regex) = regex.for_text(text, id)? else { continue };
            let found = secrets_in(regex, text);
            let ids = if *enforced { &mut redacted.enforced } else { &mut redacted.monitored };
            if !found.is_empty() && !ids.contains(id) {
                ids.push(id);
            }
            if *enforced {
                secrets.extend(found.into_iter().map(|range| (range, *id)));
            }
        }
        if !secrets.is_empty() {
            *text = replace(text, secrets);
        }
        Ok(())
    })?;
    redacted.output = (!redacted.enforced.is_empty()).then_some(output);
    Ok(redacted)
}

fn regex_of(table: &Table, redaction: &Redaction) -> Rc<LazyRegex> {
    LazyRegex::cached(&redaction.regex, Some(&table.screens))
}

/// The group `secret` of each match where it took part, or else the whole match.
fn secrets_in(regex: &Regex, text: &str) -> Vec<Range<usize>> {
    let found = regex.captures_iter(text).map(|groups| groups.name("secret").unwrap_or(groups.get_match()));
    found.filter(|secret| !secret.is_empty()).map(|secret| secret.range()).collect()
}

/// The redactions whose markers a model may have seen.
pub fn enforced_ids(table: &Table) -> impl Iterator<Item = &str> {
    let redactions = table.on(events::AFTER_CALL).flat_map(|policy| &policy.redactions);
    redactions.filter(|it| it.status().under(table.mode).is_ever_enforced()).map(|it| it.id.as_str())
}

/// Applies every redaction, even a monitored or a waived one, to text that pepc itself passes on.
pub fn scrub(table: &Table, text: &mut String) -> Result<(), Undecidable> {
    let mut secrets = Vec::new();
    for redaction in table.on(events::AFTER_CALL).flat_map(|policy| &policy.redactions) {
        if let Some(regex) = regex_of(table, redaction).for_text(text, &redaction.id)? {
            secrets.extend(secrets_in(regex, text).into_iter().map(|range| (range, redaction.id.as_str())));
        }
    }
    if !secrets.is_empty() {
        *text = replace(text, secrets);
    }
    Ok(())
}

/// What stands in a secret's place.
pub fn marker(id: &str) -> String {
    format!("{MARKER_START}{id}]")
}

fn replace(text: &str, mut secrets: Vec<(Range<usize>, &str)>) -> String {
    secrets.sort_by_key(|(span, id)| (span.start, *id));
    let mut clean = String::with_capacity(text.len());
    let mut done = 0;
    for (span, id) in secrets {
        // A secret that starts inside the last one only extends it.
        if let Some(between) = text.get(done..span.start) {
            clean.extend([between, &marker(id)]);
        }
        done = done.max(span.end);
    }
    clean + text.get(done..).unwrap_or_default()
}
