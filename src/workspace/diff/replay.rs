//! `--replay`: streams logs through both sides.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::thread::{self, Scope, ScopedJoinHandle};

use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::pairs::Pair;
use crate::analysis::replay::{LogReader, PastCall, Sides, Tally, Unusable};
use crate::host::{self, Failure};
use crate::report::diff::Replay;
use crate::report::secrecy;

const MAX_LINE_BYTES: usize = 16 << 20;
/// Calls are judged in batches, from this much input less its repeats. That bounds the memory in use.
const BATCH_BYTES: usize = 1 << 20;
const MAX_THREADS: usize = 8;
const LINES_PER_PROGRESS_REPORT: u64 = 256;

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
        for path in paths {
            for entry in WalkDir::new(path).sort_by_file_name() {
                let entry = entry.map_err(|error| Failure::io("read", path)(error.into()))?;
                let is_log = entry.depth() == 0 || entry.file_name().to_string_lossy().contains(".jsonl");
                if is_log && !entry.path().is_dir() {
                    run.read(entry.path(), progress).map_err(Failure::io("read", entry.path()))?;
                }
            }
        }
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
    fn read(&mut self, path: &Path, progress: &mut dyn FnMut(u64)) -> io::Result<()> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        match encoding_rs::Encoding::for_bom(file.fill_buf()?) {
            Some((encoding, length)) if encoding == encoding_rs::UTF_8 => file.consume(length),
            Some(_) => return Err(io::Error::other("it is UTF-16; save it as UTF-8, as logs are written")),
            None => {}
        }
        let (mut reader, mut line) = (LogReader::default(), Vec::new());
        while (&mut file).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
            let calls = match line.trim_ascii() {
                _ if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") => {
                    file.skip_until(b'\n')?;
                    Err(Unusable::TooLong)
                }
                [] => Ok(Vec::new()),
                text => reader.read(text),
            };
            self.summary.lines += 1;
            match calls {
                Ok(calls) => {
                    self.summary.calls += calls.len() as u64;
                    calls.into_iter().for_each(|call| self.batch.add(call, line.len()));
                }
                Err(cause) => *self.summary.unusable.entry(cause).or_default() += 1,
            }
            line.clear();
            if self.batch.bytes >= BATCH_BYTES {
                self.hand_over(self.threads);
            }
            if self.summary.lines.is_multiple_of(LINES_PER_PROGRESS_REPORT) {
                progress(self.summary.calls);
            }
        }
        Ok(())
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
