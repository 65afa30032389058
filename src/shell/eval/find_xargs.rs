//! Programs that run a command on names that they find or read: `find`, `xargs` and `parallel`.

use std::mem;

use super::expand::name_filter;
use super::state::State;
use super::walk::Walker;
use crate::pattern::hole;
use crate::shell::programs::{self, Program, Role};
use crate::shell::{Access, Arguments};

impl Walker<'_> {
    pub fn find(&mut self, words: &[String], index: usize, state: &State) {
        let entry = programs::find("find").unwrap_or(&Program::EMPTY);
        let is_root = |word: &&String| !word.starts_with('-') && !matches!(word.as_str(), "(" | "!");
        let start = words.iter().take_while(|word| entry.option(word) == Some(None) || word.starts_with("-O")).count();
        let mut roots: Vec<_> =
            words.iter().skip(start).take_while(is_root).map(|root| root.replace(hole::WORDS, "\u{3}")).collect();
        let mut rest = words.get(start + roots.len()..).unwrap_or_default();
        if roots.is_empty() {
            roots.push(".".into());
        }
        roots.iter().for_each(|root| self.touch(root, Access::Look, false, Some(index), state));
        let (mut names, mut actions) = (Vec::new(), Vec::new());
        let (mut is_negated, mut deletes, mut is_formatted, mut depth) = (false, false, false, "");
        while let [word, after @ ..] = rest {
            let role = entry.option(word).flatten();
            let value = after.first().filter(|_| role.is_some()).map_or("", String::as_str);
            rest = after.get(usize::from(role.is_some())..).unwrap_or_default();
            match word.as_str() {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let ends = |at: usize| {
                        after.get(at).is_some_and(|word| {
                            word == ";"
                                || word == "+" && after.get(at.wrapping_sub(1)).is_some_and(|word| word.contains("{}"))
                        })
                    };
                    let (action, after) = after
                        .split_at_checked((0..after.len()).find(|at| ends(*at)).unwrap_or(after.len()))
                        .unwrap_or_default();
                    actions.push(action);
                    rest = after;
                }
                "-name" | "-iname" | "-path" | "-ipath"
                    if !is_negated && !rest.iter().take(2).any(|next| next == "-prune") =>
                {
                    names.push(name_filter(value.rsplit('/').next().unwrap_or(value)));
                }
                "-delete" => deletes = true,
                "-printf" | "-ls" => is_formatted = true,
                "-maxdepth" => depth = value,
                _ if role == Some(Role::Write) => self.touch(value, Access::Edit, false, Some(index), state),
                _ => {}
            }
            // A negated group is not looked into, so nothing after it counts as named.
            is_negated = matches!(word.as_str(), "!" | "-not")
                || is_negated
                    && (word == "("
                        || rest.first().is_some_and(|next| matches!(next.as_str(), "-o" | "-or"))
                        || word == "-o");
        }
        if self.budget.spend(roots.len() * (names.len() + 1) * words.iter().map(String::len).sum::<usize>()).is_err() {
            return;
        }
        let below = |root: &String| match (depth, names.as_slice()) {
            ("0", _) => vec![root.clone()],
            ("1", []) => vec![format!("{root}/{}", hole::STAR)],
            ("1", names) => names.iter().map(|name| format!("{root}/{name}")).collect(),
            (_, []) => vec![format!("{root}/{}", hole::BELOW)],
            (_, names) => names.iter().map(|name| format!("{root}/{}/{name}", hole::BELOW)).collect(),
        };
        let found: Vec<_> = roots.iter().flat_map(below).collect();
        for path in &found {
            if deletes {
                self.touch(path, Access::Edit, false, Some(index), state);
            }
            for action in &actions {
                let command: Vec<_> = action.iter().map(|word| word.replace("{}", path)).collect();
                self.perhaps(|walker| walker.launch(&command, state.clone()));
            }
        }
        self.print(&if is_formatted {
            hole::TEXT.to_string()
        } else {
            found.join("\n").replace(hole::TEXT, "\u{3}") + "\n"
        });
    }

    pub fn xargs(&mut self, words: &[String], arguments: &Arguments<'_>, index: usize, state: &State) {
        let echo = ["echo".to_owned()];
        let template = template(words, arguments).unwrap_or(&echo);
        let input = mem::take(&mut self.input);
        let mut text = input.clone();
        for path in arguments.with_role(Role::Read) {
            self.touch(path, Access::Read, false, Some(index), state);
            text = self.content(path, state);
        }
        let is_delimited =
            arguments.find(&["-d", "--delimiter"]).is_some_and(|it| !matches!(it.value, Some("\n" | "\\n")));
        let text = text.as_deref().filter(|_| !is_delimited).unwrap_or("\u{1}");
        let run = |walker: &mut Self, command: &[String]| {
            drop(walker.perhaps(|walker| walker.wrap(index, command, state.clone())))
        };
        if let Some(replace) = arguments.find(&["-I", "-i", "-J", "--replace"]) {
            let marker = replace.value.filter(|marker| !marker.is_empty()).unwrap_or("{}");
            for line in text.lines().chain(text.is_empty().then_some("")) {
                let line = if line.contains(['\'', '"', '\\']) { "\u{1}" } else { line.trim_start() };
                let size = template.iter().map(|word| word.len() + word.matches(marker).count() * line.len()).sum();
                if self.budget.spend(size).is_ok() {
                    run(self, &template.iter().map(|word| word.replace(marker, line)).collect::<Vec<_>>());
                }
            }
        } else {
            let items = match arguments.find(&["-0", "--null", "-d", "--delimiter"]) {
                Some(_) => Some(text.lines().map(str::to_owned).collect()),
                None => shlex::split(&text.replace('#', "\u{3}")),
            };
            let items: Vec<_> = items
                .unwrap_or_else(|| vec![hole::TEXT.to_string()])
                .iter()
                .map(|item| item.replace(hole::TEXT, "\u{2}"))
                .collect();
            let is_batched = arguments.find(&["-n", "--max-args", "-L", "-l", "--max-lines", "-s"]).is_some();
            run(self, &[template, &items].concat());
            // Any item may come first in a batch.
            for at in (1..items.len()).filter(|_| is_batched) {
                const BATCH: usize = 8;
                run(self, &template.iter().chain(items.iter().skip(at).take(BATCH)).cloned().collect::<Vec<_>>());
            }
        }
        self.input = input;
    }

    /// Its command is shell code, with each item put in for `{}` or added at the end.
    pub fn parallel(&mut self, words: &[String], arguments: &Arguments<'_>, state: &State) {
        let all = template(words, arguments).unwrap_or_default();
        let mut groups = all.split(|word| word.starts_with(":::"));
        let code = groups.next().unwrap_or_default().join(" ");
        let mut items: Vec<_> = groups.flatten().cloned().collect();
        if items.is_empty() {
            items = self.input.as_deref().unwrap_or("\u{1}").lines().map(str::to_owned).collect();
        }
        let input = mem::take(&mut self.input);
        for item in items {
            let quoted = format!("'{}'", item.replace('\'', "'\\''"));
            if self.budget.spend(code.len() + code.matches("{}").count() * quoted.len()).is_err() {
                break;
            }
            let job = match code.as_str() {
                "" => item,
                _ if code.contains('{') => code.replace("{}", &quoted),
                _ => format!("{code} {quoted}"),
            };
            self.perhaps(|walker| {
                if code.is_empty() || code.contains([hole::TEXT, hole::WORDS]) {
                    walker.code(&job, &state.child())
                } else {
                    walker.known_code(&job, &state.child())
                }
            });
        }
        self.input = input;
    }
}

fn template<'w>(words: &'w [String], arguments: &Arguments<'_>) -> Option<&'w [String]> {
    words.get(arguments.list.last().filter(|last| matches!(last.role, Some(Role::Command | Role::Script)))?.at..)
}
