//! Where the cursor stands in a policy or a settings file. Only the text before it counts, so half-typed text will do.

use std::ops::Range;
use std::sync::Arc;

use crate::client::settings::ITEM;
use crate::lint::Syntax;
use crate::policy::kdl::{self, Kind};
use crate::source::{Source, Span};

pub struct Cursor {
    pub syntax: Syntax,
    /// The names of the nodes around it, less `platform` blocks. Outside a name, the last is its own node.
    /// A JSON file counts as the inside of `settings`.
    pub path: Vec<String>,
    /// The event of the `on` around it.
    pub event: Option<String>,
    pub slot: Slot,
    /// The word under it, without quotes. It may be empty.
    pub word: Span,
    pub is_quoted: bool,
}

#[derive(PartialEq, Eq)]
pub enum Slot {
    Name,
    /// A value, or in KDL the name of a property.
    Value,
    /// The value of this property.
    Property(String),
    Comment,
}

impl Cursor {
    pub fn at(source: &Arc<Source>, syntax: Syntax, offset: usize) -> Self {
        let word = source.span(offset..offset);
        let mut cursor = Self { syntax, path: Vec::new(), event: None, slot: Slot::Name, word, is_quoted: false };
        match syntax {
            Syntax::Kdl => cursor.read_kdl(&source.text, offset),
            Syntax::Json => cursor.read_json(&source.text, offset),
        }
        cursor
    }

    pub fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    fn read_kdl(&mut self, text: &str, offset: usize) {
        // The words of each node whose block is open, and of the node being written.
        let (mut blocks, mut head): (Vec<Vec<&str>>, Vec<&str>) = Default::default();
        let (mut previous, mut is_in_comment) = (Kind::Newline, false);
        for token in kdl::scan(text).into_iter().take_while(|token| token.range.start <= offset) {
            let (written, holds_cursor) = (&text[token.range.clone()], offset <= token.range.end);
            match token.kind {
                Kind::Space => continue,
                Kind::Bare | Kind::Quoted | Kind::Unclosed if holds_cursor => {
                    self.take_word(text, token.range, offset);
                    break;
                }
                _ if token.range.start == offset => break,
                Kind::LineComment | Kind::HashComment | Kind::BlockComment => {
                    is_in_comment = holds_cursor;
                    continue;
                }
                // A type annotation is no part of a name.
                Kind::Bare if previous == Kind::OpenParen => {}
                Kind::Bare | Kind::Quoted | Kind::Unclosed => head.push(written.trim_matches('"')),
                Kind::Newline if previous == Kind::Continuation => {}
                Kind::Newline | Kind::Semicolon => head.clear(),
                Kind::OpenBrace => blocks.push(std::mem::take(&mut head)),
                Kind::CloseBrace => {
                    blocks.pop();
                    head.clear();
                }
                _ => {}
            }
            previous = token.kind;
        }
        blocks.retain(|words| !matches!(words[..], ["platform", _, ..]));
        self.event = blocks.iter().find(|words| words.first() == Some(&"on")).and_then(|on| Some((*on.get(1)?).into()));
        self.path = blocks.iter().chain([&head]).filter_map(|words| Some((*words.first()?).into())).collect();
        self.slot = match head.last() {
            _ if is_in_comment => Slot::Comment,
            None => Slot::Name,
            Some(key) if previous == Kind::Equals => Slot::Property((*key).into()),
            Some(_) => Slot::Value,
        };
    }

    fn read_json(&mut self, text: &str, offset: usize) {
        // For each open list `ITEM`, and for each open object its key, once the colon is there.
        let mut keys: Vec<Option<&str>> = Vec::new();
        let (mut start, mut last_word) = (0, "");
        while start <= offset
            && let Some(first) = text[start..].chars().next()
        {
            let word_length = json_word_length(&text[start..]);
            let end = start + word_length.max(first.len_utf8());
            match (first, keys.last_mut()) {
                _ if word_length > 0 && offset <= end => {
                    self.take_word(text, start..end, offset);
                    break;
                }
                _ if start == offset => break,
                _ if word_length > 0 => last_word = text[start..end].trim_matches('"'),
                ('{', _) => keys.push(None),
                ('[', _) => keys.push(Some(ITEM)),
                ('}' | ']', _) => drop(keys.pop()),
                (':', Some(key)) => *key = Some(last_word),
                (',', Some(key)) if *key != Some(ITEM) => *key = None,
                _ => {}
            }
            start = end;
        }
        self.slot = if keys.last() == Some(&None) { Slot::Name } else { Slot::Value };
        self.path = ["settings"].into_iter().chain(keys.into_iter().flatten()).map(String::from).collect();
    }

    fn take_word(&mut self, text: &str, token: Range<usize>, offset: usize) {
        let (start, end) = match text[token.clone()].strip_prefix('"') {
            Some(rest) if rest.ends_with('"') => (token.start + 1, token.end - 1),
            // What follows the cursor in an unclosed string is most likely not part of it.
            Some(_) => (token.start + 1, offset.max(token.start + 1)),
            None => (token.start, token.end),
        };
        (self.word.start, self.word.end, self.is_quoted) = (start, end, start > token.start);
    }
}

/// The length of the string or bare word that `text` starts with. An unclosed string ends with its line.
fn json_word_length(text: &str) -> usize {
    if !text.starts_with('"') {
        return text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
    }
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' => return at + 1,
            '\n' | '\r' => return at,
            _ => {}
        }
    }
    text.len()
}
