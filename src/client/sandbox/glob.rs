//! A path in the sandbox's settings, and how two of them relate. Case matters, and a folder covers what is below it.

use std::fmt;

use super::name::{covered_starts, differ, is_literal, name_covers, names_meet, tokens};
use crate::client::CallContext;
use crate::client::rules::Token;
use crate::pattern::path::{self, Anchor};

const ANY_DEPTH: &str = "**";
/// The steps that one [`Glob::overlap`] may take. Past them its answer is wider than the truth.
const MAX_STEPS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glob {
    pub root: Root,
    /// Never ends in `**`.
    pub segments: Vec<String>,
    /// It was written with a final `/` or `/**`.
    pub is_folder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Project,
    Home,
    System,
}

impl Root {
    /// Where it is on the imaginary machine of [`CallContext::example`].
    fn folder(self) -> impl Iterator<Item = &'static str> {
        let folder = match self {
            Self::Project => CallContext::EXAMPLE_PROJECT,
            Self::Home => CallContext::EXAMPLE_HOME,
            Self::System => "",
        };
        path::segments(folder)
    }
}

impl Glob {
    pub fn new(root: Root, glob: &str) -> Self {
        let names = path::segments(glob).filter(|name| *name != ".");
        let mut segments: Vec<String> =
            names.map(|name| if name == ANY_DEPTH { name.into() } else { name.replace(ANY_DEPTH, "*") }).collect();
        segments.dedup_by(|a, b| a == ANY_DEPTH && b == ANY_DEPTH);
        let had_any_depth = segments.pop_if(|last| last == ANY_DEPTH).is_some();
        Self { root, segments, is_folder: had_any_depth || glob.ends_with('/') }
    }

