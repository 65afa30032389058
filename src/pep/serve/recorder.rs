//! Writes the decision log on a thread of its own, so that a slow or full disk delays no answer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{iter, thread};

use super::notice::say;
use super::policy::Policy;

/// Past this, records are dropped and counted.
const MAX_QUEUED_BYTES: usize = 64 << 20;
const MAX_BATCH_RECORDS: usize = 256;
/// After a write, so that a busy server makes one write of many records.
const GATHER_TIME: Duration = Duration::from_millis(2);

type Entry = (Arc<Policy>, Vec<u8>);

pub struct Recorder {
    queue: mpsc::Sender<Entry>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    lost_records: AtomicUsize,
}

/// Tells when the [`Recorder`] has been dropped and all its records are written.
pub struct Flush(mpsc::Receiver<()>);

impl Recorder {
    pub fn start() -> (Self, Flush) {
        let ((queue, entries), (done, written)) = (mpsc::channel(), mpsc::channel());
        let recorder = Self { queue, backlog: Arc::default() };
        let backlog = Arc::clone(&recorder.backlog);
        thread::spawn(move || {
            write_all(&entries, &backlog);
            drop(done);
        });
        (recorder, Flush(written))
    }

    pub fn record(&self, policy: Arc<Policy>, line: Vec<u8>) {
        if line.is_empty() {
            return;
        }
        if self.backlog.bytes.load(Ordering::Relaxed) > MAX_QUEUED_BYTES {
            self.backlog.lost_records.fetch_add(1, Ordering::Relaxed);
        } else {
            self.backlog.bytes.fetch_add(line.len(), Ordering::Relaxed);
            let _ = self.queue.send((policy, line));
        }
    }
}

impl Flush {
    pub fn wait(self, limit: Duration) {
        let _ = self.0.recv_timeout(limit);
    }
}

fn write_all(entries: &mpsc::Receiver<Entry>, backlog: &Backlog) {
    let mut failing = false;
    while let Ok(first) = entries.recv() {
        let batch: Vec<Entry> = iter::once(first).chain(entries.try_iter()).take(MAX_BATCH_RECORDS).collect();
        for run in batch.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)) {
            let lines = run.iter().map(|(_, line)| line.as_slice()).collect::<Vec<_>>().concat();
            backlog.bytes.fetch_sub(lines.len(), Ordering::Relaxed);
            let Some(log) = run.first().and_then(|(policy, _)| policy.log.as_ref()) else { continue };
            match log.append(&lines) {
                Ok(()) => {
                    failing = false;
                    match backlog.lost_records.swap(0, Ordering::Relaxed) {
                        0 => {}
                        lost => say(&format!("{lost} records were lost from the decision log")),
                    }
                }
                Err(error) => {
                    backlog.lost_records.fetch_add(run.len(), Ordering::Relaxed);
                    if !std::mem::replace(&mut failing, true) {
                        say(&format!("cannot write the decision log {}: {error}", log.path.display()));
                    }
                }
            }
        }
        if batch.len() < MAX_BATCH_RECORDS {
            thread::sleep(GATHER_TIME);
        }
    }
}
