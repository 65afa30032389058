//! What is hidden in a call that an agent made, or that someone asks about.

use std::borrow::Cow;
use std::ops::Range;

use super::credential;
use super::text::{is_harmless, masked, secrets_in, words};

/// A command, a path or a URL without its variables' values, headers, query values and random words.
pub fn hidden_input(text: &str) -> Cow<'_, str> {
    let mut secrets = secrets_in(text);
    let mut previous = "";
    let mut hidden_until = 0;
    for place in words(text, char::is_whitespace) {
        let (start, word) = (place.start, &text[place]);
        let option = std::mem::replace(&mut previous, word);
        if start < hidden_until {
            continue;
        }
        let unquoted = word.trim_start_matches(['"', '\'', '(']);
        let named = match unquoted.split_once('=') {
            Some((name, _)) if credential::is_variable_name(name.trim_start_matches("$env:")) => Some(name),
            _ if matches!(option, "-H" | "--header") => unquoted.split_once(':').map(|(name, _)| name),
            _ => None,
        };
        if let Some(name) = named {
            let opening = &word[..word.len() - unquoted.len()];
            let value = value_from(text, start + opening.len() + name.len() + 1, opening);
            hidden_until = value.end;
            if !is_harmless(name, &text[value.clone()]) && !text[value.clone()].starts_with("$(") {
                secrets.push(value);
                continue;
            }
        }
        secrets.extend(secrets_in_word(word).into_iter().map(|secret| start + secret.start..start + secret.end));
    }
    masked(text, secrets)
}

/// The value that starts at `start`, up to the end of its quotes or of its word.
fn value_from(text: &str, start: usize, opening: &str) -> Range<usize> {
    let is_quote = |c: &char| matches!(c, '"' | '\'');
    let (start, quote) = match (opening.chars().find(is_quote), text[start..].chars().next().filter(is_quote)) {
        (Some(outer), _) => {
            (text.len() - text[start..].trim_start_matches(' ').trim_start_matches("Bearer ").len(), Some(outer))
        }
        (None, Some(own)) => (start + 1, Some(own)),
        (None, None) => (start, None),
    };
    let is_end = |c: char| quote.map_or(c.is_whitespace() || c == ';', |quote| c == quote);
    start..text[start..].find(is_end).map_or(text.len(), |length| start + length)
}

/// A URL's query, and any word that reads as a password and is no path.
fn secrets_in_word(word: &str) -> Vec<Range<usize>> {
    let end = word.trim_end_matches(['"', '\'']).len();
    match word.split_once('?') {
        Some((address, _)) if address.contains("://") && address.len() + 1 < end => {
            vec![Range { start: address.len() + 1, end }]
        }
        _ if word.starts_with(['/', '.', '~']) => Vec::new(),
        _ => {
            let parts = words(word, |c| "=:/@,\"'".contains(c));
            parts.filter(|part| credential::has_random_run(&word[part.clone()])).collect()
        }
    }
}
