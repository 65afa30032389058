//! The names that a line gives to files by moving or linking them.
//!
//! `mv src /tmp/x && rm -r /tmp/x` removes `src`, and a write through a new link changes what it leads to.
//! A copy needs no record: its source stays, and was judged as read.

use super::new_name::{NewName, Way};
use super::state::State;
use super::walk::Walker;
use crate::pattern::{Text, TextBuf, text};
use crate::shell::programs::Switch;
use crate::shell::{Arguments, locate, segments};

impl Walker<'_> {
    /// For one source of a command that moves, links or copies it to `target`.
    pub fn note_transfer(
        &mut self,
        arguments: &Arguments<'_>,
        source: &Text,
        target: &Text,
        moves: bool,
        state: &State,
    ) {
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
        if !target.after_last('/').is_one_of(&["", ".", ".."]) {
            places.push(state.locate(target));
        }
        let located = state.locate(source);
        let carried = if way == Some(Way::Link) { Vec::new() } else { self.take_moved(&located) };
        let Some(way) = way else { return };
        // A symbolic link's text is read from the link's own folder.
        let is_relative_link = arguments.is_on(Switch::SymbolicWith) && !arguments.has(&["-r", "--relative"]);
        for place in places {
            let below =
                |rest: &[TextBuf]| segments(&place).into_iter().map(TextBuf::from).chain(rest.to_vec()).collect();

            if self.budget.spend((place.len() + located.len()) * (carried.len() + 1)).is_err() {
                break;
            }
            let origin = if is_relative_link { locate(source, &text![&place, "/.."]) } else { located.clone() };
            self.new_names.push(NewName { segments: below(&[]), origin, way });
            self.new_names.extend(carried.iter().map(|name| NewName {
                segments: below(&name.segments),
                origin: name.origin.clone(),
                way,
            }));
        }
    }

    /// Forgets what was moved to `tree` or into it, which is now elsewhere too. Gives those, named from `tree`.
    fn take_moved(&mut self, tree: &Text) -> Vec<NewName> {
        let tree = segments(tree);
        let _ = self.budget.spend(self.new_names.len() * tree.len());
        let mut taken: Vec<_> =
            self.new_names.extract_if(.., |name| name.way == Way::Move && name.lies_in(&tree)).collect();
        // Each has a second name, in case its target was a folder.
        self.new_names.retain(|name| name.way == Way::Link || taken.iter().all(|it| it.origin != name.origin));
        taken.iter_mut().for_each(|name| drop(name.segments.drain(..tree.len())));
        taken
    }

    /// What `path` leads to, through the links that the line has made.
    pub fn linked_from(&self, path: &Text) -> Vec<TextBuf> {
        self.origins(path, |name, path| if name.way == Way::Link { name.origin_of(path) } else { None })
    }

    /// What goes with the tree at `path`, by the names that it had before the line.
    pub fn removed_with(&self, path: &Text) -> Vec<TextBuf> {
        let is_entered = path.ends_with('/');
        self.origins(path, |name, path| match name.way {
            Way::Move if name.lies_in(path) => Some(name.origin.clone()),
            // `rm -r link` removes only the link.
            Way::Link if path.len() == name.segments.len() && !is_entered => None,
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
