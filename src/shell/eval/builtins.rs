//! The builtins that change the shell itself, or run a string in it.

use super::state::{Environment, State, split_name};
use super::states::Exits;
use super::value::{has_unknown_length, is_plain_word};
use super::walk::Walker;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::Access;
use crate::shell::syntax::{is_assignment, is_name};

/// Builtins that need no rule. Their substitutions and redirections are judged all the same.
pub const INERT: [&str; 19] = [
    "cd", "pushd", "popd", "pwd", "echo", "printf", "true", "false", ":", "test", "[", "exit", "return", "break",
    "continue", "shift", "wait", "read", "set",
];

pub const DECLARING: [&str; 5] = ["export", "declare", "typeset", "local", "readonly"];

pub fn is_inert(words: &[TextBuf]) -> bool {
    match words {
        [name, option, ..] if name == "printf" && option.starts_with("-v") => false,
        [name, arguments @ ..] if name == "read" => !arguments.iter().any(|word| word == "PATH"),
        [name, ..] => name.is_one_of(&INERT),
        [] => true,
    }
}

fn is_option(word: &Text) -> bool {
    word.len() > 1 && word.starts_with(['-', '+'])
}

/// A builtin's leading options, and what follows them.
fn split_options(arguments: &[TextBuf]) -> (&[TextBuf], &[TextBuf]) {
    let count = arguments.iter().take_while(|word| is_option(word) && *word != "--").count();
    let (options, rest) = arguments.split_at_checked(count).unwrap_or((arguments, &[]));
    (options, rest.split_first().filter(|(first, _)| *first == "--").map_or(rest, |(_, rest)| rest))
}

impl Walker<'_> {
    /// `None` where `name` is not such a builtin.
    pub fn builtin(&mut self, name: &str, arguments: &[TextBuf], state: &State) -> Option<Exits> {
        let (options, operands) = split_options(arguments);
        let has = |letters: &str| options.iter().any(|option| option.contains(|c: char| letters.contains(c)));
        let mut state = state.clone();
        match name {
            "true" | ":" => return Some(Exits::success(state)),
            "cd" | "pushd" | "popd" => return Some(change_folder(name, operands.first(), has("P"), state)),
            // It has no options, so to zsh a word that starts with a dash is code.
            "eval" => {
                let code = if options.is_empty() { operands } else { arguments };
                return Some(self.code(&Text::join(code, " "), &state));
            }
            "exit" => return Some(Exits::default()),
            "break" | "continue" | "return" => {
                self.perhaps(|walker| walker.print(" "));
                self.jumped.add(state.clone());
            }
            "source" | "." => {
                let (path, rest) = operands.split_first()?;
                self.note_access(path, Access::Read, false, self.found.commands.len().checked_sub(1), &state);
                if !rest.is_empty() {
                    state.set_array("@", rest);
                }
                return Some(self.run_file(path, &state).unwrap_or_else(|| {
                    state.set_environment(Environment::Unknown);
                    Exits::either(state)
                }));
            }
            "trap" => {
                if let [code, _, ..] = operands {
                    self.perhaps(|walker| walker.code(code, &state));
                    self.traps.push(code.clone());
                }
            }
            "alias" => operands
                .iter()
                .filter_map(|word| word.split_once('='))
                .for_each(|(name, text)| state.set_alias(name, text)),
            "hash" => {
                if let [path, name, ..] = operands {
                    state.set_alias(name, path);
                }
            }
            "shopt" if arguments.iter().any(|word| word == "dotglob") => state.set("GLOBIGNORE", ""),
            // In zsh.
            "set"
                if let [option, name, values @ ..] = arguments
                    && option.is_one_of(&["-A", "+A"])
                    && let Some(name) = name.as_str() =>
            {
                state.set_array(name, values)
            }
            "set" => set_positionals(arguments, &mut state),
            "shift" => {
                let count = arguments.first().map_or(Some(1), |count| count.as_str()?.parse::<usize>().ok());
                let all = state.elements("@").into_owned();
                match count {
                    Some(count) if !has_unknown_length(&all) => state.set_array("@", all.get(count..).unwrap_or(&all)),
                    _ => state.set("@", Hole::Text),
                }
            }
            "unset" => {
                for name in operands {
                    self.reevaluate(name, &mut state);
                    if let Some(function) = name.as_str() {
                        state.define(function, None);
                    }
                    let Some(name) = name.as_str().filter(|name| is_name(name)) else {
                        forget(name, &mut state);
                        continue;
                    };
                    if !has("f") {
                        state.unset(name);
                    }
                }
            }
            "read" | "getopts" => self.read(name, arguments, &mut state),
            "mapfile" | "readarray" => {
                if let Some(callback) =
                    arguments.iter().skip_while(|word| !is_option(word) || !word.ends_with('C')).nth(1)
                {
                    self.perhaps(|walker| walker.code(callback, &state));
                }
                self.read(name, arguments, &mut state);
            }
            "let" => arguments.iter().for_each(|expression| self.arithmetic(expression, &mut state)),
            "test" | "[" => {
                for pair in arguments.windows(2) {
                    if let [option, name] = pair
                        && option == "-v"
                    {
                        self.reevaluate(name, &mut state);
                    }
                }
            }
            "printf" if has("v") => {
                let attached = options.first()?.strip_prefix("-v").filter(|name| !name.is_empty());
                let (variable, rest) = attached
                    .map(|name| (name, operands))
                    .or_else(|| operands.split_first().map(|(name, rest)| (name.as_text(), rest)))?;
                let (_, text) = self.capture(|walker| walker.printf(rest));
                self.declare(&text![variable, "=", text], &mut state);
            }
            _ if DECLARING.contains(&name) => {
                self.declaration(name, operands, has, &mut state);
                return Some(Exits::success(state));
            }
            _ => return None,
        }
        Some(Exits::either(state))
    }

    /// `export` and its like. `has` says whether any of some option letters is given.
    fn declaration(&mut self, name: &str, operands: &[TextBuf], has: impl Fn(&str) -> bool, state: &mut State) {
        // These attributes change what is stored, or where.
        if name != "export" && has("nluci") {
            operands.iter().for_each(|operand| self.arithmetic(operand, state));
            state.make_opaque();
        }
        for operand in operands {
            let variable = split_name(operand).0;
            let is_local = !matches!(name, "export" | "readonly") && !has("g");
            if is_local && let Some(call) = self.calls.last_mut() {
                call.shadowed.push((variable.to_owned(), state.variable(variable).cloned()));
                if operand == variable {
                    state.restore(variable, None);
                }
            }
            if has("aA") && operand.contains("=(") {
                self.reevaluate(operand, state);
                forget(operand, state);
            } else if operand != variable {
                self.declare(operand, state);
            }
            if name == "export" && has("n") {
                state.restore(variable, None);
            } else if name == "export" || has("x") {
                state.export(variable);
            }
        }
    }

    fn declare(&mut self, assignment: &Text, state: &mut State) {
        if is_assignment(&assignment.masked().0) { self.assign(assignment, state) } else { forget(assignment, state) }
    }

    fn read(&mut self, builtin: &str, arguments: &[TextBuf], state: &mut State) {
        let (mut names, mut is_whole_line) = (Vec::new(), builtin == "read");
        let mut words = arguments.iter().map(TextBuf::as_text);
        while let Some(word) = words.next() {
            is_whole_line &= !is_option(word) || !word.contains(['a', 'n', 'N', 'u']);
            if !is_option(word) {
                names.push(word);
            } else if builtin == "read" && word.ends_with(['d', 'i', 'n', 'N', 'p', 't', 'u']) {
                is_whole_line &= words.next().is_some_and(|value| !word.ends_with('d') || value.is_empty());
            } else if let Some((_, attached)) = word.split_once('a').filter(|(_, name)| !name.is_empty()) {
                names.push(attached);
            }
        }
        let input = if is_whole_line && names.len() <= 1 { self.input.clone() } else { None };
        let value = match input.as_ref().map(|input| input.trim_end_matches('\n')) {
            Some(line) if self.budget.spend(line.len()).is_err() => return,
            Some(line) if !line.contains(['\n', '\\']) => {
                line.trim_start_matches([' ', '\t']).trim_end_matches([' ', '\t'])
            }
            Some(lines) if lines.lines().all(is_plain_word) => Hole::Name.as_text(),
            _ => Hole::Text.as_text(),
        };
        if names.is_empty() {
            names.push(Text::new("REPLY"));
        }
        for name in names {
            self.declare(&text![name, "=", value], state);
        }
    }
}

