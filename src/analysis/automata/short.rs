//! Whether a language holds a short text, without building any automaton.
//!
//! Most questions end with a guess that one language holds and its few neighbours do not, and building
//! states for that would cost many times as much. A set of places in the text is one word of bits.

use super::Language;
use super::language::Shape;

type Places = u128;

/// `None` if the text has more places than a word has bits.
pub fn holds(language: &Language, text: &str) -> Option<bool> {
    (text.len() < Places::BITS as usize).then(|| ends(language, text.as_bytes(), 1) >> text.len() == 1)
}

/// The places where a member of `language` ends that begins at one of `starts`.
fn ends(language: &Language, text: &[u8], starts: Places) -> Places {
    if starts == 0 {
        return 0;
    }
    let from_each = |reached: &dyn Fn(usize) -> Places| each(starts).fold(0, |all, start| all | reached(start));
    match &*language.0 {
        Shape::Text(wanted) => {
            from_each(&|at| if text[at..].starts_with(wanted.as_bytes()) { 1 << (at + wanted.len()) } else { 0 })
        }
        Shape::Byte(set) => {
            from_each(&|at| if text.get(at).is_some_and(|byte| set.contains(*byte)) { 2 << at } else { 0 })
        }
        Shape::Run(set) => {
            let (mut reached, mut pending) = (0, starts);
            while let Some(start) = each(pending).next() {
                let length = text[start..].iter().take_while(|byte| set.contains(**byte)).count();
                reached |= span(start, start + length);
                pending &= !reached;
            }
            reached
        }
        Shape::Sequence(parts) => parts.iter().fold(starts, |reached, part| ends(part, text, reached)),
        Shape::Union(choices) => choices.iter().fold(0, |all, choice| all | ends(choice, text, starts)),
        Shape::Repeat(inner) => {
            let (mut reached, mut fresh) = (starts, starts);
            while fresh != 0 {
                fresh = ends(inner, text, fresh) & !reached;
                reached |= fresh;
            }
            reached
        }
        Shape::Intersection(parts) => from_each(&|at| {
            let narrow = |shared, part| if shared == 0 { 0 } else { shared & ends(part, text, 1 << at) };
            parts.iter().fold(span(at, text.len()), narrow)
        }),
        Shape::Complement(inner) => from_each(&|at| span(at, text.len()) & !ends(inner, text, 1 << at)),
    }
}

fn each(places: Places) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(places), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn span(first: usize, last: usize) -> Places {
    (Places::MAX << first) & (Places::MAX >> (Places::BITS as usize - 1 - last))
}

#[cfg(test)]
mod tests {
    use super::super::ByteSet;
    use super::super::derivative::Automaton;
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
    fn a_longer_text_is_left_to_the_automaton() {
        assert_eq!(holds(&Language::anything(), &"a".repeat(127)), Some(true));
        assert_eq!(holds(&Language::anything(), &"a".repeat(128)), None);
    }
}
