//! Text with gaps in it: the pattern of a Bash rule that has a `*`.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// Any text, spaces and newlines included.
    Any,
    /// Nothing, or any text that ends in `/`. It is the `**/` of `/**/`.
    Folders,
}

/// The pieces of `pattern`, in which `\*` and `\\` are literal. No two gaps are neighbours.
pub(super) fn pieces(pattern: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut chars = pattern.chars();
    while let Some(mut c) = chars.next() {
        let rest = chars.as_str();
        if c == '*' {
            let follows_slash = matches!(pieces.last(), Some(Piece::Text(text)) if text.ends_with('/'));
            let gap = match rest.strip_prefix("*/") {
                Some(after) if follows_slash => {
                    chars = after.chars();
                    Piece::Folders
                }
                _ => Piece::Any,
            };
            pieces.pop_if(|last| !matches!(last, Piece::Text(_)));
            pieces.push(gap);
            continue;
        }
        if c == '\\' && rest.starts_with(['*', '\\']) {
            c = chars.next().unwrap_or(c);
        }
        match pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(c),
            _ => pieces.push(Piece::Text(c.into())),
        }
    }
    pieces
}

/// Taking each piece of text at its first possible place loses no match, so nothing is retried.
pub(super) fn matches(pieces: &[Piece], text: &str) -> bool {
    let ends_folders = |skipped: &str| skipped.is_empty() || skipped.ends_with('/');
    let (mut pieces, mut rest) = (pieces, text);
    loop {
        let (after, remaining) = match pieces {
            [] => return rest.is_empty(),
            [Piece::Any] => return true,
            [Piece::Folders] => return ends_folders(rest),
            [Piece::Any, Piece::Text(last)] => return rest.ends_with(last.as_str()),
            [Piece::Folders, Piece::Text(last)] => return rest.strip_suffix(last.as_str()).is_some_and(ends_folders),
            [Piece::Text(next), remaining @ ..] => (rest.strip_prefix(next.as_str()), remaining),
            [Piece::Any, Piece::Text(next), remaining @ ..] => {
                (rest.split_once(next.as_str()).map(|(_, after)| after), remaining)
            }
            [Piece::Folders, Piece::Text(next), remaining @ ..] => {
                let mut starts = std::iter::once(0).chain(rest.match_indices('/').map(|(at, _)| at + 1));
                (starts.find_map(|at| rest.get(at..)?.strip_prefix(next.as_str())), remaining)
            }
            [_, remaining @ ..] => (Some(rest), remaining),
        };
        let Some(after) = after else { return false };
        (pieces, rest) = (remaining, after);
    }
}
