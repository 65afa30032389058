//! One of `deny`, `ask` and `allow`, indexed so that a call meets only the rules that might match it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::command::squeeze;
use super::command_forms::View;
use super::files::Location;
use super::{Access, Anchor, CommandPattern, Form, PathPattern, Piece, Rule};
use crate::client::{Effect, tools};

/// A rule in force.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As written.
    pub text: String,
    pub rule: Rule,
    /// The name of its file, where the rules of several are judged together.
    pub file: Option<String>,
}

impl Entry {
    pub fn new(text: &str, rule: Rule) -> Self {
        Self { text: text.to_owned(), rule, file: None }
    }
}

#[derive(Default)]
pub(super) struct List {
    pub entries: Vec<Entry>,
    /// Some exact rule holds shell syntax, and so could be a whole line.
    pub has_exact_lines: bool,
    /// By the whole words with which every match starts, or else by a space and a later word.
    commands: Index,
    /// By one name or extension that every matching path holds.
    reads: Index,
    edits: Index,
    /// By the labels with which every matching host ends.
    domains: Index,
    /// Every other rule, and every rule on a parameter, by its tool's name.
    tools: Index,
}

/// Positions in the list. A rule with no literal key stands under the empty one, which every call tries.
#[derive(Default)]
struct Index {
    by_key: FxHashMap<String, Vec<usize>>,
    longest_key: usize,
}

impl Index {
    fn add(&mut self, key: &str, position: usize) {
        self.longest_key = self.longest_key.max(key.len());
        self.by_key.entry(key.to_owned()).or_default().push(position);
    }

    fn under<'k>(&self, keys: impl Iterator<Item = &'k str>) -> impl Iterator<Item = usize> {
        let keys = keys.filter(|key| key.len() <= self.longest_key).chain([""]);
        keys.filter_map(|key| self.by_key.get(key)).flatten().copied()
    }
}

impl List {
    pub fn new(entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut list = Self::default();
        let mut allowed_paths = FxHashSet::default();
        for entry in entries {
            let Entry { rule, text, .. } = &entry;
            let position = list.entries.len();
            match &rule.form {
                // A repeat could undo a `!` between the two, and in allow it does not.
                Form::Path(..) if rule.effect == Effect::Allow && !allowed_paths.insert(text.replace("(./", "(")) => {
                    continue;
                }
                Form::Path(Access::Read, pattern) => list.reads.add(&pattern.literal_name(), position),
                Form::Path(Access::Edit, pattern) => list.edits.add(&pattern.literal_name(), position),
                Form::Command(pattern @ CommandPattern::Wildcard(pieces)) => {
                    let first_words = pattern.head().rsplit_once(' ').map(|(words, _)| words);
                    list.commands.add(first_words.or_else(|| later_word(pieces)).unwrap_or_default(), position);
                }
                Form::Command(pattern) => list.commands.add(&squeeze(pattern.head()), position),
                Form::Domain(pattern) => list.domains.add(&pattern.literal_end(), position),
                Form::WholeTool | Form::InsideCwd | Form::Skill { .. } | Form::Agent(_) | Form::Nothing(_) => {}
            }
            let is_by_content =
                matches!(rule.form, Form::Path(..) | Form::Command(_) | Form::Domain(_) | Form::Nothing(_));
            if !is_by_content || rule.parameter.is_some() {
                list.tools.add(if rule.tool.contains('*') { server_of(&rule.tool) } else { &rule.tool }, position);
            }
            list.has_exact_lines |= matches!(&rule.form, Form::Command(CommandPattern::Exact(text))
                if text.contains(['&', '|', ';', '<', '>', '(', '#', '!', '\n', '\\']));
            list.entries.push(entry);
        }
        list
    }

    /// The first rule on `tool` itself, a parameter, a skill or an agent, that `fits`.
    pub fn tool(&self, tool: &str, fits: impl Fn(&Rule) -> bool) -> Option<&Entry> {
        self.first(self.tools.under([tool, server_of(tool)].into_iter()), |rule| rule.names(tool) && fits(rule))
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.by_key.is_empty()
    }

