//! The texts in which a regex finds a match, as a language.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::analysis::automata::Language;
use crate::analysis::calls::INPUT;

/// The most copies that a counted repetition is unrolled to.
const MAX_COPIES: u32 = 256;

/// `None` where the regex looks around, other than with `^` at its start and `$` at its end.
pub fn texts_matching(regex: &str) -> Option<Language> {
    searching(&regex_syntax::parse(regex).ok()?)
}

fn searching(hir: &Hir) -> Option<Language> {
    let mut parts = match hir.kind() {
        HirKind::Alternation(choices) => return Some(Language::union(all(choices, searching)?)),
        HirKind::Capture(group) => return searching(&group.sub),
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
    Some(Language::sequence(before.into_iter().chain(all(parts, whole)?).chain(after)))
}

fn whole(hir: &Hir) -> Option<Language> {
    Some(match hir.kind() {
        HirKind::Empty => Language::text(""),
        HirKind::Literal(literal) => Language::text(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            Language::character(class.iter().map(|range| (range.start(), range.end())))
        }
        HirKind::Class(Class::Bytes(_)) | HirKind::Look(_) => return None,
        HirKind::Capture(group) => whole(&group.sub)?,
        HirKind::Concat(parts) => Language::sequence(all(parts, whole)?),
        HirKind::Alternation(choices) => Language::union(all(choices, whole)?),
        HirKind::Repetition(repetition) if repetition.max.unwrap_or(repetition.min) > MAX_COPIES => return None,
        HirKind::Repetition(repetition) => {
            let once = whole(&repetition.sub)?;
            let more = match repetition.max {
                None => vec![once.clone().repeated()],
                Some(max) => vec![once.clone().optional(); (max - repetition.min) as usize],
            };
            Language::sequence(std::iter::repeat_n(once, repetition.min as usize).chain(more))
        }
    })
}

fn all(parts: &[Hir], convert: fn(&Hir) -> Option<Language>) -> Option<Vec<Language>> {
    parts.iter().map(convert).collect()
}
