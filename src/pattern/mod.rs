//! The policy language's patterns: one matcher for each kind.
//!
//! The matchers work on a pattern's text and keep nothing, since the hook uses each pattern once.

pub mod command;
pub mod drive;
pub mod host;
pub mod keywords;
pub mod name;
pub mod path;
pub mod remote;
mod screen;
mod search;
mod segment;
mod text;

pub use screen::Screen;
pub(crate) use text::text;
pub use text::{Hole, Mask, Symbol, Text, TextBuf};

/// Whether a pattern matches a subject that may be partly unknown. `max` is "or", and `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    Maybe,
    Yes,
}

impl Match {
    /// The best of `matches`, stopping at the first `Yes`.
    pub fn any(matches: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::No;
        for found in matches {
            best = best.max(found);
            if best == Self::Yes {
                break;
            }
        }
        best
    }

    /// The worst of `matches`, stopping at the first `No`.
    pub fn all(matches: impl IntoIterator<Item = Self>) -> Self {
        !Self::any(matches.into_iter().map(|found| !found))
    }

    /// `min`, which works out `other` only if it matters.
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::No { self } else { self.min(other()) }
    }

    /// For when it is not known which of `answers` is the true one.
    pub fn agreed(answers: &[Self]) -> Self {
        match answers {
            [first, rest @ ..] if rest.iter().all(|answer| answer == first) => *first,
            _ => Self::Maybe,
        }
    }

    pub fn maybe_if(is_possible: bool) -> Self {
        if is_possible { Self::Maybe } else { Self::No }
    }
}

impl std::ops::Not for Match {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

impl From<bool> for Match {
    fn from(is_match: bool) -> Self {
        if is_match { Self::Yes } else { Self::No }
    }
}

/// Why a pattern is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    pub flaw: Flaw,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It is not a pattern of its kind.
    Malformed,
    /// A `*` that does not mean what it seems to.
    MisplacedWildcard,
    /// It is well formed, and no call could match it.
    Dead,
}

impl Flaw {
    fn refuse<T>(self, message: impl Into<String>, help: impl Into<String>) -> Result<T, PatternError> {
        Err(PatternError { flaw: self, message: message.into(), help: help.into() })
    }
}

/// The longest pattern of any kind, in bytes. Matching costs its length times the subject's.
pub const MAX_LENGTH: usize = 4096;

fn validate_text(pattern: &str) -> Result<(), PatternError> {
    if pattern.trim().is_empty() {
        Flaw::Malformed.refuse("the pattern is empty", "write what it should match, or remove it")
    } else if pattern.len() > MAX_LENGTH {
        Flaw::Malformed.refuse(format!("the pattern is longer than {MAX_LENGTH} bytes"), "split it into several")
    } else if pattern.contains(char::is_control) {
        Flaw::Malformed.refuse("the pattern holds a control character", "write it on one line, with plain spaces")
    } else {
        Ok(())
    }
}
