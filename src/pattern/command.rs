//! `run` patterns: text, in which `*` is any text and `<name>` is a plain name within one word.
//!
//! The matcher keeps the set of places in the pattern that the subject so far can have reached, so it never
//! backtracks. A hole in the subject is passed only by a `*` for "yes", and by all that it could hold for "maybe".

use std::borrow::Cow;

use super::{Flaw, Hole, Match, PatternError, Text, validate_text};

/// Stands between words. Neither UTF-8 nor a hole uses this byte.
const BOUNDARY: u8 = 0xff;

/// A command's words, joined so that a quoted space is not taken for a boundary.
#[derive(Clone, PartialEq)]
pub struct Words<'a>(Cow<'a, [u8]>);

impl<'a> Words<'a> {
    pub fn one(word: &'a Text) -> Self {
        Self(word.as_bytes().into())
    }

    pub fn into_owned(self) -> Words<'static> {
        Words(self.0.into_owned().into())
    }

    pub fn followed_by(&self, words: impl IntoIterator<Item = impl AsRef<Text>>) -> Words<'static> {
        let mut joined = self.0.to_vec();
        for word in words {
            joined.push(BOUNDARY);
            joined.extend(word.as_ref().as_bytes());
        }
        Words(joined.into())
    }

    /// `None` for a word that is partly unknown.
    pub fn each(&self) -> impl Iterator<Item = Option<&str>> {
        self.0.split(|byte| *byte == BOUNDARY).map(|word| str::from_utf8(word).ok())
    }

    pub fn contains(&self, hole: Hole) -> bool {
        self.0.contains(&(hole as u8))
    }

    pub fn starts_with(&self, hole: Hole) -> bool {
        self.0.first() == Some(&(hole as u8))
    }

    pub fn filled(&self, hole: Hole, text: &str) -> Words<'static> {
        Words(self.0.split(|byte| *byte == hole as u8).collect::<Vec<_>>().join(text.as_bytes()).into())
    }

    /// A quick test that settles most rules of a large table: whether a command that starts so could match.
    #[inline]
    pub fn may_lead(&self, pattern: &str) -> bool {
        may_start(pattern, &self.0, Some(BOUNDARY))
    }
}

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
    let text = text.as_bytes();
    may_start(pattern, text, None)
        && settle_plainly(pattern, text)
            .unwrap_or_else(|| has_words_of(pattern, text) && Matcher::new(pattern, Reading::Text).accepts(text, false))
}

/// How a deny or an ask sees a command.
pub fn governs(pattern: &str, Words(words): &Words<'_>) -> Match {
    if !may_start(pattern, words, None) {
        return Match::No;
    }
    let is_exact = words.iter().all(|byte| Hole::from_repr(*byte).is_none());
    if pattern.starts_with('*') && is_exact && !has_words_of(pattern, words) {
        return Match::No;
    }
    if let Some(is_match) = settle_plainly(pattern, words).filter(|is_match| *is_match || is_exact) {
        return is_match.into();
    }
    let matcher = Matcher::new(pattern, Reading::Text);
    if matcher.accepts(words, false) {
        return Match::Yes;
    }
    Match::maybe_if(!is_exact && matcher.accepts(words, true))
}

/// Whether an exception certainly matches `words`, word for word.
pub fn exempts(pattern: &str, Words(words): &Words<'_>) -> bool {
    may_start(pattern, words, None) && Matcher::new(pattern, Reading::Words).accepts(words, false)
}

/// A quick test on the literal start of both. `next` follows the subject.
#[inline]
fn may_start(pattern: &str, subject: &[u8], next: Option<u8>) -> bool {
    for (ours, theirs) in pattern.bytes().zip(subject.iter().copied().chain(next)) {
        if ours != theirs && (ours, theirs) != (b' ', BOUNDARY) {
            return matches!(ours, b'*' | b'<' | b' ') || Hole::from_repr(theirs).is_some();
        }
    }
    true
}

/// A quick test for what [`may_start`] cannot settle: every match holds each literal word of the pattern.
fn has_words_of(pattern: &str, subject: &[u8]) -> bool {
    pattern.split(['*', ' ']).all(|word| super::search::find(subject, word.as_bytes()).is_some() || word.contains('<'))
}

/// Most patterns are plain words with at most a final ` *`, and need no matcher.
fn settle_plainly(pattern: &str, subject: &[u8]) -> Option<bool> {
    let body = pattern.strip_suffix(" *");
    let words = body.unwrap_or(pattern);
    let is_same = |(ours, theirs): (u8, u8)| ours == theirs || (ours, theirs) == (b' ', BOUNDARY);
    if words.contains(['*', '<']) || words.split(' ').any(str::is_empty) {
        return None;
    }
    let ends_there = subject.get(words.len()).is_none_or(|next| body.is_some() && [b' ', BOUNDARY].contains(next));
    Some(subject.len() >= words.len() && ends_there && words.bytes().zip(subject.iter().copied()).all(is_same))
}

