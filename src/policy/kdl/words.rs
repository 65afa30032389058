//! The tokens that carry meaning, with each typo reported and replaced by what it stood for.

use std::ops::Range;
use std::sync::Arc;

use super::tokens::{self, Kind, Token};
use super::typos;
use crate::source::{Diagnostic, Source, Value};

#[derive(Clone)]
pub struct Word {
    pub kind: Kind,
    pub range: Range<usize>,
    /// Of the line that it stands on.
    pub indent: usize,
    /// The value that a typo stood for.
    pub meant: Option<Value>,
    /// A fault that has been reported may have changed how this is read.
    pub is_doubtful: bool,
}

/// Leaves out spaces, comments, and the line ends that end no node.
pub fn read(source: &Arc<Source>, findings: &mut Vec<Diagnostic>) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut indent = 0;
    for line in tokens::scan(&source.text).split_inclusive(|token| token.kind == Kind::Newline) {
        if words.last().is_none_or(|word| word.kind == Kind::Newline) {
            let margin = line.first().filter(|token| token.kind == Kind::Space);
            indent = margin.map_or(0, |space| space.range.len());
        }
        // Any quote on the line may be the one that lost its partner.
        let has_open_string = line.iter().any(|token| token.kind == Kind::Unclosed && !is_comment(source, token));
        let mut is_misread = false;
        for token in line {
            let span = source.span(token.range.clone());
            let ends_in_quote = token.kind == Kind::Bare && source.text[span.end..].starts_with('"');
            is_misread |= has_open_string && (ends_in_quote || matches!(token.kind, Kind::Quoted | Kind::Unclosed));
            let fault = match token.kind {
                Kind::Unclosed => Some(typos::unclosed(&span)),
                _ => typos::forbidden_character(&span),
            };
            let is_doubtful = is_misread || fault.is_some();
            let mut word = Word { kind: token.kind, range: token.range.clone(), indent, meant: None, is_doubtful };
            findings.extend(fault);
            if !is_doubtful && let Some(slip) = typos::find(token.kind, &span) {
                findings.push(slip.diagnostic);
                let Some(meant) = slip.meant else { continue };
                word.meant = Some(meant);
            }
            match (words.last().map(|word| word.kind), token.kind) {
                (_, Kind::Space | Kind::LineComment | Kind::HashComment)
                | (Some(Kind::Slashdash | Kind::Newline), Kind::Newline) => {}
                _ if is_comment(source, token) => {}
                (Some(Kind::Continuation), Kind::Newline) => drop(words.pop()),
                _ => words.push(word),
            }
        }
    }
    words.pop_if(|word| word.kind == Kind::Continuation);
    words
}

fn is_comment(source: &Source, token: &Token) -> bool {
    source.text[token.range.clone()].starts_with("/*")
}
