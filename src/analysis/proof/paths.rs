//! What the spelling of a path pattern says, beyond the paths that it matches.
//!
//! The hook is in doubt about a tree that may hold a rule's path, and about a path with unknown parts whose
//! letters point at the rule's own. A broader pattern does not have those doubts: `"$dir"/id_rsa` points at
//! `~/.ssh/id_rsa`, and not at `~/.ssh/**`.

use crate::analysis::clause::Clause;
use crate::client::rules::{self, Form, Segment};
use crate::pattern::path::{self, Anchor};
use crate::table::Target;

/// A target on paths, once for each choice in its braces.
pub fn alternatives(target: &Target) -> Vec<Target> {
    let expanded = |pattern: &str| path::expand_braces(pattern).unwrap_or_default().into_iter();
    match target {
        Target::Read(pattern) => expanded(pattern).map(Target::Read).collect(),
        Target::Edit(pattern) => expanded(pattern).map(Target::Edit).collect(),
        Target::Remove(pattern) => expanded(pattern).map(Target::Remove).collect(),
        _ => Vec::new(),
    }
}

/// Whether `outer` is in doubt about every path that `inner`, which has no braces, is.
pub fn shares_doubts(outer: &Target, inner: &Target) -> bool {
    alternatives(outer).iter().any(|outer| match (outer, inner) {
        (Target::Read(outer), Target::Read(inner)) | (Target::Edit(outer), Target::Edit(inner)) => {
            is_spelt_within(path::parse(outer), path::parse(inner))
        }
        (Target::Remove(outer), Target::Remove(inner)) => {
            let (outer, inner) = (path::parse(outer), path::parse(inner));
            // An unknown folder may be any that a final `**` matches, and is otherwise taken by its name.
            let is_unnamed = inner.anchor != Anchor::Anywhere
                && !inner.glob.ends_with("**")
                && !inner.glob.contains(char::is_alphanumeric);
            outer.anchor == inner.anchor && outer.glob.eq_ignore_ascii_case(inner.glob)
                || outer.anchor != Anchor::Anywhere && (outer.glob.ends_with("**") || is_unnamed)
        }
        _ => false,
    })
}

fn is_spelt_within(outer: path::PathPattern<'_>, inner: path::PathPattern<'_>) -> bool {
    let names = |glob: &str| {
        let mut names: Vec<String> = path::segments(glob).map(str::to_lowercase).collect();
        while names.pop_if(|last| last == "**").is_some() {}
        names
    };
    let (ours, theirs) = (names(outer.glob), names(inner.glob));
    let has_no_name = |rest: &[String]| rest.iter().all(|name| !name.contains(char::is_alphanumeric));
    let has_the_letters = |(ours, theirs): (&String, &String)| {
        ours == theirs || !theirs.contains('*') && ours.trim_matches('*') == theirs
    };
    match (outer.anchor, inner.anchor) {
        (Anchor::Anywhere, Anchor::Anywhere) => {
            ours.is_empty() || theirs.windows(ours.len()).any(|stretch| ours.iter().zip(stretch).all(has_the_letters))
        }
        (outer, inner) => outer == inner && theirs.strip_prefix(ours.as_slice()).is_some_and(has_no_name),
    }
}

/// Where its paths start, if it is on paths.
pub fn anchor(clause: &Clause) -> Option<Anchor> {
    match (&clause.target, clause.form()) {
        (Some(Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern)), _) => {
            Some(path::parse(pattern).anchor)
        }
        (_, Some(Form::InsideCwd)) => Some(Anchor::Project),
        (_, Some(Form::Path(_, pattern))) => Some(match pattern.anchor {
            rules::Anchor::Root if pattern.segments.first() == Some(&Segment::AnyDepth) => Anchor::Anywhere,
            rules::Anchor::Root => Anchor::Root,
            rules::Anchor::Home => Anchor::Home,
            rules::Anchor::Settings | rules::Anchor::Cwd => Anchor::Project,
        }),
        _ => None,
    }
}

/// Whether the languages show every path that `pattern` shares with `clause`. The project may lie anywhere,
/// in the home too.
pub fn are_comparable(pattern: &str, clause: &Clause) -> bool {
    let pattern = path::parse(pattern);
    match anchor(clause) {
        None | Some(Anchor::Anywhere) => true,
        Some(anchor) => pattern.anchor == Anchor::Anywhere || pattern.anchor == anchor,
    }
}
