//! Several threads work on blocks at once, and add their results in the order of the blocks.

use std::sync::{Condvar, Mutex, PoisonError};

use super::blocks::Blocks;
use crate::host::Failure;
use crate::parallel::{MAX_THREADS, side_by_side};

/// `work` is given each block, and its turn at `state`. Memory is bounded by one block for each thread.
pub fn in_parallel<S: Send>(
    blocks: &mut Blocks,
    state: S,
    work: impl Fn(&[u8], Turn<'_, S>) + Sync,
) -> Result<S, Failure> {
    let source = Mutex::new((blocks, 0));
    let queue = Queue { now: Mutex::new((0, state)), has_moved: Condvar::new() };
    let outcomes = side_by_side(&[(); MAX_THREADS], |()| {
        let mut block = Vec::new();
        loop {
            let mut source = source.lock().unwrap_or_else(PoisonError::into_inner);
            let (blocks, count) = &mut *source;
            if !blocks.read(&mut block)? {
                return Ok(());
            }
            let turn = Turn { queue: &queue, number: *count };
            *count += 1;
            drop(source);
            work(&block, turn);
        }
    });
    outcomes.into_iter().collect::<Result<(), Failure>>()?;
    Ok(queue.now.into_inner().unwrap_or_else(PoisonError::into_inner).1)
}

struct Queue<S> {
    /// The number of the block whose turn it is, and the state.
    now: Mutex<(u64, S)>,
    has_moved: Condvar,
}

/// Dropping it lets the next block go, so a panic leaves no thread waiting.
pub struct Turn<'a, S> {
    queue: &'a Queue<S>,
    number: u64,
}

impl<S> Turn<'_, S> {
    /// Waits for all earlier blocks.
    pub fn take(self, add: impl FnOnce(&mut S)) {
        self.when_due(|now| add(&mut now.1));
    }

    fn when_due(&self, act: impl FnOnce(&mut (u64, S))) {
        let now = self.queue.now.lock().unwrap_or_else(PoisonError::into_inner);
        let due = self.queue.has_moved.wait_while(now, |now| now.0 != self.number);
        act(&mut due.unwrap_or_else(PoisonError::into_inner));
    }
}

impl<S> Drop for Turn<'_, S> {
    fn drop(&mut self) {
        self.when_due(|now| now.0 += 1);
        self.queue.has_moved.notify_all();
    }
}