/// For an assignment to `target`, which is more than a plain name.
fn forget(target: &Text, state: &mut State) {
    let (name, rest) = split_name(target);
    if rest.starts_with(Hole::INEXACT) { state.make_opaque() } else { state.set(name, Hole::Text) }
}

fn set_positionals(arguments: &[TextBuf], state: &mut State) {
    let mut rest = arguments;
    while let [first, after @ ..] = rest {
        if first == "--" || !is_option(first) {
            return state.set_array("@", if first.is_one_of(&["--", "-"]) { after } else { rest });
        }
        rest = after.get(usize::from(first.ends_with('o'))..).unwrap_or_default();
    }
}

/// `cd ..` takes off the last name, even where that is a symlink.
fn parent(folder: &Text) -> Option<&Text> {
    let (parent, name) = folder.rsplit_once('/')?;
    let is_plain = !name.is_one_of(&["", ".", ".."]) && name.is_exact() && !name.contains('\\');
    if is_plain && !parent.is_empty() { Some(parent) } else { None }
}

fn change_folder(builtin: &str, operand: Option<&TextBuf>, is_physical: bool, state: State) -> Exits {
    let value = |name| state.value(name).unwrap_or_default();
    let stack = state.elements("DIRSTACK");
    let (folder, is_sure) = match (builtin, operand) {
        ("popd", _) | ("pushd", None) => {
            (stack.first().map_or(Hole::Text.into(), |top| top.replace(Hole::Words, Hole::Text)), true)
        }
        (_, None) => (value("HOME").to_owned(), true),
        (_, Some(path)) if path == "-" => (value("OLDPWD").to_owned(), true),
        (_, Some(path)) if state.variable("CDPATH").is_some() && !crate::shell::is_absolute(path) => {
            (text![value("CDPATH"), "/", path], false)
        }
        // The `.` keeps a later `cd ..` from taking off the name of a symlink.
        (_, Some(path)) if is_physical => (text![state.locate(path), "/."], false),
        (_, Some(path))
            if path.is_one_of(&["..", "../"])
                && let Some(parent) = parent(state.folder()) =>
        {
            (parent.to_owned(), true)
        }
        (_, Some(path)) => {
            let name = path.trim_end_matches('/');
            (state.locate(path), name.is_one_of(&["", ".", "..", "/tmp"]) || name == Hole::Home.as_text())
        }
    };
    let mut moved = state.clone();
    match builtin {
        "pushd" => moved.set_array("DIRSTACK", &[&[state.folder().to_owned()], &*stack].concat()),
        "popd" => moved.set_array("DIRSTACK", stack.get(1..).unwrap_or_default()),
        _ => {}
    }
    moved.set("OLDPWD", state.folder());
    moved.move_to(&folder);
    if is_sure {
        Exits::success(moved)
    } else {
        Exits { succeeded: moved.into(), failed: state.with_failed_cd(folder).into() }
    }
}
