//! Where braces do not balance, the indentation shows which one is missing or spare.

use std::sync::Arc;

use super::tokens::Kind;
use super::words::Word;
use crate::source::{Diagnostic, Source};

/// How far a guess looks ahead, in words.
const LOOKAHEAD: usize = 2_000;

struct OpenBlock {
    brace: Word,
    /// The words up to and with the brace.
    position: usize,
}

/// `words` with every brace matched, and a finding for each that was not.
pub fn balance(source: &Arc<Source>, words: Vec<Word>, findings: &mut Vec<Diagnostic>) -> Vec<Word> {
    let (unclosed, mut spare) = unmatched(&words);
    if unclosed.is_empty() && spare == 0 {
        return words;
    }
    let text = |word: &Word| &source.text[word.range.clone()];
    let is_explained =
        words.iter().any(|word| word.is_doubtful && text(word).len() > 1 && text(word).contains(['{', '}']));
    let mut report = |word: &Word, message: &str, help: &str| {
        if !is_explained && !word.is_doubtful {
            findings.push(Diagnostic::syntax(source.span(word.range.clone()), message, help));
        }
    };
    let (mut balanced, mut open, mut closed) = (Vec::<Word>::new(), Vec::<OpenBlock>::new(), 0);
    for position in 0..=words.len() {
        let (word, ahead) = (words.get(position), words.get(position + 1..).unwrap_or_default());
        let Some(previous) = words.get(position.saturating_sub(1)) else { break };
        let supplied = |kind| Word { kind, range: previous.range.end..previous.range.end, ..previous.clone() };
        let ends_line = word.is_none_or(|word| word.kind == Kind::Newline);
        while ends_line
            && (word.is_none() || closed < unclosed.partition_point(|&brace| brace < position))
            && let Some(block) = open.pop_if(|block| block.ends_before(&words, ahead))
        {
            report(&block.brace, "this block is never closed", "add the missing `}`, here or in a block inside it");
            balanced.push(supplied(Kind::CloseBrace));
            closed += 1;
        }
        let Some(word) = word else { break };
        let follows_value = position > 0 && matches!(previous.kind, Kind::Bare | Kind::Quoted | Kind::Unclosed);
        match word.kind {
            Kind::OpenBrace => open.push(OpenBlock { brace: word.clone(), position: position + 1 }),
            Kind::Newline if spare > 0 && follows_value && is_body(word.indent, ahead) => {
                report(previous, "the block below has no `{`", "add it at the end of this line");
                balanced.push(supplied(Kind::OpenBrace));
                open.push(OpenBlock { brace: supplied(Kind::OpenBrace), position });
                spare -= 1;
            }
            Kind::CloseBrace if open.last().is_none_or(|block| spare > 0 && block.goes_on(word, ahead)) => {
                report(word, "this `}` closes no block", "remove it, or add the missing `{`");
                // The missing `{` may belong anywhere since the line's last brace.
                let is_loose = |word: &&mut Word| {
                    !word.is_doubtful && !matches!(word.kind, Kind::Newline | Kind::OpenBrace | Kind::CloseBrace)
                };
                balanced.iter_mut().rev().take_while(is_loose).for_each(|word| word.is_doubtful = true);
                spare = spare.saturating_sub(1);
                continue;
            }
            Kind::CloseBrace => drop(open.pop()),
            _ => {}
        }
        balanced.push(word.clone());
    }
    balanced
}

/// The position of each `{` that is left open, and how many `}` close nothing.
fn unmatched(words: &[Word]) -> (Vec<usize>, usize) {
    let (mut open, mut spare) = (Vec::new(), 0);
    for (position, word) in words.iter().enumerate() {
        match word.kind {
            Kind::OpenBrace => open.push(position),
            Kind::CloseBrace => spare += usize::from(open.pop().is_none()),
            _ => {}
        }
    }
    (open, spare)
}

/// Whether `lines` start with lines that are indented past `indent`, and then a `}` that is not.
fn is_body(indent: usize, lines: &[Word]) -> bool {
    let end = lines.iter().take(LOOKAHEAD).position(|word| word.indent <= indent);
    end.is_some_and(|end| end > 0 && lines[end].kind == Kind::CloseBrace && lines[end].indent == indent)
}

impl OpenBlock {
    /// Whether the line that starts `ahead` stands outside this block.
    fn ends_before(&self, words: &[Word], ahead: &[Word]) -> bool {
        let Some(next) = ahead.first() else { return true };
        if next.indent != self.brace.indent || next.kind == Kind::CloseBrace {
            return next.indent < self.brace.indent;
        }
        // A block that is not indented says less. It is taken to end where the next one starts.
        let is_flat = matches!(&words[self.position..], [end, first, ..] if end.kind == Kind::Newline && first.indent == next.indent);
        !is_flat || ahead.iter().take_while(|word| word.kind != Kind::Newline).any(|word| word.kind == Kind::OpenBrace)
    }

    /// Whether the line after `closing` is still part of this block.
    fn goes_on(&self, closing: &Word, ahead: &[Word]) -> bool {
        let [Word { kind: Kind::Newline, .. }, next, ..] = ahead else { return false };
        let is_real_end = next.kind == Kind::CloseBrace && next.indent == self.brace.indent;
        closing.indent > self.brace.indent && (next.indent > self.brace.indent || is_real_end)
    }
}
