//! One simple command, as the text and the words that the client sees.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use super::Access;
use crate::shell::syntax::{Flow, Part, Redirect, Simple, Word};

#[derive(Debug, Default)]
pub struct Command<'a> {
    /// As written, less the redirections at its end.
    pub text: Cow<'a, str>,
    /// Within `text`. Leading assignments are words too.
    pub(super) words: Vec<Range<usize>>,
    /// The files that it is redirected to or from, as written.
    pub(super) redirections: Vec<(Access, String)>,
    /// The `&&`, `||`, `|` or `|&` before it, if any.
    pub(super) operator: Option<&'a str>,
}

impl<'a> Command<'a> {
    /// `keyword` is the `time` before it, with its blanks, or nothing.
    pub(super) fn of(simple: &Simple, keyword: &str) -> Self {
        let words = simple.assignments.iter().chain(&simple.words);
        let text = simple.written.get(..visible_end(simple) - simple.start).unwrap_or_default();
        let mut command = Self::split(keyword.replace("\\\n", ""));
        if text.contains("\\\n") {
            command = Self::from_words(command.words().into_iter().chain(words.map(|word| word.written.as_str())));
        } else {
            let in_text = |offset| offset - simple.start + command.text.len();
            let spans: Vec<_> = words.map(Word::span).map(|span| in_text(span.start)..in_text(span.end)).collect();
            command.words.extend(spans);
            command.text.to_mut().push_str(text);
        }
        command.redirections = simple.redirects.iter().filter_map(redirected_file).collect();
        command
    }

    /// `text`, taking every space or tab to end a word.
    pub fn split(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        let mut start = 0;
        let ends = memchr::memchr2_iter(b' ', b'\t', text.as_bytes()).chain([text.len()]);
        let words = ends.map(|end| mem::replace(&mut start, end + 1)..end).filter(|word| !word.is_empty()).collect();
        Self { text, words, ..Self::default() }
    }

    /// These words, as written, with one space between them.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut text, mut ranges) = (String::new(), Vec::new());
        for word in words {
            text.push_str(if ranges.is_empty() { "" } else { " " });
            ranges.push(text.len()..text.len() + word.as_ref().len());
            text.push_str(word.as_ref());
        }
        Self { text: text.into(), words: ranges, ..Self::default() }
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(|word| self.text.get(word.clone()).unwrap_or_default()).collect()
    }

    /// The text from the start of a word on.
    pub fn text_from(&self, word: usize) -> &str {
        self.words.get(word).and_then(|word| self.text.get(word.start..)).unwrap_or_default()
    }
}

/// The client drops the redirections after a command's last word, except a here-string.
pub(super) fn visible_end(simple: &Simple) -> usize {
    let is_here_string = |redirect: &&Redirect| {
        redirect.flow == Flow::Text && !matches!(redirect.target.first(), Some(Part::Heredoc(_)))
    };
    let last_word = simple.words.last().or(simple.assignments.last()).map(|word| word.span().end);
    let last_here_string = simple.redirects.iter().rfind(is_here_string).map(|redirect| redirect.span.end);
    last_word.max(last_here_string).unwrap_or(simple.start)
}

fn redirected_file(redirect: &Redirect) -> Option<(Access, String)> {
    let access = match redirect.flow {
        Flow::CopyOutput if redirect.written_target.parse::<u32>().is_ok() => return None,
        Flow::Write | Flow::Append | Flow::CopyOutput => Access::Edit,
        Flow::Read => Access::Read,
        Flow::ReadWrite | Flow::CopyInput | Flow::Text => return None,
    };
    Some((access, redirect.written_target.clone()))
}

/// A word less its quotes and escapes. Nothing is expanded.
pub fn unquote(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'\\')) {
        return word.into();
    }
    shlex::split(word).map_or_else(|| word.replace(['"', '\''], ""), |parts| parts.join(" ")).into()
}
