//! Names in which `*` is any text.

use super::{Flaw, PatternError, validate_text};

pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    name.strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(end))
        .and_then(|rest| middle.split('*').try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

pub fn validate(pattern: &str) -> Result<(), PatternError> {
    validate_text(pattern)?;
    if pattern.contains(['(', ')']) {
        return Flaw::Malformed.refuse("a name takes no parentheses", "write a client rule with `native`");
    }
    if pattern.trim() != pattern {
        return Flaw::Dead.refuse("the name starts or ends with a space", format!("write {:?}", pattern.trim()));
    }
    Ok(())
}
