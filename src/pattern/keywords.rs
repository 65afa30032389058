//! The words that every match of a pattern holds, by which an index finds the pattern.
//!
//! A word is a whole run of ASCII letters and digits. Words are compared without regard to case.

use super::command;
use super::host::{self, HostPattern};
use super::path::{self, PathPattern};

/// The words of a command, a path, a host or a name.
pub fn in_subject(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// A word that is in the program of every match, and the other words of every match.
pub fn of_command(pattern: &str) -> (Option<&str>, Vec<&str>) {
    let pattern = command::without_folder(pattern).unwrap_or(pattern).trim_start_matches(' ');
    let first = pattern.split(' ').next().unwrap_or_default();
    let mut words: Vec<&str> = pattern.split(' ').filter(|piece| !piece.contains('<')).flat_map(of_name).collect();
    // What follows a wildcard may be in any argument.
    let is_in_program = !first.contains('<') && of_name(first).next().is_some_and(|word| first.starts_with(word));
    (if is_in_program { Some(words.remove(0)) } else { None }, words)
}

/// The words of each glob that its braces stand for.
pub fn of_path(pattern: PathPattern<'_>) -> Vec<Vec<String>> {
    let mut globs = Vec::new();
    pattern.for_each_glob(|glob| {
        let plain = path::segments(glob).filter(|segment| !segment.contains('['));
        globs.push(plain.flat_map(of_name).map(str::to_owned).collect());
    });
    globs
}

pub fn of_host(pattern: &str) -> Vec<String> {
    match host::parse(pattern) {
        Ok(HostPattern::Exact(host) | HostPattern::Subdomains(host)) => in_subject(&host).map(str::to_owned).collect(),
        Ok(HostPattern::Any) | Err(_) => Vec::new(),
    }
}

/// A word that touches a wildcard may be part of a longer one, and so may one that touches an accent.
pub fn of_name(pattern: &str) -> impl Iterator<Item = &str> {
    let pieces = pattern.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !matches!(c, '*' | '?'));
    pieces.filter(|piece| !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
