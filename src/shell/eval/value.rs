//! What a variable holds, as far as that is known.

use std::rc::Rc;

use crate::pattern::{Hole, Text, TextBuf};

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    /// `None` where it is known to be unset.
    pub value: Option<Rc<Value>>,
    pub is_exported: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Value {
    Scalar(TextBuf),
    Array(Vec<TextBuf>),
}

impl Value {
    pub fn unknown() -> Self {
        Self::Scalar(Hole::Text.into())
    }

    /// One item is a scalar, as in PowerShell.
    pub fn of(items: Vec<TextBuf>) -> Self {
        match items.as_slice() {
            [item] if !item.contains(Hole::Words) => Self::Scalar(item.clone()),
            _ => Self::Array(items),
        }
    }

    pub fn elements(&self) -> &[TextBuf] {
        match self {
            Self::Scalar(text) => std::slice::from_ref(text),
            Self::Array(elements) => elements,
        }
    }

    pub fn into_elements(self) -> Vec<TextBuf> {
        match self {
            Self::Scalar(text) => vec![text],
            Self::Array(elements) => elements,
        }
    }

    /// As one word.
    pub fn joined(&self, separator: impl AsRef<Text>) -> TextBuf {
        Text::join(self.elements(), separator).replace(Hole::Words, Hole::Text)
    }

    pub fn map(&self, change: impl Fn(&Text) -> TextBuf) -> Self {
        match self {
            Self::Scalar(text) => Self::Scalar(change(text)),
            Self::Array(elements) => Self::Array(elements.iter().map(|element| change(element)).collect()),
        }
    }

    /// What it costs to handle, in the budget's units.
    pub fn size(&self) -> usize {
        self.elements().iter().map(|element| element.len() + 1).sum()
    }
}

impl Variable {
    pub fn elements(&self) -> &[TextBuf] {
        self.value.as_deref().map(Value::elements).unwrap_or_default()
    }
}

pub fn has_unknown_length(elements: &[TextBuf]) -> bool {
    elements.iter().any(|element| element.contains(Hole::Words))
}

/// Whether `text` is certainly one word that is not an option.
pub fn is_plain_word(text: &Text) -> bool {
    !text.is_empty()
        && !text.starts_with(['-', '+'])
        && !text.contains([' ', '\t', '\n'])
        && !text.contains(Hole::ARBITRARY)
}
