//! `read` and `edit` patterns: an anchor and a glob. A folder covers what is below it, and case is ignored.

use super::segment::{self, Holes};
pub use super::segment::{Glyph, glyphs};
use super::{Flaw, Hole, Match, PatternError, Text, drive, validate_text};

/// The most patterns that the braces of one may stand for.
pub const MAX_ALTERNATIVES: usize = 256;
/// The most segments in a pattern: the matcher keeps one bit for each.
pub const MAX_SEGMENTS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathPattern<'a> {
    pub anchor: Anchor,
    /// What follows the anchor, with no `/` at either end. Empty for the anchor itself. A final `/**` also
    /// matches the folder before it.
    pub glob: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Root,
    Home,
    /// Its letter, in upper case.
    Drive(char),
    Project,
    Anywhere,
}

/// Splits off the anchor. It does not [`validate`].
pub fn parse(pattern: &str) -> PathPattern<'_> {
    let (anchor, length) = match pattern.as_bytes() {
        [b'/', ..] => (Anchor::Root, 1),
        [b'~'] | [b'~', b'/', ..] => (Anchor::Home, 1),
        [b'.'] | [b'.', b'/', ..] => (Anchor::Project, 1),
        _ if let Some((letter, _)) = drive::split(pattern) => (Anchor::Drive(letter.to_ascii_uppercase()), 2),
        _ => (Anchor::Anywhere, 0),
    };
    PathPattern { anchor, glob: pattern.get(length..).unwrap_or_default().trim_matches('/') }
}

impl PathPattern<'_> {
    /// `path` holds the segments below the anchor, in lower case; they may have holes.
    pub fn matches(&self, path: &[impl AsRef<Text>]) -> Match {
        self.any_way(path, |glob, search| walk(glob, path, search).is_match)
    }

    /// Whether removing the tree at `path`, given as for [`Self::matches`], takes all of a folder that the pattern
    /// names. Here a folder does not cover what is below it.
    pub fn is_removed_with(&self, path: &[impl AsRef<Text>]) -> Match {
        self.any_way(path, |glob, search| {
            let search = Search { covers_below: false, ..search };
            walk(glob, path, search).is_match || !search.floats && walk(before_any_depth(glob), path, search).is_alive
        })
    }

    /// `Yes` where `test` passes whatever the holes of `path` hold, and `Maybe` where it does for something.
    fn any_way(&self, path: &[impl AsRef<Text>], test: impl Fn(&str, Search) -> bool) -> Match {
        let floats = self.anchor == Anchor::Anywhere;
        if self.any_glob(|glob| test(glob, Search { floats, ..Search::new(Holes::All) })) {
            return Match::Yes;
        }
        let search = Search { floats, ..Search::new(if floats { Holes::Named } else { Holes::Some }) };
        let has_holes = !path.iter().all(|segment| segment.as_ref().is_exact());
        Match::maybe_if(has_holes && self.any_glob(|glob| test(glob, search)))
    }

    /// Whether the tree at `folder`, given as for [`Self::matches`], holds the place that an anchored pattern names.
    pub fn lies_within(&self, folder: &[impl AsRef<Text>]) -> bool {
        self.anchor != Anchor::Anywhere
            && self.any_glob(|glob| {
                let fixed = before_any_depth(glob);
                folder.len() <= segments(fixed).count() && walk(fixed, folder, Search::new(Holes::Some)).is_alive
            })
    }

    /// A quick test that settles most rules: a literal `path`, in lower case, must hold the glob's first letters.
    pub fn may_match(&self, path: &str) -> bool {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_');
        let glob = self.glob.trim_start_matches(['*', '/']).as_bytes();
        let letters = glob.get(..glob.iter().take_while(|byte| is_letter(byte)).count()).unwrap_or_default();
        let Some(first) = letters.first().map(u8::to_ascii_lowercase) else { return true };
        let mut stretches = path.as_bytes().windows(letters.len());
        stretches.any(|text| text.first() == Some(&first) && text.eq_ignore_ascii_case(letters))
    }

    /// Whether `tail`, which starts in an unknown folder, spells out the end of this pattern.
    pub fn is_named_by(&self, tail: &[impl AsRef<Text>]) -> bool {
        self.any_glob(|glob| {
            let named = segments(glob).enumerate().filter(|(_, segment)| segment.contains(char::is_alphanumeric));
            let (starts, last) = named.fold((0, None), |(starts, _), (at, name)| (starts | bit(at), Some((at, name))));
            // `"$d/config"` may be `~/.kube/config`, but many a folder is named `config`.
            let common_end = last.filter(|(at, name)| *at > 0 && !name.starts_with('.')).map_or(0, |(at, _)| bit(at));
            // Past the first name of `tail`, the name before it is known, and must fit too.
            let after_wildcards = starts & !(starts << 1);
            // `*.json` names a kind of file, and not `config.json`.
            let is_spelt = |name: &Text| !name.starts_with(Hole::INEXACT) || glob.contains("*.");
            (0..tail.len().min(MAX_SEGMENTS)).any(|skipped| {
                let (before, end) = tail.split_at_checked(skipped).unwrap_or_default();
                let starts =
                    if before.last().is_some_and(|name| name.as_ref().is_exact()) { after_wildcards } else { starts };
                let starts = if end.len() == 1 { starts } else { starts & !common_end };
                end.first().is_some_and(|name| is_spelt(name.as_ref()))
                    && walk(glob, end, Search { starts, ..Search::new(Holes::Named) }).is_match
            })
        })
    }

    /// For each glob of an anchored pattern, the pattern of the path up to its first wildcard.
    pub fn fixed_starts(&self) -> Vec<String> {
        let anchor = match self.anchor {
            Anchor::Root => String::new(),
            Anchor::Home => "~".into(),
            Anchor::Drive(letter) => format!("{letter}:"),
            Anchor::Project => ".".into(),
            Anchor::Anywhere => return Vec::new(),
        };
        let mut starts = Vec::new();
        self.for_each_glob(|glob| starts.push(format!("{anchor}/{}", split_fixed(glob).0)));
        starts
    }

    /// Visits each glob that its braces stand for.
    pub fn for_each_glob(&self, mut visit: impl FnMut(&str)) {
        self.any_glob(|glob| {
            visit(glob);
            false
        });
    }

    fn any_glob(&self, mut test: impl FnMut(&str) -> bool) -> bool {
        if self.glob.bytes().any(|byte| byte == b'{') {
            expand_braces(self.glob).is_ok_and(|globs| globs.iter().any(|glob| test(glob)))
        } else {
            test(self.glob)
        }
    }
}

