//! Bash rules that match nothing.

use rustc_hash::FxHashSet;

use super::Cause;
use crate::client::rules::{CommandPattern, Form, Operator, Rule};
use crate::client::{CallContext, Effect, ToolCall};
use crate::lint::rules::written::Native;
use crate::shell::is_cmdlet;
use crate::source::Diagnostic;

const ONE_EACH: &str = "write a rule for each command";

pub(super) fn cause(rule: &Rule, pattern: &CommandPattern, content: &str) -> Option<Cause> {
    let tool = &rule.tool;
    if let Some(inside) = quoted_whole(content) {
        return Some(Cause::write("the quotes are taken as part of the command", format!("{tool}({inside})")));
    }
    let program = content.split(' ').next().unwrap_or_default();
    let repeats_program = |separator: &str| content.contains(&format!("{separator}{program} "));
    if content.contains(", ") && (content.contains("*, ") || repeats_program(", ")) && !content.contains(['"', '\'']) {
        return Some(Cause::help("a comma does not separate commands, and is taken as text", ONE_EACH));
    }
    if let Some(cause) = in_first_words(rule, pattern, content) {
        return Some(cause);
    }
    // A PowerShell rule is also tried on the whole line.
    let operator = pattern.operator().filter(|_| tool == "Bash")?;
    let is_exact = matches!(pattern, CommandPattern::Exact(_));
    let example = pattern.example("x");
    match operator {
        Operator::List if !is_exact => {
            Some(Cause::help("a line is split at `&&`, `||` and `;` before a wildcard is tried on it", ONE_EACH))
        }
        Operator::Redirection if has_placeholder(content) => {
            Some(Cause::help("the client has no `<name>` placeholders", "write `*` for any text"))
        }
        Operator::Redirection if !content.contains("<<<") && (!is_exact || rule.effect == Effect::Ask) => {
            Some(Cause::help(
                "a command loses its redirections before this rule is tried on it",
                "leave the redirection out, and govern the file with an `Edit` or `Read` rule",
            ))
        }
        Operator::Pipe if !(rule.effect.restricts() || is_exact && content.contains(['$', '`'])) => {
            Some(Cause::help("each stage of a pipeline needs an allow of its own", ONE_EACH))
        }
        Operator::Pipe
            if rule.effect.restricts() && !rule.matches(&ToolCall::run(&example), &CallContext::example()) =>
        {
            let spaced = content.split('|').map(str::trim).collect::<Vec<_>>().join(" | ");
            let fact = "the client puts one space on each side of a `|` before it compares";
            (spaced != content && !content.contains("*|*")).then(|| Cause::write(fact, format!("{tool}({spaced})")))
        }
        Operator::List | Operator::Redirection | Operator::Pipe => None,
    }
}

/// Programs none of whose subcommands has a colon.
#[rustfmt::skip]
const PLAIN_SUBCOMMANDS: &[&str] = &[
    "apt", "apt-get", "aws", "az", "brew", "cargo", "dnf", "docker", "gcloud", "gem", "gh", "git", "go", "helm",
    "kubectl", "npm", "pip", "pip3", "podman", "pulumi", "systemctl", "terraform", "tofu", "uv", "yum",
];

fn in_first_words(rule: &Rule, pattern: &CommandPattern, content: &str) -> Option<Cause> {
    let mut words = pattern.head().split(' ');
    let program = words.next()?;
    let is_name = |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let has_stray_colon =
        |word: &str| word.split_once(':').is_some_and(|(name, rest)| is_name(name) && !rest.is_empty());
    if rule.tool == "Bash" && rule.effect.restricts() && program.starts_with(char::is_uppercase) && is_cmdlet(program) {
        Some(Cause::write(
            "a cmdlet runs in the PowerShell tool, which has its own rules",
            format!("PowerShell({content})"),
        ))
    } else if program.len() > 1 && program.starts_with('!') {
        Some(Cause::help(
            "a `!` negates only a path",
            "narrow the rule that it was meant for, or write a policy's `except`",
        ))
    } else if has_foreign_syntax(rule, content) {
        Some(Cause::help("a pattern is no regular expression or glob, and only `*` is special in it", ONE_EACH))
    } else if !content.contains(":* ")
        && (has_stray_colon(program)
            || PLAIN_SUBCOMMANDS.contains(&program) && words.next().is_some_and(has_stray_colon))
    {
        let help = "write the command as it is typed, with spaces between its words and `*` for any text";
        Some(Cause::help("only a final `:*` is special, and any other colon must be in the command", help))
    } else {
        None
    }
}

