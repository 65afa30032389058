//! Heredocs. A body starts after the line that names it, and ends at a line that is just its delimiter.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::cursor::CONTINUATION;
use super::{Parsed, Parser, Shell, ambiguous};
use crate::shell::syntax::{Heredoc, Part};

pub struct PendingHeredoc {
    heredoc: Rc<Heredoc>,
    delimiter: String,
    strips_tabs: bool,
}

impl Parser<'_> {
    /// A heredoc whose body is still to be read.
    pub fn heredoc(&mut self, delimiter: &[Part], strips_tabs: bool) -> Parsed<Part> {
        let expands = delimiter.iter().all(|part| matches!(part, Part::Bare(_)));
        let Some(delimiter) = unquoted(delimiter) else { return ambiguous() };
        let heredoc = Rc::new(Heredoc { expands, body: OnceCell::new() });
        self.level.heredocs.push(PendingHeredoc { heredoc: heredoc.clone(), delimiter, strips_tabs });
        Ok(Part::Heredoc(heredoc))
    }

    pub fn heredoc_bodies(&mut self) -> Parsed<()> {
        for pending in mem::take(&mut self.level.heredocs) {
            let content = self.content(&pending)?;
            let parts = if pending.heredoc.expands {
                self.for_text(&content).into_expansions()?
            } else {
                vec![Part::Literal(content)]
            };
            pending.heredoc.body.get_or_init(|| parts);
        }
        Ok(())
    }

    /// Within a substitution, bash alone also ends a heredoc at a line such as `EOF)`. That is followed only
    /// where other shells find no end at all, and so run nothing.
    fn content(&mut self, pending: &PendingHeredoc) -> Parsed<String> {
        let mut content = String::new();
        let mut early_end = None;
        while !self.rest().is_empty() {
            let whole = self.heredoc_line(pending.heredoc.expands)?;
            let line = if pending.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            if [line, &whole].iter().any(|line| line.strip_suffix('\n').unwrap_or(line) == pending.delimiter) {
                return if early_end.is_some() { ambiguous() } else { Ok(content) };
            }
            if let Some(after) = line.strip_prefix(&pending.delimiter)
                && self.level.is_substitution
                && self.shell == Shell::Bash
                && early_end.is_none()
                && after.contains(')')
            {
                let is_on_one_line = self.text.get(..self.at).is_some_and(|read| read.ends_with(line));
                if !after.starts_with(')') || !is_on_one_line {
                    return ambiguous();
                }
                early_end = Some((content.len(), self.at - after.len()));
            }
            content.push_str(line);
        }
        if let Some((length, bracket)) = early_end {
            content.truncate(length);
            self.at = bracket;
        }
        Ok(content)
    }

    /// Where the body is expanded, continued lines are joined before the delimiter is looked for.
    fn heredoc_line(&mut self, joins: bool) -> Parsed<String> {
        let mut joined = String::new();
        loop {
            let line = self.take(self.rest().find('\n').map_or(usize::MAX, |end| end + 1));
            self.budget.spend(line.len())?;
            match line.strip_suffix(CONTINUATION) {
                Some(start) if joins && !ends_in_escape(start) => joined.push_str(start),
                _ => return Ok(joined + line),
            }
        }
    }
}

/// Whether `text` ends in a backslash that is not itself escaped.
fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}

/// `None` where the word is not plain text. Braces may stand for an extended glob.
fn unquoted(parts: &[Part]) -> Option<String> {
    let texts = parts.iter().map(|part| match part {
        Part::Bare(text) if text.contains('{') => None,
        Part::Bare(text) | Part::Literal(text) | Part::Decoded(text) => Some(text.clone()),
        Part::Quoted(inner) => unquoted(inner),
        _ => None,
    });
    texts.collect()
}
