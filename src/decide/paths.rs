//! Paths against `read` and `edit` patterns: homes, the project and its worktrees, drives and symlinks.

use std::cell::OnceCell;
use std::iter::successors;

use unicode_normalization::UnicodeNormalization;

use super::location::{Location, has_drive};
use crate::client::CallContext;
use crate::pattern::path::{self, Anchor, PathPattern};
use crate::pattern::{Hole, Match, Text, TextBuf, drive};
use crate::shell::{Access, FileAccess};

/// Where homes usually are, for a PEP that does not know the user's.
const USUAL_HOMES: [&str; 7] = ["home/*", "users/*", "root", "var/root", "var/home/*", "?:/users/*", WSL_HOMES];
/// Where Windows keeps its homes, as WSL sees them.
const WSL_HOMES: &str = "mnt/?/users/*";
/// The homes on the other side of WSL. The last is `/home` in a command that Windows gives to `wsl`.
const HOMES_ACROSS_WSL: [&str; 6] =
    [WSL_HOMES, "wsl$/*/home/*", "wsl$/*/root", "wsl.localhost/*/home/*", "wsl.localhost/*/root", "?:/home/*"];

/// The folders that anchors stand for. Each is worked out when a rule first needs it.
pub struct Roots<'c, 'p> {
    context: &'c CallContext<'p>,
    /// Each as a glob.
    homes: OnceCell<Vec<String>>,
    project: OnceCell<Vec<Location>>,
    worktrees: OnceCell<Vec<Location>>,
}

/// An anchored pattern whose fixed start passes through a symlink, as `~/.aws/**` does into a folder of dotfiles.
pub struct LinkedPattern {
    near: Location,
    far: Location,
    /// The whole pattern, from the root, as it reads at the far end.
    glob: String,
}

impl Location {
    /// How a deny or an ask sees it.
    pub fn is_restricted_by(&self, pattern: PathPattern<'_>, file: &FileAccess, roots: &Roots<'_, '_>) -> Match {
        let found = self.matches(pattern, if file.is_tree { Reading::Tree } else { Reading::File }, roots);
        match file.access {
            // Listing a folder is harmless, unless it certainly is the one that is governed.
            Access::Look if found == Match::Maybe => Match::No,
            _ if file.is_certain && (!file.after_failed_cd || pattern.anchor == Anchor::Anywhere) => found,
            _ => found.min(Match::Maybe),
        }
    }

    /// How a `remove` pattern sees it.
    pub fn is_removed_by(&self, pattern: PathPattern<'_>, tree: &FileAccess, roots: &Roots<'_, '_>) -> Match {
        let found = self.matches(pattern, Reading::Removal, roots);
        if tree.is_certain && !tree.after_failed_cd { found } else { found.min(Match::Maybe) }
    }

    /// How an exception sees it.
    pub fn is_excepted_by(&self, pattern: PathPattern<'_>, roots: &Roots<'_, '_>) -> bool {
        self.matches(pattern, Reading::Exception, roots) == Match::Yes
    }

    /// How an allow sees it.
    pub fn is_within(&self, pattern: PathPattern<'_>, roots: &Roots<'_, '_>) -> bool {
        self.matches(pattern, Reading::Grant, roots) == Match::Yes
    }

    fn matches(&self, pattern: PathPattern<'_>, reading: Reading, roots: &Roots<'_, '_>) -> Match {
        let composed: String;
        let mut pattern = pattern;
        if !pattern.glob.is_ascii() {
            composed = pattern.glob.nfc().collect();
            pattern.glob = &composed;
        }
        Match::any(
            [self].into_iter().chain(&self.other_names).map(|name| name.matches_as_spelt(pattern, reading, roots)),
        )
    }

    /// A quick test of its first name against those of [`HOMES_ACROSS_WSL`].
    fn may_be_across_wsl(&self) -> bool {
        self.segments.first().is_some_and(|first| first == "mnt" || first.starts_with("wsl") || first.ends_with(':'))
    }

