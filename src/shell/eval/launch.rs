//! Follows a command into the commands that it starts: through wrappers, shells and options that hold code.

use super::changes::change;
use super::shells::is_shell_script;
use super::state::{Environment, State, split_name};
use super::states::Exits;
use super::walk::Walker;
use super::words::split_words;
use crate::pattern::{Hole, Text, TextBuf, name};
use crate::shell::programs::{Kind, List, Role, Switch};
use crate::shell::{Arguments, Command, program_of};

/// What looking a command up and judging it costs, in the budget's units.
const COMMAND_WORK: usize = 64;
/// What keeping one of its shell's variables costs.
const VARIABLE_WORK: usize = 4;

impl Walker<'_> {
    /// Runs a builtin or a program.
    pub fn launch(&mut self, words: &[TextBuf], mut state: State) -> Exits {
        let work = COMMAND_WORK
            + VARIABLE_WORK * state.size()
            + state.folder().len()
            + words.iter().map(|word| word.len()).sum::<usize>();
        let (Some((first, rest)), Ok(_level)) =
            (words.split_first(), self.budget.spend(work).and_then(|()| self.budget.descend()))
        else {
            return Exits::either(state);
        };
        let index = self.note_command(words, &state);
        if let Some(inner) = self.wrappers.iter().find_map(|wrapper| unwrapped(wrapper, words)) {
            // It is any program at all, and may print more than its command does.
            self.capture(|walker| walker.wrap(index, inner, state.clone()));
            self.print(Hole::Text);
            // Declaring a wrapper must not hide what the table knows of its program.
            if Arguments::of(words).program.is_none() {
                return Exits::either(state);
            }
        }
        if let Some(exits) = first.as_str().and_then(|name| self.builtin(name, rest, &state)) {
            return exits;
        }
        let arguments = Arguments::of(words);
        if !arguments.name.is_exact() && !names_script(first, rest.is_empty() && self.input.is_none()) {
            self.doubt(|| "its program is only known when it runs".into());
        } else if first.contains('/') && self.content(first, &state).is_some_and(|script| is_shell_script(&script)) {
            let mut child = state.child();
            child.set_array("@", rest);
            self.run_file(first, &child);
        }
        let outer = state.clone();
        for folder in arguments.with_role(Role::Folder) {
            state.move_to(&state.locate(folder));
            if let Some(command) = self.found.commands.get_mut(index) {
                command.shell = state.clone();
            }
        }
        let changes_before = self.found.changes.len();
        match arguments.program.and_then(|program| program.kind) {
            Some(Kind::Shell) => self.shell_program(&arguments.name, rest, index, &state),
            Some(Kind::Cmd) => self.cmd_program(rest, &state),
            Some(Kind::Powershell) => self.powershell_program(rest, &state),
            Some(Kind::Find) => self.find(rest, index, &state),
            Some(Kind::Xargs) => self.xargs(words, &arguments, index, &state),
            Some(Kind::Parallel) => self.parallel(words, &arguments, &state),
            Some(Kind::Builtin) => return self.start_inner(words, &arguments, index, state),
            kind => {
                self.note_operands(&arguments, index, &outer, &state);
                self.note_removals(&arguments, index, &state);
                self.note_hosts(&arguments, index);
                self.start_inner(words, &arguments, index, state.clone());
                self.found.changes.extend(change(&arguments, &state));
                // `cargo sqlx …` is `sqlx …`.
                if arguments.is_on(Switch::StandsAlone)
                    && let Some(tool) = arguments.subcommand()
                {
                    self.wrap(index, words.get(tool.at..).unwrap_or_default(), state.clone());
                }
                if kind == Some(Kind::Git) {
                    self.git(words, &arguments, &state);
                }
            }
        }
        // A wrapper succeeds only if its command does. A shell's last command may not be the one that made the change.
        let is_direct = arguments.program.is_none_or(|program| matches!(program.kind, None | Some(Kind::Git)));
        if is_direct && self.found.changes.len() == changes_before + 1 && !arguments.has_role(Role::Code) {
            return Exits { succeeded: outer.clone().having_made(changes_before).into(), failed: outer.into() };
        }
        Exits::either(outer)
    }

    pub fn note_command(&mut self, words: &[TextBuf], state: &State) -> usize {
        // A line that ends in CRLF means the same to its author.
        let words = words.iter().map(|word| word.trim_end_matches('\r').to_owned()).collect();
        self.found.commands.push(Command {
            words,
            wraps: false,
            is_certain: self.is_certain,
            dialect: self.dialect,
            shell: state.clone(),
            changes_before: 0..self.found.changes.len(),
            accesses_before: 0..self.found.accesses.len(),
        });
        self.found.commands.len() - 1
    }

    /// Runs `inner` as the command that the one at `index` stands for.
    pub fn wrap(&mut self, index: usize, inner: &[TextBuf], state: State) -> Exits {
        let is_next = self.found.commands.len() == index + 1 && !inner.is_empty();
        if let Some(wrapper) = self.found.commands.get_mut(index) {
            wrapper.wraps |= is_next;
        }
        self.launch(inner, state)
    }

    /// Runs whatever the arguments hold that is a command or code.
    fn start_inner(&mut self, words: &[TextBuf], arguments: &Arguments<'_>, index: usize, mut state: State) -> Exits {
        if arguments.is_on(Switch::IdleWith) {
            self.output(words, arguments, &state);
            return Exits::either(state);
        }
        let tail = arguments.wrapped();
        let inner = tail.and_then(|tail| words.get(tail.at..)).unwrap_or_default();
        if arguments.entry.is_wrapper() {
            if arguments.is_on(Switch::ClearsWith) {
                state.set_environment(Environment::Cleared);
            }
            arguments.listed_values(List::Unsets).filter_map(Text::as_str).for_each(|name| state.unset(name));
            for assignment in arguments.operands_as(Role::Text) {
                self.assign(assignment, &mut state);
                state.export(split_name(assignment).0);
            }
        }
        if let Some(split) = arguments.listed(List::Splits).next() {
            // `env -S 'a b' c` is `env a b c`.
            let text = split.value.unwrap_or_default().replace("\\_", " ");
            let pieces = if text.contains('$') { None } else { split_words(&text) };
            let pieces = pieces.unwrap_or_else(|| vec![Hole::Words.into()]);
            let after = words.get(split.at + split.length..).unwrap_or_default();
            return self.wrap(index, &[words.get(..1).unwrap_or_default(), &pieces, after].concat(), state);
        }
        let mut has_run = false;
        let exits = match tail.and_then(|tail| tail.role) {
            Some(Role::Command) => Some(self.wrap(index, inner, state.clone())),
            Some(Role::Again) => {
                Some(self.wrap(index, &[words.get(..1).unwrap_or_default(), inner].concat(), state.clone()))
            }
            Some(_) => {
                self.perhaps(|walker| walker.code(&Text::join(inner, " "), &state.child()));
                // Some versions, and `watch -x`, run the words as they are.
                if inner.iter().skip(1).any(|word| word.contains(' ')) {
                    self.capture(|walker| walker.launch(inner, state.clone()));
                }
                Some(Exits::either(state.clone()))
            }
            None => None,
        };
        for code in arguments.with_role(Role::Code) {
            self.perhaps(|walker| walker.code(code, &state.child()));
            has_run = true;
        }
        self.inline_code(arguments, &state);
        self.sed_scripts(arguments, index, &state);
        exits.unwrap_or_else(|| {
            if arguments.entry.is_wrapper() && words.iter().any(|word| word.contains(Hole::Words)) {
                self.doubt(|| "its program is only known when it runs".into());
            } else if !has_run && arguments.is_on(Switch::ShellWith) {
                self.run_file(Text::new("-"), &state.child());
            }
            self.output(words, arguments, &state);
            Exits::either(state)
        })
    }
}

