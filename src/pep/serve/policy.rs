//! The table in force: the last good one that its file held.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::watch;

use super::notice::say;
use crate::pep::audit::Log;
use crate::pep::{TableError, parse_table, read_table};
use crate::table::Table;

/// The file is read and compared, since neither times nor notifications survive every way of mounting it.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// One version of the table. A request is judged and recorded under a single one.
pub struct Policy {
    pub table: Table,
    /// As read, for the workers.
    pub json: Vec<u8>,
    pub log: Option<Log>,
}

pub struct Policies(watch::Receiver<State>);

struct State {
    policy: Arc<Policy>,
    /// Why the file is not what is in force.
    problem: Option<String>,
}

impl Policies {
    pub fn watch(path: PathBuf, audit_log: Option<PathBuf>) -> Result<Self, TableError> {
        let policy = Policy::parse(&path, read_table(&path)?, audit_log.as_deref())?;
        let (state, receiver) = watch::channel(State { policy, problem: None });
        thread::spawn(move || {
            while !state.is_closed() {
                thread::sleep(POLL_INTERVAL);
                reload(&state, &path, audit_log.as_deref());
            }
        });
        Ok(Self(receiver))
    }

    pub fn current(&self) -> Arc<Policy> {
        Arc::clone(&self.0.borrow().policy)
    }

    pub fn is_stale(&self) -> bool {
        self.0.borrow().problem.is_some()
    }
}

impl Policy {
    fn parse(path: &Path, json: Vec<u8>, audit_log: Option<&Path>) -> Result<Arc<Self>, TableError> {
        let table = parse_table(path, &json)?;
        let log =
            table.audit.as_ref().and_then(|audit| audit_log.map(|path| Log { path: path.into() }).or(Log::of(audit)));
        Ok(Arc::new(Self { table, json, log }))
    }
}

fn reload(state: &watch::Sender<State>, path: &Path, audit_log: Option<&Path>) {
    let old = Arc::clone(&state.borrow().policy);
    let parse = |json| if json == old.json { Ok(Arc::clone(&old)) } else { Policy::parse(path, json, audit_log) };
    let (policy, problem) = match read_table(path).and_then(parse) {
        Ok(policy) => (policy, None),
        Err(error) => (Arc::clone(&old), Some(error.to_string())),
    };
    let was = state.send_replace(State { policy: Arc::clone(&policy), problem: problem.clone() });
    match problem {
        _ if was.problem == problem && Arc::ptr_eq(&policy, &old) => {}
        Some(problem) => say(&format!("keeping the last good table: {problem}")),
        None => say(&format!("now serving `{}`, {}", policy.table.profile, policy.table.digest)),
    }
}
