//! Is there a string in one language that is in none of many others?

use super::derivative::{Automaton, Exhausted};
use super::{Language, short};

/// The work that one question may take. Past either limit the answer is [`Answer::CannotTell`].
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// States of the product automaton, in one search.
    pub states: usize,
    /// Languages that must be brought in together to settle the question.
    pub overlaps: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self { states: 50_000, overlaps: 300 };
}

/// Between questions, an automaton larger than this is dropped and built again as needed.
const MAX_KEPT_SIZE: usize = 400_000;
/// Each search that meets its limit halves the limit, down to this share of it. So a policy of many hard
/// rules costs little more than one.
const MAX_HALVINGS: u32 = 5;
const MAX_QUICK_STEPS: usize = 600;

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    /// A member that none of the others holds.
    Escapes(String),
    /// Proven: the languages at these positions hold every member. With none, there is no member.
    Covered(Vec<usize>),
    CannotTell,
}

/// The languages that a string must stay out of, each with a position.
pub trait Others {
    fn language(&self, position: usize) -> &Language;
    /// The first that `holds` the text. One that is passed over can cost a proof, and never makes a false one.
    fn holder(&self, text: &str, holds: &mut dyn FnMut(&Language) -> bool) -> Option<usize>;
}

pub struct NoOthers;

impl Others for NoOthers {
    fn language(&self, _: usize) -> &Language {
        unreachable!("no position was given out")
    }

    fn holder(&self, _: &str, _: &mut dyn FnMut(&Language) -> bool) -> Option<usize> {
        None
    }
}

pub struct Solver {
    automaton: Automaton,
    limits: Limits,
    halvings: u32,
}

impl Solver {
    pub fn new(limits: Limits) -> Self {
        Self { automaton: Automaton::new(), limits, halvings: 0 }
    }

    pub fn holds(&mut self, language: &Language, text: &str) -> bool {
        short::holds(language, text).unwrap_or_else(|| {
            let start = self.automaton.start(language);
            self.automaton.accepts(start, text)
        })
    }

    /// A quick test. `false` proves that the two share no member.
    pub fn may_meet(&mut self, one: &Language, other: &Language) -> bool {
        let endings_agree = one.ending().ends_with(other.ending()) || other.ending().ends_with(one.ending());
        endings_agree && {
            let (one, other) = (self.automaton.start(one), self.automaton.start(other));
            self.automaton.may_meet(one, other, &mut { MAX_QUICK_STEPS })
        }
    }

    pub fn holder(&mut self, others: &dyn Others, text: &str) -> Option<usize> {
        others.holder(text, &mut |language| self.holds(language, text))
    }

    /// Looks for a string that is in all of `within` and in none of the `others`.
    ///
    /// `guesses` are tried first. After that, each string that the search finds is either the answer
    /// or names one more language that the next search must avoid.
    pub fn escape(
        &mut self,
        within: &[&Language],
        others: &dyn Others,
        guesses: impl IntoIterator<Item = String>,
    ) -> Answer {
        if self.automaton.size() > MAX_KEPT_SIZE {
            self.automaton = Automaton::new();
        }
        let mut cover = Vec::new();
        for guess in guesses {
            if within.iter().all(|language| self.holds(language, &guess)) {
                match self.holder(others, &guess) {
                    None => return Answer::Escapes(guess),
                    Some(holder) if cover.is_empty() => cover.push(holder),
                    Some(_) => {}
                }
            }
        }
        while cover.len() <= self.limits.overlaps {
            let text = match self.search(within, others, &cover).map(|found| found.map(String::from_utf8)) {
                Ok(None) => return Answer::Covered(cover),
                Ok(Some(Ok(text))) => text,
                Ok(Some(Err(_))) | Err(Exhausted) => break,
            };
            match self.holder(others, &text) {
                None => return Answer::Escapes(text),
                Some(holder) if cover.is_empty() => cover.push(holder),
                // One broad language is a far smaller product than all those met on the way to it.
                Some(holder) => match self.search(within, others, &[holder]) {
                    Ok(None) => return Answer::Covered(vec![holder]),
                    Ok(Some(_)) => cover.push(holder),
                    Err(Exhausted) => break,
                },
            }
        }
        Answer::CannotTell
    }

    /// `cover` without the languages that the rest make needless.
    pub fn minimal(&mut self, within: &[&Language], others: &dyn Others, mut cover: Vec<usize>) -> Vec<usize> {
        for at in (0..cover.len().saturating_sub(1)).rev() {
            let left_out = cover.remove(at);
            if !matches!(self.search(within, others, &cover), Ok(None)) {
                cover.insert(at, left_out);
            }
        }
        cover.sort_unstable();
        cover
    }

    fn search(
        &mut self,
        within: &[&Language],
        others: &dyn Others,
        avoided: &[usize],
    ) -> Result<Option<Vec<u8>>, Exhausted> {
        let mut parts: Vec<_> = within.iter().map(|language| self.automaton.start(language)).collect();
        for &position in avoided {
            let start = self.automaton.start(others.language(position));
            parts.push(self.automaton.not(start));
        }
        let product = self.automaton.intersection(parts);
        let found = self.automaton.member(product, self.limits.states >> self.halvings);
        self.halvings = MAX_HALVINGS.min(self.halvings + u32::from(found.is_err()));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::super::ByteSet;
    use super::*;

    impl Others for Vec<Language> {
        fn language(&self, position: usize) -> &Language {
            &self[position]
        }

        fn holder(&self, _: &str, holds: &mut dyn FnMut(&Language) -> bool) -> Option<usize> {
            self.iter().position(holds)
        }
    }

    fn glob(pattern: &str) -> Language {
        Language::sequence(pattern.chars().map(|c| match c {
            '*' => Language::run(ByteSet::of(b"ab")),
            '?' => Language::byte(ByteSet::of(b"ab")),
            _ => Language::text(c),
        }))
    }

    fn ask(limits: Limits, focus: &str, others: &[&str]) -> Answer {
        let others: Vec<Language> = others.iter().map(|pattern| glob(pattern)).collect();
        Solver::new(limits).escape(&[&glob(focus)], &others, [])
    }

    #[test]
    fn languages_cover_together_what_none_covers_alone() {
        assert_eq!(ask(Limits::DEFAULT, "a*", &["a", "aa*", "ab*"]), Answer::Covered(vec![0, 1, 2]));
        assert_eq!(ask(Limits::DEFAULT, "a*", &["a", "aa*", "ab?*"]), Answer::Escapes("ab".into()));
    }

    #[test]
    fn past_the_state_limit_nothing_is_claimed() {
        let (focus, others) = ("*a?????", ["*aa????", "*ab????"]);
        assert!(matches!(ask(Limits { states: 1000, overlaps: 2 }, focus, &others), Answer::Covered(_)));
        assert_eq!(ask(Limits { states: 20, overlaps: 2 }, focus, &others), Answer::CannotTell);
    }

    #[test]
    fn past_the_overlap_limit_nothing_is_claimed() {
        let others = ["aa", "ab", "ba", "bb"];
        assert!(matches!(ask(Limits { states: 1000, overlaps: 4 }, "??", &others), Answer::Covered(_)));
        assert_eq!(ask(Limits { states: 1000, overlaps: 3 }, "??", &others), Answer::CannotTell);
    }
}
