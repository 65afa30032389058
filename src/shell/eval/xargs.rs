//! Programs that run a command on the items that they read: `xargs` and `parallel`.

use std::mem;

use super::state::State;
use super::walk::Walker;
use super::words::split_words;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::programs::Role;
use crate::shell::{Access, Arguments};

impl Walker<'_> {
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
            let is_batched = arguments.has(&["-n", "--max-args", "-L", "-l", "--max-lines", "-s"]);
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
