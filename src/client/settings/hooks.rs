//! Hook registrations in a settings document, and how the client reads their matchers.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::{start, syntax};
use regex_syntax::ast::ErrorKind;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::client::{events, tools};
use crate::source::{Member, Node};

/// The most memory that a matcher's automaton may take. Past it, the matcher is taken to work.
const MAX_AUTOMATON_BYTES: usize = 1 << 16;

/// One entry of an event's list: a matcher and its handlers.
pub struct Registration<'a> {
    pub event: &'a Member,
    pub entry: &'a Node,
}

pub fn registrations(settings: &Node) -> impl Iterator<Item = Registration<'_>> {
    let events = settings.get("hooks").map_or(&[][..], Node::members);
    events.iter().flat_map(|event| event.node.items().iter().map(move |entry| Registration { event, entry }))
}

impl<'a> Registration<'a> {
    pub fn handlers(&self) -> &'a [Node] {
        self.entry.get("hooks").map_or(&[], Node::items)
    }
}

/// Every handler that is asked before a tool call.
pub fn tool_gates(settings: &Value) -> impl Iterator<Item = &Value> {
    let groups = settings["hooks"][events::BEFORE_CALL].as_array().into_iter().flatten();
    groups.flat_map(|group| group["hooks"].as_array().into_iter().flatten())
}

/// A matcher as the client reads it.
pub enum Matcher<'a> {
    Everything,
    /// Whole names, compared with their letter case.
    Names(Vec<&'a str>),
    /// It matches a name in which it is found anywhere.
    Regex(Box<Search>),
    /// Not a JavaScript regular expression, so it matches nothing.
    Malformed,
    /// It uses what only JavaScript has, such as look-around, or it is too large.
    Undecided,
}

impl<'a> Matcher<'a> {
    pub fn parse(text: &'a str) -> Self {
        if matches!(text, "" | "*" | ".*") {
            return Self::Everything;
        }
        if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
            return Self::Names(text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect());
        }
        if is_malformed(text) {
            return Self::Malformed;
        }
        let limit = Some(MAX_AUTOMATON_BYTES);
        let limits = dense::Config::new().dfa_size_limit(limit).determinize_size_limit(limit);
        dense::Builder::new()
            .configure(limits.start_kind(StartKind::Unanchored).accelerate(false))
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(regex_automata::nfa::thompson::Config::new().nfa_size_limit(limit))
            .build(text)
            .map_or(Self::Undecided, |automaton| Self::Regex(Box::new(Search(automaton))))
    }
}

fn is_malformed(regex: &str) -> bool {
    let is_broken = |error: regex_syntax::ast::Error| {
        use ErrorKind::{ClassUnclosed, GroupUnclosed, GroupUnopened, RepetitionMissing};
        matches!(error.kind(), ClassUnclosed | GroupUnclosed | GroupUnopened | RepetitionMissing)
    };
    // Rust takes a doubled star and a bare flag, which JavaScript refuses.
    (regex.contains("**") && !regex.contains(['\\', '[']))
        || regex.starts_with("(?i)")
        || regex_syntax::ast::parse::Parser::new().parse(regex).is_err_and(is_broken)
}

pub struct Search(dense::DFA<Vec<u32>>);

impl Search {
    pub fn finds_in(&self, name: &str) -> bool {
        self.finds(name, b"")
    }

    /// Whether some MCP tool could have a name that it matches.
    pub fn finds_in_some_mcp_tool(&self) -> bool {
        self.finds(tools::MCP_PREFIX, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
    }

    /// Whether it is found in `prefix` followed by some text over `alphabet`.
    fn finds(&self, prefix: &str, alphabet: &[u8]) -> bool {
        let dfa = &self.0;
        let Ok(mut state) = dfa.start_state(&start::Config::new()) else { return true };
        for byte in prefix.bytes() {
            state = dfa.next_state(state, byte);
            if dfa.is_match_state(state) {
                return true;
            }
        }
        let (mut pending, mut seen) = (vec![state], FxHashSet::default());
        while let Some(state) = pending.pop() {
            if dfa.is_match_state(state) || dfa.is_match_state(dfa.next_eoi_state(state)) {
                return true;
            }
            pending.extend(alphabet.iter().map(|&byte| dfa.next_state(state, byte)).filter(|&next| seen.insert(next)));
        }
        false
    }
}

/// Every name by which a matcher can pick a built-in tool.
pub fn tool_names() -> impl Iterator<Item = &'static str> {
    tools::BUILT_IN.iter().copied().chain(tools::ALIASES.iter().map(|(alias, _)| *alias))
}