/// The segments of a glob without braces.
pub fn segments(glob: &str) -> impl Iterator<Item = &str> {
    glob.split(['/']).filter(|segment| !segment.is_empty())
}

/// A quick test that settles most anchored rules: whether `path` leaves the glob's way before either has a wildcard.
pub fn parts_from<'g>(glob: impl Iterator<Item = &'g str>, path: &[impl AsRef<Text>]) -> bool {
    for (segment, name) in glob.zip(path) {
        let Some(name) = name.as_ref().as_str() else { return false };
        let plain =
            segment.bytes().take_while(|byte| byte.is_ascii() && !matches!(byte, b'*' | b'?' | b'[' | b'{')).count();
        if segment.bytes().take(plain).zip(name.bytes()).any(|(ours, theirs)| !ours.eq_ignore_ascii_case(&theirs)) {
            return true;
        }
        if plain < segment.len() {
            return false;
        }
    }
    false
}

/// The first segments of a glob without braces, up to one with a wildcard, and the rest.
pub fn split_fixed(glob: &str) -> (&str, &str) {
    let Some(wildcard) = glob.bytes().position(|byte| matches!(byte, b'*' | b'?' | b'[')) else { return (glob, "") };
    let start = glob.get(..wildcard).unwrap_or_default();
    glob.split_at_checked(start.rfind('/').unwrap_or(0)).unwrap_or(("", glob))
}

fn bit(at: usize) -> u64 {
    u32::try_from(at).ok().and_then(|at| 1u64.checked_shl(at)).unwrap_or(0)
}

/// What follows a `**` could be in any tree, so only the part before it says where a pattern lies.
fn before_any_depth(glob: &str) -> &str {
    glob.split("**").next().unwrap_or(glob)
}

/// An absolute path with `/` for separators, and `.` and `..` resolved by their text.
pub fn normalize(path: &str) -> String {
    let (drive, rest) = match drive::split(path) {
        Some((letter, rest)) => (format!("{letter}:"), rest),
        None if drive::is_network(path) => ("/".into(), path),
        None => (String::new(), path),
    };
    let mut names = Vec::new();
    for name in rest.split(|c| c == '/' || c == '\\' && !drive.is_empty()) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    [&drive, "/", &names.join("/")].concat()
}

#[derive(Clone, Copy)]
struct Search {
    /// The segments of the glob at which the path may begin, as bits.
    starts: u64,
    /// The glob may begin at any segment of the path.
    floats: bool,
    covers_below: bool,
    holes: Holes,
}

impl Search {
    fn new(holes: Holes) -> Self {
        Self { starts: 1, floats: false, covers_below: true, holes }
    }
}

struct Walk {
    is_match: bool,
    /// A longer path could still match.
    is_alive: bool,
}

