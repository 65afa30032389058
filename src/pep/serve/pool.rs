//! The worker processes, started on demand and replaced when one crashes or overruns.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::policy::Policy;
use super::worker::{Reply, Request};
use crate::client::wire::json_line;
use crate::pep::failure::{CRASHED, TOO_SLOW};
use crate::pep::{DEADLINE, SHADOW_TIME};

const MAX_WORKERS: usize = 64;
/// An event that takes longer gives up its turn, so that ordinary ones never queue behind it.
const TURN: Duration = Duration::from_millis(20);
const TURNS_PER_CORE: usize = 2;

pub struct Pool {
    program: PathBuf,
    arguments: Vec<OsString>,
    idle: Mutex<Vec<Worker>>,
    turns: Semaphore,
    workers: Semaphore,
}

impl Pool {
    pub fn new(arguments: Vec<OsString>, cores: usize) -> io::Result<Self> {
        // On Linux this still leads to the running version after the file has been replaced.
        let running = PathBuf::from("/proc/self/exe");
        Ok(Self {
            program: if running.exists() { running } else { std::env::current_exe()? },
            arguments,
            idle: Mutex::default(),
            turns: Semaphore::new((cores * TURNS_PER_CORE).min(MAX_WORKERS / 2)),
            workers: Semaphore::new(MAX_WORKERS),
        })
    }

    /// The error is a fault's reason.
    pub async fn decide(&self, policy: &Arc<Policy>, request: &Request, event: &[u8]) -> Result<Reply, &'static str> {
        let mut _place = None;
        let attempt = async {
            let turn = self.turns.acquire().await;
            _place = Some(self.workers.acquire().await);
            let mut exchange = pin!(async {
                let mut worker = self.take()?;
                let reply = worker.exchange(policy, request, event).await?;
                io::Result::Ok((reply, worker))
            });
            if let Ok(reply) = timeout(TURN, &mut exchange).await {
                return reply;
            }
            drop(turn);
            exchange.await
        };
        // Dropping an unfinished exchange kills its worker.
        let (mut reply, mut worker) = timeout(DEADLINE, attempt).await.map_err(|_| TOO_SLOW)?.map_err(|_| CRASHED)?;
        // The verdict stands, whatever becomes of the shadow.
        if let Ok(Ok(record)) = timeout(SHADOW_TIME, worker.part()).await {
            self.idle().push(worker);
            if !record.is_empty() {
                reply.record = record;
            }
        }
        Ok(reply)
    }

    fn take(&self) -> io::Result<Worker> {
        loop {
            let Some(mut worker) = self.idle().pop() else { break };
            if worker.process.try_wait()?.is_none() {
                return Ok(worker);
            }
        }
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn()?;
        let (jobs, replies) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { process, jobs: BufWriter::new(jobs), replies: BufReader::new(replies), policies: BTreeMap::new() })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Worker {
    process: Child,
    jobs: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
    /// The one that it was last sent for each profile.
    policies: BTreeMap<usize, Weak<Policy>>,
}

impl Worker {
    /// The other side of [`super::worker::run`].
    async fn exchange(&mut self, policy: &Arc<Policy>, request: &Request, event: &[u8]) -> io::Result<Reply> {
        let current = Arc::downgrade(policy);
        let is_known = self.policies.insert(request.profile, current.clone()).is_some_and(|sent| sent.ptr_eq(&current));
        for part in [json_line(request).as_slice(), if is_known { &[][..] } else { &policy.json }, event] {
            self.jobs.write_u64(part.len() as u64).await?;
            self.jobs.write_all(part).await?;
        }
        self.jobs.flush().await?;
        let outcome = serde_json::from_slice(&self.part().await?)?;
        Ok(Reply { outcome, answer: self.part().await?, record: self.part().await? })
    }

    async fn part(&mut self) -> io::Result<Vec<u8>> {
        let mut part = vec![0; usize::try_from(self.replies.read_u64().await?).map_err(io::Error::other)?];
        self.replies.read_exact(&mut part).await?;
        Ok(part)
    }
}