    /// An entry of a list in `sandbox.filesystem`.
    pub fn of_setting(text: &str) -> Self {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => Self::new(Root::Home, rest),
            _ if text.starts_with('/') => Self::new(Root::System, text),
            _ => Self::new(Root::Project, text),
        }
    }

    /// The content of a `Read(…)` or `Edit(…)` rule, in which one slash is the project.
    pub fn of_native(content: &str) -> Self {
        match content.strip_prefix('/') {
            Some(rest) if !rest.starts_with('/') => Self::new(Root::Project, rest),
            _ => Self::of_setting(content),
        }
    }

    /// One for each alternative of a policy's pattern. A drive is on no system that has a sandbox.
    pub fn of_pattern(pattern: &str) -> Vec<Self> {
        let of_alternative = |alternative: &String| {
            let parsed = path::parse(alternative);
            let glob = match parsed.anchor {
                Anchor::Root => Self::new(Root::System, parsed.glob),
                Anchor::Home => Self::new(Root::Home, parsed.glob),
                Anchor::Project => Self::new(Root::Project, parsed.glob),
                Anchor::Anywhere => Self::new(Root::System, &format!("**/{}", parsed.glob)),
                Anchor::Drive(_) => return None,
            };
            Some(Self { is_folder: glob.is_folder || alternative.ends_with('/'), ..glob })
        };
        path::expand_braces(pattern).unwrap_or_default().iter().filter_map(of_alternative).collect()
    }

    pub fn name(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }

    /// On Linux the client shows the project again, whatever hides it as a whole (2.1.358).
    pub fn is_whole_project(&self) -> bool {
        self.root == Root::Project && self.segments.is_empty()
    }

    pub fn is_literal(&self) -> bool {
        self.segments.iter().all(|name| is_literal(name))
    }

    /// Linux searches a whole tree for it, before every command.
    pub fn is_deep(&self) -> bool {
        self.segments.iter().any(|name| name == ANY_DEPTH)
    }

    /// It matches in any folder of the machine.
    pub fn floats(&self) -> bool {
        self.root == Root::System && self.segments.first().is_some_and(|first| first == ANY_DEPTH)
    }

    /// The sandbox reads `[!a]` as `!` or `a`.
    pub fn has_negated_class(&self) -> bool {
        self.segments.iter().any(|name| name.contains("[!") || name.contains("[^"))
    }

    /// Whether its name says that it is a file. Any other may be a folder.
    pub fn names_a_file(&self) -> bool {
        let name = self.name();
        let has_extension = name.rfind('.').is_some_and(|dot| dot > 0) && !name.ends_with(".d");
        !self.is_folder && (has_extension || name == ".env" || name.starts_with("id_"))
    }

    pub fn join(&self, rest: &str) -> Self {
        Self::new(self.root, &format!("{}/{rest}", self.segments.join("/")))
    }

    /// `a/*` and `a/**/*` say all that is in `a`, which needs no glob.
    pub fn as_folder(&self) -> Self {
        match self.segments.split_last() {
            Some((last, parents)) if last == "*" => Self::new(self.root, &format!("{}/", parents.join("/"))),
            _ => self.clone(),
        }
    }

    pub fn with_name(&self, name: &str) -> Self {
        let mut renamed = self.clone();
        renamed.segments.pop();
        renamed.segments.push(name.into());
        renamed
    }

    /// The part of it that is in the project, if it floats.
    pub fn in_project(&self) -> Self {
        Self { root: if self.floats() { Root::Project } else { self.root }, ..self.clone() }
    }

    /// The part of it that takes no search: each `**` stands for no folder at all.
    pub fn at_top(&self) -> Self {
        let mut glob = self.in_project();
        glob.segments.retain(|name| name != ANY_DEPTH);
        glob
    }

    /// A path that it matches, with `filler` for each `*`.
    pub fn example(&self, filler: &str) -> Self {
        let spell = |token: Token| match token {
            Token::Char(c) => c.to_string(),
            Token::AnyChar => "x".into(),
            Token::AnyText => filler.into(),
            Token::Class(ranges) => ranges.first().map(|(low, _)| low.to_string()).unwrap_or_default(),
        };
        let mut example = self.in_project();
        example.segments = example.segments.iter().map(|name| tokens(name).into_iter().map(spell).collect()).collect();
        example.segments.retain(|name| !name.is_empty());
        example
    }

    /// On the imaginary machine.
    pub fn absolute(&self) -> Self {
        Self { root: Root::System, segments: self.absolute_names().map(String::from).collect(), ..*self }
    }

    fn absolute_names(&self) -> impl Iterator<Item = &str> {
        self.root.folder().map(|name| name as &str).chain(self.names())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(String::as_str)
    }

    /// The names with which all of its paths start, on the imaginary machine.
    pub fn literal_start(&self) -> Vec<String> {
        self.absolute_names().take_while(|name| is_literal(name)).map(String::from).collect()
    }

    /// Whether it matches every path that `inner` does.
    pub fn covers(&self, inner: &Self) -> bool {
        self.depth_in(inner).is_some()
    }

    /// One entry of the list covers all of it.
    pub fn is_within(&self, list: &[Self]) -> bool {
        list.iter().any(|entry| entry.covers(self))
    }

    /// Whether all that it matches is below a match of `folder`, and none of it is such a match itself.
    pub fn lies_inside(&self, folder: &Self) -> bool {
        folder.covers(self) && folder.join("*").covers(&self.at_top())
    }

    /// The length of the longest start of `inner`, as an absolute path, that it matches.
    pub fn depth_in(&self, inner: &Self) -> Option<usize> {
        if self.starts_apart_from(inner) {
            return None;
        }
        let [outer, inner] = [self, inner].map(|glob| Vec::from_iter(glob.absolute_names()));
        let fits = |ours: &&str, theirs: &&str| *theirs != ANY_DEPTH && name_covers(ours, theirs);
        covered_starts(&outer, &inner, |name| *name == ANY_DEPTH, fits).iter().rposition(|is_covered| *is_covered)
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.overlap(other).is_empty()
    }

    /// Most pairs of a large policy differ in a way that takes no search to see.
    fn is_plainly_apart_from(&self, other: &Self) -> bool {
        let lacks = |glob: &Self, name: &str| glob.segments.iter().all(|it| it == ANY_DEPTH || differ(it, name));
        let are_other_files =
            || lacks(self, other.name()) && lacks(other, self.name()) && self.names_a_file() && other.names_a_file();
        self.starts_apart_from(other) || self.root == other.root && are_other_files()
    }

    /// Whether they differ in a name that comes before any `**`.
    fn starts_apart_from(&self, other: &Self) -> bool {
        fn differs<'n>(ours: impl Iterator<Item = &'n str>, theirs: impl Iterator<Item = &'n str>) -> bool {
            let mut starts = ours.zip(theirs).take_while(|(ours, theirs)| *ours != ANY_DEPTH && *theirs != ANY_DEPTH);
            starts.any(|(ours, theirs)| differ(ours, theirs))
        }
        if self.root == other.root {
            differs(self.names(), other.names())
        } else {
            differs(self.absolute_names(), other.absolute_names())
        }
    }

    /// Globs that hold every path which both match, and none that `other` does not.
    pub fn overlap(&self, other: &Self) -> Vec<Self> {
        if self.root != other.root && self.root != Root::System && other.root != Root::System {
            return Vec::new();
        }
        if self.is_plainly_apart_from(other) {
            return Vec::new();
        }
        let root = self.root.min(other.root);
        let folder: Vec<String> = root.folder().map(String::from).collect();
        let (ours, theirs) = (self.absolute().segments, other.absolute().segments);
        let mut search =
            Overlap { are_files: [self.names_a_file(), other.names_a_file()], steps: 0, found: Vec::new() };
        search.walk(Vec::new(), &ours, &theirs);
        let rooted = |segments: Vec<&String>| {
            let glob = Self::new(Root::System, &segments.into_iter().cloned().collect::<Vec<_>>().join("/"));
            match glob.segments.strip_prefix(folder.as_slice()) {
                Some(rest) => Self { root, segments: rest.to_vec(), is_folder: other.is_folder },
                None => other.clone(),
            }
        };
        let mut pieces: Vec<Self> = search.found.into_iter().map(rooted).collect();
        pieces.sort();
        pieces.dedup();
        pieces
    }
}

