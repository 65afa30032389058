//! The text of a line for cmd: its commands, their variables and their words.

use std::mem;

use super::variables::environment;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::eval::state::State;

/// Splits a line at `&`, `|` and brackets, outside quotes, and takes off each `^`.
pub fn commands(line: &Text) -> Vec<TextBuf> {
    let (line, mask) = line.masked();
    let (mut commands, mut command) = (Vec::new(), String::new());
    let (mut chars, mut is_quoted) = (line.chars(), false);
    while let Some(c) = chars.next() {
        is_quoted ^= c == '"';
        match c {
            _ if is_quoted => command.push(c),
            '^' => command.extend(chars.next()),
            // `2>&1`
            '&' if command.ends_with('>') => command.push(c),
            '&' | '|' | '(' | ')' | '\n' => commands.push(mem::take(&mut command)),
            _ => command.push(c),
        }
    }
    commands.push(command);
    commands.iter().map(|command| mask.restore(command).into_owned()).collect()
}

/// Fills in `%NAME%`, and a loop's `%f`. That is some name where the loop does not show it.
pub fn with_variables(command: &Text, state: &State) -> TextBuf {
    let (mut filled, mut rest) = (TextBuf::default(), command);
    while let Some((before, after)) = rest.split_once('%') {
        filled.push(before);
        rest = match after.split_once('%') {
            Some((name, after))
                if let Some(name) = name.as_str()
                    && !name.is_empty()
                    && !name.contains(' ') =>
            {
                filled.push(if name.eq_ignore_ascii_case("cd") { state.folder() } else { environment(name, state) });
                after
            }
            _ => {
                let (letter, after) = after.trim_start_matches(['%', '~']).split_first().unwrap_or_default();
                let name = format!("%{letter}");
                let item = if state.variable(&name).is_some() { state.value(&name) } else { None };
                filled.push(item.unwrap_or(Hole::Name.as_text()));
                after
            }
        };
    }
    text![filled, rest]
}

/// Splits at blanks outside double quotes, and takes the quotes off. `<` and `>` are words of their own.
pub fn split(line: &Text) -> Vec<TextBuf> {
    let (line, mask) = line.masked();
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    for c in line.chars() {
        match c {
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            '<' | '>' if !is_quoted => {
                // The `2` of `2>` is no word.
                words.extend(word.take().filter(|word| !matches!(word.as_str(), "1" | "2")));
                words.push(c.into());
            }
            _ if c.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.iter().chain(&word).map(|word| mask.restore(word).into_owned()).collect()
}
