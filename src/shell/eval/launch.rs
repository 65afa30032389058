//! Follows a command into the commands that it starts: through wrappers, shells and options that hold code.

use std::mem;

use super::simple::array;
use super::state::{Outcome, State};
use super::walk::Walker;
use crate::pattern::hole;
use crate::shell::programs::{Kind, List, Role, Switch};
use crate::shell::{Access, Arguments, Command, program_name};

/// What looking a command up and judging it costs, in the budget's units.
const COMMAND_WORK: usize = 64;

impl Walker<'_> {
    /// Runs a builtin or a program.
    pub fn launch(&mut self, words: &[String], mut state: State) -> Outcome {
        let work = COMMAND_WORK + state.folder().len() + words.iter().map(String::len).sum::<usize>();
        let (Some((first, rest)), Ok(_level)) =
            (words.split_first(), self.budget.spend(work).and_then(|()| self.budget.descend()))
        else {
            return Outcome::either(state);
        };
        let index = self.note_command(words);
        if let Some(inner) = self.wrappers.iter().find_map(|wrapper| unwrapped(wrapper, words)) {
            self.wrap(index, inner, state.clone());
            return Outcome::either(state);
        }
        if let Some(outcome) = self.builtin(first, rest, &state) {
            return outcome;
        }
        let arguments = Arguments::of(words);
        if !hole::is_literal(&arguments.name) && !names_script(first, rest.is_empty() && self.input.is_none()) {
            self.doubt(|| "its program is only known when it runs".into());
        } else if first.contains('/') && self.content(first, &state).is_some_and(|script| is_shell_script(&script)) {
            let mut child = state.child();
            child.set("@", &array(rest));
            self.run_file(first, &child);
        }
        let outer = state.clone();
        for folder in arguments.with_role(Role::Folder) {
            state.move_to(&state.locate(folder));
        }
        match arguments.program.and_then(|program| program.kind) {
            Some(Kind::Shell) => self.shell(rest, index, &state),
            Some(Kind::Powershell) => self.powershell_program(rest, &state),
            Some(Kind::Find) => self.find(rest, index, &state),
            Some(Kind::Xargs) => self.xargs(words, &arguments, index, &state),
            Some(Kind::Parallel) => self.parallel(words, &arguments, &state),
            Some(Kind::Builtin) => return self.start_inner(words, &arguments, index, state),
            kind => {
                self.touch_operands(&arguments, index, &outer, &state);
                self.start_inner(words, &arguments, index, state.clone());
                if kind == Some(Kind::Git) {
                    self.git(words, &arguments, &state);
                }
            }
        }
        Outcome::either(outer)
    }

    pub fn note_command(&mut self, words: &[String]) -> usize {
        // A line that ends in CRLF means the same to its author.
        let words = words.iter().map(|word| word.trim_end_matches('\r').replace('\0', " ")).collect();
        self.found.commands.push(Command { words, wraps: false, is_certain: self.is_certain, dialect: self.dialect });
        self.found.commands.len() - 1
    }

    /// Runs `inner` as the command that the one at `index` stands for.
    pub fn wrap(&mut self, index: usize, inner: &[String], state: State) -> Outcome {
        let is_next = self.found.commands.len() == index + 1 && !inner.is_empty();
        if let Some(wrapper) = self.found.commands.get_mut(index) {
            wrapper.wraps |= is_next;
        }
        self.launch(inner, state)
    }

    /// Runs whatever the arguments hold that is a command or code.
    fn start_inner(&mut self, words: &[String], arguments: &Arguments<'_>, index: usize, mut state: State) -> Outcome {
        if arguments.is_on(Switch::IdleWith) {
            self.output(words, arguments, &state);
            return Outcome::either(state);
        }
        let tail = arguments.list.last().filter(|last| matches!(last.role, Some(Role::Command | Role::Script)));
        let inner = tail.and_then(|tail| words.get(tail.at..)).unwrap_or_default();
        if arguments.entry.is_wrapper() {
            if arguments.is_on(Switch::ClearsWith) {
                state = State::in_folder(state.folder());
            }
            for assignment in
                arguments.operands().filter(|operand| operand.role == Some(Role::Text)).filter_map(|it| it.value)
            {
                self.assign(assignment, &mut state);
                state.export(assignment.split('=').next().unwrap_or_default());
            }
        }
        if let Some(split) = arguments
            .list
            .iter()
            .find(|it| it.option.as_deref().is_some_and(|option| arguments.entry.has(List::Splits, option)))
        {
            // `env -S 'a b' c` is `env a b c`.
            let text = split.value.unwrap_or_default().replace("\\_", " ");
            let pieces =
                shlex::split(&text).filter(|_| !text.contains('$')).unwrap_or_else(|| vec![hole::WORDS.to_string()]);
            let after = words.get(split.at + split.length..).unwrap_or_default();
            return self.wrap(index, &[words.get(..1).unwrap_or_default(), &pieces, after].concat(), state);
        }
        let mut has_run = false;
        let outcome = match tail.and_then(|tail| tail.role) {
            Some(Role::Command) => Some(self.wrap(index, inner, state.clone())),
            Some(_) => {
                self.perhaps(|walker| walker.code(&inner.join(" "), &state.child()));
                // Some versions, and `watch -x`, run the words as they are.
                if inner.iter().skip(1).any(|word| word.contains(' ')) {
                    self.capture(|walker| walker.launch(inner, state.clone()));
                }
                Some(Outcome::either(state.clone()))
            }
            None => None,
        };
        for code in arguments.with_role(Role::Code) {
            self.perhaps(|walker| walker.code(code, &state.child()));
            has_run = true;
        }
        self.inline_code(arguments, &state);
        outcome.unwrap_or_else(|| {
            if arguments.entry.is_wrapper() && words.iter().any(|word| word.contains(hole::WORDS)) {
                self.doubt(|| "its program is only known when it runs".into());
            } else if !has_run && arguments.is_on(Switch::ShellWith) {
                self.run_file("-", &state.child());
            }
            self.output(words, arguments, &state);
            Outcome::either(state)
        })
    }

    /// `sh`, `bash` and their like.
    fn shell(&mut self, arguments: &[String], index: usize, state: &State) {
        let (mut rest, mut letters) = (arguments, String::new());
        while let [option, after @ ..] = rest
            && option.starts_with(['-', '+'])
        {
            rest = after;
            let values = match option.as_str() {
                "-" | "--" => break,
                "--version" | "--help" => return self.print("\u{1}"),
                "--rcfile" | "--init-file" => 1,
                "--command" => {
                    letters.push('c');
                    0
                }
                long if long.starts_with("--") => 0,
                cluster => {
                    letters.push_str(cluster);
                    cluster.matches(['o', 'O']).count()
                }
            };
            rest = rest.get(values..).unwrap_or_default();
        }
        let mut child = state.child();
        let positionals = |skipped: usize| array(rest.get(skipped..).unwrap_or_default());
        match rest.first() {
            Some(code) if letters.contains(|c| c == 'c' || hole::is_hole(c)) => {
                child.set("@", &positionals(2));
                child.set("0", rest.get(1).map_or("sh", String::as_str));
                self.code(code, &child);
            }
            Some(path) if !letters.contains('s') => {
                child.set("@", &positionals(1));
                self.touch(path, Access::Read, false, Some(index), state);
                if hole::is_literal(path) && letters != "-n" {
                    self.note_command(rest);
                }
                if path.chars().all(|c| matches!(c, hole::TEXT | hole::WORDS))
                    && rest.iter().skip(1).any(|word| word.contains(' '))
                {
                    self.doubt(|| "an unknown word may be the shell's `-c`".into());
                }
                if letters == "-n" || self.run_file(path, &child).is_none() {
                    self.print("\u{1}");
                }
            }
            _ if letters == "-n" => {}
            _ => {
                child.set("@", &positionals(0));
                self.run_file("-", &child);
            }
        }
    }

    /// Runs a script, if the line itself provides it. `-` is standard input.
    pub fn run_file(&mut self, path: &str, state: &State) -> Option<Outcome> {
        let script = self.content(path, state)?;
        let is_input = self.input.as_ref().is_some_and(|input| std::rc::Rc::ptr_eq(input, &script));
        let input = if is_input { mem::take(&mut self.input) } else { self.input.clone() };
        // A script that runs itself is followed once.
        let stored = self.stored.extract_if(.., |_, content| std::rc::Rc::ptr_eq(content, &script)).next();
        let outcome = self.code(&script, state);
        self.stored.extend(stored);
        self.input = input;
        Some(outcome)
    }
}

