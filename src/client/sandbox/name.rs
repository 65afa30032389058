//! How two patterns for one name in a sandbox's path relate.
//!
//! The matchers of rules do not serve here. They compare a pattern with a text and not with another pattern, and the
//! sandbox has a syntax of its own: case matters, nothing is escaped, and no class is negated.

use crate::client::rules::Token;

pub fn is_literal(name: &str) -> bool {
    !name.contains(['*', '?', '['])
}

/// A quick test: whether two names differ before the first wildcard of either, or after the last.
pub fn differ(one: &str, other: &str) -> bool {
    let is_plain = |(ours, theirs): &(u8, u8)| [ours, theirs].iter().all(|byte| !b"*?[]".contains(byte));
    let differs = |(ours, theirs): (u8, u8)| ours != theirs;
    if is_literal(one) && is_literal(other) {
        return one != other;
    }
    one.bytes().zip(other.bytes()).take_while(is_plain).any(differs)
        || one.bytes().rev().zip(other.bytes().rev()).take_while(is_plain).any(differs)
}

pub fn tokens(name: &str) -> Vec<Token> {
    let (mut found, mut rest) = (Vec::new(), name.chars());
    while let Some(c) = rest.next() {
        found.push(match c {
            '*' if found.last() == Some(&Token::AnyText) => continue,
            '*' => Token::AnyText,
            '?' => Token::AnyChar,
            '[' if let Some((members, after)) = rest.as_str().split_once(']') => {
                rest = after.chars();
                Token::Class(ranges(&members.chars().collect::<Vec<_>>()))
            }
            _ => Token::Char(c),
        });
    }
    found
}

fn ranges(members: &[char]) -> Vec<(char, char)> {
    match members {
        [low, '-', high, rest @ ..] | [low @ high, rest @ ..] => [vec![(*low, *high)], ranges(rest)].concat(),
        [] => Vec::new(),
    }
}

/// The characters that a token admits in one place.
fn admitted(token: &Token) -> Vec<(char, char)> {
    match token {
        Token::Char(c) => vec![(*c, *c)],
        Token::Class(ranges) => ranges.clone(),
        Token::AnyChar | Token::AnyText => vec![(char::MIN, char::MAX)],
    }
}

pub fn name_covers(outer: &str, inner: &str) -> bool {
    if is_literal(outer) {
        return outer == inner;
    }
    let fits = |ours: &Token, theirs: &Token| {
        let is_within = |(low, high): &(char, char)| admitted(ours).iter().any(|(from, to)| from <= low && high <= to);
        *theirs != Token::AnyText && admitted(theirs).iter().all(is_within)
    };
    covered_starts(&tokens(outer), &tokens(inner), |token| *token == Token::AnyText, fits).last() == Some(&true)
}

/// For each length, whether `outer` matches that much of `inner`.
pub fn covered_starts<T>(
    outer: &[T],
    inner: &[T],
    is_gap: impl Fn(&T) -> bool,
    fits: impl Fn(&T, &T) -> bool,
) -> Vec<bool> {
    let mut covered = vec![false; inner.len() + 1];
    covered[0] = true;
    for ours in outer {
        let before = covered.clone();
        covered[0] &= is_gap(ours);
        for (at, theirs) in inner.iter().enumerate() {
            covered[at + 1] =
                if is_gap(ours) { before[at + 1] || covered[at] } else { before[at] && fits(ours, theirs) };
        }
    }
    covered
}

pub fn names_meet(one: &str, other: &str) -> bool {
    if is_literal(other) {
        return name_covers(one, other);
    }
    let (ours, theirs) = (tokens(one), tokens(other));
    let share = |our: &Token, their: &Token| {
        admitted(our).iter().any(|(low, high)| admitted(their).iter().any(|(from, to)| low <= to && from <= high))
    };
    // Whether the first `i` of ours and the first `j` of theirs can spell the same text.
    let mut reached = vec![vec![false; theirs.len() + 2]; ours.len() + 2];
    reached[0][0] = true;
    for i in 0..=ours.len() {
        for j in 0..=theirs.len() {
            match (reached[i][j], ours.get(i), theirs.get(j)) {
                (true, Some(Token::AnyText), _) | (true, _, Some(Token::AnyText)) => {
                    (reached[i + 1][j], reached[i][j + 1]) = (true, true);
                }
                (true, Some(our), Some(their)) if share(our, their) => reached[i + 1][j + 1] = true,
                _ => {}
            }
        }
    }
    reached[ours.len()][theirs.len()]
}