/// The pattern for a program that it names by a path, in `./` or in a `bin` folder.
pub fn without_folder(pattern: &str) -> Option<&str> {
    let program = Some(pattern).filter(|pattern| matches!(pattern.as_bytes(), [b'.' | b'/', ..]))?.split(' ').next()?;
    let (folder, name) = program.rsplit_once('/')?;
    let is_plain = !name.contains(['*', '<']) && (folder.starts_with('.') || folder.ends_with("bin"));
    if is_plain { pattern.get(folder.len() + 1..) } else { None }
}

pub fn validate(pattern: &str) -> Result<(), PatternError> {
    parse(pattern).map(drop)
}

/// An exception is held to more, since a `*` in its middle could swallow the very words that the rule is about.
pub fn validate_exception(pattern: &str) -> Result<(), PatternError> {
    if pattern != "*" && parse(pattern)?.pieces.contains(&Piece::Any) {
        let help = "write `<name>` for text within one word, as in \"aws <service> describe-<what> *\"";
        return Flaw::MisplacedWildcard.refuse("in an exception, `*` may stand only as the last word", help);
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
        return Flaw::MisplacedWildcard.refuse("`:*` is the client's old spelling of ` *`", help);
    }
    if let Some(operator) = words().find(|word| matches!(*word, "|" | "|&" | "||" | "&&" | "&" | ">" | ">>" | "<")) {
        let help = "each command of a line is judged alone: write a pattern for each, and `read` or `edit` for a file";
        return Flaw::Dead.refuse(format!("no command holds the operator `{operator}`"), help);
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
        let mut early_end = None;
        if parsed.has_optional_tail {
            early_end = Some(tokens.len());
            tokens.extend([Token::Byte(b' '), Token::Any]);
        }
        tokens.push(Token::End);
        Self { tokens, early_end, reading }
    }

    fn accepts(&self, subject: &[u8], fills_holes: bool) -> bool {
        let mut stands: Vec<Stand> = vec![0; self.tokens.len()];
        self.step(&mut stands, BEFORE, |_, _, _| (0, false));
        let final_star =
            if self.tokens.ends_with(&[Token::Any, Token::End]) { Some(self.tokens.len() - 2) } else { None };
        let stands_at = |stands: &[Stand], at: Option<usize>| at.and_then(|at| stands.get(at)).is_some_and(|s| *s != 0);

        let mut without_word = Vec::new();
        let mut previous = BOUNDARY;
        for (at, &byte) in subject.iter().enumerate() {
            if stands_at(&stands, final_star) {
                return true;
            }
            let is_alive = if fills_holes && let Some(hole) = Hole::from_repr(byte) {
                self.step(&mut stands, 0, filler(hole, previous == BOUNDARY))
            } else {
                let next = (subject.get(at + 1).copied(), subject.get(at + 2).copied().unwrap_or(BOUNDARY));
                if fills_holes && byte == BOUNDARY && next == (Some(Hole::Words as u8), BOUNDARY) {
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
            Token::Byte(b' ') => (0, byte == BOUNDARY || (byte == b' ' && self.reading == Reading::Text)),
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
        _ if byte == BOUNDARY || Hole::from_repr(byte).is_some() => 0,
        _ => PLAIN,
    }
}

/// The step over a hole, which may hold whatever suits the pattern.
fn filler(kind: Hole, starts_word: bool) -> impl Fn(Token, Stand, bool) -> (Stand, bool) {
    let may_be_empty = matches!(kind, Hole::Text | Hole::Words | Hole::Star);
    let may_be_option = !starts_word || matches!(kind, Hole::Text | Hole::Words);
    move |token, stand, is_inside| {
        let is_inside = is_inside && kind != Hole::One;
        let kept = if may_be_empty { stand } else { 0 };
        match token {
            _ if stand == 0 && !is_inside => (0, false),
            Token::Byte(b' ') => (kept, kind == Hole::Words),
            Token::Byte(b'/') => (kept, Hole::UNKNOWN.contains(&kind)),
            Token::Byte(b'-' | b'+' | b':') => (kept, may_be_option || is_inside),
            Token::Byte(_) => (kept, true),
            Token::Any => (BEFORE, false),
            Token::Name { .. } => (kept | PLAIN, false),
            Token::End => (kept, false),
        }
    }
}