    /// A rule for `shell` that `fits` and matches one of the views.
    pub fn command(&self, shell: &str, views: &[View<'_>], fits: impl Fn(&CommandPattern) -> bool) -> Option<&Entry> {
        if !self.has_commands() {
            return None;
        }
        views.iter().find_map(|view| {
            let squeezed = squeeze(&view.text);
            let ends = squeezed.match_indices(' ').map(|(at, _)| at).take_while(|&at| at <= self.commands.longest_key);
            let keys = ends.filter_map(|end| squeezed.get(..end)).chain([&*squeezed]).chain(later_words(&squeezed));
            self.first(self.commands.under(keys), |rule| {
                matches!(&rule.form, Form::Command(pattern) if rule.tool == shell && fits(pattern)
                    && view.admits(pattern) && pattern.matches_spaced(&view.text, &squeezed))
            })
        })
    }

    /// An exact rule, or a `:*` rule less that ending, that is one of the views.
    pub fn spelling_out(&self, shell: &str, views: &[View<'_>]) -> Option<&Entry> {
        views.iter().find_map(|view| {
            let candidates = self.commands.by_key.get(&*squeeze(&view.text))?;
            candidates.iter().filter_map(|&position| self.entries.get(position)).find(|Entry { text, rule, .. }| {
                rule.tool == shell
                    && match &rule.form {
                        Form::Command(CommandPattern::Exact(command)) => *command == view.text,
                        Form::Command(CommandPattern::Prefix(command)) => {
                            *command == view.text && text.ends_with(":*)")
                        }
                        _ => false,
                    }
            })
        })
    }

    pub fn domain(&self, host: &str) -> Option<&Entry> {
        let keys = host.match_indices('.').filter_map(|(at, _)| host.get(at + 1..)).chain([host]);
        self.first(
            self.domains.under(keys),
            |rule| matches!(&rule.form, Form::Domain(pattern) if pattern.matches(host)),
        )
    }

    pub fn has_paths(&self) -> bool {
        !self.reads.by_key.is_empty() || !self.edits.by_key.is_empty()
    }

    /// A path rule that covers `location`, once `!` rules have had their say.
    pub fn path(&self, access: Access, location: &Location) -> Option<&Entry> {
        let index = if access == Access::Read { &self.reads } else { &self.edits };
        if index.by_key.is_empty() {
            return None;
        }
        let names = location.names();
        let extensions = names.iter().filter_map(|name| name.get(name.rfind('.')?..));
        let mut positions: Vec<_> = index.under(names.iter().copied().chain(extensions)).collect();
        positions.sort_unstable();
        positions.dedup();
        let entries = positions.into_iter().filter_map(|position| self.entries.get(position));
        let restricts = self.entries.first().is_some_and(|entry| entry.rule.effect.restricts());
        location.roots(restricts).find_map(|(anchor, depth)| {
            let below = names.get(depth..)?;
            let covering: Vec<_> = (entries.clone())
                .filter_map(|entry| match &entry.rule.form {
                    Form::Path(_, pattern) if pattern.anchor == anchor && pattern.covers(below) => {
                        Some((entry, pattern))
                    }
                    _ => None,
                })
                .collect();
            // A `!` works within its own file in deny and ask, and across the files in allow.
            let mut lists = covering.chunk_by(|(one, _), (other, _)| !restricts || one.file == other.file);
            lists.find_map(|list| deciding(list, anchor, below))
        })
    }

    fn first(&self, positions: impl Iterator<Item = usize>, fits: impl Fn(&Rule) -> bool) -> Option<&Entry> {
        let fitting = positions.filter(|&position| self.entries.get(position).is_some_and(|entry| fits(&entry.rule)));
        self.entries.get(fitting.min()?)
    }
}

/// Each word but the first, with the space before it.
fn later_words(text: &str) -> impl Iterator<Item = &str> {
    let word_at = |(start, _): (usize, &str)| {
        let rest = text.get(start + 1..)?;
        text.get(start..=start + rest.find(' ').unwrap_or(rest.len()))
    };
    text.match_indices(' ').filter_map(word_at)
}

/// The longest of the [`later_words`] that every match has.
fn later_word(pieces: &[Piece]) -> Option<&str> {
    let words = pieces.iter().enumerate().flat_map(|(at, piece)| {
        let text = if let Piece::Text(text) = piece { text.as_str() } else { "" };
        // A word that runs into a wildcard may be longer.
        let whole = if at + 1 == pieces.len() { text } else { text.rsplit_once(' ').map_or("", |(words, _)| words) };
        later_words(whole)
    });
    words.max_by_key(|word| word.len())
}

/// As in gitignore, the last rule on each folder counts, and nothing comes back out of a matched folder.
fn deciding<'e>(covering: &[(&'e Entry, &PathPattern)], anchor: Anchor, names: &[&str]) -> Option<&'e Entry> {
    if anchor != Anchor::Cwd || covering.iter().all(|(_, pattern)| !pattern.is_negated) {
        return covering.first().map(|&(entry, _)| entry);
    }
    (1..=names.len()).find_map(|length| {
        let (entry, last) = covering.iter().rfind(|(_, pattern)| pattern.matches_start(names, length))?;
        if last.is_negated { None } else { Some(*entry) }
    })
}

/// The server of an MCP tool, or of a glob within one server; otherwise nothing.
fn server_of(tool: &str) -> &str {
    let server = tools::mcp_parts(tool).map_or("", |(server, _)| server);
    if server.contains('*') { "" } else { server }
}
