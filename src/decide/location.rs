//! The one file that a path's many spellings name, on Linux, macOS and Windows.

use unicode_normalization::UnicodeNormalization;

use crate::client::{CallContext, Platform};
use crate::pattern::{Hole, Text, TextBuf, drive, path, text};

/// Stands in for `~` where the home is not known.
const SOME_HOME: &str = "/home/~";

/// A path in lower case, with `.` and `..` resolved. A drive is its first segment, as `c:`.
#[derive(Clone, PartialEq)]
pub struct Location {
    pub segments: Vec<TextBuf>,
    /// The segments joined, where they are wholly known.
    pub literal: Option<String>,
    /// Its first segment stands for some unknown folder.
    pub is_adrift: bool,
    pub is_far_end: bool,
    /// What else the system calls it, or may.
    pub other_names: Vec<Location>,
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

    /// The same for a tree that is removed. Where that is itself a link, only the link goes.
    pub fn all_removed(path: &Text, context: &CallContext<'_>) -> Vec<Self> {
        let mut found = Self::all(path, context);
        if let Some((folder, name)) = path.rsplit_once('/')
            && name.is_exact()
            && !name.is_one_of(&["", ".", ".."])
        {
            found.truncate(1);
            for far_folder in Self::all(folder, context).into_iter().skip(1) {
                found.push(far_folder.with_segments([&far_folder.segments[..], &[fold(name)]].concat()));
            }
        }
        found
    }

    pub fn new(path: &Text, context: &CallContext<'_>, is_far_end: bool) -> Self {
        let cwd_drive = drive::split(context.cwd).map(|(letter, _)| letter);
        let is_windows =
            cwd_drive.is_some() || has_drive(path) || path.starts_with('\\') || context.cwd.starts_with('\\');
        let lowered = fold(path);
        let mut is_adrift = lowered.starts_with(Hole::UNKNOWN);
        let mut segments: Vec<TextBuf> = Vec::new();
        for segment in lowered.split(|c| c == '/' || is_windows && c == '\\') {
            let is_at_top = matches!(segments.as_slice(), [only] if is_adrift || has_drive(only));
            let is_in_process = matches!(segments.as_slice(), [proc, _] if proc == "proc");
            match segment.as_str() {
                Some("" | ".") => {}
                Some("..") if is_at_top => {}
                // An unknown name may stand for any number of folders, so what is above it is unknown.
                Some("..") if segments.last().is_some_and(|last| last.contains(Hole::UNKNOWN)) => {
                    (segments, is_adrift) = (vec![Hole::Text.into()], true)
                }
                Some("..") => drop(segments.pop()),
                // The `\\?\` and `\\.\` prefixes.
                _ if is_windows && segments.is_empty() && (segment == "?" || segment == Hole::One.as_text()) => {}
                Some("unc") if segments.is_empty() && drive::is_network(path.known_start()) => {}
                // `\\host\d$` is that host's drive.
                _ if is_windows && segments.len() <= 2 && segment.len() == 2 && segment.ends_with('$') => {
                    segments = vec![segment.replace('$', ":")]
                }
                // Cygwin's, Git Bash's and WSL's long names for a drive.
                _ if cwd_drive.is_some()
                    && segment.len() == 1
                    && segments.len() <= 2
                    && segments
                        .last()
                        .is_some_and(|last| last == "cygdrive" || last == "mnt" && segments.len() == 1) =>
                {
                    segments = vec![text![segment, ":"]]
                }
                // `C:x` is in that drive's working folder. Another drive's is taken to be its root.
                _ if is_windows
                    && let Some((letter, name)) = segment.split_once(':')
                    && letter.len() == 1
                    && !name.is_empty()
                    && !name.starts_with([':', '$']) =>
                {
                    let drive = text![letter, ":"];
                    if segments.first() != Some(&drive) {
                        segments = vec![drive];
                    }
                    match name.as_str() {
                        Some(".") => {}
                        Some("..") if segments.len() > 1 => drop(segments.pop()),
                        _ => segments.push(name.before(':').into()),
                    }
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
        let names_volume = is_adrift
            || drive::is_network(path.known_start())
            || segments.first().is_some_and(|first| has_drive(first));
        if !names_volume && let Some(letter) = cwd_drive {
            segments.insert(0, text![letter.to_string(), ":"]);
        }
        let mut location = Self::of(segments, is_adrift, is_far_end);
        if is_windows && location.segments.iter().any(|name| long_name(name).is_some()) {
            let long_names = location.segments.iter().map(|name| long_name(name).unwrap_or_else(|| name.clone()));
            location.other_names.push(location.with_segments(long_names.collect()));
        }
        location
    }

    fn of(segments: Vec<TextBuf>, is_adrift: bool, is_far_end: bool) -> Self {
        let literal = Text::join(&segments, "/").as_str().map(str::to_owned);
        Self { segments, literal, is_adrift, is_far_end, other_names: Vec::new() }
    }

    pub fn with_segments(&self, segments: Vec<TextBuf>) -> Self {
        Self::of(segments, self.is_adrift, self.is_far_end)
    }

    /// macOS has `/etc`, `/tmp` and `/var` in `/private`, and all that can be written also in `/System/Volumes/Data`.
    pub fn on(mut self, platform: Platform) -> Self {
        if platform != Platform::Macos {
            return self;
        }
        let is_private = |name: &TextBuf| name.is_one_of(&["etc", "tmp", "var"]);
        let mut names = Vec::new();
        let mut path = self.segments.as_slice();
        if let [system, volumes, data, rest @ ..] = path
            && system == "system"
            && volumes == "volumes"
            && data == "data"
        {
            names.push(rest.to_vec());
            path = rest;
        }
        match path {
            [private, rest @ ..] if private == "private" && rest.first().is_some_and(is_private) => {
                names.push(rest.to_vec())
            }
            [first, ..] if is_private(first) => names.push([&["private".into()], path].concat()),
            _ => {}
        }
        let others: Vec<_> = names.into_iter().map(|name| self.with_segments(name)).collect();
        self.other_names.extend(others);
        self
    }
}

/// In lower case, and with each accent composed with its letter: macOS tells neither apart.
fn fold(path: &Text) -> TextBuf {
    path.map_known(
        |known| if known.is_ascii() { known.to_ascii_lowercase() } else { known.to_lowercase().nfc().collect() },
    )
}

/// What a short name such as `ENV~1` or `SETTIN~1.JSO` may stand for.
fn long_name(name: &Text) -> Option<TextBuf> {
    let (start, rest) = name.as_str()?.split_once('~')?;
    let (number, extension) = rest.split_once('.').unwrap_or((rest, ""));
    if !(1..=6).contains(&start.len()) || number.parse::<u32>().is_err() || extension.len() > 3 {
        return None;
    }
    // It has lost any leading dot, and all but the start of its stem and of its extension.
    let stem = text![Hole::Text, start, Hole::Text];
    Some(if extension.is_empty() { stem } else { text![stem, ".", extension, Hole::Text] })
}

pub fn has_drive(path: &Text) -> bool {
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
