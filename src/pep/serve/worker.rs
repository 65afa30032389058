//! A process that judges the server's events, one at a time.
//!
//! A job is a [`Request`], its profile's table (empty if unchanged) and the event. A reply is an [`Outcome`], the
//! answer and the record; then, in a write of its own, the record again with the shadow's verdict, or nothing.
//! Each part follows its length, as eight bytes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Write};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::audit::{Record, ShadowRecord};
use crate::client::wire::{Input, json_line};
use crate::client::{CallContext, Verdict, transcript};
use crate::decide::event;
use crate::pep::context;
use crate::pep::failure::{Handling, HookFailure, unavailable};
use crate::table::Table;

/// Ends a worker that is stuck after the server was killed. The server's own deadline is far shorter.
#[cfg(unix)]
const STUCK_SECONDS: u32 = 10;

/// What the server knows of an event besides its body.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// The place of its table among the server's.
    pub profile: usize,
    /// The event's name, in case the body cannot be read.
    pub registered: Option<String>,
    pub caller: Option<String>,
    pub address: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Judged(Verdict),
    /// It could not be judged, and the answer deals with that.
    Unavailable,
    /// The counterpart of the hook's exit code 1.
    Failed,
}

pub(super) struct Reply {
    pub outcome: Outcome,
    pub answer: Vec<u8>,
    /// Empty if the log is off.
    pub record: Vec<u8>,
}

/// Returns when the server closes the pipe.
pub fn run() -> io::Result<()> {
    let (mut jobs, mut replies) = (io::stdin().lock(), BufWriter::new(prepare()?));
    let mut tables = BTreeMap::new();
    while let Ok(request) = read_part(&mut jobs) {
        let request: Request = serde_json::from_slice(&request)?;
        let (new_table, event) = (read_part(&mut jobs)?, read_part(&mut jobs)?);
        #[cfg(unix)]
        nix::unistd::alarm::set(STUCK_SECONDS);
        if !new_table.is_empty() {
            tables.insert(request.profile, (Table::from_json(&new_table).map_err(io::Error::other)?, OnceCell::new()));
        }
        let (table, shadow) = tables.get(&request.profile).ok_or(io::ErrorKind::InvalidData)?;
        let last_part = answer(table, shadow, &request, &event, &mut replies)?;
        write_parts(&mut replies, &[&last_part])?;
        #[cfg(unix)]
        nix::unistd::alarm::cancel();
    }
    Ok(())
}

/// Sends the reply, and only then turns to the shadow. Gives the record with its verdict, if there is one.
fn answer(
    table: &Table,
    shadow: &OnceCell<Option<Table>>,
    request: &Request,
    event: &[u8],
    replies: &mut impl Write,
) -> io::Result<Vec<u8>> {
    let mut send = |reply: Reply| {
        write_parts(replies, &[&json_line(&reply.outcome), &reply.answer, &reply.record]).map(|()| Vec::new())
    };
    let input = match Input::parse(event) {
        Ok(input) => input,
        Err(unreadable) => return send(Reply::refuse(table, request, event, &unavailable!(unreadable))),
    };
    let project = transcript::project(&input);
    let caller = CallContext { project: project.as_deref(), ..context::remote(input.cwd()) };
    let response = match event::respond(table, &input, &caller) {
        Ok(response) => response,
        Err(undecidable) => return send(Reply::refuse(table, request, event, &unavailable!(undecidable))),
    };
    let (outcome, answer) = (Outcome::Judged(response.decision.enforced.verdict), json_line(&response.answer(&input)));
    if table.audit.is_none() {
        return send(Reply { outcome, answer, record: Vec::new() });
    }
    let summary = event::summary(table, &input, &caller, &response.decision);
    let mut record =
        request.sign(Record::of(Timestamp::now(), table, &input, &response)).summarised(summary).scrubbed(table);
    if !ShadowRecord::is_due(table, &input) {
        return send(Reply { outcome, answer, record: record.line() });
    }
    record.shadow = Some(ShadowRecord::UNAVAILABLE);
    send(Reply { outcome, answer, record: record.line() })?;
    record.shadow =
        Some(ShadowRecord::of(table, shadow.get_or_init(|| table.shadow_table()).as_ref(), &input, &caller));
    Ok(record.line())
}

fn write_parts(replies: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
    for part in parts {
        replies.write_all(&(part.len() as u64).to_be_bytes())?;
        replies.write_all(part)?;
    }
    replies.flush()
}

fn read_part(jobs: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    jobs.read_exact(&mut length)?;
    let mut part = vec![0; usize::try_from(u64::from_be_bytes(length)).map_err(io::Error::other)?];
    jobs.read_exact(&mut part)?;
    Ok(part)
}

impl Request {
    pub fn sign<'a>(&'a self, record: Record<'a>) -> Record<'a> {
        let caller = self.caller.as_deref().map(Into::into);
        Record { user: caller.clone(), caller, host: Some(self.address.as_str().into()), ..record }
    }
}

impl Reply {
    /// For an event that could not be judged. It is read only to find the right form.
    pub fn refuse(table: &Table, request: &Request, event: &[u8], reason: &str) -> Self {
        let input = Input::parse(event);
        let event = match &input {
            Ok(input) => Some(input.name()),
            Err(unreadable) => request.registered.as_deref().or(unreadable.event.as_deref()),
        };
        let reason = &event::with_contact(table, reason.into());
        let failure = HookFailure { table: Some(table), event, input: input.as_ref().ok(), reason };
        let (outcome, answer) = match failure.handling() {
            Handling::Report => (Outcome::Failed, json_line(&json!({ "error": reason }))),
            Handling::Ignore | Handling::Deny | Handling::Withhold => {
                (Outcome::Unavailable, json_line(&failure.answer()))
            }
        };
        let record = failure.record().map(|record| request.sign(record).scrubbed(table).line());
        Self { outcome, answer, record: record.unwrap_or_default() }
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
