//! Whether a language holds a short text, without building any automaton.
//!
//! Most questions end with a guess that one language holds and its few neighbours do not, and building
//! states for that would cost many times as much. A set of places in the text is one word of bits.

use super::Language;
use super::language::Shape;

type Places = u128;

const MAX_BYTES: usize = Places::BITS as usize - 1;

/// `None` if the text has more places than a word has bits.
pub fn holds(language: &Language, text: &str) -> Option<bool> {
    (text.len() <= MAX_BYTES).then(|| Text { bytes: text.as_bytes(), goes_on: false }.ends_with(language, 1))
}

#[derive(Clone, Copy)]
pub struct Text<'a> {
    bytes: &'a [u8],
    /// Anything may follow, and the last place stands for every place from there on.
    pub goes_on: bool,
}

impl<'a> Text<'a> {
    /// As much of `text` as fits.
    pub fn start(text: &'a str, goes_on: bool) -> Self {
        Self { bytes: &text.as_bytes()[..text.len().min(MAX_BYTES)], goes_on: goes_on || text.len() > MAX_BYTES }
    }

    /// What is left of it after each member of `front` with which it may start.
    pub fn rests_after(self, front: &Language) -> impl Iterator<Item = &'a [u8]> {
        each(self.ends(front, 1)).map(move |at| &self.bytes[at..])
    }

    /// Whether a member of `language` runs from one of `starts` to the end. It stops at the first proof.
    fn ends_with(self, language: &Language, starts: Places) -> bool {
        match &*language.0 {
            _ if starts == 0 => false,
            Shape::Union(choices) => choices.iter().any(|choice| self.ends_with(choice, starts)),
            Shape::Intersection(parts) => each(starts).any(|at| parts.iter().all(|part| self.ends_with(part, 1 << at))),
            Shape::Complement(inner) => each(starts).any(|at| !self.ends_with(inner, 1 << at)),
            Shape::Sequence(parts) if let Some((last, others)) = parts.split_last() => {
                self.ends_with(last, others.iter().fold(starts, |reached, part| self.ends(part, reached)))
            }
            _ => self.ends(language, starts) >> self.bytes.len() == 1,
        }
    }

    /// The places where a member of `language` ends that begins at one of `starts`.
    fn ends(self, language: &Language, starts: Places) -> Places {
        if starts == 0 {
            return 0;
        }
        let (text, beyond) = (self.bytes, Places::from(self.goes_on) << self.bytes.len());
        match &*language.0 {
            Shape::Text(wanted) => from_each(starts, |at| {
                match text[at..].iter().zip(wanted.as_bytes()).all(|(ours, theirs)| ours == theirs) {
                    true if at + wanted.len() <= text.len() => 1 << (at + wanted.len()),
                    true => beyond,
                    false => 0,
                }
            }),
            Shape::Byte(set) => from_each(starts, |at| {
                text.get(at).map_or(beyond, |byte| if set.contains(*byte) { 2 << at } else { 0 })
            }),
            Shape::Run(set) => {
                let (mut reached, mut pending) = (0, starts);
                while let Some(start) = each(pending).next() {
                    let length = text[start..].iter().take_while(|byte| set.contains(**byte)).count();
                    reached |= span(start, start + length);
                    pending &= !reached;
                }
                reached
            }
            Shape::Sequence(parts) => parts.iter().fold(starts, |reached, part| self.ends(part, reached)),
            Shape::Union(choices) => choices.iter().fold(0, |all, choice| all | self.ends(choice, starts)),
            Shape::Repeat(inner) => {
                let (mut reached, mut fresh) = (starts, starts);
                while fresh != 0 {
                    fresh = self.ends(inner, fresh) & !reached;
                    reached |= fresh;
                }
                reached
            }
            Shape::Intersection(parts) => from_each(starts, |at| {
                let narrow = |shared, part| if shared == 0 { 0 } else { shared & self.ends(part, 1 << at) };
                parts.iter().fold(span(at, text.len()), narrow)
            }),
            Shape::Complement(inner) => {
                beyond | from_each(starts, |at| span(at, text.len()) & !self.ends(inner, 1 << at))
            }
        }
    }
}

fn from_each(starts: Places, reached: impl Fn(usize) -> Places) -> Places {
    each(starts).fold(0, |all, start| all | reached(start))
}

fn each(places: Places) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(places), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn span(first: usize, last: usize) -> Places {
    (Places::MAX << first) & (Places::MAX >> (MAX_BYTES - last))
}

#[cfg(test)]
mod tests {
    use super::super::derivative::Automaton;
    use super::super::{ByteSet, Overlaps};
    use super::*;

    fn random(rng: &mut fastrand::Rng, depth: usize) -> Language {
        let set = [ByteSet::of(b"a"), ByteSet::of(b"ab"), ByteSet::ALL][rng.usize(..3)];
        match rng.usize(..if depth == 0 { 3 } else { 8 }) {
            0 => Language::text(["", "a", "b", "ab"][rng.usize(..4)]),
            1 => Language::byte(set),
            2 => Language::run(set),
            3 => random(rng, depth - 1).then(random(rng, depth - 1)),
            4 => random(rng, depth - 1).or(random(rng, depth - 1)),
            5 => random(rng, depth - 1).and(random(rng, depth - 1)),
            6 => random(rng, depth - 1).complement(),
            _ => random(rng, depth - 1).repeated(),
        }
    }

    #[test]
    fn it_agrees_with_the_automaton_and_with_its_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (language, mut automaton) = (random(&mut rng, 4), Automaton::new());
            let start = automaton.start(&language);
            let Ok(member) = automaton.member(start, 10_000) else { panic!("{language:?}") };
            for length in 0..6 {
                let text: String = (0..length).map(|_| rng.char('a'..='c')).collect();
                let is_held = automaton.accepts(start, &text);
                assert_eq!(holds(&language, &text), Some(is_held), "{language:?} {text}");
                assert!(!is_held || member.is_some(), "{language:?}");
            }
            let found = member.map(|member| holds(&language, &String::from_utf8(member).unwrap()));
            assert!(matches!(found, None | Some(Some(true))), "{language:?}");
        }
    }

    #[test]
    fn no_language_that_shares_a_member_is_passed_over() {
        let mut rng = fastrand::Rng::with_seed(2);
        let languages: Vec<Language> = (0..120).map(|_| random(&mut rng, 1).then(random(&mut rng, 3))).collect();
        let (overlaps, mut automaton, mut passed_over) = (Overlaps::new(languages.clone()), Automaton::new(), 0);
        for one in &languages {
            let candidates = overlaps.candidates(one);
            for (_, other) in languages.iter().enumerate().filter(|(at, _)| !candidates.contains(at)) {
                let both = automaton.start(&one.clone().and(other.clone()));
                assert!(matches!(automaton.member(both, 10_000), Ok(None)), "{one:?} {other:?}");
                passed_over += 1;
            }
        }
        assert!(passed_over > 100, "{passed_over}");
    }

    #[test]
    fn a_longer_text_is_left_to_the_automaton() {
        assert_eq!(holds(&Language::anything(), &"a".repeat(127)), Some(true));
        assert_eq!(holds(&Language::anything(), &"a".repeat(128)), None);
    }
}
