//! One name that a line has given to a file, and which paths it concerns.

use crate::pattern::{Hole, Text, TextBuf};

/// Another name for `origin`.
#[derive(Clone)]
pub struct NewName {
    pub segments: Vec<TextBuf>,
    pub origin: TextBuf,
    pub way: Way,
    /// The command that first moved or linked `origin`, by its number in the line.
    pub first_command: usize,
    /// The command that gave this name. It may give two, of which only one is real.
    pub last_command: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Move,
    Link,
}

impl NewName {
    /// Whether both hold what one command took from one place.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.first_command == other.first_command && self.origin == other.origin
    }

    /// Whether both stand for one file: a target may be the new name, or the folder that holds it.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.last_command == other.last_command && self.has_same_content(other)
    }

    /// Whether it is `tree`, or below it.
    pub fn lies_in(&self, tree: &[&Text]) -> bool {
        tree.len() <= self.segments.len() && self.agrees_with(tree)
    }

    /// The earlier name of `path`, if that is this name or below it.
    pub fn origin_of(&self, path: &[&Text]) -> Option<TextBuf> {
        let rest = path.get(self.segments.len()..)?;
        if self.agrees_with(path) { Some(Text::join([self.origin.as_text()].iter().chain(rest), "/")) } else { None }
    }

    /// As far as both go. `path` may have wildcards.
    fn agrees_with(&self, path: &[&Text]) -> bool {
        self.segments.iter().zip(path).all(|(ours, &theirs)| match theirs.split_once(Hole::Star) {
            Some((start, _)) => ours.starts_with(start) && ours.ends_with(theirs.after_last(Hole::Star)),
            None => **ours == *theirs || theirs == Text::ANY_DEPTH,
        })
    }
}