/// Whether a program of unknown name is a script on disk. `tests/*.sh` finds no shell or wrapper, and one that
/// `tests/*` finds has nothing to run if it `is_bare` of arguments and input.
fn names_script(program: &str, is_bare: bool) -> bool {
    if is_bare && program.contains('/') && !program.contains(hole::is_unknown) {
        return true;
    }
    let name = program_name(program);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    !program.contains(hole::WORDS) && !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn is_shell_script(text: &str) -> bool {
    text.lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .is_none_or(|line| line.split([' ', '/']).any(|word| word.ends_with("sh")))
}

/// The command behind one of a profile's own wrappers. Where that ends in `--`, more words may stand before it.
fn unwrapped<'w>(wrapper: &str, words: &'w [String]) -> Option<&'w [String]> {
    let mut prefix = wrapper.split_whitespace();
    let (program, mut rest) = words.split_first()?;
    if program_name(prefix.next()?) != program_name(program) {
        return None;
    }
    for expected in prefix {
        let at = rest.iter().position(|word| crate::pattern::name::matches(expected, word))?;
        let is_skippable = at == 0 || expected == "--" || rest.first().is_some_and(|word| word.starts_with('-'));
        rest = rest.get(at + 1..).filter(|_| is_skippable)?;
    }
    let options =
        rest.iter().take_while(|word| word.starts_with('-') || crate::shell::syntax::is_assignment(word)).count();
    rest.get(options..).filter(|inner| !inner.is_empty())
}
