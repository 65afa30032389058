//! What is hidden in a call that an agent made, or that someone asks about.

use std::borrow::Cow;
use std::ops::Range;

use super::credential;
use super::text::{is_harmless, masked, secrets_in, words};

/// In a command with one of these, any word of letters and digits may be the credential.
const CREDENTIAL_WORDS: [&str; 6] = ["login", "passw", "secret", "token", "auth", "credential"];

/// A command that settings have the client run, with nothing but its program, options, paths and variables.
pub fn hidden_command(line: &str) -> Cow<'_, str> {
    masked(line, secrets_in_command(line))
}

pub(super) fn secrets_in_command(line: &str) -> Vec<Range<usize>> {
    let mut secrets = secrets_in(line);
    for (number, place) in words(line, char::is_whitespace).enumerate() {
        let is_quote = |c: char| "\"'\\".contains(c);
        let word = line[place.clone()].trim_start_matches(is_quote);
        let (start, word) = (place.end - word.len(), word.trim_end_matches(is_quote));
        let value =
            if number == 0 || word.starts_with('-') { word.split_once('=').map(|(_, value)| value) } else { None };
        let is_shown = match value {
            Some(value) => is_plain_operand(value),
            None => number == 0 || is_option(word) || is_plain_operand(word),
        };
        if !is_shown {
            secrets.push(start + word.len() - value.unwrap_or(word).len()..start + word.len());
        }
    }
    secrets
}

/// A short option may have its value joined to it.
pub(super) fn is_option(word: &str) -> bool {
    word.starts_with('-') && (word.len() <= 3 || word.bytes().all(|b| b.is_ascii_lowercase() || b == b'-'))
}

/// A path, a script, a variable, an operator or a switch.
pub(super) fn is_plain_operand(word: &str) -> bool {
    let is_script =
        [".sh", ".py", ".js", ".mjs", ".ts", ".ps1", ".rb", ".json"].iter().any(|ending| word.ends_with(ending));
    let variable =
        word.strip_prefix('$').map(|it| it.trim_start_matches('{').split(['/', '}', '"', '\\']).next().unwrap_or(it));
    word.starts_with(['/', '.', '~'])
        || word.get(1..3) == Some(":\\")
        || is_script
        || variable.is_some_and(credential::is_variable_name)
        || !word.contains(char::is_alphanumeric)
        || is_harmless("", word)
}

/// A command, a path or a URL without its variables' values, headers, query values and random words.
pub fn hidden_input(text: &str) -> Cow<'_, str> {
    let mut secrets = secrets_in(text);
    let lower = text.to_ascii_lowercase();
    if CREDENTIAL_WORDS.iter().any(|word| lower.contains(word)) {
        let is_mixed = |word: &str| {
            word.len() >= 6 && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic)
        };
        let operands = words(text, |c| c.is_whitespace() || "=:@,\"'".contains(c)).skip(1);
        secrets.extend(
            operands.filter(|word| is_mixed(&text[word.clone()]) && !text[word.clone()].contains(['/', '.', '$'])),
        );
    }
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
