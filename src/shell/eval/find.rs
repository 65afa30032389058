//! What `find` finds, and what it does with that.

use super::state::State;
use super::walk::Walker;
use super::words::name_filter;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::Access;
use crate::shell::programs::{self, Program, Role};

impl Walker<'_> {
    pub fn find(&mut self, words: &[TextBuf], index: usize, state: &State) {
        let entry = programs::find("find").unwrap_or(&Program::EMPTY);
        let is_root = |word: &&TextBuf| !word.starts_with('-') && !word.is_one_of(&["(", "!"]);
        let start = words
            .iter()
            .take_while(|word| {
                word.as_str().and_then(|word| entry.option(word)) == Some(None) || word.starts_with("-O")
            })
            .count();
        let mut roots: Vec<_> =
            words.iter().skip(start).take_while(is_root).map(|root| root.replace(Hole::Words, Hole::Name)).collect();
        let mut rest = words.get(start + roots.len()..).unwrap_or_default();
        if roots.is_empty() {
            roots.push(".".into());
        }
        roots.iter().for_each(|root| self.note_access(root, Access::Look, false, Some(index), state));
        let (mut names, mut actions) = (Vec::new(), Vec::new());
        let (mut is_negated, mut deletes, mut is_formatted, mut depth) = (false, false, false, None);
        let (mut finds_empty, mut is_narrowed) = (false, false);
        while let [word, after @ ..] = rest {
            let word = word.as_str().unwrap_or_default();
            let role = entry.option(word).flatten();
            let value = after.first().map(TextBuf::as_text).unwrap_or_default();
            rest = after.get(usize::from(role.is_some())..).unwrap_or_default();
            match word {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let is_end = |pair: &[TextBuf]| matches!(pair, [before, word] if word == ";" || word == "+" && before.contains("{}"));
                    let length = after.windows(2).position(is_end).map_or(after.len(), |before| before + 1);
                    let (action, after) = after.split_at_checked(length).unwrap_or_default();
                    actions.push(action);
                    rest = after;
                }
                "-name" | "-iname" | "-path" | "-ipath" if !is_negated && !rest.windows(2).take(2).any(is_pruning) => {
                    let name = value.after_last('/');
                    // A bare `*` narrows nothing.
                    names.push(if name == "*" { Hole::Star.into() } else { name_filter(name) });
                }
                "-delete" => deletes = true,
                "-empty" => finds_empty = true,
                "-mtime" | "-mmin" | "-atime" | "-amin" | "-ctime" | "-cmin" | "-newer" | "-size" | "-regex"
                | "-iregex" => is_narrowed = true,
                "-printf" | "-ls" => is_formatted = true,
                "-maxdepth" => depth = value.as_str(),
                _ if role == Some(Role::Write) => self.note_access(value, Access::Edit, false, Some(index), state),
                _ => {}
            }
            // A negated group is not looked into, so nothing after it counts as named.
            is_negated = matches!(word, "!" | "-not")
                || is_negated
                    && (word == "(" || rest.first().is_some_and(|next| next.is_one_of(&["-o", "-or"])) || word == "-o");
        }
        if self
            .budget
            .spend(roots.len() * (names.len() + 1) * words.iter().map(|word| word.len()).sum::<usize>())
            .is_err()
        {
            return;
        }
        let below = |root: &TextBuf| match (depth, names.as_slice()) {
            (Some("0"), _) => vec![root.clone()],
            (Some("1"), []) => vec![text![root, "/", Hole::Star]],
            (Some("1"), names) => names.iter().map(|name| text![root, "/", name]).collect(),
            (_, []) => vec![text![root, "/", Text::ANY_DEPTH]],
            (_, names) => names.iter().map(|name| text![root, "/", Text::ANY_DEPTH, "/", name]).collect(),
        };
        let found: Vec<_> = roots.iter().flat_map(below).collect();
        for path in &found {
            if deletes {
                self.note_access(path, Access::Edit, false, Some(index), state);
            }
            if deletes && !finds_empty && path.contains(Text::ANY_DEPTH) {
                // Some of a folder's files are not the folder.
                let removed = if is_narrowed && names.is_empty() { &text![path, "/", Hole::Name] } else { path };
                self.note_removal(removed, Some(index), state);
            }
            for action in &actions {
                let command: Vec<_> = action.iter().map(|word| word.replace("{}", path)).collect();
                self.perhaps(|walker| walker.launch(&command, state.clone()));
            }
        }
        self.print(&if is_formatted {
            Hole::Text.into()
        } else {
            text![Text::join(found, "\n").replace(Hole::Text, Hole::Name), "\n"]
        });
    }
}

/// `-prune -o` leaves out what the test before it finds.
fn is_pruning(pair: &[TextBuf]) -> bool {
    matches!(pair, [prune, or] if prune == "-prune" && or.is_one_of(&["-o", "-or"]))
}
