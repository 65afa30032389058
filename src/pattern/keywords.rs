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
    let mut pieces = pattern.split(' ').map(before_placeholder);
    let mut words: Vec<&str> = pieces.clone().flat_map(of_name).collect();
    // What follows a wildcard may be in any argument.
    let is_in_program = pieces.next().and_then(|first| first.split(ends_word).next()).is_some_and(is_whole_word);
    (if is_in_program { Some(words.remove(0)) } else { None }, words)
}

/// Less any word that touches the placeholder.
fn before_placeholder(piece: &str) -> &str {
    piece.split_once('<').map_or(piece, |(before, _)| before.trim_end_matches(|c| !ends_word(c)))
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

pub fn of_name(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split(ends_word).filter(|piece| is_whole_word(piece))
}

/// A word that touches a wildcard may be part of a longer one, and so may one that touches an accent.
fn ends_word(c: char) -> bool {
    c.is_ascii() && !c.is_ascii_alphanumeric() && !matches!(c, '*' | '?')
}

fn is_whole_word(piece: &str) -> bool {
    !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::{Match, Text};

    fn joined(random: &mut fastrand::Rng, parts: &[&str]) -> String {
        (0..random.usize(1..6)).filter_map(|_| random.choice(parts).copied()).collect()
    }

    #[test]
    fn a_word_after_a_wildcard_is_not_the_program() {
        assert_eq!(of_command("python*.py"), (None, vec!["py"]));
        assert_eq!(of_command("Remove-S3<what> x"), (Some("Remove"), vec!["x"]));
        assert_eq!(of_command("./bin/mkfs -f <disk>"), (Some("mkfs"), vec!["f"]));
    }

    #[test]
    fn every_match_holds_the_keywords_of_its_pattern() {
        let (mut random, mut matches) = (fastrand::Rng::with_seed(1), [0; 2]);
        let holds = |text: &str, word: &str| in_subject(text).any(|own| own.eq_ignore_ascii_case(word));
        for _ in 0..2000 {
            let pattern =
                joined(&mut random, &["a", "a", "b", "*", "*", "?", ".", "/", " ", "<a-b-a>", "[a-b-a]", "{a,b}"]);
            for _ in 0..40 {
                let text = joined(&mut random, &["a", "a", "b", ".", "/", " "]);
                if !text.starts_with(' ') && command::matches(&pattern, &text) {
                    let (program, words) = of_command(&pattern);
                    let first = text.split(' ').next().unwrap();
                    assert!(program.is_none_or(|word| holds(first, word)), "{pattern:?} {text:?}");
                    assert!(words.iter().all(|word| holds(&text, word)), "{pattern:?} {text:?}");
                    matches[0] += 1;
                }
                let segments: Vec<&Text> = path::segments(&text).map(Text::new).collect();
                if path::parse(&pattern).matches(&segments) == Match::Yes {
                    let fits = |words: &Vec<String>| words.iter().all(|word| holds(&text, word));
                    assert!(of_path(path::parse(&pattern)).iter().any(fits), "{pattern:?} {text:?}");
                    matches[1] += 1;
                }
            }
        }
        assert!(matches.iter().all(|count| *count > 1000), "{matches:?}");
    }
}
