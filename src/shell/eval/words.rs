//! What programs make of a word themselves: its wildcards, its tilde and its quotes.

use super::state::State;
use crate::pattern::{Hole, MAX_LENGTH, Text, TextBuf, path, text};

/// The globs of a search's filter, with their wildcards as holes. None where it does not narrow the search.
pub fn name_filters(filter: &Text, is_list: bool) -> Vec<TextBuf> {
    let (masked, mask) = filter.masked();
    let choices = match path::expand_braces(&masked) {
        Ok(choices) if filter.len() <= MAX_LENGTH => choices,
        _ => return vec![name_filter(Hole::Star.as_text())],
    };
    let globs = choices.iter().flat_map(|choice| choice.split(|c| is_list && matches!(c, ' ' | ',')));
    globs
        .filter(|glob| !glob.is_empty() && !glob.starts_with('!'))
        .map(|glob| name_filter(&mask.restore(glob)))
        .collect()
}

/// A pattern for file names, as `find -name` and `grep --include` take it: its `*` also finds hidden files.
pub fn name_filter(pattern: &Text) -> TextBuf {
    let marked = with_wildcards(pattern, &State::default()).replace(Hole::Text, Hole::Name);
    match marked.strip_prefix(Hole::Star) {
        Some(rest) if !rest.starts_with(Hole::Star) => text![Hole::Name, rest],
        _ => marked,
    }
}

/// `text` with its wildcards as holes.
pub fn with_wildcards(text: &Text, state: &State) -> TextBuf {
    // A plain `*` passes over hidden files; a name does not.
    let finds_hidden = state.variable("GLOBIGNORE").is_some();
    let (text, mask) = text.masked();
    let mut marked = TextBuf::default();
    let mut chars = text.chars();
    let last_bracket = text.rfind(']').map_or(usize::MAX, |at| text.len() - at);
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '*' | '?' if finds_hidden => marked.push(Hole::Name),
            '*' => marked.push(Hole::Star),
            '?' => marked.push(Hole::One),
            '[' if rest.len() > last_bracket
                && let Some((members, after)) = rest.split_once(']') =>
            {
                // A class of one is just a way to spell that character.
                match members.parse() {
                    Ok(only) => mask.restore_onto(&mut marked, only),
                    Err(_) => marked.push(Hole::One),
                }
                chars = if members.ends_with(':') { after.strip_prefix(']').unwrap_or(after) } else { after }.chars();
            }
            _ => mask.restore_onto(&mut marked, c),
        }
    }
    marked
}

/// For a program that expands a leading `~` itself.
pub fn with_tilde(path: &Text) -> TextBuf {
    path.strip_prefix('~').map_or_else(|| path.to_owned(), |rest| text![Hole::Home, rest])
}

/// Splits at blanks and takes off quotes, as `xargs` and `env -S` do. `None` where a quote is not closed.
pub fn split_words(text: &Text) -> Option<Vec<TextBuf>> {
    let (text, mask) = text.masked();
    Some(shlex::split(&text)?.iter().map(|word| mask.restore(word).into_owned()).collect())
}
