//! Finds, among thousands of rules, the few that could match a call.
//!
//! Each target is filed under the rarest word that all its matches hold. The index is one sorted text, such as
//! `path test 0+env;run:git push 3 4;`, so the hook searches it just as the table's file has it. A word that is rare
//! in rules may be common in calls, so after a `+` stands a second word that the call must hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::{Rule, Target};
use crate::client::rules::Access;
use crate::client::tools;
use crate::pattern::keywords;
use crate::pattern::path::{self, PathPattern};

const END_OF_ENTRY: char = ';';
const AND: char = '+';
/// In a subject of more words, looking for second words would take quadratic time.
const MAX_SEARCHED_AGAIN: usize = 100;
/// Stands for a space in the start of a path, which has no wildcard of its own.
const SPACE: &str = "*";

/// The targets that are looked up in the same part of a call. With `Access::Edit`, they concern only edits.
#[derive(Clone, Copy)]
pub enum Group<'a> {
    /// Those with this word in their program. It is empty for those that fit any program.
    Run(&'a str),
    /// Every `Run` group.
    AnyRun,
    Path(Access),
    /// The anchored paths of denies and asks, each under its start up to the first wildcard. Through a link or a
    /// tree, they match paths that lack their words.
    Start(Access),
    Removal,
    Host,
    Tool,
    /// Those that have no keywords of their own kind.
    Other,
}

impl fmt::Display for Group<'_> {
    /// The text with which its entries start.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Run(program) => return write!(f, "run:{} ", program.to_ascii_lowercase()),
            Self::AnyRun => "run:",
            Self::Path(Access::Read) => "path ",
            Self::Path(Access::Edit) => "edited ",
            Self::Start(Access::Read) => "start ",
            Self::Start(Access::Edit) => "edited-start ",
            Self::Removal => "remove ",
            Self::Host => "host ",
            Self::Tool => "tool ",
            Self::Other => "other ",
        })
    }
}

/// The index of `rules`. The positions in it are theirs.
pub fn build(rules: &[Rule]) -> String {
    let mut filings: Vec<(String, Vec<String>, usize)> = Vec::new();
    for (position, rule) in rules.iter().enumerate() {
        for target in &rule.targets {
            file(target, rule, &mut |group, words| {
                let spelt = if matches!(group, Group::Start(_)) { str::to_owned } else { str::to_ascii_lowercase };
                filings.push((group.to_string(), words.map(spelt).collect(), position));
            });
        }
    }
    let mut uses: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    for (group, words, _) in &filings {
        words.iter().for_each(|word| *uses.entry((group, word)).or_default() += 1);
    }
    let mut entries: BTreeMap<String, BTreeSet<(usize, Option<&String>)>> = BTreeMap::new();
    for (group, words, position) in &filings {
        let rarest =
            words.iter().min_by_key(|word| (uses.get(&(group.as_str(), word.as_str())), usize::MAX - word.len()));
        let second = words.iter().filter(|word| Some(*word) != rarest).max_by_key(|word| word.len());
        let key = [group.as_str(), rarest.map_or("", String::as_str), " "].concat();
        entries.entry(key).or_default().insert((*position, second));
    }
    let mut index = String::new();
    for (key, positions) in entries {
        index.push_str(key.strip_suffix(' ').unwrap_or(&key));
        for (position, second) in positions {
            let _ = write!(index, " {position}");
            second.into_iter().for_each(|word| _ = write!(index, "{AND}{word}"));
        }
        index.push(END_OF_ENTRY);
    }
    index
}

type Words<'a, 'w> = &'a mut dyn Iterator<Item = &'w str>;

/// Calls `under` with each group of `target`, and the words that its matches there hold.
fn file(target: &Target, rule: &Rule, under: &mut dyn FnMut(Group<'_>, Words<'_, '_>)) {
    let none = &mut std::iter::empty();
    match target {
        Target::Run { pattern, .. } => {
            let (program, words) = keywords::of_command(pattern);
            under(Group::Run(program.unwrap_or_default()), &mut words.into_iter());
        }
        Target::Read(pattern) | Target::Edit(pattern) => {
            let pattern = path::parse(pattern);
            // An allow on editing also lets the file be read.
            let is_on_edits = matches!(target, Target::Edit(_)) && rule.effect.restricts();
            let access = if is_on_edits { Access::Edit } else { Access::Read };
            for words in keywords::of_path(pattern) {
                under(Group::Path(access), &mut words.iter().map(String::as_str));
            }
            if rule.effect.restricts() {
                for start in pattern.fixed_starts() {
                    under(Group::Start(access), &mut as_key(&start).iter().map(String::as_str));
                }
            }
        }
        Target::Remove(_) => under(Group::Removal, none),
        Target::Fetch(pattern) => under(Group::Host, &mut keywords::of_host(pattern).iter().map(String::as_str)),
        Target::Mcp { server, tool } => under(Group::Tool, &mut keywords::of_name(&tools::mcp_name(server, tool))),
        Target::Tool(pattern) => under(Group::Tool, &mut keywords::of_name(tools::canonical(pattern))),
        Target::Native(_) | Target::Field { .. } => under(Group::Other, none),
    }
}

/// `None` where the index, which is written into JSON as it is, cannot hold it.
fn as_key(start: &str) -> Option<String> {
    let is_special = |c: char| c.is_control() || matches!(c, '"' | '\\' | END_OF_ENTRY);
    if start.contains(is_special) { None } else { Some(start.replace(' ', SPACE)) }
}

/// The rules that one call has been found to concern.
pub struct Search<'i> {
    index: &'i str,
    is_found: Vec<bool>,
}

