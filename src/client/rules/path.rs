//! The content of a Read or Edit rule: nearly a gitignore line.

use std::borrow::Cow;

use super::Dead;
use crate::client::Effect;
use crate::pattern::drive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Edit,
}

/// Matches a path below its anchor if the segments match that path or a folder on the way to it.
/// Letter case is ignored, in the anchor too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    pub anchor: Anchor,
    /// `!pattern`, whose anchor is always the working directory. Each folder on the way to a path, and then the
    /// path, takes the last such-anchored rule of the list that matches it; one that is not negated wins.
    pub is_negated: bool,
    /// Never empty, and never ends in `AnyDepth` unless `folders_only`. "At any depth" is a leading `AnyDepth`.
    pub segments: Vec<Segment>,
    /// A final `/`: the segments must match a folder on the way, not the path itself.
    pub folders_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// `//x`
    Root,
    /// `~/x`
    Home,
    /// `/x`: the project, or `~/.claude` in user settings.
    Settings,
    /// `x` and `./x`
    Cwd,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// Any number of names, none included.
    AnyDepth,
    Name(Vec<Token>),
}

/// Part of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// In lower case.
    Char(char),
    AnyChar,
    AnyText,
    /// Inclusive ranges as written, never negated. Either case of a letter matches.
    Class(Vec<(char, char)>),
}

impl PathPattern {
    pub(super) fn parse(content: &str, effect: Effect) -> Result<Self, Dead> {
        let content = from_windows(content);
        let content = &*content;
        let (anchor, is_negated, line) = match content {
            _ if let Some(rest) = content.strip_prefix('!') => (Anchor::Cwd, true, rest),
            _ if let Some(rest) = content.strip_prefix("//") => (Anchor::Root, false, rest),
            _ if let Some(rest) = content.strip_prefix("~/") => (Anchor::Home, false, rest),
            _ if let Some(rest) = content.strip_prefix('/') => (Anchor::Settings, false, rest),
            _ => (Anchor::Cwd, false, content.strip_prefix("./").unwrap_or(content)),
        };
        if anchor == Anchor::Cwd && !is_negated && !effect.restricts() && line.starts_with('#') {
            return Err(Dead::Comment);
        }
        if is_negated && line.starts_with('/') {
            return Err(Dead::NoPath);
        }
        let line = line.trim_end();
        let folders_only = line.ends_with('/');
        let mut segments = segments(line)?;
        let drops_last = !folders_only && segments.len() > 1 && segments.last() == Some(&Segment::AnyDepth);
        if drops_last {
            segments.pop();
        }
        let floats = anchor == Anchor::Cwd
            && segments.len() == 1
            && !line.starts_with('/')
            && (effect.restricts() || is_negated || !drops_last);
        if !folders_only && segments.last() == Some(&Segment::AnyDepth) {
            segments.push(Segment::Name(vec![Token::AnyText]));
        }
        if floats {
            segments.insert(0, Segment::AnyDepth);
        }
        segments.dedup_by(|a, b| *a == Segment::AnyDepth && *b == Segment::AnyDepth);
        Ok(Self { anchor, is_negated, segments, folders_only })
    }

    /// Whether it matches the path that these lower-case names spell below its anchor, or a folder on the way.
    pub(super) fn covers(&self, names: &[&str]) -> bool {
        let gap = [Segment::AnyDepth];
        let usable = names.len().saturating_sub(usize::from(self.folders_only));
        usable > 0 && names_match(self.segments.iter().chain(&gap), names.iter().take(usable))
    }

    /// Whether it matches exactly the first `length` names.
    pub(super) fn matches_start(&self, names: &[&str], length: usize) -> bool {
        (length < names.len() || !self.folders_only) && names_match(self.segments.iter(), names.iter().take(length))
    }

    /// The last segment that is a plain name, which every matching path must hold, or else such an extension with its
    /// dot. Empty if there is none.
    pub(super) fn literal_name(&self) -> String {
        let letter = |token: &Token| if let Token::Char(c) = token { Some(*c) } else { None };
        let plain = |segment: &Segment| match segment {
            Segment::Name(tokens) => tokens.iter().map(letter).collect(),
            Segment::AnyDepth => None,
        };
        let extension = |segment: &Segment| match segment {
            Segment::Name(tokens) => {
                tokens[tokens.iter().rposition(|token| *token == Token::Char('.'))?..].iter().map(letter).collect()
            }
            Segment::AnyDepth => None,
        };
        let backwards = || self.segments.iter().rev();
        backwards().find_map(plain).or_else(|| backwards().find_map(extension)).unwrap_or_default()
    }
}

