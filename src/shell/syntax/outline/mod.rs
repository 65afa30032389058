//! The surface of a line: its commands as written, which is all that the client's rules see.

mod walk;

use std::borrow::Cow;
use std::ops::Range;

use super::parse::parse;

#[derive(Debug, Default)]
pub struct Outline<'a> {
    /// Every simple command, those in groups and substitutions included.
    pub commands: Vec<Command<'a>>,
    pub has_pipe: bool,
    /// `&&`, `||`, `;` or a newline joins two commands.
    pub has_list: bool,
    /// Subshells, braces, `&`, functions and the like.
    pub has_groups: bool,
    /// Some word is known only at run time, or the line does not parse.
    pub has_unknowns: bool,
    /// The line less a final comment.
    text: &'a str,
    /// Where `&&`, `||` and `|` stand in `text`.
    operators: Vec<Range<usize>>,
    /// Where the last word ends, if only redirections follow it.
    words_end: Option<usize>,
}

#[derive(Debug)]
pub struct Command<'a> {
    /// As written, less the redirections at its end.
    pub text: Cow<'a, str>,
    /// Within `text`. Leading assignments are words too.
    words: Vec<Range<usize>>,
    pub redirections: Vec<Redirection<'a>>,
    /// The `&&`, `||`, `|` or `|&` before it, if any.
    pub operator: Option<&'a str>,
}

#[derive(Debug)]
pub struct Redirection<'a> {
    /// As written.
    pub file: &'a str,
    pub writes: bool,
}

impl<'a> Outline<'a> {
    pub fn of(line: &'a str) -> Self {
        let mut outline = Self { text: line.trim_end(), ..Self::default() };
        if is_bare_words(line) {
            outline.commands.push(Command::split(line.trim()));
        } else if let Ok(file) = parse(line) {
            let last = file.body.stmts.last();
            let end = last.map_or(0, |last| last.terminator_span.unwrap_or(last.span).end.offset());
            walk::gather(line, &file.body, &mut outline);
            outline.text = line.get(..end).unwrap_or(line).trim_end();
            outline.words_end.take_if(|_| last.is_some_and(|last| last.terminator.is_some()));
        } else {
            outline.has_unknowns = true;
            let parts = line.split([';', '&', '|', '\n', '(', ')']).map(str::trim).filter(|part| !part.is_empty());
            outline.commands.extend(parts.map(Command::split));
        }
        outline
    }

    /// The whole line, with one space on each side of `&&`, `||` and `|`.
    pub fn whole(&self) -> String {
        self.respaced(self.text.len())
    }

    /// The same, less the redirections at its end.
    pub fn whole_without_redirections(&self) -> String {
        self.respaced(self.words_end.unwrap_or(self.text.len()))
    }

    /// The text between each two pipes, with no redirections, and a space on each side of every operator.
    pub fn stages(&self) -> Vec<String> {
        let mut stages: Vec<String> = Vec::new();
        for command in &self.commands {
            match stages.last_mut().filter(|_| command.operator != Some("|")) {
                Some(stage) => stage.extend([" ", command.operator.unwrap_or(";"), " ", &command.text]),
                None => stages.push(command.text.to_string()),
            }
        }
        if let Some(first) = stages.first_mut().filter(|_| self.text.trim_start().starts_with("! ")) {
            first.insert_str(0, "! ");
        }
        if let Some(last) = stages.last_mut().filter(|_| self.words_end.is_none() && self.text.ends_with(';')) {
            last.push_str(" ;");
        }
        stages
    }

    fn respaced(&self, end: usize) -> String {
        let cuts = self.operators.iter().flat_map(|operator| [operator.start, operator.end]).filter(|&cut| cut < end);
        let mut start = 0;
        let parts = cuts.chain([end]).filter_map(|cut| self.text.get(std::mem::replace(&mut start, cut)..cut));
        parts.map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

impl<'a> Command<'a> {
    /// `text`, taking every space or tab to end a word.
    pub fn split(text: &'a str) -> Self {
        let mut start = 0;
        let ends = memchr::memchr2_iter(b' ', b'\t', text.as_bytes()).chain([text.len()]);
        let words = ends.map(|end| std::mem::replace(&mut start, end + 1)..end).filter(|word| !word.is_empty());
        Self { text: text.into(), words: words.collect(), redirections: Vec::new(), operator: None }
    }

    /// These words, as written, with one space between them.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut text, mut ranges) = (String::new(), Vec::new());
        for word in words {
            text.push_str(if ranges.is_empty() { "" } else { " " });
            ranges.push(text.len()..text.len() + word.as_ref().len());
            text.push_str(word.as_ref());
        }
        Self { text: text.into(), words: ranges, redirections: Vec::new(), operator: None }
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(|word| self.text.get(word.clone()).unwrap_or_default()).collect()
    }

    /// The text from the start of a word on.
    pub fn text_from(&self, word: usize) -> &str {
        self.words.get(word).and_then(|word| self.text.get(word.start..)).unwrap_or_default()
    }
}

/// A word less its quotes and escapes. Nothing is expanded.
pub fn unquote(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'\\')) {
        return word.into();
    }
    shlex::split(word).map_or_else(|| word.replace(['"', '\''], ""), |parts| parts.join(" ")).into()
}

/// Most lines are one command of plain words, and need no parser.
fn is_bare_words(line: &str) -> bool {
    const KEYWORDS: [&str; 8] = ["if", "for", "while", "until", "case", "select", "coproc", "function"];
    line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-./:=@%+,~*".contains(&byte))
        && line.split_ascii_whitespace().next().is_some_and(|first| !KEYWORDS.contains(&first))
}
