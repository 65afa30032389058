//! The ways of writing a command that a rule is known to see through.
//!
//! Every list here is a part of what the matchers do, never more: a form that is missing can only
//! leave a rule unreported, or a difference unproven.

use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{IndirectCall, PLAIN};
use crate::client::Effect;

pub const IN_WORD: ByteSet = PLAIN.but(b" ");

/// Run the rest of their words, for an allow as for a deny.
const INERT_WRAPPERS: [&str; 4] = ["nohup ", "time ", "nice ", "command "];
const OTHER_WRAPPERS: [&str; 6] = ["sudo ", "doas ", "env ", "exec ", "setsid ", "xargs "];

pub struct Disguises {
    for_allow: Language,
    for_client: Language,
    for_hook: Language,
    program_folder: Language,
    line_start: Language,
    /// What may stand before and after a command in a line, for a deny.
    in_line: (Language, Language),
    /// For an ask, only pipes: the client lets an exact allow for a whole list beat an ask on a part of it.
    in_pipeline: (Language, Language),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Matcher {
    Client,
    Hook,
}

impl Disguises {
    pub fn new(own_wrappers: &[String]) -> Self {
        let digits = Language::some(ByteSet::range(b'0', b'9'));
        let timeout = Language::sequence([Language::text("timeout "), digits, Language::text(" ")]);
        let inert = Language::one_of(INERT_WRAPPERS).or(timeout);
        let for_client = inert.clone().or(Language::one_of(OTHER_WRAPPERS));
        let own = own_wrappers.iter().map(|wrapper| format!("{} ", wrapper.trim()));
        let around = |operators: &[&str]| {
            let space = || Language::text(" ").optional();
            let operator = Language::sequence([space(), Language::one_of(operators.iter().copied()), space()]);
            let stage = Language::some(PLAIN);
            (stage.clone().then(operator.clone()).repeated(), operator.then(stage).repeated())
        };
        Self {
            for_allow: inert.repeated(),
            for_hook: for_client.clone().or(Language::one_of(own)).repeated(),
            for_client: for_client.repeated(),
            program_folder: Language::run(IN_WORD.but(b"=")).then(Language::text("/")).optional(),
            line_start: Language::union(
                [IndirectCall::Line, IndirectCall::Pipeline].map(|indirect| indirect.calls(Language::text(""))),
            ),
            in_line: around(&["|", "&&", "||", ";"]),
            in_pipeline: around(&["|"]),
        }
    }

    /// `commands` behind any wrappers. `head` is the text with which they all start.
    pub fn seen_through(&self, commands: Language, head: &str, effect: Effect, matcher: Matcher) -> Language {
        if !effect.restricts() {
            return self.for_allow.clone().then(commands);
        }
        let wrappers = if matcher == Matcher::Hook { &self.for_hook } else { &self.for_client };
        let names_program = head.split_once(' ').is_some_and(|(program, _)| !program.contains(['/', '=']));
        if names_program {
            Language::sequence([wrappers.clone(), self.program_folder.clone(), commands])
        } else {
            wrappers.clone().then(commands)
        }
    }

    /// The lines of several commands that a deny or an ask on `commands` stops.
    pub fn lines_with(&self, commands: Language, effect: Effect) -> Language {
        let (before, after) = if effect == Effect::Deny { &self.in_line } else { &self.in_pipeline };
        let lines = Language::sequence([before.clone(), commands.and(Language::run(PLAIN)), after.clone()]);
        self.line_start.clone().then(lines)
    }
}

/// `commands`, alone or with more words. Examples have more.
pub fn with_any_tail(commands: Language, bytes: ByteSet) -> Language {
    commands.then(Language::text(" ").then(Language::run(bytes)).or(Language::text("")))
}
