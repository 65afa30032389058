//! The texts of one command that the client compares with its rules.

use std::borrow::Cow;

use super::simple_command::{Command, unquote};
use super::wrappers::{past_assignments, past_launcher, past_safe_prefix};
use super::{CommandPattern, LAUNCHERS, SAFE_WRAPPERS, ignored_by_allow};

/// How many wrappers within wrappers are looked past. It keeps a huge line's cost linear.
const MAX_LAYERS: usize = 32;

pub(super) struct View<'a> {
    pub text: Cow<'a, str>,
    /// What follows a bare `xargs`, which adds arguments: only a rule that ends in `*` may allow it.
    is_incomplete: bool,
}

impl<'a> View<'a> {
    pub fn of(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_incomplete: false }
    }

    pub fn admits(&self, pattern: &CommandPattern) -> bool {
        !self.is_incomplete || pattern.is_open_ended()
    }
}

/// As written, and past safe assignments and wrappers with the program's name unquoted.
pub(super) fn for_allow<'a>(command: &'a Command<'_>) -> Vec<View<'a>> {
    let words = command.words();
    let start = ignored_by_allow(&words);
    let mut views = vec![View::of(&*command.text)];
    add(&mut views, with_program_unquoted(command, &words, start));
    if words.get(start).is_some_and(|program| unquote(program) == "xargs") && start + 1 < words.len() {
        views.push(View { text: command.text_from(start + 1).into(), is_incomplete: true });
    }
    views
}

/// As written past any assignments and safe wrappers, and then unquoted past every launcher and program path.
pub(super) fn for_deny<'a>(command: &'a Command<'_>) -> Vec<View<'a>> {
    let written = command.words();
    if is_bare(&command.text, &written) {
        return vec![View::of(&*command.text)];
    }
    let mut views = as_written(command);
    let arguments = written.iter().skip(past_assignments(&written, 0)).map(|word| unquote(word));
    let mut words: Vec<_> = arguments.filter(|word| !word.is_empty() && !is_lone_variable(word)).collect();
    let mut start = 0;
    let mut sees_past_paths = true;
    for _ in 0..MAX_LAYERS {
        let joined = |words: &[Cow<'_, str>]| words.get(start..).unwrap_or_default().join(" ");
        add(&mut views, joined(&words).into());
        if let Some(program) = words.get_mut(start)
            && sees_past_paths
            && !program.contains('=')
            && let Some((_, name)) = program.rsplit_once('/')
        {
            *program = name.to_owned().into();
            add(&mut views, joined(&words).into());
        }
        let ends =
            [past_safe_prefix(&words, start, true), past_assignments(&words, start), past_launcher(&words, start)];
        let Some(next) = ends.into_iter().find(|&end| start < end && end < words.len()) else { break };
        // Behind a `nice` with no option, and only there, the client leaves a program's path on.
        let mut passed = words.windows(2).take(next).skip(start);
        sees_past_paths &= !passed.any(|pair| matches!(pair, [nice, next] if nice == "nice" && !next.starts_with('-')));
        start = next;
    }
    views
}

/// Whether there is nothing to look past, as in most commands.
fn is_bare(text: &str, words: &[&str]) -> bool {
    let is_program = |word: &&str| {
        !word.contains(['/', '=']) && !SAFE_WRAPPERS.contains(word) && LAUNCHERS.iter().all(|it| it.name != *word)
    };
    text.len() + 1 == words.iter().map(|word| word.len() + 1).sum::<usize>()
        && !text.bytes().any(|byte| matches!(byte, b'\'' | b'"' | b'\\' | b'$' | ..b' '))
        && words.first().is_some_and(is_program)
}

/// The part of [`for_deny`] that also applies to a whole line.
pub(super) fn as_written<'a>(command: &'a Command<'_>) -> Vec<View<'a>> {
    let words = command.words();
    let mut views = vec![View::of(&*command.text)];
    let mut start = 0;
    for _ in 0..MAX_LAYERS {
        let unwrapped = past_safe_prefix(&words, start, true);
        add(&mut views, with_program_unquoted(command, &words, unwrapped));
        if words.get(unwrapped) == Some(&"xargs") && unwrapped + 1 < words.len() {
            add(&mut views, command.text_from(unwrapped + 1).into());
        }
        let assigned = past_assignments(&words, start);
        let next = if assigned > start { assigned } else { unwrapped };
        if next == start || next >= words.len() {
            break;
        }
        start = next;
        add(&mut views, command.text_from(start).into());
    }
    views
}

fn with_program_unquoted<'a>(command: &'a Command<'_>, words: &[&str], start: usize) -> Cow<'a, str> {
    let text = if start == 0 { &*command.text } else { command.text_from(start) };
    match words.get(start).and_then(|program| Some((unquote(program), text.strip_prefix(program)?))) {
        Some((Cow::Owned(program), rest)) => (program + rest).into(),
        _ => text.into(),
    }
}

fn is_lone_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}

fn add<'a>(views: &mut Vec<View<'a>>, text: Cow<'a, str>) {
    if !views.iter().any(|view| view.text == text) {
        views.push(View::of(text));
    }
}
