//! A process that judges the server's events, one at a time.
//!
//! A job is the table (empty if unchanged), the registered event's name and the event. A reply is a flag,
//! the answer and the record. Each part follows its length, as eight bytes.

use std::io::{self, BufWriter, Read, Write};

use jiff::Timestamp;
use serde_json::json;

use crate::audit::Record;
use crate::client::wire::{Input, json_line};
use crate::client::{CallContext, transcript};
use crate::decide::event;
use crate::pep::context;
use crate::pep::failure::{Handling, HookFailure, unavailable};
use crate::table::Table;

/// Ends a worker that is stuck after the server was killed. The server's own deadline is far shorter.
#[cfg(unix)]
const STUCK_SECONDS: u32 = 10;

pub(super) struct Reply {
    /// The counterpart of the hook's exit code 1.
    pub failed: bool,
    pub answer: Vec<u8>,
    /// Empty if the log is off.
    pub record: Vec<u8>,
}

/// Returns when the server closes the pipe.
pub fn run() -> io::Result<()> {
    let (mut jobs, mut replies) = (io::stdin().lock(), BufWriter::new(prepare()?));
    let mut table = None;
    while let Ok(new_table) = read_part(&mut jobs) {
        let (registered, event) = (read_part(&mut jobs)?, read_part(&mut jobs)?);
        #[cfg(unix)]
        nix::unistd::alarm::set(STUCK_SECONDS);
        if !new_table.is_empty() {
            table = Table::from_json(&new_table).ok();
        }
        let registered = str::from_utf8(&registered).ok().filter(|name| !name.is_empty());
        let reply = Reply::decide(table.as_ref().ok_or(io::ErrorKind::InvalidData)?, registered, &event);
        for part in [&[reply.failed.into()][..], &reply.answer, &reply.record] {
            replies.write_all(&(part.len() as u64).to_be_bytes())?;
            replies.write_all(part)?;
        }
        replies.flush()?;
        #[cfg(unix)]
        nix::unistd::alarm::cancel();
    }
    Ok(())
}

fn read_part(jobs: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    jobs.read_exact(&mut length)?;
    let mut part = vec![0; usize::try_from(u64::from_be_bytes(length)).map_err(io::Error::other)?];
    jobs.read_exact(&mut part)?;
    Ok(part)
}

impl Reply {
    fn decide(table: &Table, registered: Option<&str>, event: &[u8]) -> Self {
        let input = match Input::parse(event) {
            Ok(input) => input,
            Err(unreadable) => return Self::refuse(table, registered, event, &unavailable!(unreadable)),
        };
        let project = transcript::project(&input);
        let caller = CallContext { project: project.as_deref(), ..context::remote(input.cwd()) };
        match event::respond(table, &input, &caller) {
            Ok(response) => {
                let record =
                    table.audit.as_ref().map(|_| Record::of(Timestamp::now(), table, &input, &response).into_line());
                Self { failed: false, answer: json_line(&response.answer(&input)), record: record.unwrap_or_default() }
            }
            Err(undecidable) => Self::refuse(table, registered, event, &unavailable!(undecidable)),
        }
    }

    /// For an event that could not be judged. It is read only to find the right form.
    pub(super) fn refuse(table: &Table, registered: Option<&str>, event: &[u8], reason: &str) -> Self {
        let input = Input::parse(event);
        let event = match &input {
            Ok(input) => Some(input.name()),
            Err(unreadable) => registered.or(unreadable.event.as_deref()),
        };
        let failure = HookFailure { table: Some(table), event, input: input.as_ref().ok(), reason };
        let failed = failure.handling() == Handling::Report;
        let answer = if failed { json_line(&json!({ "error": failure.reason })) } else { json_line(&failure.answer()) };
        Self { failed, answer, record: failure.record().map(Record::into_line).unwrap_or_default() }
    }
}

/// Sets the process's limits, and gives standard output without its line buffer.
#[cfg(unix)]
fn prepare() -> io::Result<impl Write> {
    use std::os::fd::AsFd;

    use nix::sys::signal::{SigSet, Signal};

    // A terminal or a service manager signals the whole group, and the server needs its workers to drain.
    SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]).thread_block()?;
    crate::pep::limit_memory();
    Ok(std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?))
}

#[cfg(not(unix))]
fn prepare() -> io::Result<impl Write> {
    Ok(io::stdout())
}
