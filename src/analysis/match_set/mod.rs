//! The calls that a rule matches, as languages.
//!
//! A deny also matches its commands behind wrappers and program paths, in more ways than a language
//! could list. So a rule has two sizes. To show that it is covered, its own calls are enough, since
//! whatever covers them sees through the same disguises. To cover another, only the calls that it
//! certainly matches may count.

mod arguments;
mod command;
mod glob;
mod native;
mod target;

use super::automata::Language;
use super::calls::{self, INPUT, IndirectCall, SEPARATOR};
use crate::client::CallContext;
use crate::shell;
use command::Disguises;
pub use native::Listed;

#[derive(Clone)]
pub struct MatchSet {
    /// The calls that the rule names.
    pub direct: Language,
    /// Its effect elsewhere: on other shells, on operands, on respellings that only the hook sees through.
    pub indirect: Language,
    /// Holds both, and the disguises that the rule is known to see through.
    pub certain: Language,
    /// For a rule on editing a path, the Read calls on it. An allow grants them, unless a deny or an ask
    /// on editing has them too.
    pub implied_read: Option<Language>,
    /// The rule may match fewer calls than `direct` and `indirect` hold.
    is_bound: bool,
}

/// A pattern with more wildcards or bytes than these is not read.
const MAX_WILDCARDS: usize = 100;
const MAX_PATTERN_BYTES: usize = 1 << 15;

fn is_too_intricate(pattern: &str) -> bool {
    pattern.len() > MAX_PATTERN_BYTES || pattern.bytes().filter(|byte| b"*?[<".contains(byte)).count() > MAX_WILDCARDS
}

impl MatchSet {
    fn new(direct: Language, indirect: Language) -> Self {
        Self::with_certain(direct.clone(), indirect.clone(), direct.or(indirect))
    }

    fn with_certain(direct: Language, indirect: Language, certain: Language) -> Self {
        Self { direct, indirect, certain, implied_read: None, is_bound: false }
    }

    pub fn only(direct: Language) -> Self {
        Self::with_certain(direct.clone(), Language::nothing(), direct)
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
        let own = self.own().or(self.implied_read.unwrap_or_else(Language::nothing));
        Self { is_bound: true, ..Self::with_certain(own, Language::nothing(), Language::nothing()) }
    }

    /// The calls among which to look for the rule's: those that it certainly matches, where they are known.
    pub fn widest(&self) -> Language {
        if self.is_bound { self.own() } else { self.certain.clone() }
    }

    /// Every call to the tools that the globs name.
    fn of_tools(globs: &[&str]) -> Self {
        let names = Language::union(globs.iter().map(|glob| glob::starred(glob, calls::NAME)));
        let followed_by = |inputs| Language::sequence([names.clone(), Language::text(SEPARATOR), inputs]);
        let certain = followed_by(Language::anything());
        let indirect = IndirectCall::Respelt.calls(Language::some(calls::PLAIN)).and(certain.clone());
        Self::with_certain(followed_by(Language::run(INPUT)), indirect, certain)
    }

    /// The calls that get a profile's default when no rule matches. Inert commands and operands never do.
    pub fn of_default() -> Self {
        let inert = command::with_any_tail(Language::one_of(shell::INERT), INPUT);
        let commands = Language::run(INPUT).without(inert);
        let other_tools = Language::some(calls::NAME).without(Language::one_of(calls::SHELLS));
        let others = Language::sequence([other_tools, Language::text(SEPARATOR), Language::run(INPUT)]);
        let direct = calls::calls(&calls::SHELLS, commands).or(others);
        Self { certain: direct.clone().or(IndirectCall::Respelt.calls(Language::anything())), ..Self::only(direct) }
    }

    pub fn with_implied_read(self) -> Self {
        match self.implied_read.clone() {
            Some(reads) => self.or(Self::only(reads)),
            None => self,
        }
    }

    /// The direct and the indirect calls.
    pub fn own(&self) -> Language {
        self.direct.clone().or(self.indirect.clone())
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            direct: self.direct.or(other.direct),
            indirect: self.indirect.or(other.indirect),
            certain: self.certain.or(other.certain),
            implied_read: self.implied_read,
            is_bound: self.is_bound || other.is_bound,
        }
    }

    fn without(self, calls: &Language) -> Self {
        Self {
            direct: self.direct.without(calls.clone()),
            indirect: self.indirect.without(calls.clone()),
            certain: self.certain.without(calls.clone()),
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
