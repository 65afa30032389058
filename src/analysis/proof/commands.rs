//! What the form of a `run` pattern says about the commands that it matches.

use std::sync::LazyLock;

use crate::analysis::calls::PLAIN;
use crate::pattern::Text;
use crate::shell::programs::{self, Kind, Program, Role, Switch};
use crate::shell::{Arguments, program_of};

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
    let program = |pattern| leading_words(pattern).first().map(|word| program_of(Text::new(word)));
    program(one).zip(program(other)).is_some_and(|(one, other)| one != other)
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

/// Whether `pattern` may match another form of a command that `exception` matches: one without the exception's
/// options, or with its subcommand's other name.
pub fn may_be_respelt(exception: &str, pattern: &str) -> bool {
    exception.contains(" -") || Arguments::of(&leading_words(pattern)).entry.like.is_some()
}
