//! What is hidden in any text, and which named values are harmless.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::credential;

/// What a report shows in a secret's place.
pub const MASK: &str = "[hidden]";

/// Variables and headers whose values are no secret, in upper case.
#[rustfmt::skip]
const HARMLESS_NAMES: &[&str] = &[
    "*_ENDPOINT", "*_BASE_URL", "*_PROXY", "*_MODEL", "*_REGION", "*_PROFILE", "*_EXPORTER", "*_PROTOCOL", "*_INTERVAL",
    "*_TIMEOUT", "*_MS", "*_TOKENS", "*_DIR", "*_PATH", "*_CERTS", "*_ENV", "*_LEVEL", "OTEL_LOG_*",
    "OTEL_RESOURCE_ATTRIBUTES", "OTEL_SERVICE_NAME", "PATH", "LANG", "TZ", "SHELL", "EDITOR",
    "ACCEPT", "CONTENT-TYPE", "USER-AGENT",
];

pub fn hidden(text: &str) -> Cow<'_, str> {
    masked(text, secrets_in(text))
}

/// The same for text with ANSI styles, whose codes must not be read as part of a word.
pub fn hidden_between_styles(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let mut shown = hidden(pieces.next().unwrap_or_default()).into_owned();
    for piece in pieces {
        let (style, words) = piece.split_at(piece.find('m').map_or(0, |at| at + 1));
        shown.extend(["\u{1b}", style, &hidden(words)]);
    }
    shown
}

pub fn conceal_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = hidden(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(conceal_strings),
        Value::Object(fields) => fields.values_mut().for_each(conceal_strings),
        _ => {}
    }
}

/// The credentials that pepc knows by their form, and any long random word that is no hash or folder.
pub(super) fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<_> = credential::find(text).into_iter().map(|found| found.range).collect();
    for word in words(text, |c| c.is_whitespace() || c == '"').filter(|word| word.len() >= credential::LONG_RUN) {
        let (start, word) = (word.start, &text[word]);
        let is_path = word.contains(['/', '\\']) && !word.contains("://") && !word.contains('=');
        let is_commit =
            |run: &str| run.len() == 40 && run.bytes().all(|b| b.is_ascii_hexdigit()) && !word.contains('=');
        if !is_path && !word.contains("sha256:") {
            let is_secret = |run: &Range<usize>| {
                credential::is_long_and_random(&word[run.clone()]) && !is_commit(&word[run.clone()])
            };
            let runs = words(word, |c| !c.is_ascii_alphanumeric()).filter(is_secret);
            secrets.extend(runs.map(|run| start + run.start..start + run.end));
        }
    }
    secrets
}

/// Whether the value of a variable or a header may be shown.
pub(super) fn is_harmless(name: &str, value: &str) -> bool {
    let is_switch =
        ["", "true", "false", "yes", "no", "on", "off", "null"].iter().any(|it| value.eq_ignore_ascii_case(it));
    let is_small_number = value.len() <= 3 && value.bytes().all(|b| b.is_ascii_digit());
    let is_flag = matches!(value.as_bytes(), [b'-', letter] if letter.is_ascii_alphabetic())
        || value.starts_with("--") && value.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    let variable = value.trim_start_matches("Bearer ").strip_prefix('$').map(|it| it.trim_matches(['{', '}']));
    let is_stand_in =
        credential::is_stand_in(value) && !value.contains(|c: char| c.is_ascii_digit() || c.is_lowercase());
    let name = name.to_ascii_uppercase();
    let names_it = |pattern: &&str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    };
    is_switch
        || is_flag
        || is_small_number
        || is_stand_in
        || variable.is_some_and(credential::is_variable_name)
        || (HARMLESS_NAMES.iter().any(names_it) && !value.contains(['@', '?']) && !credential::has_random_run(value))
}

/// The places of the stretches of `text` between separators.
pub(super) fn words(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    text.split(is_separator)
        .filter(|word| !word.is_empty())
        .map(move |word| start_of(word)..start_of(word) + word.len())
}

/// Sorts the ranges, and joins those that touch.
pub fn join(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

pub(super) fn masked(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    join(&mut secrets);
    let (mut shown, mut kept_from) = (String::new(), 0);
    for secret in secrets {
        shown.extend([&text[kept_from..secret.start], MASK]);
        kept_from = secret.end;
    }
    (shown + &text[kept_from..]).into()
}
