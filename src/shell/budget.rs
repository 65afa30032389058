//! Bounds on the work spent on one line, so that any line is settled in time linear in its length.

use std::cell::Cell;

use super::Unreadable;

/// The most levels of nesting: groups, substitutions, wrappers, function calls and shells within shells.
pub const MAX_DEPTH: usize = 96;
/// Work, in bytes handled, that any line may take.
const BASE_WORK: usize = 8 << 20;
/// Further work for each byte of the line.
const WORK_PER_BYTE: usize = 96;

pub const TOO_DEEP: &str = "the command is nested too deeply";
pub const TOO_LARGE: &str = "the command expands to too much";

/// Once a bound is passed it stays passed, so callers need only stop.
pub struct Budget {
    work: Cell<usize>,
    depth: Cell<usize>,
    passed: Cell<Option<&'static str>>,
}

/// One level of nesting, given back on drop.
pub struct Level<'a>(&'a Budget);

impl Budget {
    pub fn for_line(line: &str) -> Self {
        let work = line.len().saturating_mul(WORK_PER_BYTE).saturating_add(BASE_WORK);
        Self { work: work.into(), depth: 0.into(), passed: None.into() }
    }

    pub fn spend(&self, work: usize) -> Result<(), Unreadable> {
        match self.work.get().checked_sub(work) {
            Some(left) => self.work.set(left),
            None => self.give_up(TOO_LARGE),
        }
        self.check()
    }

    pub fn descend(&self) -> Result<Level<'_>, Unreadable> {
        if self.depth.get() >= MAX_DEPTH {
            self.give_up(TOO_DEEP);
        }
        self.check()?;
        self.depth.set(self.depth.get() + 1);
        Ok(Level(self))
    }

    pub fn give_up(&self, why: &'static str) {
        self.passed.set(self.passed.get().or(Some(why)));
    }

    pub fn check(&self) -> Result<(), Unreadable> {
        self.passed.get().map_or(Ok(()), |why| Err(Unreadable::Limit(why)))
    }
}

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() - 1);
    }
}