    fn matches_as_spelt(&self, pattern: PathPattern<'_>, reading: Reading, roots: &Roots<'_, '_>) -> Match {
        // A tree may hold an anchored pattern's place, or be removed with it, and lack its letters.
        let needs_letters = !matches!(reading, Reading::Tree | Reading::Removal) || pattern.anchor == Anchor::Anywhere;
        if needs_letters && self.literal.as_ref().is_some_and(|literal| !pattern.may_match(literal)) {
            return Match::No;
        }
        if self.is_adrift {
            let tail = self.segments.get(1..).unwrap_or_default();
            let may_be_any = tail.iter().all(|name| may_be_everything(name))
                || pattern.glob.ends_with("**") && pattern.anchor != Anchor::Anywhere;
            if reading == Reading::Removal && may_be_any {
                return Match::Maybe;
            } else if pattern.anchor != Anchor::Anywhere {
                return Match::maybe_if(pattern.is_named_by(tail));
            }
        }
        if pattern.anchor == Anchor::Anywhere {
            return reading.compare(pattern, &self.segments);
        }
        let holds =
            |glob: &str, segments: &[TextBuf]| reading.compare(PathPattern { anchor: Anchor::Root, glob }, segments);
        let under = |root: &str| {
            let start = path::segments(root).chain(path::segments(pattern.glob));
            if path::parts_from(start, &self.segments) {
                Match::No
            } else {
                holds(&[root, "/", pattern.glob].concat(), &self.segments)
            }
        };
        let under_project = |root: &[TextBuf]| {
            let in_worktrees = successors(self.segments.strip_prefix(root), |rest| below_worktree(rest)).skip(1);
            under(&as_glob(root)).max(Match::any(in_worktrees.map(|rest| holds(pattern.glob, rest))))
        };
        match pattern.anchor {
            Anchor::Root | Anchor::Anywhere => under("")
                .max(if self.segments.first().is_some_and(|first| has_drive(first)) { under("?:") } else { Match::No }),
            Anchor::Drive(letter) => {
                let mounts = ["", "mnt/", "cygdrive/"].map(|mount| under(&format!("{mount}{letter}")));
                Match::any(mounts).max(under(&format!("{letter}:")))
            }
            Anchor::Home if roots.homes().is_empty() => {
                let anywhere = PathPattern { anchor: Anchor::Anywhere, ..pattern };
                let names_file = pattern.glob.starts_with(|c: char| c != '*')
                    && reading.compare(anywhere, &self.segments) == Match::Yes;
                Match::any(USUAL_HOMES.map(under)).max(Match::maybe_if(names_file))
            }
            Anchor::Home
                if reading != Reading::Grant
                    && self.may_be_across_wsl()
                    && HOMES_ACROSS_WSL.iter().any(|it| under(it) == Match::Yes) =>
            {
                Match::Yes
            }
            Anchor::Home => Match::any(roots.homes().iter().map(|home| under(home))),
            // The agent may have moved into any folder of the project.
            Anchor::Project
                if !matches!(reading, Reading::Grant | Reading::Exception) && roots.context.project.is_none() =>
            {
                let cwd = roots.project().first().map_or(&[][..], |cwd| &cwd.segments);
                Match::any((1..=cwd.len().max(1)).map(|depth| under_project(cwd.get(..depth).unwrap_or_default())))
            }
            Anchor::Project => {
                let under_any = |roots: &[Location]| Match::any(roots.iter().map(|root| under_project(&root.segments)));
                match under_any(roots.project()) {
                    Match::Yes => Match::Yes,
                    found => found.max(under_any(roots.worktrees())),
                }
            }
        }
    }
}

/// What is asked of a path and a pattern.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// Whether an allow covers it.
    Grant,
    /// Whether an exception does.
    Exception,
    /// Whether a deny or an ask does.
    File,
    /// The same, for anything in the tree there.
    Tree,
    /// Whether removing the tree there removes the folder that the pattern names.
    Removal,
}

