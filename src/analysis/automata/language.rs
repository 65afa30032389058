//! A set of strings, written as an expression. Building one is cheap; no automaton exists yet.

use std::rc::Rc;

use regex_syntax::utf8::Utf8Sequences;

use super::ByteSet;

/// Stands in a [`Language::template`] where any text may go.
pub const HOLE: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Language(pub(super) Rc<Shape>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Text(String),
    Byte(ByteSet),
    /// Any number of bytes from the set.
    Run(ByteSet),
    Sequence(Vec<Language>),
    Repeat(Language),
    Union(Vec<Language>),
    Intersection(Vec<Language>),
    Complement(Language),
}

impl Language {
    pub fn nothing() -> Self {
        Self::union([])
    }

    pub fn anything() -> Self {
        Self::run(ByteSet::ALL)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Shape::Text(text.into()).into()
    }

    pub fn byte(set: ByteSet) -> Self {
        Shape::Byte(set).into()
    }

    /// Any number of bytes from `set`, none included.
    pub fn run(set: ByteSet) -> Self {
        Shape::Run(set).into()
    }

    /// One or more bytes from `set`.
    pub fn some(set: ByteSet) -> Self {
        Self::sequence([Self::byte(set), Self::run(set)])
    }

    /// One character from any of the inclusive ranges.
    pub fn character(ranges: impl IntoIterator<Item = (char, char)>) -> Self {
        let encodings = ranges.into_iter().flat_map(|(first, last)| Utf8Sequences::new(first, last));
        Self::union(encodings.map(|encoding| {
            Self::sequence(encoding.as_slice().iter().map(|bytes| Self::byte(ByteSet::range(bytes.start, bytes.end))))
        }))
    }

    /// Neighbouring texts are joined, as a longer text is a better key for an index.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for part in parts {
            match (joined.last_mut().and_then(|last| Rc::get_mut(&mut last.0)), &*part.0) {
                (Some(Shape::Text(text)), Shape::Text(more)) => text.push_str(more),
                _ => joined.push(part),
            }
        }
        Self::combined(joined, Shape::Sequence)
    }

    /// Examples come from the first choice, where they can.
    pub fn union(choices: impl IntoIterator<Item = Self>) -> Self {
        Self::combined(choices, Shape::Union)
    }

    /// Examples come from the first part, where they can.
    pub fn intersection(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::combined(parts, Shape::Intersection)
    }

    pub fn one_of<T: Into<String>>(texts: impl IntoIterator<Item = T>) -> Self {
        Self::union(texts.into_iter().map(Self::text))
    }

    pub fn then(self, next: Self) -> Self {
        Self::sequence([self, next])
    }

    pub fn or(self, other: Self) -> Self {
        Self::union([self, other])
    }

    pub fn and(self, other: Self) -> Self {
        Self::intersection([self, other])
    }

    /// A union stays one, so that an index can still file each of its choices.
    pub fn without(self, other: Self) -> Self {
        match &*self.0 {
            Shape::Union(choices) => Self::union(choices.iter().map(|choice| choice.clone().without(other.clone()))),
            _ => self.and(other.complement()),
        }
    }

    pub fn complement(self) -> Self {
        Shape::Complement(self).into()
    }

    /// Examples leave it out.
    pub fn optional(self) -> Self {
        Self::text("").or(self)
    }

    /// Any number of times, none included.
    pub fn repeated(self) -> Self {
        Shape::Repeat(self).into()
    }

    fn combined(parts: impl IntoIterator<Item = Self>, shape: fn(Vec<Self>) -> Shape) -> Self {
        match <[Self; 1]>::try_from(Vec::from_iter(parts)) {
            Ok([only]) => only,
            Err(parts) => shape(parts).into(),
        }
    }

    /// The form of a likely member, with a [`HOLE`] for each stretch of free text. It is a guess:
    /// conditions and exceptions are not consulted.
    pub fn template(&self) -> String {
        let mut template = Vec::new();
        self.sketch(&mut template);
        String::from_utf8_lossy(&template).into_owned()
    }

    fn sketch(&self, template: &mut Vec<u8>) {
        match &*self.0 {
            Shape::Text(text) => template.extend(text.bytes()),
            Shape::Byte(set) | Shape::Run(set) if set.contains(b'x') && set.contains(b'a') => {
                if template.last() != Some(&(HOLE as u8)) {
                    template.push(HOLE as u8);
                }
            }
            Shape::Byte(set) => template.extend(set.representative()),
            Shape::Sequence(parts) => parts.iter().for_each(|part| part.sketch(template)),
            Shape::Union(parts) | Shape::Intersection(parts) => {
                parts.iter().take(1).for_each(|part| part.sketch(template));
            }
            Shape::Run(_) | Shape::Repeat(_) | Shape::Complement(_) => {}
        }
    }

    /// Text with which every member ends.
    pub(super) fn ending(&self) -> &str {
        match &*self.0 {
            Shape::Text(text) => text,
            Shape::Sequence(parts) => parts.last().map_or("", Self::ending),
            Shape::Intersection(parts) => parts.first().map_or("", Self::ending),
            _ => "",
        }
    }

    /// Languages whose union is this one.
    pub(super) fn alternatives<'a>(&'a self, found: &mut Vec<&'a Self>) {
        match &*self.0 {
            Shape::Union(choices) => choices.iter().for_each(|choice| choice.alternatives(found)),
            _ => found.push(self),
        }
    }

    /// Languages whose sequence holds this one.
    pub(super) fn stretches<'a>(&'a self, found: &mut Vec<&'a Self>) {
        match &*self.0 {
            Shape::Sequence(parts) => parts.iter().for_each(|part| part.stretches(found)),
            Shape::Intersection(parts) if let Some(first) = parts.first() => first.stretches(found),
            _ => found.push(self),
        }
    }

    /// Its one member, if it is written as a text that is not empty.
    pub(super) fn as_text(&self) -> Option<&str> {
        if let Shape::Text(text) = &*self.0 { Some(text.as_str()).filter(|text| !text.is_empty()) } else { None }
    }
}

impl From<Shape> for Language {
    fn from(shape: Shape) -> Self {
        Self(Rc::new(shape))
    }
}
