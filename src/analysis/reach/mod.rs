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
use super::calls::{self, Aside, INPUT, SEPARATOR};
use crate::client::Place;
use crate::shell;
use command::Disguises;
pub use native::Listed;

#[derive(Clone)]
pub struct Reach {
    /// The calls that the rule names.
    pub direct: Language,
    /// Its effect elsewhere: on other shells, on operands, on respellings that only the hook sees through.
    pub indirect: Language,
    /// Holds both, and the disguises that the rule is known to see through.
    pub certain: Language,
    /// For a rule on editing a path, the Read calls on it. An allow grants them, unless a deny or an ask
    /// on editing has them too.
    pub implied_read: Option<Language>,
}

impl Reach {
    fn new(direct: Language, indirect: Language) -> Self {
        Self { certain: direct.clone().or(indirect.clone()), direct, indirect, implied_read: None }
    }

    pub fn only(direct: Language) -> Self {
        Self { certain: direct.clone(), direct, indirect: Language::nothing(), implied_read: None }
    }

    fn nothing() -> Self {
        Self::only(Language::nothing())
    }

    /// Every call to the tools that the globs name.
    fn of_tools(globs: &[&str]) -> Self {
        let names = Language::union(globs.iter().map(|glob| glob::starred(glob, calls::NAME)));
        let followed_by = |inputs| Language::sequence([names.clone(), Language::text(SEPARATOR), inputs]);
        let certain = followed_by(Language::anything());
        let indirect = Aside::Respelt.calls(Language::some(calls::PLAIN)).and(certain.clone());
        Self { direct: followed_by(Language::run(INPUT)), indirect, certain, implied_read: None }
    }

    /// The calls that get a profile's default when no rule matches. Inert commands and operands never do.
    pub fn of_default() -> Self {
        let inert = command::with_any_tail(Language::one_of(shell::INERT), INPUT);
        let commands = Language::run(INPUT).without(inert);
        let other_tools = Language::some(calls::NAME).without(Language::one_of(calls::SHELLS));
        let others = Language::sequence([other_tools, Language::text(SEPARATOR), Language::run(INPUT)]);
        let direct = calls::calls(&calls::SHELLS, commands).or(others);
        Self { certain: direct.clone().or(Aside::Respelt.calls(Language::anything())), ..Self::only(direct) }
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
        }
    }

    fn without(self, calls: &Language) -> Self {
        Self {
            direct: self.direct.without(calls.clone()),
            indirect: self.indirect.without(calls.clone()),
            certain: self.certain.without(calls.clone()),
            implied_read: self.implied_read,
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
    pub const EXAMPLE: Self = Self { project: Place::EXAMPLE_PROJECT, home: Place::EXAMPLE_HOME };
}

/// Turns native rules and policy targets into their [`Reach`].
pub struct Translator {
    roots: Roots,
    disguises: Disguises,
    options: arguments::GlobalOptions,
    paths: glob::Paths,
}

impl Translator {
    /// `wrappers` are the profile's own.
    pub fn new(roots: Roots, wrappers: &[String]) -> Self {
        Self { roots, disguises: Disguises::new(wrappers), options: Default::default(), paths: glob::Paths::new() }
    }
}
