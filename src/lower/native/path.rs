//! `read` and `edit` as `Read(…)` and `Edit(…)` rules.

use std::collections::BTreeSet;

use super::Lowered;
use crate::client::rules::spell;
use crate::pattern::path::{self, Anchor, Glyph};

/// The most rules spent on going round one target's exceptions.
const MAX_DETOURS: usize = 12;

pub fn lower(tool: &str, pattern: &str, exceptions: &[&str], has_drives: bool) -> Lowered {
    let Ok(alternatives) = path::expand_braces(pattern) else { return Lowered::NOTHING };
    let exceptions: Vec<String> =
        exceptions.iter().flat_map(|exception| path::expand_braces(exception).unwrap_or_default()).collect();
    Lowered::union(alternatives.iter().map(|alternative| {
        let target = path::parse(alternative);
        let start = match target.anchor {
            Anchor::Root => "//".into(),
            Anchor::Home => "~/".into(),
            // In managed settings one slash is the project; `./x` would match at any depth.
            Anchor::Project => "/".into(),
            Anchor::Anywhere => "//**/".into(),
            Anchor::Drive(letter) if has_drives => format!("//{}/", letter.to_ascii_lowercase()),
            Anchor::Drive(_) => return Lowered::whole(Vec::new()),
        };
        let mut lowered = globs(target, &exceptions);
        let spelt = |glob: &String| {
            spell::rule(tool, &format!("{start}{}", glob.replace(":*", "[:]*")).replace("/**/**", "/**"))
        };
        lowered.rules = lowered.rules.iter().map(spelt).collect();
        lowered
    }))
}

/// What follows the anchor in each native rule.
fn globs(target: path::PathPattern<'_>, exceptions: &[String]) -> Lowered {
    let is_negated = |glyph: &Glyph| matches!(glyph, Glyph::Class { is_negated: true, .. });
    // The client reads `[!a]` as `[a]`.
    if path::segments(target.glob).filter_map(path::glyphs).flatten().any(|glyph| is_negated(&glyph)) {
        return Lowered::NOTHING;
    }
    let glob = path::segments(target.glob).collect::<Vec<_>>().join("/");
    let touching: Vec<_> = exceptions
        .iter()
        .map(|exception| path::parse(exception))
        .filter(|exception| may_meet(target, *exception))
        .collect();
    match (touching.is_empty(), glob.is_empty()) {
        (true, true) => Lowered::whole(vec!["**".into()]),
        (true, false) => Lowered::whole(vec![glob]),
        (false, _) => Lowered::part(detours(target.anchor, &glob, &touching).unwrap_or_default()),
    }
}

fn may_meet(target: path::PathPattern<'_>, exception: path::PathPattern<'_>) -> bool {
    if target.anchor != exception.anchor || target.anchor == Anchor::Anywhere {
        return true;
    }
    let is_literal = |segment: &&str| !segment.contains(['*', '?', '[']);
    let pairs =
        path::segments(target.glob).take_while(is_literal).zip(path::segments(exception.glob).take_while(is_literal));
    pairs.into_iter().all(|(ours, theirs)| ours.to_lowercase() == theirs.to_lowercase())
}

/// For a target that is a literal stem and then anything, the names that leave every exception's
/// spelling at some letter: `.env.*` less `.env.example` gives `.env.[a-df-z0-9]*`, `.env.e[a-wyz0-9]*` and so on.
fn detours(anchor: Anchor, glob: &str, exceptions: &[path::PathPattern<'_>]) -> Option<Vec<String>> {
    let stem = match glob.trim_end_matches('*') {
        folder if folder.len() == glob.len() && !glob.is_empty() => format!("{folder}/"),
        stem => stem.to_owned(),
    };
    if stem.contains(['*', '?', '[']) {
        return None;
    }
    let lower_stem = stem.to_lowercase();
    let rest_of = |exception: &path::PathPattern<'_>| {
        let rest = exception.glob.to_lowercase().strip_prefix(&lower_stem)?.to_owned();
        // The end of a name is where its folder starts, so `dev` still leaves `devops` denied.
        let literal =
            rest.find(['*', '?', '[']).map_or_else(|| format!("{rest}/"), |wildcard| rest[..wildcard].to_owned());
        (exception.anchor == anchor && !rest.is_empty()).then_some(literal)
    };
    let rests: Vec<String> = exceptions.iter().map(rest_of).collect::<Option<_>>()?;
    let forks: BTreeSet<(usize, &str)> =
        rests.iter().flat_map(|rest| rest.char_indices().map(|(at, _)| (at, &rest[..at]))).collect();
    let detour = |&(_, fork): &(usize, &str)| {
        let taken: Vec<char> = rests.iter().filter_map(|rest| rest.strip_prefix(fork)?.chars().next()).collect();
        format!("{stem}{fork}[{}]*", class_without(&taken))
    };
    let is_outside = |(_, fork): &&(usize, &str)| !rests.iter().any(|rest| fork.starts_with(rest));
    Some(forks.iter().filter(is_outside).take(MAX_DETOURS).map(detour).collect())
}

/// The usual characters of a file name, less `taken`, as the inside of a `[…]`.
fn class_without(taken: &[char]) -> String {
    let mut class = String::new();
    for alphabet in ["abcdefghijklmnopqrstuvwxyz", "0123456789"] {
        for run in alphabet.split(taken) {
            class += &if run.len() > 2 { format!("{}-{}", &run[..1], &run[run.len() - 1..]) } else { run.to_owned() };
        }
    }
    class + &"._-".replace(taken, "")
}