impl Reading {
    fn compare(self, pattern: PathPattern<'_>, path: &[TextBuf]) -> Match {
        match self {
            Self::Grant | Self::Exception | Self::File => pattern.matches(path),
            Self::Tree => pattern.matches(path).max(Match::maybe_if(pattern.lies_within(path))),
            Self::Removal => {
                let folder = |is_everything: fn(&Text) -> bool| {
                    let length = path.iter().rposition(|name| !is_everything(name)).map_or(0, |at| at + 1);
                    path.get(..length).unwrap_or_default()
                };
                // All that is in a folder is as good as the folder.
                let emptied = pattern.is_removed_with(folder(|name| name.has_only(Hole::Star)));
                let perhaps_emptied = pattern.is_removed_with(folder(may_be_everything)).min(Match::Maybe);
                pattern.is_removed_with(path).max(emptied).max(perhaps_emptied)
            }
        }
    }
}

/// `*`, or a variable that may be empty.
fn may_be_everything(name: &Text) -> bool {
    name.has_only([Hole::Star, Hole::Text, Hole::Words])
}

impl LinkedPattern {
    /// One for each way in which `pattern` starts with a link on this machine.
    pub fn all(pattern: PathPattern<'_>, context: &CallContext<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        let mut look_in = |root: &str| {
            pattern.for_each_glob(|glob| {
                let (fixed, rest) = path::split_fixed(glob);
                if path::segments(fixed).next().is_some_and(|first| (context.may_be_linked)(root, first))
                    && let near = [root, "/", fixed].concat()
                    && let Some(far) = (context.resolve_link)(&near)
                {
                    let [near, far] = [near, far].map(|end| Location::new(Text::new(&end), context, false));
                    found.push(Self { glob: [&as_glob(&far.segments), "/", rest].concat(), near, far });
                }
            });
        };
        match pattern.anchor {
            Anchor::Root => look_in(""),
            Anchor::Home => (context.homes)().iter().for_each(|home| look_in(home)),
            Anchor::Project => look_in(context.project.unwrap_or(context.cwd)),
            Anchor::Drive(letter) if drive::is_rooted(context.cwd) => look_in(&format!("{letter}:")),
            Anchor::Drive(_) | Anchor::Anywhere => {}
        }
        found
    }

    pub fn far_pattern(&self) -> PathPattern<'_> {
        PathPattern { anchor: Anchor::Root, glob: &self.glob }
    }

    /// `location` as the rule and its exceptions would write it.
    pub fn near_end_of(&self, location: &Location) -> Location {
        match location.segments.strip_prefix(self.far.segments.as_slice()) {
            Some(rest) => location.with_segments([&self.near.segments, rest].concat()),
            None => location.clone(),
        }
    }
}

impl<'c, 'p> Roots<'c, 'p> {
    pub fn new(context: &'c CallContext<'p>) -> Self {
        Self { context, homes: OnceCell::new(), project: OnceCell::new(), worktrees: OnceCell::new() }
    }

    fn homes(&self) -> &[String] {
        self.homes
            .get_or_init(|| self.locate((self.context.homes)()).iter().map(|home| as_glob(&home.segments)).collect())
    }

    /// Both its ends, and the checkout that it is a worktree of, where the client made it.
    fn project(&self) -> &[Location] {
        self.project.get_or_init(|| {
            let mut roots = Location::all(Text::new(self.context.project.unwrap_or(self.context.cwd)), self.context);
            if let Some(project) = roots.first()
                && let Some((checkout, worktree)) = project.segments.split_last_chunk::<3>()
                && below_worktree(worktree).is_some()
            {
                roots.push(project.with_segments(checkout.to_vec()));
            }
            roots
        })
    }

    fn worktrees(&self) -> &[Location] {
        self.worktrees.get_or_init(|| self.locate(&(self.context.worktrees)()))
    }

    fn locate(&self, folders: &[String]) -> Vec<Location> {
        folders.iter().map(|folder| Location::new(Text::new(folder), self.context, false)).collect()
    }
}

/// What follows `.claude/worktrees/NAME`, where the client makes its worktrees.
fn below_worktree(path: &[TextBuf]) -> Option<&[TextBuf]> {
    match path {
        [claude, worktrees, name, rest @ ..] if claude == ".claude" && worktrees == "worktrees" => {
            if **name == *Text::ANY_DEPTH { path.get(2..) } else { Some(rest) }
        }
        _ => None,
    }
}

fn as_glob(folder: &[TextBuf]) -> String {
    Text::join(folder, "/").to_string().replace(['*', '[', '{'], "?")
}
