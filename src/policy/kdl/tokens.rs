//! Splits KDL into tokens without losing a byte.

use std::ops::Range;

/// Finding that a comment or a multi-line string has no end takes a search of the whole file. After this many,
/// the next one keeps the rest of the file.
const MAX_FRUITLESS_SEARCHES: usize = 20;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Space,
    Newline,
    LineComment,
    BlockComment,
    /// `/-`, which comments out what follows.
    Slashdash,
    /// `\`, which joins the next line to this one.
    Continuation,
    OpenBrace,
    CloseBrace,
    OpenParen,
    CloseParen,
    Semicolon,
    Equals,
    /// A string in double quotes: plain, raw or multi-line.
    Quoted,
    /// Text in single or typographic quotes, which KDL does not have.
    Misquoted,
    /// `# …`, as other languages write a comment.
    HashComment,
    /// An identifier, a number, a keyword, or a path or URL that should have been quoted.
    Bare,
    /// A string or a comment with no end, as far as it was probably meant to go.
    Unclosed,
}

pub fn scan(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut start, mut fruitless_searches) = (0, 0);
    while let Some(first) = text[start..].chars().next() {
        let (kind, mut length) = next_token(first, &text[start..]);
        if kind == Kind::Unclosed {
            fruitless_searches += usize::from(start + length == text.len());
            if fruitless_searches <= MAX_FRUITLESS_SEARCHES {
                length = intended_length(&text[start..start + length]);
            }
        }
        tokens.push(Token { kind, range: start..start + length });
        start += length;
    }
    tokens
}

fn next_token(first: char, rest: &str) -> (Kind, usize) {
    match first {
        '\r' if rest.starts_with("\r\n") => (Kind::Newline, 2),
        _ if is_newline(first) => (Kind::Newline, first.len_utf8()),
        _ if is_space(first) => (Kind::Space, length_until(rest, |c| !is_space(c))),
        '{' => (Kind::OpenBrace, 1),
        '}' => (Kind::CloseBrace, 1),
        '(' => (Kind::OpenParen, 1),
        ')' => (Kind::CloseParen, 1),
        ';' => (Kind::Semicolon, 1),
        '=' => (Kind::Equals, 1),
        '/' if rest.starts_with("//") => (Kind::LineComment, length_until(rest, is_newline)),
        '/' if rest.starts_with("/*") => block_comment(rest),
        '/' if rest.starts_with("/-") => (Kind::Slashdash, 2),
        '\\' if ends_word(&rest[1..]) || rest[1..].starts_with('/') => (Kind::Continuation, 1),
        '"' | '#' if rest.trim_start_matches('#').starts_with('"') => quoted(rest),
        '#' if ends_word(rest.trim_start_matches('#')) => (Kind::HashComment, length_until(rest, is_newline)),
        '\'' | '‘' | '’' | '“' | '”' => misquoted(first, rest),
        _ => (Kind::Bare, bare_length(rest)),
    }
}

/// Where an unclosed token was probably meant to end: before the next line that looks like KDL, and before
/// the braces that end its own line.
fn intended_length(unclosed: &str) -> usize {
    let mut breaks = unclosed.match_indices('\n').map(|(at, _)| at);
    let is_code = |line: &str| line.contains(['{', '}', '"', '=', '#']);
    let end = breaks.find(|at| unclosed[at + 1..].lines().next().is_some_and(is_code)).unwrap_or(unclosed.len());
    let text = &unclosed[..end];
    let text = text.split_once(" //").filter(|(_, comment)| !comment.contains('\n')).map_or(text, |(code, _)| code);
    text.trim_end_matches(['{', '}', ';', ' ', '\t', '\r']).len()
}

fn block_comment(rest: &str) -> (Kind, usize) {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(pair) = rest.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return (Kind::BlockComment, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    (Kind::Unclosed, rest.len())
}

fn quoted(rest: &str) -> (Kind, usize) {
    let hashes = length_until(rest, |c| c != '#');
    let quotes = if rest[hashes..].starts_with(r#"""""#) { r#"""""# } else { "\"" };
    let body = hashes + quotes.len();
    let mut chars = rest[body..].char_indices().map(|(at, c)| (body + at, c)).peekable();
    while let Some((at, c)) = chars.next() {
        if rest[at..].strip_prefix(quotes).is_some_and(|after| after.starts_with(&rest[..hashes])) {
            return (Kind::Quoted, at + body);
        } else if c == '\\' && hashes == 0 {
            if chars.next().is_some_and(|(_, escaped)| escaped.is_whitespace()) {
                while chars.next_if(|(_, c)| c.is_whitespace()).is_some() {}
            }
        } else if is_newline(c) && quotes.len() == 1 {
            return (Kind::Unclosed, at);
        }
    }
    (Kind::Unclosed, rest.len())
}

fn misquoted(opening: char, rest: &str) -> (Kind, usize) {
    let closings: &[char] = if matches!(opening, '“' | '”') { &['”', '“', '"'] } else { &['\'', '’', '‘'] };
    match rest.char_indices().skip(1).find(|&(_, c)| closings.contains(&c) || is_newline(c)) {
        Some((at, closing)) if !is_newline(closing) => (Kind::Misquoted, at + closing.len_utf8()),
        Some((at, _)) => (Kind::Unclosed, at),
        None => (Kind::Unclosed, rest.len()),
    }
}

/// Reads on through slashes, so that `src/*.rs` and `https://x` are one slip and not a comment.
fn bare_length(rest: &str) -> usize {
    let mut is_path = false;
    for (at, c) in rest.char_indices().skip(1) {
        let after = &rest[at + c.len_utf8()..];
        is_path |= rest[..at].ends_with([':', '/', '.', '~']);
        let ends = match c {
            '/' if is_path => false,
            '/' => {
                after.starts_with('/') || after.starts_with("* ") || (rest.starts_with('#') && after.starts_with('*'))
            }
            '\\' => ends_word(after),
            '{' | '}' | '(' | ')' | ';' | '=' | '"' => true,
            _ => c.is_whitespace(),
        };
        if ends {
            return at;
        }
    }
    rest.len()
}

fn ends_word(after: &str) -> bool {
    after.chars().next().is_none_or(char::is_whitespace)
}

fn length_until(text: &str, stop: impl Fn(char) -> bool) -> usize {
    text.find(stop).unwrap_or(text.len())
}

fn is_newline(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && !is_newline(c)
}
