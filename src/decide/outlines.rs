//! The start of a command or of a path, with all that could be private left out.

use crate::client::CallContext;
use crate::client::rules::ignored_by_allow;
use crate::pattern::{Hole, Text, path};
use crate::shell::programs::{self, Kind, Switch};
use crate::shell::{self, Analysis, Command, WrittenCommand};
use crate::source::secrecy::credential;

pub const MAX_NAME_BYTES: usize = 128;

const SYSTEM_FOLDERS: [&str; 6] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

pub fn program(command: &Command) -> Option<String> {
    let name = shell::program_name(command.words.first()?.as_str()?);
    if is_name(&name) { Some(name) } else { None }
}

/// A pattern that grants the command once ` *` is added: `git -C * status`, `GOOS=* go build`, `uv run pytest`.
pub fn command(written: &WrittenCommand, analysis: &Analysis) -> Option<String> {
    let mut outline: Vec<String> = Vec::new();
    let mut words = written.words.get(ignored_by_allow(&written.words)..)?;
    while let [first, rest @ ..] = words
        && let Some((variable, _)) = first.split_once('=').filter(|(name, _)| credential::is_variable_name(name))
    {
        outline.push(format!("{variable}=*"));
        words = rest;
    }
    let mut chain = analysis.commands.get(written.command?..)?.iter().peekable();
    loop {
        let (first, rest) = words.split_first()?;
        let first = first.trim_matches(['"', '\'']);
        let name = shell::program_name(first);
        outline.push(program_word(first)?);
        words = rest;
        outline.extend(script(&name, words));
        outline.extend(subcommands(&name, &mut words));
        // What a wrapper runs is the point of the line, and a rule for the wrapper alone would grant anything.
        let wraps = chain.find(|command| program(command).as_ref() == Some(&name)).is_some_and(|command| command.wraps);
        let inner = if wraps { chain.peek().and_then(|command| program(command)) } else { None };
        let Some(start) = inner.and_then(|inner| words.iter().position(|word| shell::program_name(word) == inner))
        else {
            return Some(outline.join(" "));
        };
        let (between, rest) = words.split_at_checked(start)?;
        outline.extend(match between {
            [] => None,
            [option] if is_option(option) => Some(option.clone()),
            _ => Some("*".into()),
        });
        words = rest;
    }
}

/// Of the way to a program, it keeps a standard folder of programs, or the first folder in the project.
fn program_word(word: &str) -> Option<String> {
    let name = word.rsplit('/').next().filter(|name| is_name(name) || *name == "[")?;
    let Some((folder, _)) = word.rsplit_once('/') else { return Some(word.into()) };
    let (here, inner) = folder.strip_prefix("./").map_or(("", folder), |inner| ("./", inner));
    let is_own = inner.split('/').all(|step| is_name(step) && step != "..");
    Some(match inner.split_once('/') {
        _ if SYSTEM_FOLDERS.contains(&folder) => word.into(),
        None if is_own => word.into(),
        Some((first, _)) if is_own => format!("{here}{first}/*/{name}"),
        _ => format!("*/{name}"),
    })
}

/// The project's script that a shell or an interpreter is given. A rule for that program alone would grant anything.
fn script(program: &str, words: &[String]) -> Option<String> {
    let runs_files = matches!(programs::find_versioned(program)?.kind, Some(Kind::Shell | Kind::Interpreter));
    let file = words.first().filter(|word| runs_files && word.contains(['.', '/']) && !word.starts_with('-'))?;
    program_word(file).filter(|pattern| !pattern.starts_with('*'))
}

/// Takes them off `words`, with any known options before them.
fn subcommands(program: &str, words: &mut &[String]) -> Vec<String> {
    if let [option, module, rest @ ..] = *words
        && program.starts_with("python")
        && option == "-m"
        && is_verb(module)
    {
        *words = rest;
        return vec![option.clone(), module.clone()];
    }
    let (mut key, mut outline) = (program.to_owned(), Vec::new());
    loop {
        let entry = programs::find_versioned(&key);
        let mut ahead = *words;
        let mut options = Vec::new();
        while let [option, rest @ ..] = ahead
            && let Some(value) = entry.and_then(|entry| entry.option(option))
        {
            options.push(if value.is_some() { format!("{option} *") } else { option.clone() });
            ahead = rest.get(usize::from(value.is_some())..).unwrap_or_default();
        }
        let has_verbs = entry.is_some_and(|entry| entry.subcommands.is_some() || entry.is_always(Switch::TakesVerb));
        match ahead {
            [verb, rest @ ..] if has_verbs && is_verb(verb) => {
                outline.extend(options.into_iter().chain([verb.clone()]));
                (key, *words) = (format!("{key}/{verb}"), rest);
            }
            _ => return outline,
        }
    }
}

fn is_name(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    is_plain && (1..=48).contains(&word.len()) && !credential::has_random_run(word)
}

fn is_verb(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-:_".contains(c));
    is_plain
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.len() <= 24
        && !credential::has_random_run(word)
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.len() <= 24 && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
}

/// The project, the home or the root, and the first folder in it where the path goes deeper.
pub fn folder(file: &Text, context: &CallContext<'_>) -> Option<String> {
    if file.starts_with(Hole::UNKNOWN) {
        return None;
    }
    let home = || (context.homes)().first().map_or("/~", String::as_str);
    let whole = if file.contains(Hole::Home) { file.replace(Hole::Home, home()).to_string() } else { file.to_string() };
    let whole = path::normalize(&whole);
    let below = |root: &str| {
        let rest = whole.strip_prefix(path::normalize(root).trim_end_matches('/'))?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    };
    let (anchor, rest) = match below(context.project.unwrap_or(context.cwd)) {
        Some(rest) => (".", rest),
        None => below(home()).map_or_else(|| whole.split_once('/'), |rest| Some(("~", rest)))?,
    };
    Some(match rest.split_once('/') {
        Some((first, _)) if is_name(first) => format!("{anchor}/{first}"),
        _ if anchor.is_empty() => "/".into(),
        _ => anchor.into(),
    })
}