/// Whether a program of unknown name is a script on disk. `tests/*.sh` finds no shell or wrapper, and one that
/// `tests/*` finds has nothing to run if it `is_bare` of arguments and input.
fn names_script(program: &Text, is_bare: bool) -> bool {
    if is_bare && program.contains('/') && !program.contains(Hole::UNKNOWN) {
        return true;
    }
    let name = program_of(program);
    let extension = name.rsplit_once('.').map(|(_, extension)| extension).unwrap_or_default();
    !program.contains(Hole::Words) && !extension.is_empty() && extension.has_only(|c: char| c.is_ascii_alphabetic())
}

/// The command behind one of a profile's own wrappers. Where that ends in `--`, more words may stand before it.
fn unwrapped<'w>(wrapper: &str, words: &'w [TextBuf]) -> Option<&'w [TextBuf]> {
    let mut prefix = wrapper.split_whitespace();
    let (program, mut rest) = words.split_first()?;
    if program_of(Text::new(prefix.next()?)) != program_of(program) {
        return None;
    }
    for expected in prefix {
        let at = rest.iter().position(|word| name::matches(expected, &word.masked().0))?;
        let is_skippable = at == 0 || expected == "--" || rest.first().is_some_and(|word| word.starts_with('-'));
        if !is_skippable {
            return None;
        }
        rest = rest.get(at + 1..)?;
    }
    let options = rest
        .iter()
        .take_while(|word| word.starts_with('-') || crate::shell::syntax::is_assignment(&word.masked().0))
        .count();
    rest.get(options..).filter(|inner| !inner.is_empty())
}
