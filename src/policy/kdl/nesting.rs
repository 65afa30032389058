//! Balance and depth of braces, checked before the parser recurses into them.

use std::sync::Arc;

use super::tokens::{Kind, Token};
use crate::source::{Code, Diagnostic, Source};

/// The parser's stack grows with each level.
pub const MAX_DEPTH: usize = 32;
/// The parser's time doubles with each `/-` inside another.
const MAX_COMMENTED_DEPTH: usize = 4;

struct Block<'t> {
    opening: &'t Token,
    /// How many `/-` enclose its contents.
    commented: usize,
}

pub fn check(source: &Arc<Source>, tokens: &[Token]) -> Result<(), Diagnostic> {
    let error =
        |token: &Token, message: String| Diagnostic::new(Code::Syntax, source.span(token.range.clone()), message);
    let mut open: Vec<Block<'_>> = Vec::new();
    // A `/-` waits for its subject across lines; one that has it ends with the node.
    let (mut waiting, mut in_commented_node) = (0, false);
    for token in tokens {
        let enclosing = open.last().map_or(0, |block| block.commented);
        match token.kind {
            Kind::Slashdash => (waiting, in_commented_node) = (waiting + 1, true),
            Kind::Newline | Kind::Semicolon if waiting == 0 => in_commented_node = false,
            Kind::Bare | Kind::Quoted => waiting = 0,
            Kind::OpenBrace => {
                open.push(Block { opening: token, commented: enclosing + usize::from(in_commented_node) });
                (waiting, in_commented_node) = (0, false);
            }
            Kind::CloseBrace if open.pop().is_none() => {
                return Err(error(token, "this `}` closes no block".into()).help("remove it, or add the missing `{`"));
            }
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Err(error(token, format!("blocks nest deeper than the limit of {MAX_DEPTH}")));
        }
        if open.last().map_or(0, |block| block.commented).max(waiting) > MAX_COMMENTED_DEPTH {
            let message = format!("`/-` comments nest deeper than the limit of {MAX_COMMENTED_DEPTH}");
            return Err(error(token, message).help("the outermost `/-` is enough"));
        }
    }
    match open.last() {
        Some(block) => Err(error(block.opening, "this block is never closed".into())
            .help("add the missing `}`, here or in a block inside it")),
        None => Ok(()),
    }
}
