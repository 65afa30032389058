//! Which words of a prompt the client takes for a file to attach, as seen on 2.1.358.

/// Besides a space, only these may stand before the `@`. No ASCII mark does, nor a bracket, nor `，`.
const SENTENCE_MARKS: [char; 4] = ['。', '、', '？', '！'];

/// Each path that `prompt` may mention: `@a.pem`, `@"my key.pem"` or `@a.pem#L2`. The client attaches those that exist.
pub fn paths(prompt: &str) -> impl Iterator<Item = &str> {
    let quoted = after_signs(prompt).filter_map(|rest| Some(rest.strip_prefix('"')?.split_once('"')?.0));
    // A bare path runs to the last ASCII letter, digit or `_` before the next space: `@a.pemを見て` names `a.pem`.
    let bare = prompt.split(is_space).filter_map(|word| after_signs(word).next());
    let bare = bare.map(|rest| rest.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let without_lines = quoted.chain(bare).filter_map(|mention| mention.split('#').next());
    without_lines.map(|path| path.trim_matches(is_space)).filter(|path| !path.is_empty())
}

/// What follows each `@` that can start a mention.
fn after_signs(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').filter_map(|(at, _)| {
        let before = text.get(..at)?.chars().next_back();
        if before.is_none_or(|c| is_space(c) || SENTENCE_MARKS.contains(&c)) { text.get(at + 1..) } else { None }
    })
}

/// As JavaScript has it.
fn is_space(c: char) -> bool {
    c == '\u{feff}' || c.is_whitespace() && c != '\u{85}'
}