impl<'i> Search<'i> {
    pub(super) fn new(index: &'i str, rule_count: usize) -> Self {
        Self { index, is_found: vec![false; rule_count] }
    }

    pub fn add_every_rule(&mut self) {
        self.is_found.fill(true);
    }

    pub fn add_group(&mut self, group: Group<'_>) {
        self.add_entries(starting_with(self.index, &group.to_string()), |_| true);
    }

    /// Adds the rules of `group` that may match a subject made of `texts`. `None` is a text that is partly unknown.
    pub fn add_by_words<'t, T>(&mut self, group: Group<'_>, texts: impl FnOnce() -> T)
    where
        T: IntoIterator<Item = Option<&'t str>>,
    {
        let mut key = group.to_string();
        let (entries, group_length) = (starting_with(self.index, &key), key.len());
        if entries.is_empty() {
            return;
        }
        let Some(texts) = texts().into_iter().collect::<Option<Vec<_>>>() else {
            return self.add_entries(entries, |_| true);
        };
        let words: Vec<&str> = texts.into_iter().flat_map(keywords::in_subject).collect();
        let holds =
            |second: &str| words.len() > MAX_SEARCHED_AGAIN || words.iter().any(|own| own.eq_ignore_ascii_case(second));
        for word in words.iter().copied().chain([""]) {
            key.truncate(group_length);
            key.extend([word, " "]);
            key.make_ascii_lowercase();
            let later = from_first(entries, &key);
            if later.starts_with(&key) {
                self.add_entries(later.split(END_OF_ENTRY).next().unwrap_or_default(), holds);
            }
        }
    }

    /// Adds the rules with an anchored path whose start `is_reached`.
    pub fn add_by_start(&mut self, access: Access, is_reached: impl Fn(PathPattern<'_>) -> bool) {
        let group = Group::Start(access).to_string();
        for entry in starting_with(self.index, &group).split_terminator([END_OF_ENTRY]) {
            let key = entry.strip_prefix(&group).and_then(|rest| rest.split([' ']).next()).unwrap_or_default();
            let start = if key.contains(SPACE) { &key.replace(SPACE, " ") } else { key };
            if start.is_empty() || is_reached(path::parse(start)) {
                self.add_entries(entry, |_| true);
            }
        }
    }

    pub(super) fn positions(self) -> impl Iterator<Item = usize> {
        self.is_found.into_iter().enumerate().filter(|(_, is_found)| *is_found).map(|(position, _)| position)
    }

    /// `holds` says whether the subject has a word.
    fn add_entries(&mut self, entries: &str, holds: impl Fn(&str) -> bool) {
        for filed in entries.split_terminator(END_OF_ENTRY).flat_map(|entry| entry.split(' ').skip(2)) {
            let (position, second) = filed.split_once(AND).map_or((filed, None), |(at, word)| (at, Some(word)));
            if let Some(is_found) = position.parse::<usize>().ok().and_then(|position| self.is_found.get_mut(position))
            {
                *is_found = *is_found || second.is_none_or(&holds);
            }
        }
    }
}

/// The entries that start with `prefix`.
fn starting_with<'i>(entries: &'i str, prefix: &str) -> &'i str {
    let rest = from_first(entries, prefix);
    if !rest.starts_with(prefix) {
        return "";
    }
    rest.get(..partition_point(rest, |entry| entry.starts_with(prefix.as_bytes()))).unwrap_or_default()
}

/// The entries from the place of the first that starts with `prefix`.
fn from_first<'i>(entries: &'i str, prefix: &str) -> &'i str {
    entries.get(partition_point(entries, |entry| entry < prefix.as_bytes())..).unwrap_or_default()
}

/// Where the first entry starts that is not `is_before`. That is given all the text from an entry on.
fn partition_point(entries: &str, is_before: impl Fn(&[u8]) -> bool) -> usize {
    let is_end = |byte: &u8| char::from(*byte) == END_OF_ENTRY;
    let (mut low, mut high) = (0, entries.len());
    while low < high {
        let lower_half = entries.as_bytes().get(low..low.midpoint(high)).unwrap_or_default();
        let start = lower_half.iter().rposition(is_end).map_or(low, |at| low + at + 1);
        let rest = entries.as_bytes().get(start..).unwrap_or_default();
        if is_before(rest) {
            low = rest.iter().position(is_end).map_or(high, |at| start + at + 1);
        } else {
            high = start;
        }
    }
    low
}