/// `^rm`, `git (push|reset)`, `git {push,reset}`, `@(curl|wget)`, `rm -[rf]`, `sudo\s+` and `git push --force.*`.
fn has_foreign_syntax(rule: &Rule, content: &str) -> bool {
    if !content.contains(['^', '(', '{', '[', '.', '\\']) {
        return false;
    }
    let words: Vec<&str> = content.split(' ').collect();
    // Further on, braces and `.*` may be the shell's own, as in `rm -rf .*`.
    let names_command = |at: usize| at == 1 && PLAIN_SUBCOMMANDS.contains(&words[0]);
    let is_foreign = |(at, word): (usize, &&str)| {
        let is_choice = word.starts_with('(') && word.contains('|') && word.contains(')');
        let bare = word.trim_start_matches('-');
        let has_braces = bare.starts_with('{') && bare.contains(',') && !bare.contains(':');
        // In PowerShell, `@(…)` is an array.
        let is_extended_glob =
            rule.tool == "Bash" && ["@(", "+(", "?(", "!(", "*("].iter().any(|start| bare.starts_with(start));
        // An allow may record a line that was really typed, as in `git add {src,tests}`.
        let is_keyword = at == 0
            || names_command(at)
            || word.starts_with('-')
            || rule.effect.restricts() && PLAIN_SUBCOMMANDS.contains(&words[0]) && !word.contains(['.', '/']);
        let ends_in_any_text =
            word.ends_with(".*") && (names_command(at) || word.starts_with('-') && !word.contains('='));
        is_choice
            || is_keyword && (has_braces || is_extended_glob)
            || ends_in_any_text
            || word.starts_with("-[")
            || word.contains(r"\s+")
    };
    content.starts_with('^') || !content.contains(['"', '\'']) && words.iter().enumerate().any(is_foreign)
}

/// An exact ask on a whole list does only one thing: it cancels the same allow.
pub(super) fn idle_asks(natives: &[Native<'_>]) -> Vec<Diagnostic> {
    let exact_lists = |effect: Effect| {
        natives.iter().filter(move |native| native.site.effect == effect).filter(|native| {
            matches!(&native.parsed, Ok(Rule { tool, form: Form::Command(pattern @ CommandPattern::Exact(_)), .. })
                if tool == "Bash" && pattern.operator() == Some(Operator::List))
        })
    };
    let allowed: FxHashSet<&str> = exact_lists(Effect::Allow).map(|native| native.text).collect();
    let idle =
        exact_lists(Effect::Ask).filter(|native| !allowed.contains(native.text) && super::in_native(native).is_none());
    idle.filter_map(|native| {
        Cause::help("an ask is tried on each command of a line, never on all of it", ONE_EACH).finding(native)
    })
    .collect()
}

/// `"npm *"`, but not a program's path that needs its quotes.
fn quoted_whole(content: &str) -> Option<&str> {
    let quote = content.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inside = content[1..].strip_suffix(quote).filter(|inside| !inside.contains(quote))?;
    let program = inside.split(' ').next()?;
    (inside.contains([' ', '*']) && !program.contains(['/', '\\', '$'])).then_some(inside)
}

fn has_placeholder(content: &str) -> bool {
    let name = content.split_once('<').and_then(|(_, rest)| rest.split_once('>')).map_or("", |(name, _)| name);
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}