/// On Windows the client also takes `C:\x`, `C:/x` and `~\x`. No other path may have backslashes between folders.
pub fn from_windows(content: &str) -> Cow<'_, str> {
    match drive::split(content) {
        Some((letter, rest)) if !rest.is_empty() => format!("//{letter}{}", rest.replace('\\', "/")).into(),
        _ if content.starts_with("~\\") => content.replace('\\', "/").into(),
        _ => content.into(),
    }
}

fn names_match<'a>(
    segments: impl Iterator<Item = &'a Segment> + Clone,
    names: impl Iterator<Item = &'a &'a str> + Clone,
) -> bool {
    let fits = |segment: &Segment, name: &&&str| matches!(segment, Segment::Name(tokens) if spells(tokens, name));
    sequence_matches(segments, names, |segment| *segment == Segment::AnyDepth, fits)
}

fn spells(tokens: &[Token], name: &str) -> bool {
    let fits = |token: &Token, &c: &char| match token {
        Token::Char(wanted) => *wanted == c,
        Token::AnyChar | Token::AnyText => true,
        Token::Class(ranges) => {
            c.to_uppercase().chain([c]).any(|c| ranges.iter().any(|&(low, high)| (low..=high).contains(&c)))
        }
    };
    sequence_matches(tokens.iter(), name.chars(), |token| *token == Token::AnyText, fits)
}

/// Glob matching over any items. On a mismatch only the latest gap takes one more item.
fn sequence_matches<'p, P: 'p, I: Iterator + Clone>(
    mut parts: impl Iterator<Item = &'p P> + Clone,
    mut items: I,
    is_gap: impl Fn(&P) -> bool,
    fits: impl Fn(&P, &I::Item) -> bool,
) -> bool {
    let mut latest_gap = None;
    loop {
        match parts.next() {
            Some(part) if is_gap(part) => latest_gap = Some((parts.clone(), items.clone())),
            part => match (part, items.next()) {
                (None, None) => return true,
                (Some(part), Some(item)) if fits(part, &item) => {}
                _ => {
                    let Some((after_gap, from)) = &mut latest_gap else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (parts, items) = (after_gap.clone(), from.clone());
                }
            },
        }
    }
}

fn segments(line: &str) -> Result<Vec<Segment>, Dead> {
    let mut segments = Vec::new();
    let mut tokens = Vec::with_capacity(line.len());
    let mut chars = line.chars();
    loop {
        let next = chars.next();
        match next {
            None | Some('/') => {
                match tokens.as_slice() {
                    [] => {}
                    [Token::AnyText, Token::AnyText] => segments.push(Segment::AnyDepth),
                    [Token::Char('.')] | [Token::Char('.'), Token::Char('.')] => return Err(Dead::DotSegment),
                    name => segments.push(Segment::Name(name.to_vec())),
                }
                tokens.clear();
            }
            Some('*') => tokens.push(Token::AnyText),
            Some('?') => tokens.push(Token::AnyChar),
            Some('[') => {
                let (members, rest) = chars.as_str().split_once(']').ok_or(Dead::UnclosedClass)?;
                tokens.push(class(members)?);
                chars = rest.chars();
            }
            Some('\\') => {
                let escaped = Some(chars.next().unwrap_or('\\')).filter(|&c| c != '?').ok_or(Dead::BadEscape)?;
                tokens.extend(escaped.to_lowercase().map(Token::Char));
            }
            Some(c) if c.is_ascii() => tokens.push(Token::Char(c.to_ascii_lowercase())),
            Some(c) => tokens.extend(c.to_lowercase().map(Token::Char)),
        }
        if next.is_none() {
            return if segments.is_empty() { Err(Dead::NoPath) } else { Ok(segments) };
        }
    }
}

fn class(members: &str) -> Result<Token, Dead> {
    if members.contains(['?', '*']) {
        return Err(Dead::BadEscape);
    }
    let mut ranges = Vec::new();
    let mut chars = members.chars();
    while let Some(low) = chars.next() {
        let mut ahead = chars.clone();
        let mut high = low;
        if let (Some('-'), Some(end)) = (ahead.next(), ahead.next()) {
            (high, chars) = (end, ahead);
        }
        if low <= high {
            ranges.push((low, high));
        }
    }
    if ranges.is_empty() { Err(Dead::EmptyClass) } else { Ok(Token::Class(ranges)) }
}
