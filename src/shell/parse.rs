//! The one way into the shell parser.

use shuck_ast::File;
use shuck_parser::parser::Parser;

/// Why a line, or a part of it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Limit(&'static str),
}

/// The most `time`, `coproc` and `!` words in a row. The parser recurses on each, with no limit of its own.
const MAX_PREFIX_WORDS: usize = 64;

pub fn parse(line: &str) -> Result<File, Unreadable> {
    let mut run = 0;
    for word in line.split_ascii_whitespace() {
        run = if matches!(word, "time" | "coproc" | "!" | "-p" | "--" | "\\") { run + 1 } else { 0 };
        if run > MAX_PREFIX_WORDS {
            return Err(Unreadable::Limit("the line is nested too deeply"));
        }
    }
    let parsed = Parser::new(line).parse();
    if parsed.is_err() {
        return Err(Unreadable::Syntax(parsed.strict_error().to_string()));
    }
    Ok(parsed.file)
}
