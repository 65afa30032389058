//! Where a command's input comes from and its output goes, and what the line has thereby written to files.

use std::mem;
use std::rc::Rc;

use super::state::State;
use super::states::Exits;
use super::walk::Walker;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::syntax::{Flow, Redirect};
use crate::shell::{Access, Dialect};

/// Adding to a file copies what is remembered of it. Past this length, that part becomes unknown.
const MAX_APPENDED_TO: usize = 16 << 10;

impl Walker<'_> {
    /// A program could open its input itself, so where the redirections feed one, its own rule speaks for them.
    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        feeds_program: bool,
        mut state: State,
        run: impl FnOnce(&mut Self, State) -> Exits,
    ) -> Exits {
        if redirects.is_empty() {
            return run(self, state);
        }
        // What each redirection of standard input gives.
        let mut inputs = Vec::new();
        // Where standard output goes, if not where it went before: a file and whether it is added to.
        let mut destination = None;
        let mut is_mixed = false;
        for Redirect { descriptor, flow, target, .. } in redirects {
            let (feeds, drains) = (descriptor.unwrap_or(0) == 0, descriptor.unwrap_or(1) == 1);
            if *flow == Flow::Text {
                let text = Rc::from(self.expand_text(target, &mut state));
                match descriptor {
                    Some(number @ 1..) => drop(self.stored.insert(text!["/dev/fd/", number.to_string()], text)),
                    _ => inputs.push(Some(text)),
                }
                continue;
            }
            for path in self.expand_parts(target, &mut state) {
                let is_descriptor = path.has_only(|c: char| c.is_ascii_digit() || c == '-');
                match flow {
                    Flow::CopyInput if feeds => inputs.push(Some(Rc::new(Hole::Text.into()))),
                    Flow::CopyInput | Flow::Text => {}
                    Flow::CopyOutput if is_descriptor => is_mixed |= drains,
                    Flow::Read | Flow::ReadWrite => {
                        let access = if *flow == Flow::Read { Access::Read } else { Access::Edit };
                        self.note_access(&path, access, false, None, &state);
                        if access == Access::Edit || !feeds_program {
                            self.note_redirection(&path, access, &state);
                        }
                        if feeds {
                            inputs.push(self.content(&path, &state));
                        }
                    }
                    Flow::Write | Flow::Append | Flow::CopyOutput => {
                        self.note_access(&path, Access::Edit, false, None, &state);
                        self.note_redirection(&path, Access::Edit, &state);
                        is_mixed |= drains && path.starts_with("/dev/") && path != *"/dev/null";
                        destination =
                            if drains { Some((state.locate(&path), *flow == Flow::Append)) } else { destination };
                    }
                }
            }
        }
        let input = match inputs.as_slice() {
            [] => self.input.clone(),
            // Zsh reads them all in turn, and bash only the last.
            [_, _, ..] if self.dialect == Dialect::Zsh && inputs.iter().any(Option::is_some) => {
                let texts = inputs.iter().map(|input| input.as_deref().map_or(Hole::Text.as_text(), TextBuf::as_text));
                Some(Rc::new(Text::join(texts, "")))
            }
            [.., last] => last.clone(),
        };
        let outer = mem::replace(&mut self.input, input);
        let exits = if is_mixed {
            self.perhaps(|walker| run(walker, state))
        } else if let Some((path, appends)) = destination {
            let (exits, text) = self.capture(|walker| run(walker, state));
            self.store(path, &text, appends);
            exits
        } else {
            run(self, state)
        };
        self.input = outer;
        exits
    }

    /// Remembers what was written to a file, in case the line goes on to run it.
    pub fn store(&mut self, path: TextBuf, text: &Text, appends: bool) {
        let path = path.replace("/./", "/");
        let before = match self.stored.get(&path) {
            Some(before) if appends && before.len() > MAX_APPENDED_TO => &*text![Hole::Text, "\n"],
            Some(before) if appends => before.as_text(),
            _ => Text::new(""),
        };
        if self.budget.spend(before.len() / 16 + text.len()).is_ok() && path != *"/dev/null" {
            let content = text![before, text].into();
            self.stored.insert(path, content);
        }
    }

    /// What a file holds, if the line itself provides that.
    pub fn content(&self, path: &Text, state: &State) -> Option<Rc<TextBuf>> {
        match path.as_str() {
            Some("-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") => self.input.clone(),
            _ if self.stored.is_empty() => None,
            _ => {
                let content = self.stored.get(&state.locate(path).replace("/./", "/"))?;
                // A file that some program filled is like any other on disk.
                let is_known = path.starts_with("/dev/fd/") || !content.has_only(Hole::INEXACT);
                if is_known { Some(content.clone()) } else { None }
            }
        }
    }
}
