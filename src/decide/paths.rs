//! Paths against `read` and `edit` patterns: homes, the project, drives, `..` and symlinks.

use std::cell::OnceCell;

use crate::client::CallContext;
use crate::pattern::path::{self, Anchor, PathPattern};
use crate::pattern::{Hole, Match, Text, TextBuf, drive, text};
use crate::shell::{Access, FileAccess};

/// Where homes usually are, for a PEP that does not know the user's.
const USUAL_HOMES: [&str; 7] = ["home/*", "users/*", "root", "var/root", "var/home/*", "?:/users/*", "mnt/?/users/*"];
/// Stands in for `~` there.
const SOME_HOME: &str = "/home/~";

/// A path in lower case, with `.` and `..` resolved. A drive is its first segment, as `c:`.
pub struct Location {
    segments: Vec<TextBuf>,
    /// The segments joined, where they are wholly known.
    literal: Option<String>,
    /// Its first segment stands for some unknown folder.
    is_adrift: bool,
    pub is_far_end: bool,
}

/// The folders that anchors stand for, as globs. Each is worked out when a rule first needs it.
pub struct Roots<'c, 'p> {
    context: &'c CallContext<'p>,
    homes: OnceCell<Vec<String>>,
    project: OnceCell<Vec<String>>,
}

impl Location {
    /// Each place that `path` may mean. The first is the one that the shell or the tool takes it for.
    pub fn all(path: &Text, context: &CallContext<'_>) -> Vec<Self> {
        let path = if path.contains(Hole::Home) {
            &path.replace(Hole::Home, (context.homes)().first().map_or(SOME_HOME, String::as_str))
        } else {
            path
        };
        let mut found = vec![Self::new(path, context, false)];
        let folder = literal_folder(path);
        if let Some(far) = folder.as_str().filter(|folder| !folder.is_empty()).and_then(context.resolve_link) {
            found.push(Self::new(&text![far, path.strip_prefix(folder).unwrap_or_default()], context, true));
        }
        found
    }

    fn new(path: &Text, context: &CallContext<'_>, is_far_end: bool) -> Self {
        let cwd_drive = drive::split(context.cwd).map(|(letter, _)| letter);
        let is_windows =
            cwd_drive.is_some() || has_drive(path) || path.starts_with('\\') || context.cwd.starts_with('\\');
        let lowered = path.to_lowercase();
        let is_adrift = lowered.starts_with(Hole::UNKNOWN);
        let mut segments: Vec<TextBuf> = Vec::new();
        for segment in lowered.split(|c| c == '/' || is_windows && c == '\\') {
            let is_at_top = matches!(segments.as_slice(), [only] if is_adrift || has_drive(only));
            let is_in_process = matches!(segments.as_slice(), [proc, _] if proc == "proc");
            match segment.as_str() {
                Some("" | ".") => {}
                Some("..") if is_at_top => {}
                Some("..") => drop(segments.pop()),
                // The `\\?\` and `\\.\` prefixes.
                _ if is_windows && segments.is_empty() && (segment == "?" || segment == Hole::One.as_text()) => {}
                // `\\host\d$` is that host's drive.
                _ if is_windows && segments.len() <= 2 && segment.len() == 2 && segment.ends_with('$') => {
                    segments = vec![segment.replace('$', ":")]
                }
                // Windows ignores a stream's name, and final dots and spaces.
                _ if is_windows && !segments.is_empty() => {
                    segments.push(segment.before(':').trim_end_matches(['.', ' ']).to_owned());
                }
                // Git Bash writes `/c/` for `C:\`.
                _ if cwd_drive.is_some() && segment.len() == 1 && !is_adrift => segments.push(text![segment, ":"]),
                Some("root") if is_in_process => segments.clear(),
                Some("cwd") if is_in_process => {
                    segments = path::segments(&context.cwd.to_lowercase()).map(TextBuf::from).collect();
                }
                _ => segments.push(segment.to_owned()),
            }
        }
        let names_volume =
            is_adrift || path.starts_with(r"\\") || segments.first().is_some_and(|first| has_drive(first));
        if !names_volume && let Some(letter) = cwd_drive {
            segments.insert(0, text![letter.to_string(), ":"]);
        }
        let literal = Text::join(&segments, "/").as_str().map(str::to_owned);
        Self { segments, literal, is_adrift, is_far_end }
    }

