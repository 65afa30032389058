//! What the form of a `run` pattern says about the commands that it matches.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::analysis::calls::PLAIN;
use crate::pattern::{Text, name};
use crate::shell::programs::{self, Kind, Program, Role, Switch};
use crate::shell::{Arguments, as_cmdlet, program_of};

/// The whole words before any wildcard.
fn leading_words(pattern: &str) -> Vec<String> {
    pattern.split_whitespace().take_while(|word| !word.contains(['*', '<'])).map(str::to_owned).collect()
}

/// Without the wildcards at its end.
fn body(pattern: &str) -> &str {
    pattern.trim_end_matches(['*', ' '])
}

/// It has no quotes, variables or operators.
pub fn is_plain(pattern: &str) -> bool {
    pattern.bytes().all(|byte| byte == b'*' || PLAIN.contains(byte))
}

/// It is plain words, and then anything.
pub fn is_prefix(pattern: &str) -> bool {
    is_plain(pattern) && pattern.ends_with('*') && !body(pattern).contains('*')
}

/// Whether a command can be written to match it, and expand to other words: `a $b` matches `a *b`, and
/// `a $(x b y)` matches `a * b *`.
pub fn can_hide_words(pattern: &str) -> bool {
    match body(pattern).matches('*').count() {
        _ if !is_plain(pattern) => true,
        0 => false,
        1 => pattern.ends_with('*') || !pattern.contains("* "),
        _ => true,
    }
}

/// Whether it can match a pipeline, and none of the commands in it.
pub fn can_span_pipes(pattern: &str) -> bool {
    pattern.contains('|') || body(pattern).trim_start_matches(['*', ' ']).contains('*')
}

pub fn is_of_listed_program(pattern: &str) -> bool {
    Arguments::of(&leading_words(pattern)).program.is_some()
}

pub fn are_of_other_programs(one: &str, other: &str) -> bool {
    let [ours, theirs] = [one, other].map(|pattern| leading_words(pattern).first().map(|word| program_names(word)));
    ours.zip(theirs).is_some_and(|(ours, theirs)| ours.is_disjoint(&theirs))
}

/// The names by which the hook knows the program that `word` starts.
fn program_names(word: &str) -> BTreeSet<String> {
    let name = program_of(Text::new(word)).as_str().unwrap_or_default().to_owned();
    let usual = programs::find(&name).and_then(|program| program.like);
    let parent = if name.starts_with("git-") { Some("git") } else { None };
    usual.into_iter().chain(parent).map(String::from).chain(as_cmdlet(&name)).chain([name.clone()]).collect()
}

/// Whether no command has a form that each of the two matches.
pub fn are_apart(one: &str, other: &str) -> bool {
    are_of_other_programs(one, other)
        || match (subcommand(one), subcommand(other)) {
            (Some((program, ours)), Some((same, theirs))) => program == same && ours.is_disjoint(&theirs),
            _ => false,
        }
}

/// Its program, and the names of the plain word that follows it.
fn subcommand(pattern: &str) -> Option<(String, BTreeSet<String>)> {
    let words = leading_words(pattern);
    let [program, word, ..] = &words[..] else { return None };
    if !word.starts_with(char::is_alphabetic) || !is_plain(word) {
        return None;
    }
    let arguments = Arguments::of(&words[..2]);
    let has_own_entry = arguments.program.is_some_and(|program| !program.is(arguments.entry));
    let usual = if has_own_entry { arguments.entry.like.map(String::from) } else { None };
    Some((program.clone(), usual.into_iter().chain([word.to_lowercase()]).collect()))
}

/// Whether a command that it matches may be a wrapper around another.
pub fn may_start_commands(pattern: &str) -> bool {
    fn wraps(entry: &Program) -> bool {
        entry.is_wrapper()
            || entry.is_on(Switch::WrapsWith, |_| true)
            || entry.options.iter().any(|(_, role)| *role == Some(Role::Command))
            || matches!(entry.kind, Some(Kind::Find | Kind::Shell))
    }
    static WRAPPERS: LazyLock<Vec<&str>> =
        LazyLock::new(|| programs::all().filter(|(_, entry)| wraps(entry)).map(|(name, _)| name).collect());
    let words = leading_words(pattern);
    let arguments = Arguments::of(&words);
    let Some(program) = arguments.program else { return words.is_empty() };
    let subcommand = arguments.list.iter().find(|it| it.option.is_none()).and_then(|it| it.value?.as_str());
    let is_within = |name: &str| {
        let rest = program
            .shares
            .or(arguments.name.as_str())
            .and_then(|program| name.strip_prefix(program)?.strip_prefix('/'));
        rest.is_some_and(|rest| subcommand.is_none_or(|subcommand| rest.split('/').next() == Some(subcommand)))
    };
    wraps(arguments.entry) || program.subcommands.is_some() && WRAPPERS.iter().any(|name| is_within(name))
}

/// An unknown word is taken for such a program's one file, and not for an option that `with` looks for.
pub fn takes_files(pattern: &str) -> bool {
    let words = leading_words(pattern);
    words.is_empty() || Arguments::of(&words).entry.operands.iter().any(|role| matches!(role, Role::Read | Role::Write))
}

/// Whether an exception may exempt a command that `pattern` matches, though no text matches both. The hook knows a
/// program, a subcommand and the home folder by several names.
pub fn may_meet_by_alias(exception: &str, pattern: &str) -> bool {
    let [ours, theirs] = [exception, pattern].map(|it| it.split(' ').next().unwrap_or_default());
    let is_one_program = name::matches(ours, theirs) || name::matches(theirs, ours);
    !is_one_program || may_name_an_alias(exception) || may_name_an_alias(pattern)
}

fn may_name_an_alias(pattern: &str) -> bool {
    let words = leading_words(pattern);
    let arguments = Arguments::of(&words);
    let is_partly_wild = |word: &str| word.contains(['*', '<']) && !word.starts_with(['*', '<', '-']);
    let has_subcommands = arguments.program.is_some_and(|program| program.subcommands.is_some());
    // A cmdlet's words have any case.
    let has_capitals =
        words.first().is_some_and(|word| as_cmdlet(word).is_some()) && pattern.contains(char::is_uppercase);
    subcommand(pattern).is_some_and(|(_, names)| names.len() > 1)
        || has_subcommands && pattern.split(' ').nth(1).is_some_and(is_partly_wild)
        || has_capitals
        || pattern.contains('~')
        || pattern.contains("HOME")
}
