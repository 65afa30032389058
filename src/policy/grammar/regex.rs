//! `regex=`, checked as the hook will compile it.

use regex_automata::nfa::thompson::NFA;

use super::parser::{Form, Parser};
use crate::decide::event::compile_regex;
use crate::policy::kdl::Element;
use crate::source::Spanned;

/// Keeps the hook's cost to compile one regex far below its deadline.
const MAX_REGEX_BYTES: usize = 1_000;
/// Bounds the time to check one file's regexes. A usual one takes a few KiB.
const MAX_AUTOMATA_BYTES: usize = 32 << 20;

const SMALLER: &str = r"use smaller counts in `{…}`, and `[A-Za-z0-9_]` for `\w`";

pub fn read(parser: &mut Parser<'_>, element: &Element, form: &Form) -> Option<Spanned<String>> {
    let regex = parser.required_text(element, "regex", form)?;
    let written = element.properties.iter().rfind(|(key, _)| key.value == "regex");
    if let Some(letter) = written.and_then(|(_, literal)| literal.escape_among(&['b', 's'])) {
        let message = format!("KDL turns `\\{letter}` into one plain character before the regex sees it");
        return parser.reject(&regex.span, message, &format!("use a raw string: #{}#", regex.span.text()));
    }
    if regex.len() > MAX_REGEX_BYTES {
        let message = format!("this regex is longer than the limit of {MAX_REGEX_BYTES} bytes");
        return parser.reject(&regex.span, message, "split it into several");
    }
    // Already reported, at the regex that went past it.
    if parser.automata_bytes > MAX_AUTOMATA_BYTES {
        return None;
    }
    let (message, help) = match compile_regex(&regex) {
        Ok(_) => {
            parser.automata_bytes += NFA::new(&regex).map_or(0, |automaton| automaton.memory_usage());
            if parser.automata_bytes <= MAX_AUTOMATA_BYTES {
                return Some(regex);
            }
            let limit = MAX_AUTOMATA_BYTES >> 20;
            (format!("this file's regexes together compile to more than the limit of {limit} MiB"), SMALLER)
        }
        Err(regex::Error::CompiledTooBig(limit)) => {
            parser.automata_bytes += limit;
            (format!("this regex compiles to more than the limit of {} MiB", limit >> 20), SMALLER)
        }
        Err(error) => {
            let report = error.to_string();
            let cause = report.rsplit("error: ").next().unwrap_or_default();
            (format!("this is not a valid regex: {cause}"), "the syntax is that of Rust's regex crate")
        }
    };
    parser.reject(&regex.span, message, help)
}
