//! The hook's one record. It is made once the answer is out, so nothing here can change a verdict.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;

use super::watchdog;
use crate::audit::{Record, ShadowRecord};
use crate::client::CallContext;
use crate::client::wire::{Input, json_line};
use crate::decide::event::{self, Response};
use crate::pep::audit::{Log, Retention};
use crate::pep::{SHADOW_TIME, account, syslog};
use crate::table::Table;

static DESTINATION: OnceLock<Destination> = OnceLock::new();
/// What is written if the process is cut short: the verdict alone, and later all but the shadow's.
static DRAFTS: [OnceLock<Vec<u8>>; 2] = [OnceLock::new(), OnceLock::new()];
static IS_WRITTEN: AtomicBool = AtomicBool::new(false);

struct Destination {
    file: Option<Log>,
    has_syslog: bool,
    user: Option<String>,
    host: Option<String>,
}

pub fn prepare(table: &Table) {
    if let Some(audit) = &table.audit {
        let (user, host) = (account::quick_name(), account::host_name());
        DESTINATION.get_or_init(|| Destination { file: Log::of(audit), has_syslog: audit.syslog, user, host });
    }
}

/// It does not allocate.
pub fn signed(mut record: Record<'_>) -> Record<'_> {
    if let Some(Destination { user, host, .. }) = DESTINATION.get() {
        (record.user, record.host) = (user.as_deref().map(Into::into), host.as_deref().map(Into::into));
    }
    record
}

pub fn log_decision(table: &Table, input: &Input, response: &Response<'_>, context: &CallContext<'_>) {
    let Some(destination) = DESTINATION.get() else { return };
    let [first_draft, second_draft] = &DRAFTS;
    let time = Timestamp::now();
    let verdict_alone = || signed(Record::of(time, table, input, response));
    first_draft.get_or_init(|| json_line(&Record { reason: None, ..verdict_alone().without_content() }));
    let mut record =
        verdict_alone().summarised(event::summary(table, input, context, &response.decision)).scrubbed(table);
    if ShadowRecord::is_due(table, input) {
        record.shadow = Some(ShadowRecord::UNAVAILABLE);
        second_draft.get_or_init(|| {
            if destination.has_syslog { syslog::shortened(&record.line()).into() } else { record.line() }
        });
        watchdog::postpone(SHADOW_TIME);
        record.shadow = Some(ShadowRecord::of(table, table.shadow_table().as_ref(), input, context));
    }
    write(&record.line(), Retention::Newest);
}

/// For a signal handler.
pub fn write_draft() {
    if let Some(line) = DRAFTS.iter().rev().find_map(OnceLock::get) {
        write(line, Retention::NoRotation);
    }
}

pub fn write(line: &[u8], retention: Retention) {
    let Some(destination) = DESTINATION.get() else { return };
    if IS_WRITTEN.swap(true, Ordering::SeqCst) {
        return;
    }
    // The system log comes first, since the user can make the file slow.
    if destination.has_syslog {
        let _ = syslog::send(line);
    }
    if let Some(file) = &destination.file {
        let _ = file.append(line, retention);
    }
}
