//! Paths against `read` and `edit` patterns: homes, the project, drives, `..` and symlinks.

use std::cell::OnceCell;

use super::case::literal_folder;
use crate::client::CallContext;
use crate::pattern::path::{Anchor, PathPattern};
use crate::pattern::{Match, hole};
use crate::shell::{Access, FileAccess};

/// Where homes usually are, for a PEP that does not know the user's.
const USUAL_HOMES: [&str; 7] = ["home/*", "users/*", "root", "var/root", "var/home/*", "?:/users/*", "mnt/?/users/*"];
/// Stands in for `~` there.
const SOME_HOME: &str = "/home/~";

/// A path in lower case, with `.` and `..` resolved. A drive is its first segment, as `c:`.
pub struct Location {
    segments: Vec<String>,
    joined: String,
    is_literal: bool,
    /// Its first segment stands for some unknown folder.
    is_adrift: bool,
    pub is_far_end: bool,
}

/// The folders that anchors stand for, as globs. Each is worked out when a rule first needs it.
pub struct Roots<'c, 'p> {
    place: &'c CallContext<'p>,
    homes: OnceCell<Vec<String>>,
    project: OnceCell<Vec<String>>,
}

impl Location {
    /// Each place that `path` may mean. The first is the one that the shell or the tool takes it for.
    pub fn all(path: &str, place: &CallContext<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        let mut add = |path: &str| {
            found.push(Self::new(path, place, false));
            let folder = literal_folder(path);
            if let Some(far) = Some(folder).filter(|folder| !folder.is_empty()).and_then(place.resolve_link) {
                found.push(Self::new(&[&far, path.get(folder.len()..).unwrap_or_default()].concat(), place, true));
            }
        };
        if path.contains(hole::HOME) {
            let home = (place.homes)().first().map_or(SOME_HOME, String::as_str);
            add(&path.replace(hole::HOME, home));
        } else {
            add(path);
        }
        found
    }

    fn new(path: &str, place: &CallContext<'_>, is_far_end: bool) -> Self {
        let cwd_drive = drive(place.cwd);
        let is_windows =
            cwd_drive.is_some() || drive(path).is_some() || path.starts_with('\\') || place.cwd.starts_with('\\');
        let lowered = path.to_lowercase();
        let is_adrift = lowered.starts_with(hole::is_unknown);
        let mut segments: Vec<String> = Vec::new();
        for segment in lowered.split(|c| c == '/' || is_windows && c == '\\') {
            let is_at_top = matches!(segments.as_slice(), [only] if is_adrift || drive(only).is_some());
            match segment {
                "" | "." => {}
                ".." if is_at_top => {}
                ".." => drop(segments.pop()),
                // The `\\?\` and `\\.\` prefixes.
                "?" | "\u{5}" if is_windows && segments.is_empty() => {}
                // `\\host\d$` is that host's drive.
                _ if is_windows && segments.len() <= 2 && matches!(segment.as_bytes(), [_, b'$']) => {
                    segments = vec![segment.replace('$', ":")]
                }
                // Windows ignores a stream's name, and final dots and spaces.
                _ if is_windows && !segments.is_empty() => {
                    segments.push(segment.split(':').next().unwrap_or(segment).trim_end_matches(['.', ' ']).to_owned());
                }
                // Git Bash writes `/c/` for `C:\`.
                _ if cwd_drive.is_some() && segment.len() == 1 && !is_adrift => segments.push(format!("{segment}:")),
                "root" if matches!(segments.as_slice(), [proc, _] if proc == "proc") => segments.clear(),
                "cwd" if matches!(segments.as_slice(), [proc, _] if proc == "proc") => {
                    segments = place
                        .cwd
                        .to_lowercase()
                        .split('/')
                        .filter(|name| !name.is_empty())
                        .map(str::to_owned)
                        .collect();
                }
                _ => segments.push(segment.to_owned()),
            }
        }
        let has_drive =
            is_adrift || path.starts_with(r"\\") || segments.first().is_some_and(|first| drive(first).is_some());
        if let Some(letter) = cwd_drive.filter(|_| !has_drive) {
            segments.insert(0, format!("{letter}:"));
        }
        let joined = segments.join("/");
        Self { is_literal: hole::is_literal(&joined), segments, joined, is_adrift, is_far_end }
    }

    /// How a deny or an ask sees it.
    pub fn is_restricted_by(&self, pattern: PathPattern<'_>, touch: &FileAccess, roots: &Roots<'_, '_>) -> Match {
        let found = self.matches(pattern, touch.is_tree, true, roots);
        match touch.access {
            // Listing a folder is harmless, unless it certainly is the one that is governed.
            Access::Look if found == Match::Maybe => Match::No,
            _ if touch.is_certain && (!touch.after_failed_cd || pattern.anchor == Anchor::Anywhere) => found,
            _ => found.min(Match::Maybe),
        }
    }

    /// How an allow or an exception sees it.
    pub fn is_within(&self, pattern: PathPattern<'_>, roots: &Roots<'_, '_>) -> bool {
        self.matches(pattern, false, false, roots) == Match::Yes
    }

    fn matches(&self, pattern: PathPattern<'_>, is_tree: bool, restricts: bool, roots: &Roots<'_, '_>) -> Match {
        if self.is_literal && !is_tree && !pattern.may_match(&self.joined) {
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
            Anchor::Root | Anchor::Anywhere => {
                under("").max(if drive(&self.joined).is_some() { under("?:") } else { Match::No })
            }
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
            Anchor::Project if restricts && roots.place.project.is_none() => {
                let cwd = roots.project().first().map_or("", String::as_str);
                let above = cwd.match_indices('/').filter_map(|(at, _)| cwd.get(..at));
                under_any(roots.project()).max(Match::any(above.map(under)))
            }
            Anchor::Project => under_any(roots.project()),
        }
    }
}

impl<'c, 'p> Roots<'c, 'p> {
    pub fn new(place: &'c CallContext<'p>) -> Self {
        Self { place, homes: OnceCell::new(), project: OnceCell::new() }
    }

    fn homes(&self) -> &[String] {
        self.homes.get_or_init(|| {
            (self.place.homes)().iter().map(|home| as_glob(&Location::new(home, self.place, false))).collect()
        })
    }

    fn project(&self) -> &[String] {
        self.project.get_or_init(|| {
            Location::all(self.place.project.unwrap_or(self.place.cwd), self.place).iter().map(as_glob).collect()
        })
    }
}

fn as_glob(folder: &Location) -> String {
    folder.joined.replace(['*', '[', '{'], "?")
}

/// The letter of `C:` or `C:\…`.
fn drive(path: &str) -> Option<char> {
    match path.as_bytes() {
        [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic() => {
            Some(letter.to_ascii_lowercase().into())
        }
        _ => None,
    }
}
