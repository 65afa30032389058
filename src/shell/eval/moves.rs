//! The names that a line gives to files by moving or linking them.
//!
//! `mv src /tmp/x && rm -r /tmp/x` removes `src`, and a write through a new link changes what it leads to.
//! A copy is recorded only if its source was moved. Then `src` is lost with the last of them.

use super::new_name::{NewName, Way};
use super::state::State;
use super::walk::Walker;
use crate::pattern::{Text, TextBuf, text};
use crate::shell::programs::Switch;
use crate::shell::{Arguments, locate, segments};

/// What is in one of these is a program, and so has nothing below it.
const PROGRAM_FOLDERS: [&str; 2] = ["bin", "sbin"];

/// One source of a command that moves, links or copies it to `target`.
pub struct Transfer<'a> {
    pub source: &'a Text,
    pub target: &'a Text,
    pub moves: bool,
    /// The command has no other source.
    pub is_alone: bool,
}

impl Walker<'_> {
    pub fn note_transfer(&mut self, arguments: &Arguments<'_>, transfer: Transfer<'_>, state: &State) {
        let Transfer { source, target, moves, is_alone } = transfer;
        let way = match moves {
            true => Some(Way::Move),
            false if arguments.is_on(Switch::Links) => Some(Way::Link),
            false => None,
        };
        if way.is_none() && self.new_names.is_empty() {
            return;
        }
        // `target` is the new name, or a folder that gets the source under its own.
        let mut places = vec![state.locate(&text![target, "/", source.trim_end_matches('/').after_last('/')])];
        let links_into_folder = way == Some(Way::Link) && (!is_alone || arguments.has(&["-t", "--target-directory"]));
        if !links_into_folder && !target.after_last('/').is_one_of(&["", ".", ".."]) {
            places.push(state.locate(target));
        }
        let located = state.locate(source);
        let tree = segments(&located);
        let carried = match way {
            Some(Way::Link) => Vec::new(),
            Some(Way::Move) => self.take_names(|name| name.lies_in(&tree)),
            None => self.names_where(|name| name.way == Way::Move && name.lies_in(&tree)),
        };
        // A symbolic link's text is read from the link's own folder.
        let is_relative_link = arguments.is_on(Switch::SymbolicWith) && !arguments.has(&["-r", "--relative"]);
        let command = self.found.commands.len();
        for place in places {
            if self.budget.spend((place.len() + located.len()) * (carried.len() + 1)).is_err() {
                break;
            }
            let start: Vec<_> = segments(&place).into_iter().map(TextBuf::from).collect();
            self.new_names.extend(carried.iter().map(|name| NewName {
                segments: start.iter().chain(name.segments.iter().skip(tree.len())).cloned().collect(),
                last_command: command,
                ..name.clone()
            }));
            if let Some(way) = way {
                let origin = if is_relative_link { locate(source, &text![&place, "/.."]) } else { located.clone() };
                self.new_names.push(NewName {
                    segments: start,
                    origin,
                    way,
                    first_command: command,
                    last_command: command,
                });
            }
        }
    }

    fn names_where(&self, test: impl Fn(&NewName) -> bool) -> Vec<NewName> {
        let names: Vec<_> = self.new_names.iter().filter(|name| test(name)).cloned().collect();
        // Callers compare each with every other.
        if self.budget.spend(self.new_names.len() * (names.len() + 1)).is_ok() { names } else { Vec::new() }
    }

    /// Gives the names that pass `test`, and forgets their files.
    fn take_names(&mut self, test: impl Fn(&NewName) -> bool) -> Vec<NewName> {
        let taken = self.names_where(test);
        self.new_names.retain(|name| !taken.iter().any(|it| it.is_same_file(name)));
        taken
    }

    /// For a command that removes `path`. With a slash after it, a link stays.
    pub fn forget_links(&mut self, path: &Text, state: &State) {
        if !self.new_names.is_empty() && self.is_certain && path.is_exact() && !path.ends_with('/') {
            let located = state.locate(path);
            let tree = segments(&located);
            self.take_names(|name| name.way == Way::Link && name.lies_in(&tree));
        }
    }

    /// For a command that removes the tree at `path`. Nothing is lost with a file of which the line has another copy.
    pub fn forget_spare_copies(&mut self, path: &Text) {
        if self.new_names.is_empty() {
            return;
        }
        let tree = segments(path);
        let removed =
            self.names_where(|name| name.way == Way::Move && (name.lies_in(&tree) || name.origin_of(&tree).is_some()));
        let (gone, kept): (Vec<_>, Vec<_>) =
            self.new_names.drain(..).partition(|name| removed.iter().any(|it| it.is_same_file(name)));
        let last_copies: Vec<_> =
            gone.into_iter().filter(|name| !kept.iter().any(|it| it.has_same_content(name))).collect();
        self.new_names = [kept, last_copies].concat();
    }

    /// What `path` leads to, through the links that the line has made.
    pub fn linked_from(&self, path: &Text) -> Vec<TextBuf> {
        self.origins(path, |name, path| match name.way {
            Way::Link if path.len() == name.segments.len() || !is_program(&name.origin) => name.origin_of(path),
            Way::Link | Way::Move => None,
        })
    }

    /// What goes with the tree at `path`, by the names that it had before the line.
    pub fn removed_with(&self, path: &Text) -> Vec<TextBuf> {
        let is_entered = path.ends_with('/');
        self.origins(path, |name, path| match name.way {
            Way::Move if name.lies_in(path) => Some(name.origin.clone()),
            // `rm -r link` removes only the link.
            Way::Link if path.len() == name.segments.len() && !is_entered || is_program(&name.origin) => None,
            Way::Move | Way::Link => name.origin_of(path),
        })
    }

    fn origins(&self, path: &Text, origin: impl Fn(&NewName, &[&Text]) -> Option<TextBuf>) -> Vec<TextBuf> {
        if self.new_names.is_empty() || self.budget.spend(self.new_names.len()).is_err() {
            return Vec::new();
        }
        let path = segments(path);
        let origins = self.new_names.iter().filter_map(|name| origin(name, &path));
        origins.take_while(|origin| self.budget.spend(origin.len()).is_ok()).collect()
    }
}

fn is_program(path: &Text) -> bool {
    matches!(segments(path).as_slice(), [.., folder, _] if folder.is_one_of(&PROGRAM_FOLDERS))
}
