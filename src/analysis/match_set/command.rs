//! The ways of writing a command that a rule is known to see through.
//!
//! Every list here is a part of what the matchers do, never more: a form that is missing can only
//! leave a rule unreported, or a difference unproven.

use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{BASH_TOOLS, IndirectCall, PLAIN};
use crate::client::Effect;
use crate::client::rules::SAFE_WRAPPERS;

pub const IN_WORD: ByteSet = PLAIN.but(b" ");

/// Run the rest of their words, for an allow as for a deny.
const INERT_WRAPPERS: [&str; 3] = ["nohup ", "time ", "command "];
const OTHER_WRAPPERS: [&str; 5] = ["sudo ", "doas ", "env ", "exec ", "setsid "];
/// It adds arguments, so only a pattern that ends in `*` is sure to match behind it.
const XARGS: &str = "xargs ";

pub struct Disguises {
    for_allow: Language,
    for_client: Language,
    for_hook: Language,
    xargs: Language,
    program_folder: Language,
    /// What may stand before and after a command in a line, for a deny.
    in_line: (Language, Language),
    /// For an ask, only pipes: the client lets an exact allow for a whole list beat an ask on a part of it.
    in_pipeline: (Language, Language),
}

/// Who matches a rule's commands, and how they are written.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub effect: Effect,
    pub is_native: bool,
    /// The text with which they all start, and a space where a word certainly ends there.
    pub head: &'a str,
    pub is_open_ended: bool,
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
            for_allow: inert.or(Language::text("nice ")).repeated(),
            for_hook: for_client.clone().or(Language::one_of(own)).repeated(),
            for_client: for_client.repeated(),
            xargs: Language::text(XARGS).optional(),
            program_folder: Language::run(IN_WORD.but(b"=")).then(Language::text("/")).optional(),
            in_line: around(&["|", "&&", "||", ";"]),
            in_pipeline: around(&["|"]),
        }
    }

    /// `commands` behind any wrappers.
    pub fn seen_through(&self, commands: Language, reading: Reading<'_>) -> Language {
        let Some((program, _)) = reading.head.split_once(' ') else { return commands };
        let mut parts = vec![match reading {
            Reading { effect: Effect::Allow | Effect::Pass, .. } if SAFE_WRAPPERS.contains(&program) => {
                return self.behind_xargs(commands, reading);
            }
            Reading { effect: Effect::Allow | Effect::Pass, .. } => return self.for_allow.clone().then(commands),
            Reading { is_native: true, .. } => self.for_client.clone(),
            Reading { is_native: false, .. } => self.for_hook.clone(),
        }];
        if reading.is_open_ended {
            parts.insert(0, self.xargs.clone());
        }
        if !program.contains(['/', '=']) {
            parts.push(self.program_folder.clone());
        }
        Language::sequence(parts.into_iter().chain([commands]))
    }

    /// The lines of several commands that a deny or an ask on `commands` stops.
    pub fn lines_with(&self, commands: Language, reading: Reading<'_>) -> Language {
        let is_native_ask = reading.is_native && reading.effect == Effect::Ask;
        let (before, after) = if is_native_ask { &self.in_pipeline } else { &self.in_line };
        let lines = Language::sequence([before.clone(), commands.and(Language::run(PLAIN)), after.clone()]);
        IndirectCall::Line.calls(&BASH_TOOLS, lines)
    }

    /// An allow looks past `xargs` or past a wrapper, and never past both. So one that spells out a wrapper
    /// grants more than one on the command behind it does.
    pub fn behind_xargs(&self, commands: Language, reading: Reading<'_>) -> Language {
        let program = reading.head.split(' ').next().unwrap_or_default();
        if !reading.effect.restricts() && reading.is_open_ended && SAFE_WRAPPERS.contains(&program) {
            self.xargs.clone().then(commands)
        } else {
            commands
        }
    }
}

/// `commands`, alone or with more words. Examples have more.
pub fn with_any_tail(commands: Language, bytes: ByteSet) -> Language {
    commands.then(Language::text(" ").then(Language::run(bytes)).or(Language::text("")))
}