/// Keeps the set of the glob's segments that the path so far can have reached.
fn walk(glob: &str, path: &[impl AsRef<Text>], Search { starts, floats, covers_below, holes }: Search) -> Walk {
    let mut reached = starts;
    let mut names = path.iter();
    loop {
        let name = names.next().map(AsRef::as_ref);
        // An unknown stretch may hold slashes, and so may the shell's `**`.
        let is_deep =
            holes == Holes::Some && name.is_some_and(|name| name.has_only(Hole::UNKNOWN) || name == Text::ANY_DEPTH);
        let (mut next, mut here) = (u64::from(floats), 1u64);
        for segment in segments(glob) {
            if reached & here != 0 {
                if segment == "**" {
                    reached |= here << 1;
                    next |= here;
                } else if is_deep || name.is_some_and(|name| segment::matches(segment, name, holes)) {
                    next |= here << 1;
                    reached |= if is_deep { here << 1 } else { 0 };
                }
                next |= if is_deep && name.is_some_and(|name| name.starts_with(Hole::Star)) { here } else { 0 };
            }
            here <<= 1;
        }
        let is_match = reached & here != 0 && (covers_below || name.is_none());
        if is_match || name.is_none() || next == 0 {
            return Walk { is_match, is_alive: is_match || name.is_none() };
        }
        reached = next;
    }
}

/// The patterns that `{a,b}` stands for, in the order written. Braces may nest.
pub fn expand_braces(pattern: &str) -> Result<Vec<String>, PatternError> {
    // Each nested brace copies the whole pattern.
    if pattern.len() > super::MAX_LENGTH {
        validate_text(pattern)?;
    }
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(text) = pending.pop() {
        let Some((head, group)) = text.split_once('{') else {
            done.push(text);
            continue;
        };
        let Some((choices, tail)) = split_group(group) else {
            return Flaw::Malformed.refuse("a `{` is not closed", "close it, as in \"*.{pem,key}\"");
        };
        pending.extend(choices.iter().rev().map(|choice| [head, choice, tail].concat()));
        if done.len() + pending.len() > MAX_ALTERNATIVES {
            let message = format!("the braces stand for more than {MAX_ALTERNATIVES} patterns");
            return Flaw::Malformed.refuse(message, "split the pattern, or use `*`");
        }
    }
    Ok(done)
}

/// The choices of a group whose `{` has been read, and what follows its `}`.
fn split_group(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b',' | b'}' if depth == 0 => {
                choices.push(text.get(start..at)?);
                start = at + 1;
                if byte == b'}' {
                    return Some((choices, text.get(start..)?));
                }
            }
            _ => {}
        }
    }
    None
}

pub fn validate(pattern: &str) -> Result<(), PatternError> {
    validate_text(pattern)?;
    if pattern.contains('\\') {
        let help = format!("write {:?}: `/` also matches Windows paths", pattern.replace('\\', "/"));
        return Flaw::Malformed.refuse("a path pattern has no backslashes", help);
    }
    if pattern.trim() != pattern {
        return Flaw::Dead.refuse("the path starts or ends with a space", format!("write {:?}", pattern.trim()));
    }
    if pattern.starts_with('!') {
        return Flaw::Malformed.refuse("`!` does not negate a pattern", "carve paths out with `except { … }`");
    }
    let anchor = parse(pattern).anchor;
    let is_variable = pattern.starts_with('$') && pattern.contains('/') || pattern.starts_with('%');
    if anchor == Anchor::Anywhere && (is_variable || pattern.starts_with('~') && pattern.contains('/')) {
        let help = "start with `~/` for the user's home, `./` for the project or `/` for the root";
        return Flaw::Dead.refuse("variables and `~user` are not expanded in a pattern", help);
    }
    for alternative in expand_braces(pattern)? {
        let parsed = parse(&alternative);
        if parsed.anchor != anchor || alternative.is_empty() {
            return Flaw::Malformed.refuse("braces cannot choose where a path starts", "write a pattern for each");
        }
        validate_glob(parsed.glob)?;
    }
    Ok(())
}

fn validate_glob(glob: &str) -> Result<(), PatternError> {
    if segments(glob).count() > MAX_SEGMENTS {
        return Flaw::Malformed.refuse(format!("the path has more than {MAX_SEGMENTS} segments"), "use `**`");
    }
    for segment in segments(glob) {
        if matches!(segment, "." | "..") {
            let message = format!("paths are matched with `{segment}` resolved, so none has this segment");
            return Flaw::Dead.refuse(message, "write the path from `/`, `~/` or `./`, without it");
        }
        let Some(glyphs) = glyphs(segment) else {
            return Flaw::Malformed.refuse("a `[` is not closed", "close it, or write `[[]` for a real bracket");
        };
        let is_backwards =
            |glyph: &Glyph| matches!(glyph, Glyph::Class { ranges, .. } if ranges.iter().any(|(low, high)| low > high));
        if glyphs.iter().any(is_backwards) {
            return Flaw::Malformed.refuse("a range runs backwards", "put the lower end first, as in `[a-z]`");
        }
    }
    Ok(())
}