    /// How a deny or an ask sees it.
    pub fn is_restricted_by(&self, pattern: PathPattern<'_>, file: &FileAccess, roots: &Roots<'_, '_>) -> Match {
        let found = self.matches(pattern, file.is_tree, true, roots);
        match file.access {
            // Listing a folder is harmless, unless it certainly is the one that is governed.
            Access::Look if found == Match::Maybe => Match::No,
            _ if file.is_certain && (!file.after_failed_cd || pattern.anchor == Anchor::Anywhere) => found,
            _ => found.min(Match::Maybe),
        }
    }

    /// How an allow or an exception sees it.
    pub fn is_within(&self, pattern: PathPattern<'_>, roots: &Roots<'_, '_>) -> bool {
        self.matches(pattern, false, false, roots) == Match::Yes
    }

    fn matches(&self, pattern: PathPattern<'_>, is_tree: bool, restricts: bool, roots: &Roots<'_, '_>) -> Match {
        if !is_tree && self.literal.as_ref().is_some_and(|literal| !pattern.may_match(literal)) {
            return Match::No;
        }
        if pattern.anchor == Anchor::Anywhere {
            return pattern.matches(&self.segments);
        }
        if self.is_adrift {
            return Match::maybe_if(pattern.is_named_by(self.segments.get(1..).unwrap_or_default()));
        }
        let under = |root: &str| {
            let glob = [root, "/", pattern.glob].concat();
            let whole = PathPattern { anchor: Anchor::Root, glob: &glob };
            whole.matches(&self.segments).max(Match::maybe_if(is_tree && whole.lies_within(&self.segments)))
        };
        let under_any = |roots: &[String]| Match::any(roots.iter().map(|root| under(root)));
        match pattern.anchor {
            Anchor::Root | Anchor::Anywhere => under("")
                .max(if self.segments.first().is_some_and(|first| has_drive(first)) { under("?:") } else { Match::No }),
            Anchor::Drive(letter) => under_any(&["", "mnt/", "cygdrive/"].map(|mount| format!("{mount}{letter}")))
                .max(under(&format!("{letter}:"))),
            Anchor::Home if roots.homes().is_empty() => {
                let anywhere = PathPattern { anchor: Anchor::Anywhere, ..pattern };
                let names_file =
                    pattern.glob.starts_with(|c: char| c != '*') && anywhere.matches(&self.segments) == Match::Yes;
                Match::any(USUAL_HOMES.map(under)).max(Match::maybe_if(names_file))
            }
            Anchor::Home => under_any(roots.homes()),
            // The agent may have moved into any folder of the project.
            Anchor::Project if restricts && roots.context.project.is_none() => {
                let cwd = roots.project().first().map_or("", String::as_str);
                let above = cwd.match_indices('/').filter_map(|(at, _)| cwd.get(..at));
                under_any(roots.project()).max(Match::any(above.map(under)))
            }
            Anchor::Project => under_any(roots.project()),
        }
    }
}

impl<'c, 'p> Roots<'c, 'p> {
    pub fn new(context: &'c CallContext<'p>) -> Self {
        Self { context, homes: OnceCell::new(), project: OnceCell::new() }
    }

    fn homes(&self) -> &[String] {
        self.homes.get_or_init(|| {
            (self.context.homes)()
                .iter()
                .map(|home| as_glob(&Location::new(Text::new(home), self.context, false)))
                .collect()
        })
    }

    fn project(&self) -> &[String] {
        self.project.get_or_init(|| {
            Location::all(Text::new(self.context.project.unwrap_or(self.context.cwd)), self.context)
                .iter()
                .map(as_glob)
                .collect()
        })
    }
}

fn as_glob(folder: &Location) -> String {
    Text::join(&folder.segments, "/").to_string().replace(['*', '[', '{'], "?")
}

fn has_drive(path: &Text) -> bool {
    drive::split(path.known_start()).is_some_and(|(_, rest)| !rest.is_empty() || path.is_exact())
}

/// The deepest folder of `path` that is exact, or all of it.
pub fn literal_folder(path: &Text) -> &Text {
    let Some((start, _)) = path.split_once(Hole::INEXACT) else { return path };
    match start.rsplit_once(['/', '\\']) {
        Some((folder, _)) if folder.is_empty() => start.split_first().unwrap_or_default().0,
        Some((folder, _)) => folder,
        None => Text::new(""),
    }
}
