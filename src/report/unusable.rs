//! The lines of a log that could not be used.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::counted;
use crate::analysis::replay::Unusable;

/// How many, by cause. It displays as one sentence for each, after a space.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct UnusableLines(BTreeMap<Unusable, u64>);

impl UnusableLines {
    pub fn add(&mut self, cause: Unusable, lines: u64) {
        *self.0.entry(cause).or_default() += lines;
    }

    pub fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(cause, lines)| self.add(*cause, *lines));
    }

    /// A line for standard error, or nothing.
    pub fn as_warning(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!("{}\n", self.to_string().trim_start()) }
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }
}

impl fmt::Display for UnusableLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(cause, count)| {
            let cause = match cause {
                Unusable::NoContent => "written without audit content=#true",
                Unusable::Unreadable => "not an audit record, a hook event or a line of a transcript",
                Unusable::Cut => "cut short",
                Unusable::TooLong => "too long",
            };
            write!(f, " Could not use {}: {cause}.", counted(*count, "line"))
        })
    }
}
