//! A process that judges the server's events, one at a time.
//!
//! A job is the table (empty if unchanged), the registered event's name and the event. A reply is a flag,
//! the answer and the record. Each part follows its length, as eight bytes.

use std::io::{self, BufWriter, Read, Write};

use serde_json::json;

use crate::client::wire::Input;
use crate::decide::event;
use crate::pep::audit::Record;
use crate::pep::fault::{Fault, Handling, unavailable};
use crate::pep::{context, json_line};
use crate::table::Table;

pub(super) struct Reply {
    /// The counterpart of the hook's exit code 1.
    pub failed: bool,
    pub answer: Vec<u8>,
    /// Empty if the log is off.
    pub record: Vec<u8>,
}

/// Returns when the server closes the pipe.
pub fn run() -> io::Result<()> {
    system::outlive_stop_signals();
    #[cfg(unix)]
    crate::pep::limit_memory();
    let (mut jobs, mut replies) = (io::stdin().lock(), BufWriter::new(system::unbuffered_stdout()?));
    let mut table = None;
    while let Ok(new_table) = read_part(&mut jobs) {
        let (registered, event) = (read_part(&mut jobs)?, read_part(&mut jobs)?);
        let _limit = system::TimeLimit::start();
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
            Err(unreadable) => {
                let event = registered.or(unreadable.event.as_deref());
                return Self::of(&Fault { table: Some(table), event, input: None, reason: &unavailable!(unreadable) });
            }
        };
        match event::respond(table, &input, &context::remote(input.cwd())) {
            Ok(response) => Self {
                failed: false,
                answer: json_line(&response.answer(&input)),
                record: table
                    .audit
                    .as_ref()
                    .map_or_else(Vec::new, |_| Record::of(table, &input, &response).into_line()),
            },
            Err(undecidable) => {
                let reason = &unavailable!(undecidable);
                Self::of(&Fault { table: Some(table), event: Some(input.name()), input: Some(&input), reason })
            }
        }
    }

    /// For an event that no worker answered. It is read only to find the right form.
    pub(super) fn refuse(table: &Table, registered: Option<&str>, event: &[u8], reason: &str) -> Self {
        let input = Input::parse(event);
        let event = match &input {
            Ok(input) => Some(input.name()),
            Err(unreadable) => registered.or(unreadable.event.as_deref()),
        };
        Self::of(&Fault { table: Some(table), event, input: input.as_ref().ok(), reason })
    }

    fn of(fault: &Fault<'_>) -> Self {
        let failed = fault.handling() == Handling::Report;
        let answer = if failed { json_line(&json!({ "error": fault.reason })) } else { json_line(&fault.answer()) };
        Self { failed, answer, record: fault.record().map(Record::into_line).unwrap_or_default() }
    }
}

#[cfg(unix)]
mod system {
    use std::os::fd::AsFd;

    /// A terminal or a service manager signals the whole group, and the server needs its workers to drain.
    pub fn outlive_stop_signals() {
        for signal in [libc::SIGINT, libc::SIGTERM] {
            // SAFETY: ignoring a signal has no preconditions.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
    }

    /// Standard output itself would make a write of each line.
    pub fn unbuffered_stdout() -> std::io::Result<std::fs::File> {
        Ok(std::io::stdout().as_fd().try_clone_to_owned()?.into())
    }

    /// Ends a worker that is stuck after the server was killed. The server's own deadline is far shorter.
    pub struct TimeLimit;

    impl TimeLimit {
        pub fn start() -> Self {
            const SECONDS: u32 = 10;
            // SAFETY: alarm has no preconditions.
            unsafe { libc::alarm(SECONDS) };
            Self
        }
    }

    impl Drop for TimeLimit {
        fn drop(&mut self) {
            // SAFETY: as above.
            unsafe { libc::alarm(0) };
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn outlive_stop_signals() {}

    pub fn unbuffered_stdout() -> std::io::Result<std::io::Stdout> {
        Ok(std::io::stdout())
    }

    pub struct TimeLimit;

    impl TimeLimit {
        pub fn start() -> Self {
            Self
        }
    }
}
