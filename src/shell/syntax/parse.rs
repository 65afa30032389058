//! The one way into the shell parser, with guards for the inputs on which it overflows, crawls or errs.

use std::borrow::Cow;

use shuck_ast::File;
use shuck_parser::parser::Parser;

use crate::shell::budget::TOO_DEEP;

/// Why a line, or a part of it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Limit(&'static str),
}

/// The most `time`, `coproc` and `!` words in a row, and the most `${` open at once. The parser recurses on
/// the first with no limit of its own, and takes cubic time on the second.
const MAX_RUN: usize = 64;

/// Spans in the tree are offsets into `line`. Take a word's text from there.
pub fn parse(line: &str) -> Result<File, Unreadable> {
    if longest_prefix_run(line).max(deepest_parameter(line)) > MAX_RUN {
        return Err(Unreadable::Limit(TOO_DEEP));
    }
    let parsed = Parser::new(&masked(line)).parse();
    if parsed.is_ok() {
        return Ok(parsed.file);
    }
    let shuck_parser::Error::Parse { message, .. } = parsed.strict_error();
    if ["too deep", "too long", "fuel exhausted"].iter().any(|sign| message.contains(sign)) {
        return Err(Unreadable::Limit("the command is nested or chained too deeply"));
    }
    Err(Unreadable::Syntax(message))
}

/// The parser takes quadratic time on a word or a heredoc that holds thousands of `$(…)`. In a line with that
/// many, this overwrites the simple ones, for a caller that reads words again itself.
pub fn with_few_substitutions(line: &str) -> Cow<'_, str> {
    const MANY: usize = 256;
    if line.len() < MANY * "$()".len() || line.matches("$(").nth(MANY).is_none() {
        return line.into();
    }
    let is_simple = |body: &str| {
        !body.contains(['(', '\n', '\\', '#', '`', '<'])
            && !body.contains("case")
            && ['"', '\''].iter().all(|quote| body.matches(*quote).count() % 2 == 0)
    };
    let mut pieces = line.split("$(");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces
        .fold(start, |text, piece| match piece.split_once(')').filter(|(body, _)| is_simple(body)) {
            Some((body, rest)) => text + &"%".repeat(body.len() + "$()".len()) + rest,
            None => text + "$(" + piece,
        })
        .into()
}

fn longest_prefix_run(line: &str) -> usize {
    let runs = line.split_ascii_whitespace().scan(0, |run, word| {
        *run = match word.rsplit([';', '&', '|', '(', '`']).next() {
            Some("time" | "coproc") => *run + 1,
            Some("!" | "-p" | "--" | "\\") => *run + usize::from(*run > 0),
            _ => 0,
        };
        Some(*run)
    });
    runs.max().unwrap_or(0)
}

fn deepest_parameter(line: &str) -> usize {
    let bytes = line.as_bytes();
    let depths = (0..bytes.len()).scan(0usize, |depth, at| {
        match bytes.get(at..) {
            Some([b'$', b'{', ..]) => *depth += 1,
            Some([b'}', ..]) => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// The line with what misleads the parser overwritten, at the same length: it rejects `\{}`, gives control
/// characters meanings that bash does not, and after `expand_aliases` gives spans that are not in the line.
fn masked(line: &str) -> Cow<'_, str> {
    let is_odd = |c: char| c.is_ascii_control() && !matches!(c, '\n' | '\t');
    let mut text = Cow::Borrowed(line);
    if line.bytes().any(|byte| is_odd(byte.into())) {
        text = Cow::Owned(text.replace(is_odd, "_"));
    }
    for (misleading, harmless) in [("\\{}", "\\__"), ("expand_aliases", "expand_aliase_")] {
        if text.contains(misleading) {
            text = Cow::Owned(text.replace(misleading, harmless));
        }
    }
    text
}
