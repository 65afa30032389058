//! The calls that a rule matches, as languages.
//!
//! The evaluator sees through more wrappers and respellings than a language could list. So a rule has an upper
//! and a lower bound. To show that it is covered, all that it may name must be; whatever covers that sees
//! through the same disguises. To cover another rule, only the calls that it certainly matches may count.

mod arguments;
mod command;
mod glob;
mod native;
mod regex;
mod target;

use super::automata::Language;
use super::calls::{self, INPUT, IndirectCall, SEPARATOR};
use crate::client::CallContext;
use command::Disguises;
pub use native::Listed;

#[derive(Clone)]
pub struct MatchSet {
    /// The plain calls that the rule names. Examples and claims are drawn from these.
    pub direct: Language,
    /// All that it may match, with any tool, once disguises are off. Conditions and exceptions are not applied.
    pub possible: Language,
    /// What it matches for sure, with some of the disguises that it sees through.
    pub certain: Language,
    /// For a native rule on a path, the operands of commands that it applies to. `possible` leaves them out.
    pub operands: Option<Language>,
    /// For a native rule on editing a path, the reads of it. An allow grants them, unless a deny or an ask
    /// on editing has them too.
    pub implied_read: Option<Language>,
    /// Its pattern is not read in full, so `certain` is empty.
    is_vague: bool,
}

/// A pattern with more wildcards or bytes than these is not read.
const MAX_WILDCARDS: usize = 100;
const MAX_PATTERN_BYTES: usize = 1 << 15;

fn is_too_intricate(pattern: &str) -> bool {
    pattern.len() > MAX_PATTERN_BYTES || pattern.bytes().filter(|byte| b"*?[<".contains(byte)).count() > MAX_WILDCARDS
}

impl MatchSet {
    fn new(direct: Language, possible: Language, certain: Language) -> Self {
        Self { direct, possible, certain, operands: None, implied_read: None, is_vague: false }
    }

    /// For a rule that matches just `calls`, among them the `direct` ones.
    fn exactly(direct: Language, calls: Language) -> Self {
        Self::new(direct, calls.clone(), calls)
    }

    pub fn only(direct: Language) -> Self {
        Self::exactly(direct.clone(), direct)
    }

    fn nothing() -> Self {
        Self::only(Language::nothing())
    }

    /// For a rule that is not read: it may match any call.
    fn vague() -> Self {
        Self::of_tools(&["*"]).at_most()
    }

    /// For a rule that matches only some of these calls, and none for certain.
    fn at_most(self) -> Self {
        let possible = Language::union([self.possible].into_iter().chain(self.implied_read));
        Self { operands: self.operands, is_vague: true, ..Self::new(self.direct, possible, Language::nothing()) }
    }

    /// The calls among which to look for the rule's, with their disguises.
    pub fn searched(&self) -> &Language {
        if self.is_vague { &self.possible } else { &self.certain }
    }

    /// The same, and the reads that it implies.
    pub fn widest(&self) -> Language {
        Language::union([self.searched()].into_iter().chain(&self.implied_read).cloned())
    }

    pub fn with_implied_read(&self) -> Language {
        Language::union([&self.possible].into_iter().chain(&self.implied_read).cloned())
    }

    /// Every call to the tools that the globs name.
    fn of_tools(globs: &[&str]) -> Self {
        let names = Language::union(globs.iter().map(|glob| glob::starred(glob, calls::NAME)));
        let followed_by = |inputs| Language::sequence([names.clone(), Language::text(SEPARATOR), inputs]);
        // Every call is one of these, whatever operands and parameters it has besides.
        let others = [IndirectCall::Line, IndirectCall::Host].map(|kind| kind.input(Language::run(INPUT)));
        let possible = followed_by(Language::run(INPUT).or(Language::union(others)));
        Self::new(followed_by(Language::run(INPUT)), possible, followed_by(Language::anything()))
    }

    /// It has the operands and implied reads of `self`.
    fn or(self, other: Self) -> Self {
        Self {
            direct: self.direct.or(other.direct),
            possible: self.possible.or(other.possible),
            certain: self.certain.or(other.certain),
            ..self
        }
    }
}

/// Where the project and the home folder are taken to be.
#[derive(Clone, Copy)]
pub struct Roots {
    project: &'static str,
    home: &'static str,
}

impl Roots {
    /// For what must hold on every machine.
    pub const ANYWHERE: Self = Self { project: calls::SOME_PROJECT, home: calls::SOME_HOME };
    /// For tests, which speak of one imaginary machine.
    pub const EXAMPLE: Self = Self { project: CallContext::EXAMPLE_PROJECT, home: CallContext::EXAMPLE_HOME };
}

/// Turns native rules and policy targets into their [`MatchSet`].
pub struct Translator {
    roots: Roots,
    disguises: Disguises,
    options: arguments::KnownOptions,
    paths: glob::Paths,
}

impl Translator {
    /// `wrappers` are the profile's own.
    pub fn new(roots: Roots, wrappers: &[String]) -> Self {
        Self { roots, disguises: Disguises::new(wrappers), options: Default::default(), paths: glob::Paths::new() }
    }
}
