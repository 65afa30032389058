//! What is hidden in a JSON or KDL file. It is read token by token, since it may not parse.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Value, json};

use super::credential;
use super::inputs::{is_option, is_plain_operand, secrets_in_command};
use super::text::{MASK, is_harmless, masked, secrets_in};

pub fn hidden_document(text: &str) -> Cow<'_, str> {
    masked(text, secrets_in_document(text))
}

/// Hides the secrets in the value of the setting at a dotted path.
pub fn conceal_setting(path: &str, value: &mut Value) {
    let keys: Vec<&str> = path.split('.').collect();
    let document = keys.iter().rev().fold(value.clone(), |inner, key| json!({ *key: inner })).to_string();
    if let Cow::Owned(shown) = hidden_document(&document) {
        let inner = |document: Value| keys.iter().try_fold(&document, |value, key| value.get(key)).cloned();
        *value = serde_json::from_str(&shown).ok().and_then(inner).unwrap_or(MASK.into());
    }
}

pub fn secrets_in_document(text: &str) -> Vec<Range<usize>> {
    let mut secrets = secrets_in(text);
    // For each open brace or bracket, the name that it stands under and whether its values are private.
    let mut open: Vec<Block<'_>> = Vec::new();
    let (mut name, mut previous, mut last_value) = (None, "", "");
    let mut at = 0;
    while let Some(Token { whole, content }) = token_at(text, at) {
        at = whole.end;
        let (token, value) = (&text[whole], &text[content.clone()]);
        let (in_private, in_list) = open.last().map_or((false, false), |block| (block.is_private, block.is_list));
        match (token, name) {
            ("{" | "[", _) => {
                let is_private = in_private || name.is_some_and(holds_private_values);
                open.push(Block { name, is_private, is_list: token == "[" });
                name = if token == "[" { name } else { None };
            }
            ("}" | "]", _) => name = open.pop().and_then(|block| block.name),
            ("\n", _) if previous == ":" || previous == "\\" => continue,
            ("," | ";" | "\n", _) if !in_list => name = None,
            ("," | ";" | "\n" | "\\", _) => {}
            // In JSON a line may end between a key and its colon.
            (":", _) => name = name.or(Some("env")),
            (_, None) if !in_list => name = Some(value),
            _ => {
                let name = name.unwrap_or_default();
                let is_private = in_private || (name.contains('_') && credential::is_variable_name(name));
                let is_property =
                    ["ignore=", "final=", "extend="].iter().any(|it| token.starts_with(it) || previous == *it);
                if is_private && !is_property && !is_harmless(name, value.trim_start_matches('#')) {
                    secrets.push(content);
                } else if in_list && matches!(name, "args" | "command" | "serverCommand") {
                    // A package or a subcommand says which program this is, and an option's value does not.
                    let follows_option = is_option(last_value) && last_value.len() > 2 && last_value != "--event";
                    if follows_option && !is_option(value) && !is_plain_operand(value) {
                        secrets.push(content);
                    }
                } else if holds_a_command(name) && !is_property {
                    let inside = secrets_in_command(value).into_iter();
                    secrets.extend(inside.map(|secret| content.start + secret.start..content.start + secret.end));
                }
                last_value = value;
            }
        }
        previous = token;
    }
    secrets
}

struct Block<'a> {
    name: Option<&'a str>,
    is_private: bool,
    is_list: bool,
}

fn holds_a_command(name: &str) -> bool {
    name == "command" || ["Helper", "AuthRefresh", "CredentialExport"].iter().any(|ending| name.ends_with(ending))
}

/// Near misses count too, since a finding about the key would show what is under it.
fn holds_private_values(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("env") || name.trim_end_matches('s').ends_with("header")
}

struct Token {
    whole: Range<usize>,
    /// Without its quotes.
    content: Range<usize>,
}

/// The next string, bare word or mark. A string that is never closed ends with its line.
fn token_at(text: &str, from: usize) -> Option<Token> {
    const MARKS: &str = "{}[],;:\n\\";
    let start = from + text[from..].find(|c: char| c == '\n' || !c.is_whitespace())?;
    let rest = &text[start..];
    let unhashed = rest.trim_start_matches('#');
    let Some(quote) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| unhashed.starts_with(quote)) else {
        let length = rest.find(|c: char| c.is_whitespace() || c == '"' || MARKS.contains(c)).unwrap_or(rest.len());
        let whole = start..start + length.max(1);
        return Some(Token { content: whole.clone(), whole });
    };
    let hashes = &rest[..rest.len() - unhashed.len()];
    let body = start + hashes.len() + quote.len();
    let mut is_escaped = false;
    for (offset, c) in text[body..].char_indices() {
        let end = body + offset;
        if matches!(c, '"' | '\'')
            && !is_escaped
            && let Some(after) = text[end..].strip_prefix(quote).and_then(|it| it.strip_prefix(hashes))
        {
            return Some(Token { whole: start..text.len() - after.len(), content: body..end });
        }
        if c == '\n' && quote.len() == 1 {
            return Some(Token { whole: start..end, content: body..end });
        }
        is_escaped = c == '\\' && !is_escaped && hashes.is_empty();
    }
    Some(Token { whole: start..text.len(), content: body..text.len() })
}
