//! `--replay`: streams logs through both sides.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::thread::{self, Scope, ScopedJoinHandle};

use rustc_hash::FxHashMap;

use super::pairs::Pair;
use crate::analysis::replay::{LogReader, PastCall, Sides, Tally, Unusable};
use crate::host::{self, Failure};
use crate::report::diff::Replay;
use crate::report::secrecy;
use crate::workspace::logs::{self, Blocks};

/// Calls are judged in batches, from this much input less its repeats. That bounds the memory in use.
const BATCH_BYTES: usize = 1 << 20;
const MAX_THREADS: usize = 8;

/// `progress` is told now and then how many calls have been read.
pub fn replay(paths: &[PathBuf], pairs: &[Pair<'_>], progress: &mut dyn FnMut(u64)) -> Result<Replay, Failure> {
    // Logs do not say which platform they come from, so each profile is judged on its first.
    let firsts = pairs.chunk_by(|one, other| one.profile() == other.profile()).map(|platforms| &platforms[0]);
    let today = host::today();
    let profiles: Vec<_> = firsts
        .map(|pair| Profile { name: pair.profile(), sides: Sides::new(pair.before(), pair.after(), today) })
        .collect();
    thread::scope(|scope| {
        let mut run = Run {
            scope,
            profiles: &profiles,
            threads: thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
            batch: Batch::default(),
            workers: VecDeque::new(),
            summary: Replay::default(),
            tally: Tally::default(),
        };
        let (mut blocks, mut block, mut reader) = (Blocks::of(paths)?, Vec::new(), LogReader::default());
        while blocks.read(&mut block)? {
            logs::lines(&block).for_each(|line| run.add(reader.read(line), line.len()));
            progress(run.summary.calls);
        }
        run.summary.lines += blocks.lost.total();
        run.summary.unusable.absorb(&blocks.lost);
        run.hand_over(0);
        let mut shifts = run.tally.shifts();
        shifts.iter_mut().flat_map(|shift| &mut shift.examples).for_each(secrecy::conceal_input);
        Ok(Replay { shifts, ..run.summary })
    })
}

struct Profile<'a> {
    name: Option<String>,
    sides: Sides<'a>,
}

struct Run<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    profiles: &'env [Profile<'env>],
    threads: usize,
    batch: Batch,
    /// Each is judging one earlier batch; the oldest first.
    workers: VecDeque<ScopedJoinHandle<'scope, Tally>>,
    summary: Replay,
    tally: Tally,
}

impl Run<'_, '_> {
    /// Takes in what one line holds.
    fn add(&mut self, calls: Result<Vec<PastCall>, Unusable>, bytes: usize) {
        self.summary.lines += 1;
        match calls {
            Ok(calls) => {
                self.summary.calls += calls.len() as u64;
                calls.into_iter().for_each(|call| self.batch.add(call, bytes));
            }
            Err(cause) => self.summary.unusable.add(cause, 1),
        }
        if self.batch.bytes >= BATCH_BYTES {
            self.hand_over(self.threads);
        }
    }

    /// Gives the batch to a worker, and waits until no more than `busy` are at work.
    fn hand_over(&mut self, busy: usize) {
        let (batch, profiles) = (std::mem::take(&mut self.batch), self.profiles);
        self.workers.push_back(self.scope.spawn(move || batch.tally(profiles)));
        for worker in self.workers.drain(..self.workers.len().saturating_sub(busy)) {
            self.tally.absorb(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    }
}

/// Agents repeat themselves, and a call is judged once for all the times that a batch has it.
#[derive(Default)]
struct Batch {
    /// The order in which each came, and how often.
    calls: FxHashMap<PastCall, (usize, u64)>,
    bytes: usize,
}

impl Batch {
    fn add(&mut self, call: PastCall, bytes: usize) {
        let next = self.calls.len();
        let (_, times) = self.calls.entry(call).or_insert((next, 0));
        self.bytes += if *times == 0 { bytes } else { 0 };
        *times += 1;
    }

    fn tally(self, profiles: &[Profile<'_>]) -> Tally {
        let mut calls = Vec::from_iter(&self.calls);
        calls.sort_unstable_by_key(|(_, (order, _))| *order);
        let mut tally = Tally::default();
        for (past, (_, times)) in calls {
            let is_own = |profile: &Profile<'_>| past.profile.is_some() && profile.name == past.profile;
            let has_own = profiles.iter().any(is_own);
            for profile in profiles.iter().filter(|profile| !has_own || is_own(profile)) {
                tally.add(past, *times, profile.name.as_deref(), &profile.sides);
            }
        }
        tally
    }
}
