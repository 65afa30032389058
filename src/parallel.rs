//! The machine's other cores.

use std::{panic, thread};

pub const MAX_THREADS: usize = 4;
/// As much as the main thread has, so that the limits on nesting hold on every thread.
const STACK_BYTES: usize = 8 << 20;

/// `job` on each item, on several threads, with the results in order.
pub fn side_by_side<'a, T: Sync, R: Send>(items: &'a [T], job: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let work = &|share: &'a [T]| share.iter().map(&job).collect::<Vec<R>>();
    let mut shares = items.chunks(items.len().div_ceil(threads).max(1));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let start = |share| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(share));
        let others: Vec<_> = shares.map(|share| (share, start(share))).collect();
        let mut results = work(own);
        for (share, started) in others {
            let finished = started.map_or_else(|_| Ok(work(share)), thread::ScopedJoinHandle::join);
            results.extend(finished.unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    })
}
