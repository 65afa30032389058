//! The texts in which a regex finds a match, as a language.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::analysis::automata::Language;
use crate::analysis::calls::INPUT;

/// The most copies that a counted repetition is unrolled to.
const MAX_COPIES: u32 = 256;

pub struct Texts {
    pub at_most: Language,
    /// False where the regex looks around, other than with `^` at its start and `$` at its end, or counts very far.
    pub is_exact: bool,
}

impl Texts {
    pub fn matching(regex: &str) -> Self {
        let mut texts = Self { at_most: Language::run(INPUT), is_exact: false };
        if let Ok(hir) = regex_syntax::parse(regex) {
            texts.is_exact = true;
            texts.at_most = texts.searching(&hir);
        }
        texts
    }

    fn searching(&mut self, hir: &Hir) -> Language {
        let mut parts = match hir.kind() {
            HirKind::Alternation(choices) => return Language::union(choices.iter().map(|it| self.searching(it))),
            HirKind::Capture(group) => return self.searching(&group.sub),
            HirKind::Concat(parts) => parts.as_slice(),
            _ => std::slice::from_ref(hir),
        };
        let (mut before, mut after) = (Some(Language::run(INPUT)), Some(Language::run(INPUT)));
        if let [first, rest @ ..] = parts
            && *first.kind() == HirKind::Look(Look::Start)
        {
            (before, parts) = (None, rest);
        }
        if let [rest @ .., last] = parts
            && *last.kind() == HirKind::Look(Look::End)
        {
            (after, parts) = (None, rest);
        }
        Language::sequence(before.into_iter().chain(parts.iter().map(|part| self.whole(part))).chain(after))
    }

    fn whole(&mut self, hir: &Hir) -> Language {
        match hir.kind() {
            HirKind::Empty => Language::text(""),
            HirKind::Literal(literal) => Language::text(String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                Language::character(class.iter().map(|range| (range.start(), range.end())))
            }
            HirKind::Class(Class::Bytes(class)) => {
                Language::character(class.iter().map(|range| (range.start().into(), range.end().into())))
            }
            HirKind::Look(_) => {
                self.is_exact = false;
                Language::text("")
            }
            HirKind::Capture(group) => self.whole(&group.sub),
            HirKind::Concat(parts) => Language::sequence(parts.iter().map(|part| self.whole(part))),
            HirKind::Alternation(choices) => Language::union(choices.iter().map(|choice| self.whole(choice))),
            HirKind::Repetition(repetition) if repetition.max.unwrap_or(repetition.min) > MAX_COPIES => {
                self.is_exact = false;
                self.whole(&repetition.sub).repeated()
            }
            HirKind::Repetition(repetition) => {
                let once = self.whole(&repetition.sub);
                let more = match repetition.max {
                    None => vec![once.clone().repeated()],
                    Some(max) => vec![once.clone().optional(); (max - repetition.min) as usize],
                };
                Language::sequence(std::iter::repeat_n(once, repetition.min as usize).chain(more))
            }
        }
    }
}
