//! `run` patterns: text, in which `*` is any text and `<name>` is a plain name within one word.
//!
//! The matcher keeps the set of places in the pattern that the subject so far can have reached, so it never
//! backtracks. A hole in the subject is passed only by a `*` for "yes", and by all that it could hold for "maybe".

use super::{Fault, Match, PatternError, hole, validate_text};

/// Stands between the words of a subject, so that a quoted space is not taken for a boundary.
pub const BOUNDARY: char = '\0';

/// A pattern, trimmed and with single spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandPattern {
    pub pieces: Vec<Piece>,
    /// It ends in ` *`, which is not among the pieces: a space and any text, or nothing.
    pub has_optional_tail: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Literal(String),
    /// A run of `*`. So `:**` is a literal colon and one of these.
    Any,
    /// Literal text within one word: not empty, not `.`, with no leading `-` and no `..` segment. After a `/`
    /// it must also name something below that folder, which `/` and `./` do not.
    Name(String),
}

/// Whether `pattern` matches a command's text. This is how an allow sees it.
pub fn matches(pattern: &str, text: &str) -> bool {
    may_start(pattern, text)
        && settle_plainly(pattern, text)
            .unwrap_or_else(|| has_words_of(pattern, text) && Matcher::new(pattern, Reading::Text).accepts(text, false))
}

/// How a deny or an ask sees `words`, which are joined by [`BOUNDARY`] and may have holes.
pub fn governs(pattern: &str, words: &str) -> Match {
    if !may_start(pattern, words) {
        return Match::No;
    }
    if pattern.starts_with('*') && !has_words_of(pattern, words) && hole::is_literal(words) {
        return Match::No;
    }
    if let Some(is_match) = settle_plainly(pattern, words).filter(|is_match| *is_match || hole::is_literal(words)) {
        return is_match.into();
    }
    let matcher = Matcher::new(pattern, Reading::Text);
    if matcher.accepts(words, false) {
        return Match::Yes;
    }
    Match::maybe_if(!hole::is_literal(words) && matcher.accepts(words, true))
}

/// Whether an exception certainly matches `words`, word for word.
pub fn exempts(pattern: &str, words: &str) -> bool {
    may_start(pattern, words) && Matcher::new(pattern, Reading::Words).accepts(words, false)
}

/// A quick test on the literal start of both, which settles most rules of a large table.
#[inline]
pub fn may_start(pattern: &str, subject: &str) -> bool {
    for (ours, theirs) in pattern.bytes().zip(subject.bytes()) {
        if ours != theirs && (ours, theirs) != (b' ', BOUNDARY as u8) {
            return matches!(ours, b'*' | b'<' | b' ') || (hole::TEXT..=hole::HOME).contains(&char::from(theirs));
        }
    }
    true
}

/// A quick test for what [`may_start`] cannot settle: every match holds each literal word of the pattern.
fn has_words_of(pattern: &str, subject: &str) -> bool {
    pattern.split(['*', ' ']).all(|word| subject.contains(word) || word.contains('<'))
}

/// Most patterns are plain words with at most a final ` *`, and need no matcher.
fn settle_plainly(pattern: &str, subject: &str) -> Option<bool> {
    let body = pattern.strip_suffix(" *");
    let words = body.unwrap_or(pattern);
    let is_same = |(ours, theirs): (u8, u8)| ours == theirs || (ours, theirs) == (b' ', BOUNDARY as u8);
    let is_plain = !words.contains(['*', '<']) && !words.split(' ').any(str::is_empty);
    let ends_there =
        subject.as_bytes().get(words.len()).is_none_or(|next| body.is_some() && [b' ', BOUNDARY as u8].contains(next));
    is_plain.then(|| subject.len() >= words.len() && ends_there && words.bytes().zip(subject.bytes()).all(is_same))
}

pub fn validate(pattern: &str) -> Result<(), PatternError> {
    parse(pattern).map(drop)
}

/// An exception is held to more, since a `*` in its middle could swallow the very words that the rule is about.
pub fn validate_exception(pattern: &str) -> Result<(), PatternError> {
    if parse(pattern)?.pieces.contains(&Piece::Any) {
        let help = "write `<name>` for text within one word, as in \"aws <service> describe-<what> *\"";
        return Fault::MisplacedWildcard.refuse("in an exception, `*` may stand only as the last word", help);
    }
    Ok(())
}

/// An entry of `with`, which is matched against one argument.
pub fn validate_argument(pattern: &str) -> Result<(), PatternError> {
    validate_text(pattern)
}

