//! The several states in which one point of a line can be reached.

use super::state::State;

/// The most states followed at once. Past it they are merged, and what they disagree on becomes unknown.
const MAX_STATES: usize = 12;

/// The ways in which a point in the line can be reached.
#[derive(Clone, Default, PartialEq)]
pub struct States(Vec<State>);

impl States {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, State> {
        self.0.iter()
    }

    pub fn add(&mut self, state: State) {
        if self.0.contains(&state) {
            return;
        }
        self.0.push(state);
        if self.0.len() > MAX_STATES {
            if let Some(unlikely) = self.0.iter().position(State::after_failed_cd) {
                self.0.remove(unlikely);
            } else {
                *self = self.merged();
            }
        }
    }

    pub fn and(mut self, others: Self) -> Self {
        if self.is_empty() {
            return others;
        }
        others.0.into_iter().for_each(|state| self.add(state));
        self
    }

    /// Code that cannot be reached is judged all the same, in the states of `fallback`.
    pub fn or(self, fallback: &Self) -> Self {
        if self.is_empty() { fallback.clone() } else { self }
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        let mut changed = Self::default();
        for mut state in self.0 {
            change(&mut state);
            changed.add(state);
        }
        changed
    }

    /// One state that stands for all that are likely.
    pub fn into_one(mut self) -> Option<State> {
        if !self.iter().all(State::after_failed_cd) {
            self.0.retain(|state| !state.after_failed_cd());
        }
        self.merged().0.pop()
    }

    pub fn merged(&self) -> Self {
        let merged = self.0.iter().cloned().reduce(|mut all, state| {
            all.absorb(&state);
            all
        });
        Self(merged.into_iter().collect())
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(vec![state])
    }
}

/// The states after a command, by its exit status.
#[derive(Default)]
pub struct Exits {
    pub succeeded: States,
    pub failed: States,
}

impl Exits {
    pub fn success(states: impl Into<States>) -> Self {
        Self { succeeded: states.into(), failed: States::default() }
    }

    pub fn either(states: impl Into<States>) -> Self {
        let states = states.into();
        Self { succeeded: states.clone(), failed: states }
    }

    pub fn and(self, other: Self) -> Self {
        Self { succeeded: self.succeeded.and(other.succeeded), failed: self.failed.and(other.failed) }
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        Self { succeeded: self.succeeded.map(&mut change), failed: self.failed.map(change) }
    }

    pub fn all(self) -> States {
        self.succeeded.and(self.failed)
    }
}
