//! `run` as `Bash(…)` and `PowerShell(…)` rules.

use super::{Excess, Lowered, serves_windows};
use crate::client::rules::spell;
use crate::client::{Effect, Platform};
use crate::pattern::command::{self, Piece};
use crate::shell;

/// More spellings of one rule's conditions than this would bury the rest of the list.
const MAX_SPELLINGS: usize = 12;

pub fn lower(pattern: &str, with: &[Vec<String>], effect: Effect) -> Lowered {
    let Ok(parsed) = command::parse(pattern) else { return Lowered::NOTHING };
    let mut texts = vec![String::new()];
    for piece in parsed.pieces {
        match (piece, texts.last_mut()) {
            (Piece::Literal(text), Some(last)) => last.push_str(&text),
            (Piece::Name(_), _) => return Lowered::NOTHING,
            _ => texts.push(String::new()),
        }
    }
    let mut lowered = match (&texts[..], with) {
        (_, []) => Lowered::whole(spellings(&texts, parsed.has_optional_tail)),
        ([head], _) if parsed.has_optional_tail => Lowered::part(with_leading_arguments(head, with)),
        _ => Lowered::NOTHING,
    };
    let needs_more_words = parsed.has_optional_tail && matches!(&texts[..], [head, _] if head.ends_with(' '));
    if effect.restricts() && (needs_more_words || texts.iter().skip(1).any(|text| !text.is_empty())) {
        lowered = lowered.exceeding(Excess::AcrossCommands);
    }
    lowered
}

/// Adds a `PowerShell(…)` rule for each `Bash(…)` one. The client ignores letter case in those, so they match more.
pub fn with_twins(mut lowered: Lowered, effect: Effect, platform: Platform) -> Lowered {
    let twins: Vec<String> = lowered.rules.iter().map(|rule| rule.replacen("Bash", "PowerShell", 1)).collect();
    // The tool can be turned on anywhere. Only the hook can keep `git branch -d` from granting `-D`.
    if !effect.restricts() {
        return lowered.with_beside_hook(twins);
    }
    if !serves_windows(platform) {
        return lowered;
    }
    // A rule on `git branch -D` would stop `-d` too, so it is left to the hook where there is one.
    let (too_wide, sound): (Vec<_>, Vec<_>) = twins.into_iter().partition(|twin| depends_on_case(twin));
    lowered.rules.extend(sound);
    lowered.with_stand_ins(too_wide)
}

/// Whether a rule has a one-letter option of a program. A cmdlet's parameters have no case.
fn depends_on_case(rule: &str) -> bool {
    let command = rule.split_once('(').map_or("", |(_, command)| command);
    let is_short_option = |word: &str| word.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    shell::as_cmdlet(command).is_none() && command.split(' ').any(is_short_option)
}

/// `texts` have a `*` between each two. The client's final ` *` is optional only where it is the
/// only wildcard, so after another the pattern takes two rules.
fn spellings(texts: &[String], has_optional_tail: bool) -> Vec<String> {
    let bare: Vec<&str> = texts.iter().map(String::as_str).collect();
    let Some((last, before)) = bare.split_last() else { return Vec::new() };
    let spaced = format!("{last} ");
    let open = [before, &[&spaced, ""]].concat();
    match (has_optional_tail, &bare[..]) {
        (false, ["", ""]) => vec!["Bash".into()],
        (false, _) => vec![spell::command(&bare)],
        (true, [_]) => vec![spell::command(&open)],
        // `a * *`: here the client must not read the one star that is left as optional.
        (true, [head, ""]) if head.ends_with(' ') => vec![spell::command(&bare).replace("*)", "**)")],
        (true, [.., ""]) => spellings(texts, false),
        (true, _) => vec![spell::command(&open), spell::command(&bare)],
    }
}

/// Only arguments that directly follow the command are safe to spell out: further on, a native `*`
/// would also find them inside a quoted message or after `--`.
fn with_leading_arguments(head: &str, with: &[Vec<String>]) -> Vec<String> {
    if head.split(' ').any(|word| word == "--") {
        return Vec::new();
    }
    let letter = |flag: &str| flag.strip_prefix('-').filter(|rest| rest.len() == 1 && *rest != "-").map(str::to_owned);
    let mut arguments: Vec<String> = Vec::new();
    match with {
        [only] => arguments.extend(only.iter().cloned()),
        [first, second] => {
            let pairs = || first.iter().flat_map(|a| second.iter().flat_map(move |b| [(a, b), (b, a)]));
            arguments.extend(pairs().filter_map(|(a, b)| Some(format!("-{}{}", letter(a)?, letter(b)?))));
            arguments.extend(pairs().filter(|(a, _)| !a.contains('*') && *a != "--").map(|(a, b)| format!("{a} {b}")));
        }
        _ => {}
    }
    let spell = |argument: &String| match argument.strip_suffix('*') {
        Some(start) if !start.is_empty() && !start.contains('*') => {
            Some(spell::command(&[&format!("{head} {start}"), ""]))
        }
        None if !argument.contains('*') => Some(spell::command(&[&format!("{head} {argument} "), ""])),
        _ => None,
    };
    arguments.iter().filter_map(spell).take(MAX_SPELLINGS).collect()
}
