//! Programs that run a command on names that they find or read: `find`, `xargs` and `parallel`.

use std::mem;

use super::expand::{name_filter, split_words};
use super::state::State;
use super::walk::Walker;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::programs::{self, Program, Role};
use crate::shell::{Access, Arguments};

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

    pub fn xargs(&mut self, words: &[TextBuf], arguments: &Arguments<'_>, index: usize, state: &State) {
        let echo = ["echo".into()];
        let template = arguments.wrapped().and_then(|first| words.get(first.at..)).unwrap_or(&echo);
        let input = mem::take(&mut self.input);
        let mut text = input.clone();
        for path in arguments.with_role(Role::Read) {
            self.note_access(path, Access::Read, false, Some(index), state);
            text = self.content(path, state);
        }
        let is_delimited = arguments
            .find(&["-d", "--delimiter"])
            .is_some_and(|it| !it.value.is_some_and(|value| value.is_one_of(&["\n", "\\n"])));
        let text = match &text {
            Some(text) if !is_delimited => text,
            _ => Hole::Text.as_text(),
        };
        let run = |walker: &mut Self, command: &[TextBuf]| {
            drop(walker.perhaps(|walker| walker.wrap(index, command, state.clone())))
        };
        if let Some(replace) = arguments.find(&["-I", "-i", "-J", "--replace"]) {
            let marker = replace.value.filter(|marker| !marker.is_empty()).unwrap_or(Text::new("{}"));
            for line in if text.is_empty() { Text::new("\n") } else { text }.lines() {
                let line = if line.contains(['\'', '"', '\\']) {
                    Hole::Text.as_text()
                } else {
                    line.trim_start_matches(char::is_whitespace)
                };
                let size = template.iter().map(|word| word.len() + word.count(marker) * line.len()).sum();
                if self.budget.spend(size).is_ok() {
                    run(self, &template.iter().map(|word| word.replace(marker, line)).collect::<Vec<_>>());
                }
            }
        } else {
            let items = match arguments.find(&["-0", "--null", "-d", "--delimiter"]) {
                Some(_) => Some(text.lines().map(Text::to_owned).collect()),
                None => split_words(&text.replace('#', Hole::Name)),
            };
            let items: Vec<_> = items
                .unwrap_or_else(|| vec![Hole::Text.into()])
                .iter()
                .map(|item| item.replace(Hole::Text, Hole::Words))
                .collect();
            let is_batched = arguments.find(&["-n", "--max-args", "-L", "-l", "--max-lines", "-s"]).is_some();
            run(self, &[template, &items].concat());
            // Any item may come first in a batch.
            let starts = if is_batched { items.len() } else { 0 };
            for at in 1..starts {
                const BATCH: usize = 8;
                run(self, &template.iter().chain(items.iter().skip(at).take(BATCH)).cloned().collect::<Vec<_>>());
            }
        }
        self.input = input;
    }

    /// Its command is shell code, with each item put in for `{}` or added at the end.
    pub fn parallel(&mut self, words: &[TextBuf], arguments: &Arguments<'_>, state: &State) {
        let all = arguments.wrapped().and_then(|first| words.get(first.at..)).unwrap_or_default();
        let mut groups = all.split(|word| word.starts_with(":::"));
        let code = Text::join(groups.next().unwrap_or_default(), " ");
        let mut items: Vec<_> = groups.flatten().cloned().collect();
        if items.is_empty() {
            items = self
                .input
                .as_deref()
                .map_or(Hole::Text.as_text(), TextBuf::as_text)
                .lines()
                .map(Text::to_owned)
                .collect();
        }
        let input = mem::take(&mut self.input);
        for item in items {
            let quoted = text!["'", item.replace('\'', "'\\''"), "'"];
            if self.budget.spend(code.len() + code.count("{}") * quoted.len()).is_err() {
                break;
            }
            let job = match code.as_str() {
                Some("") => item,
                _ if code.contains('{') => code.replace("{}", &quoted),
                _ => text![code, " ", quoted],
            };
            self.perhaps(|walker| {
                if code.is_empty() || code.contains(Hole::ARBITRARY) {
                    walker.code(&job, &state.child())
                } else {
                    walker.known_code(&job, &state.child())
                }
            });
        }
        self.input = input;
    }
}

/// `-prune -o` leaves out what the test before it finds.
fn is_pruning(pair: &[TextBuf]) -> bool {
    matches!(pair, [prune, or] if prune == "-prune" && or.is_one_of(&["-o", "-or"]))
}
