//! `read` and `edit` as `Read(…)` and `Edit(…)` rules.

use std::collections::BTreeSet;

use super::exceptions::is_meant_for_a_sibling;
use super::{Excess, Lowered, serves_windows};
use crate::client::rules::{Access, spell};
use crate::client::{Effect, Platform};
use crate::pattern::path::{self, Anchor, Glyph, PathPattern};
use crate::policy::Rule;

/// The most rules spent on going round one target's exceptions.
const MAX_DETOURS: usize = 12;
/// The client's worktrees of the project. Its rules start anew at one only while the session works in it.
const WORKTREES: &str = ".claude/worktrees";

pub fn lower(rule: &Rule, access: Access, pattern: &str, exceptions: &[&str], platform: Platform) -> Lowered {
    let Ok(alternatives) = path::expand_braces(pattern) else { return Lowered::NOTHING };
    let exceptions: Vec<String> =
        exceptions.iter().flat_map(|exception| path::expand_braces(exception).unwrap_or_default()).collect();
    let exceptions: Vec<_> = exceptions.iter().map(|exception| path::parse(exception)).collect();
    let mut lowered =
        Lowered::union(alternatives.iter().map(|it| contents(rule, path::parse(it), &exceptions, platform)));
    let (tool, excess) = match access {
        Access::Read => ("Read", Excess::ReadOperands),
        Access::Edit => ("Edit", Excess::EditedOperands),
    };
    // A mention of a file skips the hook, and only a deny on reading stops it.
    if (rule.effect, access) == (Effect::Deny, Access::Read) {
        lowered.stand_ins.clear();
    }
    for text in lowered.rules.iter_mut().chain(&mut lowered.stand_ins).chain(&mut lowered.beside_hook) {
        *text = spell::rule(tool, &text.replace(":*", "[:]*").replace("/**/**", "/**"));
    }
    if rule.effect == Effect::Deny { lowered.exceeding(excess) } else { lowered }
}

/// What stands in the parentheses of each native rule.
fn contents(rule: &Rule, target: PathPattern<'_>, exceptions: &[PathPattern<'_>], platform: Platform) -> Lowered {
    let start = match target.anchor {
        Anchor::Root => "//".into(),
        Anchor::Home => "~/".into(),
        // In managed settings one slash is the project; `./x` would match at any depth.
        Anchor::Project => "/".into(),
        Anchor::Anywhere => "//**/".into(),
        Anchor::Drive(letter) if serves_windows(platform) => format!("//{}/", letter.to_ascii_lowercase()),
        Anchor::Drive(_) => return Lowered::whole(Vec::new()),
    };
    let (for_siblings, mut ours): (Vec<_>, Vec<_>) =
        exceptions.iter().partition(|exception| is_meant_for_a_sibling(rule, target, **exception));
    if let Some(files) = files_only(target, &ours) {
        return if for_siblings.is_empty() { files } else { files.exceeding(Excess::InsideFolders) };
    }
    // What is excepted in the project is excepted in each worktree too.
    let in_worktrees = format!("./{WORKTREES}");
    let in_worktrees = path::parse(&in_worktrees);
    let spares_worktrees = ours.iter().any(|it| it.anchor == Anchor::Project && may_meet(*it, in_worktrees));
    if ours.iter().any(|exception| exception.anchor == Anchor::Project) {
        ours.push(in_worktrees);
    }
    let mut lowered = globs(target, &ours);
    let globs = lowered.rules;
    lowered.rules = globs.iter().map(|glob| format!("{start}{glob}")).collect();
    if rule.effect.restricts() && target.anchor == Anchor::Project && !spares_worktrees {
        let bounded = globs.iter().filter(|glob| glob.split('/').next() != Some("**"));
        lowered = lowered.with_stand_ins(bounded.map(|glob| format!("/{WORKTREES}/*/{glob}")).collect());
    }
    // On Windows the first name below the client's root is a drive.
    if rule.effect.restricts() && target.anchor == Anchor::Root && platform == Platform::Windows {
        let on_no_drive =
            globs.iter().filter(|glob| glob.split('/').next().is_some_and(|first| first.len() > 1 && first != "**"));
        lowered = lowered.with_beside_hook(on_no_drive.map(|glob| format!("//*/{glob}")).collect());
    }
    if for_siblings.is_empty() { lowered } else { lowered.exceeding(Excess::InsideFolders) }
}

/// For a name whose exceptions all lie inside a folder of that name, the files alone. Only a relative rule can
/// leave folders out, so this holds in the project.
fn files_only(target: PathPattern<'_>, exceptions: &[PathPattern<'_>]) -> Option<Lowered> {
    let name = target.glob;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let is_inside = |exception: &PathPattern<'_>| {
        exception.anchor == Anchor::Anywhere
            && exception.glob.split_once('/').is_some_and(|(folder, rest)| folder == name && !matches!(rest, "" | "**"))
    };
    if target.anchor != Anchor::Anywhere || !is_plain || exceptions.is_empty() || !exceptions.iter().all(is_inside) {
        return None;
    }
    Some(Lowered::part(vec![name.to_owned(), format!("!{name}/")]))
}

/// What follows the anchor in each native rule.
fn globs(target: PathPattern<'_>, exceptions: &[PathPattern<'_>]) -> Lowered {
    let is_negated = |glyph: &Glyph| matches!(glyph, Glyph::Class { is_negated: true, .. });
    // The client reads `[!a]` as `[a]`.
    if path::segments(target.glob).filter_map(path::glyphs).flatten().any(|glyph| is_negated(&glyph)) {
        return Lowered::NOTHING;
    }
    let glob = path::segments(target.glob).collect::<Vec<_>>().join("/");
    let touching: Vec<_> = exceptions.iter().copied().filter(|exception| may_meet(target, *exception)).collect();
    match (touching.is_empty(), glob.is_empty()) {
        (true, true) => Lowered::whole(vec!["**".into()]),
        (true, false) => Lowered::whole(vec![glob]),
        (false, _) => Lowered::part(detours(target.anchor, &glob, &touching).unwrap_or_default()),
    }
}

fn may_meet(target: PathPattern<'_>, exception: PathPattern<'_>) -> bool {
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
fn detours(anchor: Anchor, glob: &str, exceptions: &[PathPattern<'_>]) -> Option<Vec<String>> {
    let stem = match glob.trim_end_matches('*') {
        folder if folder.len() == glob.len() && !glob.is_empty() => format!("{folder}/"),
        stem => stem.to_owned(),
    };
    if stem.contains(['*', '?', '[']) {
        return None;
    }
    let lower_stem = stem.to_lowercase();
    let rest_of = |exception: &PathPattern<'_>| {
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