pub fn parse(pattern: &str) -> Result<CommandPattern, PatternError> {
    validate_text(pattern)?;
    let words = || pattern.split(' ').filter(|word| !word.is_empty());
    if words().any(|word| word.ends_with(":*")) {
        let spaced: Vec<_> =
            words().map(|word| word.strip_suffix(":*").map_or(word.into(), |w| format!("{w} *"))).collect();
        let help = format!("write {:?} for any arguments, or `:**` for a real colon", spaced.join(" ").trim());
        return Fault::MisplacedWildcard.refuse("`:*` is the client's old spelling of ` *`", help);
    }
    if let Some(operator) = words().find(|word| matches!(*word, "|" | "|&" | "||" | "&&" | "&" | ">" | ">>" | "<")) {
        let help = "each command of a line is judged alone: write a pattern for each, and `read` or `edit` for a file";
        return Fault::Dead.refuse(format!("no command holds the operator `{operator}`"), help);
    }
    Ok(split(pattern))
}

fn split(pattern: &str) -> CommandPattern {
    let mut pieces = Vec::new();
    let mut rest = pattern.trim_matches(' ');
    let body = rest.trim_end_matches('*').strip_suffix(' ');
    rest = body.map_or(rest, |body| body.trim_end_matches(' '));
    while let Some(first) = rest.chars().next() {
        let mut after = rest.get(first.len_utf8()..).unwrap_or_default();
        match (first, pieces.last_mut()) {
            ('*', Some(Piece::Any)) => {}
            ('*', _) => pieces.push(Piece::Any),
            ('<', _) if let Some((name, tail)) = placeholder(after) => {
                pieces.push(Piece::Name(name.to_owned()));
                after = tail;
            }
            (' ', Some(Piece::Literal(text))) if text.ends_with(' ') => {}
            (_, Some(Piece::Literal(text))) => text.push(first),
            _ => pieces.push(Piece::Literal(first.into())),
        }
        rest = after;
    }
    CommandPattern { pieces, has_optional_tail: body.is_some() }
}

fn placeholder(text: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    text.split_once('>').filter(|(name, _)| is_name(name))
}

/// Whether a space in the pattern also matches one inside a quoted word.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Text,
    Words,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Byte(u8),
    Any,
    Name { is_below_folder: bool },
    End,
}

/// The ways of standing at one token, as bits.
type Stand = u8;
const BEFORE: Stand = 1;
/// The rest are inside a `<name>`, by what its last segment holds; `BARE` where it is not yet a name.
const BARE_EMPTY: Stand = 1 << 1;
const BARE_DOT: Stand = 1 << 2;
const EMPTY: Stand = 1 << 3;
const DOT: Stand = 1 << 4;
const DOTS: Stand = 1 << 5;
const PLAIN: Stand = 1 << 6;

struct Matcher {
    tokens: Vec<Token>,
    /// Where the optional tail starts.
    early_end: Option<usize>,
    reading: Reading,
}

impl Matcher {
    fn new(pattern: &str, reading: Reading) -> Self {
        let parsed = split(pattern);
        let mut tokens = Vec::with_capacity(pattern.len() + 1);
        for piece in &parsed.pieces {
            match piece {
                Piece::Literal(text) => tokens.extend(text.bytes().map(Token::Byte)),
                Piece::Any => tokens.push(Token::Any),
                Piece::Name(_) => {
                    tokens.push(Token::Name { is_below_folder: tokens.last() == Some(&Token::Byte(b'/')) })
                }
            }
        }
        let early_end = parsed.has_optional_tail.then_some(tokens.len());
        if parsed.has_optional_tail {
            tokens.extend([Token::Byte(b' '), Token::Any]);
        }
        tokens.push(Token::End);
        Self { tokens, early_end, reading }
    }

