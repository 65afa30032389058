//! One segment of a path pattern against one of a path, which is in lower case and may have holes.

use super::{Hole, Symbol, Text};

/// What a character of a segment's pattern matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Glyph {
    /// In lower case.
    Char(char),
    /// `*`, or `**` beside other text.
    Any,
    /// `?`
    One,
    /// `[a-z]`, `[!a]` or `[^a]`, with inclusive ranges as written.
    Class { is_negated: bool, ranges: Vec<(char, char)> },
}

/// `None` where a `[` is not closed.
pub fn glyphs(segment: &str) -> Option<Vec<Glyph>> {
    let mut found = Vec::with_capacity(segment.len());
    let mut chars = segment.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '*' if found.last() == Some(&Glyph::Any) => {}
            '*' => found.push(Glyph::Any),
            '?' => found.push(Glyph::One),
            '[' => {
                let is_negated = chars.next_if(|c| matches!(c, '!' | '^')).is_some();
                let mut members = vec![chars.next()?];
                while *chars.peek()? != ']' {
                    members.extend(chars.next());
                }
                chars.next();
                found.push(Glyph::Class { is_negated, ranges: ranges(&members) });
            }
            _ => found.extend(c.to_lowercase().map(Glyph::Char)),
        }
    }
    Some(found)
}

fn ranges(mut members: &[char]) -> Vec<(char, char)> {
    let mut found = Vec::new();
    while let [low, '-', high, rest @ ..] | [low @ high, rest @ ..] = members {
        found.push((*low, *high));
        members = rest;
    }
    found
}

impl Glyph {
    fn admits(&self, c: char) -> bool {
        match self {
            Self::Char(ours) => *ours == c,
            Self::Any | Self::One => true,
            Self::Class { is_negated, ranges } => {
                let holds = |c: char| ranges.iter().any(|&(low, high)| (low..=high).contains(&c));
                (holds(c) || c.to_uppercase().any(holds)) != *is_negated
            }
        }
    }
}

/// What to make of the subject's holes.
#[derive(Clone, Copy, PartialEq)]
pub enum Holes {
    /// It matches whatever they hold.
    All,
    /// It matches for something that they could hold.
    Some,
    /// The same, and the subject's own letters point at the pattern: `.en*` names `.env`, while `*.md`
    /// does not name `secrets.*`, nor `*` anything.
    Named,
}

pub fn matches(pattern: &str, subject: &Text, holes: Holes) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_graphic() && !b"*?[]".contains(byte);
    let agree = |ours: Option<&u8>, theirs: Option<&u8>| match (ours, theirs) {
        (Some(ours), Some(theirs)) if is_letter(ours) && theirs.is_ascii_graphic() => {
            Some(ours.eq_ignore_ascii_case(theirs))
        }
        _ => None,
    };
    let (ours, theirs) = (pattern.as_bytes(), subject.as_bytes());
    let ends = [agree(ours.first(), theirs.first()), agree(ours.last(), theirs.last())];
    if ends.contains(&Some(false)) {
        return false;
    }
    let is_exact = subject.is_exact();
    if is_exact && ours.iter().all(is_letter) {
        return ours.eq_ignore_ascii_case(theirs);
    }
    // The shell's wildcards pass over hidden files.
    if pattern.starts_with('.') && subject.starts_with([Hole::Star, Hole::One]) {
        return false;
    }
    let Some(glyphs) = glyphs(pattern) else { return false };
    match holes {
        Holes::Named if !is_exact && !ends.contains(&Some(true)) => {
            subject.contains(char::is_alphanumeric) && walk(&glyphs, subject, Holes::Named)
        }
        Holes::Named | Holes::Some => walk(&glyphs, subject, Holes::Some),
        Holes::All => walk(&glyphs, subject, Holes::All),
    }
}

/// Keeps the set of glyphs that the subject so far can have reached.
fn walk(glyphs: &[Glyph], subject: &Text, holes: Holes) -> bool {
    let mut reached = vec![false; glyphs.len() + 1];
    let mut step = |mut carried: bool, symbol: Option<Symbol>| {
        for (at, is_reached) in reached.iter_mut().enumerate() {
            let glyph = glyphs.get(at);
            let is_star = glyph == Some(&Glyph::Any);
            let (stays, passes) = match symbol {
                None => (false, false),
                Some(Symbol::Char(_)) if is_star => (*is_reached && holes != Holes::Named, false),
                Some(Symbol::Char(c)) => (false, *is_reached && glyph.is_some_and(|glyph| glyph.admits(c))),
                Some(_) if holes == Holes::All => (*is_reached && is_star, false),
                Some(Symbol::Hole(Hole::One)) => (*is_reached && is_star, *is_reached),
                Some(_) => (*is_reached, *is_reached || carried),
            };
            *is_reached = stays || carried;
            carried = passes || (is_star && *is_reached);
        }
        reached.contains(&true)
    };
    step(true, None) && subject.symbols().all(|symbol| step(false, Some(symbol))) && reached.last() == Some(&true)
}
