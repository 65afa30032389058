//! The builtins that change the shell itself, or run a string in it.

use super::simple::array;
use super::state::{ELEMENT_END, Outcome, State, Variable, is_plain_word};
use super::walk::Walker;
use crate::pattern::hole;
use crate::shell::Access;
use crate::shell::syntax::{is_assignment, is_name, name_length};

/// Builtins that need no rule. Their substitutions and redirections are judged all the same.
pub const INERT: [&str; 19] = [
    "cd", "pushd", "popd", "pwd", "echo", "printf", "true", "false", ":", "test", "[", "exit", "return", "break",
    "continue", "shift", "wait", "read", "set",
];

pub const DECLARING: [&str; 5] = ["export", "declare", "typeset", "local", "readonly"];

pub fn is_inert(words: &[String]) -> bool {
    match words {
        [name, option, ..] if name == "printf" && option.starts_with("-v") => false,
        [name, arguments @ ..] if name == "read" => !arguments.iter().any(|word| word == "PATH"),
        [name, ..] => INERT.contains(&name.as_str()),
        [] => true,
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with(['-', '+'])
}

/// A builtin's leading options, and what follows them.
fn split_options(arguments: &[String]) -> (&[String], &[String]) {
    let count = arguments.iter().take_while(|word| is_option(word) && *word != "--").count();
    let (options, rest) = arguments.split_at_checked(count).unwrap_or((arguments, &[]));
    (options, rest.split_first().filter(|(first, _)| *first == "--").map_or(rest, |(_, rest)| rest))
}

impl Walker<'_> {
    /// `None` where `name` is not such a builtin.
    pub fn builtin(&mut self, name: &str, arguments: &[String], state: &State) -> Option<Outcome> {
        let (options, operands) = split_options(arguments);
        let has = |letters: &str| options.iter().any(|option| option.contains(|c| letters.contains(c)));
        let mut state = state.clone();
        match name {
            "true" | ":" => return Some(Outcome::success(state)),
            "cd" | "pushd" | "popd" => return Some(change_folder(name, operands.first(), has("P"), state)),
            "eval" => return Some(self.code(&operands.join(" "), &state)),
            "exit" => return Some(Outcome::default()),
            "break" | "continue" | "return" => {
                self.perhaps(|walker| walker.print(" "));
                self.jumped.add(state.clone());
            }
            "source" | "." => {
                let (path, rest) = operands.split_first()?;
                self.touch(path, Access::Read, false, self.found.commands.len().checked_sub(1), &state);
                if !rest.is_empty() {
                    state.set("@", &array(rest));
                }
                return Some(self.run_file(path, &state).unwrap_or_else(|| Outcome::either(state)));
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
            "set" => set_positionals(arguments, &mut state),
            "shift" => {
                let count = arguments.first().map_or(Some(1), |count| count.parse::<usize>().ok());
                let known = state
                    .value("@")
                    .filter(|all| !all.contains(hole::WORDS) && (all.is_empty() || all.ends_with(ELEMENT_END)));
                let rest = known.zip(count).map(|(all, count)| {
                    all.splitn(count.saturating_add(1), ELEMENT_END).nth(count).unwrap_or(all).to_owned()
                });
                state.set("@", rest.as_deref().unwrap_or("\u{1}"));
            }
            "unset" => {
                for name in operands {
                    self.reevaluate(name, &mut state);
                    state.define(name, None);
                    if !is_name(name) {
                        forget(name, &mut state);
                    } else if !has("f") {
                        state.restore(name, Some(Variable { value: None, is_exported: false }));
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
                    .or_else(|| operands.split_first().map(|(name, rest)| (name.as_str(), rest)))?;
                let (_, text) = self.capture(|walker| walker.printf(rest));
                self.declare(&format!("{variable}={text}"), &mut state);
            }
            _ if DECLARING.contains(&name) => {
                // These attributes change what is stored, or where.
                if name != "export" && has("nluci") {
                    operands.iter().for_each(|operand| self.arithmetic(operand, &mut state));
                    state.make_opaque();
                }
                for operand in operands {
                    let variable = operand.get(..name_length(operand)).unwrap_or_default();
                    if let Some(call) =
                        self.calls.last_mut().filter(|_| !matches!(name, "export" | "readonly") && !has("g"))
                    {
                        call.shadowed.push((variable.to_owned(), state.variable(variable).cloned()));
                        if variable == operand {
                            state.restore(variable, None);
                        }
                    }
                    if has("aA") && operand.contains("=(") {
                        self.reevaluate(operand, &mut state);
                        forget(operand, &mut state);
                    } else if variable != operand {
                        self.declare(operand, &mut state);
                    }
                    if name == "export" && has("n") {
                        state.restore(variable, None);
                    } else if name == "export" || has("x") {
                        state.export(variable);
                    }
                }
                return Some(Outcome::success(state));
            }
            _ => return None,
        }
        Some(Outcome::either(state))
    }

    fn declare(&mut self, assignment: &str, state: &mut State) {
        if is_assignment(assignment) { self.assign(assignment, state) } else { forget(assignment, state) }
    }

    fn read(&mut self, builtin: &str, arguments: &[String], state: &mut State) {
        let (mut names, mut is_whole_line) = (Vec::new(), builtin == "read");
        let mut words = arguments.iter().map(String::as_str);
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
        let input = self.input.clone();
        let line =
            input.as_deref().map(|input| input.trim_end_matches('\n')).filter(|_| is_whole_line && names.len() <= 1);
        let value = match line {
            Some(line) if self.budget.spend(line.len()).is_err() => return,
            Some(line) if !line.contains(['\n', '\\']) => line.trim_matches([' ', '\t']),
            Some(lines) if lines.lines().all(is_plain_word) => "\u{3}",
            _ => "\u{1}",
        };
        for name in names.iter().chain(names.is_empty().then_some(&"REPLY")) {
            self.declare(&format!("{name}={value}"), state);
        }
    }
}

/// For an assignment to `target`, which is more than a plain name.
fn forget(target: &str, state: &mut State) {
    match target.split_at_checked(name_length(target)) {
        Some((name, rest)) if !rest.starts_with(hole::is_hole) => state.set(name, "\u{1}"),
        _ => state.make_opaque(),
    }
}

fn set_positionals(arguments: &[String], state: &mut State) {
    let mut rest = arguments;
    while let [first, after @ ..] = rest {
        if first == "--" || !is_option(first) {
            return state.set("@", &array(if matches!(first.as_str(), "--" | "-") { after } else { rest }));
        }
        rest = after.get(usize::from(first.ends_with('o'))..).unwrap_or_default();
    }
}

/// `cd ..` takes off the last name, even where that is a symlink.
fn parent(folder: &str) -> Option<&str> {
    let (parent, name) = folder.rsplit_once('/')?;
    (!parent.is_empty() && !matches!(name, "" | "." | "..") && hole::is_literal(name) && !name.contains('\\'))
        .then_some(parent)
}

fn change_folder(builtin: &str, operand: Option<&String>, is_physical: bool, state: State) -> Outcome {
    let value = |name| state.value(name).unwrap_or_default();
    let (stack_top, stack_rest) = value("DIRSTACK").split_once(ELEMENT_END).unwrap_or(("\u{1}", "\u{1}"));
    let (folder, is_sure) = match (builtin, operand.map(String::as_str)) {
        ("popd", _) | ("pushd", None) => (stack_top.to_owned(), true),
        (_, None) => (value("HOME").to_owned(), true),
        (_, Some("-")) => (value("OLDPWD").to_owned(), true),
        (_, Some(path)) if state.variable("CDPATH").is_some() && !crate::shell::is_absolute(path) => {
            (format!("{}/{path}", value("CDPATH")), false)
        }
        // The `.` keeps a later `cd ..` from taking off the name of a symlink.
        (_, Some(path)) if is_physical => (state.locate(path) + "/.", false),
        (_, Some(".." | "../")) if let Some(parent) = parent(state.folder()) => (parent.to_owned(), true),
        (_, Some(path)) => {
            (state.locate(path), matches!(path.trim_end_matches('/'), "" | "." | ".." | "/tmp" | "\u{6}"))
        }
    };
    let mut moved = state.clone();
    match builtin {
        "pushd" => moved.set("DIRSTACK", &format!("{}{ELEMENT_END}{}", state.folder(), value("DIRSTACK"))),
        "popd" => moved.set("DIRSTACK", stack_rest),
        _ => {}
    }
    moved.set("OLDPWD", state.folder());
    moved.move_to(&folder);
    if is_sure { Outcome::success(moved) } else { Outcome { succeeded: moved.into(), failed: state.astray().into() } }
}