    fn accepts(&self, subject: &str, fills_holes: bool) -> bool {
        let mut stands: Vec<Stand> = vec![0; self.tokens.len()];
        self.step(&mut stands, BEFORE, |_, _, _| (0, false));
        let final_star = self.tokens.ends_with(&[Token::Any, Token::End]).then(|| self.tokens.len() - 2);
        let stands_at = |stands: &[Stand], at: Option<usize>| at.and_then(|at| stands.get(at)).is_some_and(|s| *s != 0);
        let (bytes, boundary) = (subject.as_bytes(), BOUNDARY as u8);
        let mut without_word = Vec::new();
        let mut previous = boundary;
        for (at, &byte) in bytes.iter().enumerate() {
            if stands_at(&stands, final_star) {
                return true;
            }
            let is_alive = if fills_holes && hole::is_hole(byte.into()) {
                self.step(&mut stands, 0, filler(byte.into(), previous == boundary))
            } else {
                let next = (bytes.get(at + 1).copied(), bytes.get(at + 2).copied().unwrap_or(boundary));
                if fills_holes && byte == boundary && next == (Some(hole::WORDS as u8), boundary) {
                    without_word.clone_from(&stands);
                    self.step(&mut stands, 0, |token, stand, _| self.read(token, stand, byte));
                    previous = byte;
                    continue;
                }
                self.step(&mut stands, 0, |token, stand, _| self.read(token, stand, byte))
            };
            if !is_alive && without_word.is_empty() {
                return false;
            }
            // An unquoted word may come to nothing, and take its boundary with it.
            stands.iter_mut().zip(without_word.drain(..)).for_each(|(stand, skipped)| *stand |= skipped);
            previous = byte;
        }
        stands_at(&stands, Some(self.tokens.len() - 1)) || stands_at(&stands, self.early_end)
    }

    /// Moves every stand. `advance` is told whether the token before was passed in this step, and gives the
    /// new stand at its token and whether it passes that token. Returns whether any stand is left.
    fn step(
        &self,
        stands: &mut [Stand],
        mut carried: Stand,
        advance: impl Fn(Token, Stand, bool) -> (Stand, bool),
    ) -> bool {
        let mut all = 0;
        for (&token, stand) in self.tokens.iter().zip(stands) {
            let (stays, passes) = advance(token, *stand, carried != 0);
            *stand = stays | carried;
            let may_leave = match token {
                Token::Any => *stand != 0,
                Token::Name { .. } => *stand & (EMPTY | DOT | PLAIN) != 0,
                Token::Byte(_) | Token::End => false,
            };
            carried = if passes || may_leave { BEFORE } else { 0 };
            all |= *stand;
        }
        all != 0
    }

    fn read(&self, token: Token, stand: Stand, byte: u8) -> (Stand, bool) {
        match token {
            _ if stand == 0 => (0, false),
            Token::Byte(b' ') => (0, byte == BOUNDARY as u8 || (byte == b' ' && self.reading == Reading::Text)),
            Token::Byte(ours) => (0, ours == byte),
            Token::Any => (BEFORE, false),
            Token::Name { is_below_folder } => (within_name(stand, byte, is_below_folder), false),
            Token::End => (0, false),
        }
    }
}

fn within_name(stand: Stand, byte: u8, is_below_folder: bool) -> Stand {
    let moves = |from: Stand, to: Stand| if stand & from != 0 { to } else { 0 };
    match byte {
        b'/' => {
            let after_bare = if is_below_folder { BARE_EMPTY } else { EMPTY };
            moves(BEFORE | BARE_EMPTY | BARE_DOT, after_bare) | moves(EMPTY | DOT | PLAIN, EMPTY)
        }
        b'.' => {
            moves(BEFORE | BARE_EMPTY, BARE_DOT)
                | moves(EMPTY, DOT)
                | moves(BARE_DOT | DOT, DOTS)
                | moves(DOTS | PLAIN, PLAIN)
        }
        b'-' => moves(!BEFORE, PLAIN),
        _ if byte == BOUNDARY as u8 || hole::is_hole(byte.into()) => 0,
        _ => PLAIN,
    }
}

/// The step over a hole, which may hold whatever suits the pattern.
fn filler(kind: char, starts_word: bool) -> impl Fn(Token, Stand, bool) -> (Stand, bool) {
    let may_be_empty = matches!(kind, hole::TEXT | hole::WORDS | hole::STAR);
    let may_be_option = !starts_word || matches!(kind, hole::TEXT | hole::WORDS);
    move |token, stand, is_inside| {
        let is_inside = is_inside && kind != hole::ONE;
        let kept = if may_be_empty { stand } else { 0 };
        match token {
            _ if stand == 0 && !is_inside => (0, false),
            Token::Byte(b' ') => (kept, kind == hole::WORDS),
            Token::Byte(b'/') => (kept, hole::is_unknown(kind)),
            Token::Byte(b'-' | b'+') => (kept, may_be_option || is_inside),
            Token::Byte(_) => (kept, true),
            Token::Any => (BEFORE, false),
            Token::Name { .. } => (kept | PLAIN, false),
            Token::End => (kept, false),
        }
    }
}
