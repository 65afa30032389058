//! Searching and cutting a [`Text`]. A hole is found only by a search for that hole, whatever it might hold.

use std::ops::Range;

use super::{Hole, Text, TextBuf};
use crate::pattern::search;

/// What can be looked for: a piece of text, a character, a hole, or any one of a set of characters or of holes.
pub trait Needle: Copy {
    /// Its length, if `bytes` start with it.
    fn length_at(self, bytes: &[u8]) -> Option<usize>;

    fn max_length(self) -> usize {
        size_of::<char>()
    }

    fn find(self, bytes: &[u8]) -> Option<Range<usize>> {
        (0..bytes.len()).find_map(|at| Some(at..at + self.length_at(bytes.get(at..)?)?))
    }
}

impl<F: Fn(char) -> bool + Copy> Needle for F {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        let first = match bytes.first()? {
            byte if byte.is_ascii() => char::from(*byte),
            _ => Text::from_bytes(bytes.get(..self.max_length()).unwrap_or(bytes)).known_start().chars().next()?,
        };
        self(first).then_some(first.len_utf8())
    }
}

impl Needle for char {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        (|c| c == self).length_at(bytes)
    }
}

impl<const N: usize> Needle for [char; N] {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        (|c| self.contains(&c)).length_at(bytes)
    }
}

impl Needle for Hole {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        [self].length_at(bytes)
    }
}

impl<const N: usize> Needle for [Hole; N] {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        self.contains(&Hole::from_repr(*bytes.first()?)?).then_some(1)
    }
}

impl Needle for &str {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        Text::new(self).length_at(bytes)
    }

    fn max_length(self) -> usize {
        self.len()
    }
}

impl Needle for &Text {
    fn length_at(self, bytes: &[u8]) -> Option<usize> {
        bytes.starts_with(&self.0).then_some(self.len())
    }

    fn max_length(self) -> usize {
        self.len()
    }

    /// It may come from the line and be long, so the search must be linear.
    fn find(self, bytes: &[u8]) -> Option<Range<usize>> {
        search::find(bytes, &self.0).map(|at| at..at + self.len())
    }
}

impl Text {
    fn around(&self, found: Range<usize>) -> Option<(&Self, &Self)> {
        Some((Self::from_bytes(self.0.get(..found.start)?), Self::from_bytes(self.0.get(found.end..)?)))
    }

    pub fn contains(&self, needle: impl Needle) -> bool {
        needle.find(&self.0).is_some()
    }

    /// True of an empty text too.
    pub fn has_only(&self, needle: impl Needle) -> bool {
        self.trim_start_matches(needle).is_empty()
    }

    pub fn count(&self, needle: impl Needle) -> usize {
        self.split(needle).skip(1).count()
    }

    pub fn starts_with(&self, needle: impl Needle) -> bool {
        self.strip_prefix(needle).is_some()
    }

    pub fn ends_with(&self, needle: impl Needle) -> bool {
        self.strip_suffix(needle).is_some()
    }

    pub fn strip_prefix(&self, needle: impl Needle) -> Option<&Self> {
        self.0.get(needle.length_at(&self.0)?..).map(Self::from_bytes)
    }

    pub fn strip_suffix(&self, needle: impl Needle) -> Option<&Self> {
        (self.len().saturating_sub(needle.max_length())..=self.len()).find_map(|at| {
            let (rest, end) = self.0.split_at_checked(at)?;
            (needle.length_at(end)? == end.len()).then_some(Self::from_bytes(rest))
        })
    }

    pub fn trim_start_matches(&self, needle: impl Needle) -> &Self {
        std::iter::successors(Some(self), |rest| rest.strip_prefix(needle)).last().unwrap_or(self)
    }

    pub fn trim_end_matches(&self, needle: impl Needle) -> &Self {
        std::iter::successors(Some(self), |rest| rest.strip_suffix(needle)).last().unwrap_or(self)
    }

    /// Its first character or hole, and the rest.
    pub fn split_first(&self) -> Option<(&Self, &Self)> {
        let length = (|_| true).length_at(&self.0).unwrap_or(1);
        self.around(length..length)
    }

    pub fn split_once(&self, needle: impl Needle) -> Option<(&Self, &Self)> {
        self.around(needle.find(&self.0)?)
    }

    pub fn rsplit_once(&self, needle: impl Needle) -> Option<(&Self, &Self)> {
        (0..self.len()).rev().find_map(|at| self.around(at..at + needle.length_at(self.0.get(at..)?)?))
    }

    /// What precedes the first `needle`, or all of it.
    pub fn before(&self, needle: impl Needle) -> &Self {
        self.split_once(needle).map_or(self, |(before, _)| before)
    }

    /// What follows the last `needle`, or all of it.
    pub fn after_last(&self, needle: impl Needle) -> &Self {
        self.rsplit_once(needle).map_or(self, |(_, after)| after)
    }

    /// `needle` must not be empty.
    pub fn split(&self, needle: impl Needle) -> impl Iterator<Item = &Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let Some((piece, after)) = text.split_once(needle) else { return Some(text) };
            rest = Some(after);
            Some(piece)
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Self> {
        let lines = self.strip_suffix('\n').unwrap_or(self).split('\n').skip(self.is_empty().into());
        lines.map(|line| line.strip_suffix('\r').unwrap_or(line))
    }

    pub fn replace(&self, needle: impl Needle, with: impl AsRef<Self>) -> TextBuf {
        Self::join(self.split(needle), with)
    }
}
