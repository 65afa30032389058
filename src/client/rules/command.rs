//! The content of a Bash rule.

use std::borrow::Cow;

use super::Dead;
use super::wildcard::{self, Piece};

/// Prefixes and wildcards are compared with a command whose runs of spaces and tabs are one space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandPattern {
    /// The same string, spacing included.
    Exact(String),
    /// The text, alone or followed by a space and anything. Both `text:*` and `text *` read as this.
    Prefix(String),
    /// The whole command. A final ` *` is not optional here.
    Wildcard(Vec<Piece>),
}

/// Shell syntax in a rule, which makes the client compare it with a whole line, if at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    /// `<` or `>`.
    Redirection,
    Pipe,
    /// `&&`, `||` or `;`.
    List,
}

impl CommandPattern {
    pub(super) fn parse(content: &str) -> Result<Self, Dead> {
        let trimmed = |text: &str| if text.trim() == text { Ok(text.to_owned()) } else { Err(Dead::StraySpace) };
        if let Some(prefix) = content.strip_suffix(":*") {
            return trimmed(&squeeze(prefix)).map(Self::Prefix);
        }
        let is_plain = |text: &&str| !text.trim().is_empty() && !text.bytes().any(|byte| matches!(byte, b'*' | b'\\'));
        if let Some(prefix) = content.strip_suffix(" *").filter(is_plain) {
            return Ok(Self::Prefix(squeeze(prefix.trim()).into()));
        }
        let stars = unescaped_stars(content);
        if stars == 0 {
            return trimmed(content).map(Self::Exact);
        }
        let pieces = wildcard::pieces(&squeeze(content.trim()));
        Ok(match pieces.as_slice() {
            [Piece::Text(text), Piece::Any] if stars == 1 && text.ends_with(' ') => {
                Self::Prefix(text.trim_end().into())
            }
            _ => Self::Wildcard(pieces),
        })
    }

    /// Whether it matches this text as it stands, with no wrapper, quote or path taken off.
    pub fn matches(&self, command: &str) -> bool {
        self.matches_spaced(command, &squeeze(command))
    }

    pub(super) fn matches_spaced(&self, command: &str, squeezed: &str) -> bool {
        match self {
            Self::Exact(text) => command == text,
            Self::Prefix(text) => {
                squeezed.strip_prefix(text.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            }
            Self::Wildcard(pieces) => wildcard::matches(pieces, squeezed),
        }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact(_))
    }

    /// Whether it ends in `*`. Such a rule also allows its commands behind a bare `xargs`.
    pub fn is_open_ended(&self) -> bool {
        match self {
            Self::Exact(_) => false,
            Self::Prefix(_) => true,
            Self::Wildcard(pieces) => pieces.last() == Some(&Piece::Any),
        }
    }

    /// The text with which every match starts.
    pub fn head(&self) -> &str {
        match self {
            Self::Exact(text) | Self::Prefix(text) => text,
            Self::Wildcard(pieces) => match pieces.first() {
                Some(Piece::Text(text)) => text,
                _ => "",
            },
        }
    }

    /// One command that it matches, with `filler` for each `*` that needs some text.
    pub fn example(&self, filler: &str) -> Cow<'_, str> {
        match self {
            Self::Exact(text) | Self::Prefix(text) => text.into(),
            Self::Wildcard(pieces) => pieces
                .iter()
                .map(|piece| match piece {
                    Piece::Text(text) => text,
                    Piece::Any => filler,
                    Piece::Folders => "",
                })
                .collect(),
        }
    }

    /// The outermost operator that stands outside quotes and substitutions. A rule with one is about a
    /// whole line, not a simple command.
    pub fn operator(&self) -> Option<Operator> {
        let text = self.example("x");
        let mut chars = text.chars().peekable();
        let (mut found, mut quote, mut depth) = (None, None, 0_usize);
        while let Some(c) = chars.next() {
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (Some('\''), _) => {}
                (_, '\\') => _ = chars.next(),
                (Some(_), _) => {}
                (None, '\'' | '"' | '`') => quote = Some(c),
                (None, '$' | '<' | '>') if chars.next_if_eq(&'(').is_some() => depth += 1,
                (None, ')') => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                (None, ';') => found = Some(Operator::List),
                (None, '&' | '|') if chars.next_if_eq(&c).is_some() => found = Some(Operator::List),
                (None, '|') => found = found.max(Some(Operator::Pipe)),
                (None, '<' | '>') => found = found.max(Some(Operator::Redirection)),
                (None, _) => {}
            }
        }
        found
    }
}

/// `text` with each run of spaces and tabs as one space.
pub(super) fn squeeze(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if !bytes.contains(&b'\t') && !bytes.windows(2).any(|pair| pair == b"  ") {
        return text.into();
    }
    let mut squeezed = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            ' ' | '\t' if squeezed.ends_with(' ') => {}
            '\t' => squeezed.push(' '),
            _ => squeezed.push(c),
        }
    }
    squeezed.into()
}

fn unescaped_stars(content: &str) -> usize {
    let mut is_escaped = false;
    let is_wildcard = |&c: &char| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == '*' && !was_escaped
    };
    content.chars().filter(is_wildcard).count()
}