impl fmt::Display for Glob {
    /// As `sandbox.filesystem` spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rest = self.segments.join("/");
        match self.root {
            Root::Project if rest.is_empty() => f.write_str("."),
            Root::Project if rest.starts_with(ANY_DEPTH) => f.write_str(&rest),
            Root::Project => write!(f, "./{rest}"),
            Root::Home if rest.is_empty() => f.write_str("~"),
            Root::Home => write!(f, "~/{rest}"),
            Root::System => write!(f, "/{rest}"),
        }
    }
}

/// Walks two globs side by side, and notes each way in which they can spell the same path.
struct Overlap<'g> {
    /// A `**` of one does not look inside a file that the other names.
    are_files: [bool; 2],
    steps: usize,
    found: Vec<Vec<&'g String>>,
}

impl<'g> Overlap<'g> {
    fn walk(&mut self, mut done: Vec<&'g String>, ours: &'g [String], theirs: &'g [String]) {
        self.steps += 1;
        let ([our, our_rest @ ..], [their, their_rest @ ..], true) = (ours, theirs, self.steps < MAX_STEPS) else {
            done.extend(if theirs.is_empty() { ours } else { theirs });
            return self.found.push(done);
        };
        let with = |name: &'g String| [done.as_slice(), &[name]].concat();
        let [is_our_file, is_their_file] = self.are_files;
        match (our == ANY_DEPTH, their == ANY_DEPTH) {
            (true, true) => {
                self.walk(with(our), our_rest, theirs);
                self.walk(with(our), ours, their_rest);
            }
            (true, false) => {
                self.walk(done.clone(), our_rest, theirs);
                if !(is_their_file && their_rest.is_empty()) {
                    self.walk(with(their), ours, their_rest);
                }
            }
            (false, true) => {
                self.walk(done.clone(), ours, their_rest);
                if !(is_our_file && our_rest.is_empty()) {
                    self.walk(with(our), our_rest, theirs);
                }
            }
            (false, false) if name_covers(their, our) => self.walk(with(our), our_rest, their_rest),
            (false, false) if names_meet(our, their) => self.walk(with(their), our_rest, their_rest),
            (false, false) => {}
        }
    }
}
