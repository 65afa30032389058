//! The words of a refusal. The client shows a deny to the model, and an ask only to the person (2.1.358).

use super::redact;
use crate::client::Verdict;
use crate::decide::{Cause, Ruling};
use crate::source::secrecy::hidden_input;
use crate::table::Table;

/// Keep a huge line out of the model's context. Each quoted command is cut alone, so that all are still named.
const MAX_QUOTE_BYTES: usize = 200;
const MAX_DETAIL_BYTES: usize = 3_000;

const RETRY: &str =
    "Retry with literal words and named files, in place of variables, generated commands and whole folders.";
const UNLISTED: &str = "Do it with what the policy allows, or tell the user what you need.";
const UNSURE: &str = "Approve it only if you know what it will do.";

/// `culprit` is the command or the path that a rule matched.
pub fn words(table: &Table, ruling: &Ruling<'_>, culprit: Option<&str>) -> Option<String> {
    let (outcome, is_deny) = match ruling.verdict {
        Verdict::Deny => ("Denied", true),
        Verdict::Ask => ("Your approval is required", false),
        Verdict::Default | Verdict::Allow => return None,
    };
    let advice = if is_deny { RETRY } else { UNSURE };
    let words = match &ruling.cause {
        Cause::Rule(rule) => {
            let reason = rule.reason.as_deref().map_or(".".into(), |reason| format!(": {}", as_sentence(reason)));
            let culprit = culprit.map(|culprit| format!(" It applies to {}.", quoted(table, culprit)));
            format!("{outcome} by policy rule `{}`{reason}{}", rule.id, culprit.unwrap_or_default())
        }
        Cause::Unmatched { subject } => {
            let advice = if is_deny { format!(" {UNLISTED}") } else { String::new() };
            format!(
                "{outcome} by default: no rule in the policy `{}` allows {}.{advice}",
                table.profile,
                quoted(table, subject)
            )
        }
        Cause::CannotTell { rule: Some(rule), why } => {
            let reason = rule.reason.as_deref().map(|reason| format!(" That rule says: {}", as_sentence(reason)));
            let (why, reason) = (quoted(table, why), reason.unwrap_or_default());
            format!("{outcome}: cannot tell whether policy rule `{}` applies: {why}.{reason} {advice}", rule.id)
        }
        Cause::CannotTell { rule: None, why } => {
            format!("{outcome}: cannot tell what this would do: {}. {advice}", quoted(table, why))
        }
        Cause::Inert => format!("{outcome} by the policy `{}`.", table.profile),
    };
    Some(with_contact(table, words))
}

/// For the person whose prompt mentions `file`. The rule's own reason is advice for the agent, so it is left out.
pub fn of_mention(table: &Table, rule_id: &str, file: &str) -> String {
    let file = quoted(table, file);
    let words = format!("Denied by policy rule `{rule_id}`: the prompt would attach {file}. Leave out the `@`.");
    with_contact(table, words)
}

pub fn with_contact(table: &Table, words: String) -> String {
    match &table.contact {
        Some(contact) => format!("{} For an exception, ask: {contact}", as_sentence(&words)),
        None => words,
    }
}

fn as_sentence(text: &str) -> String {
    let text = text.trim_end();
    // A full stop would become part of an address.
    let ends_in_address = text.rsplit(' ').next().is_some_and(|word| word.contains("://"));
    if text.ends_with(['.', '!', '?']) || ends_in_address { text.into() } else { format!("{text}.") }
}

/// `text` quotes the call between backticks.
fn quoted(table: &Table, text: &str) -> String {
    let mut shown = String::new();
    for (index, piece) in text.split('`').enumerate() {
        if shown.len() > MAX_DETAIL_BYTES {
            return shown + "…";
        }
        // Secrets are looked for well past the cut, which could leave too little of one to recognise.
        let mut piece = start_of(piece, 20 * MAX_QUOTE_BYTES).to_owned();
        if redact::scrub(table, &mut piece).is_err() {
            piece.clear();
        }
        let piece = hidden_input(&piece);
        let start = start_of(&piece, MAX_QUOTE_BYTES);
        shown.extend([if index > 0 { "`" } else { "" }, start, if start.len() < piece.len() { "…" } else { "" }]);
    }
    shown
}

fn start_of(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or_default()
}
