//! The hook process: one event on standard input, one answer on standard output.
//!
//! What is learnt goes into statics, for two reasons: the watchdog must answer with it whenever the work
//! is cut short, and nothing is spent on freeing it.

mod logging;
mod snapshots;
mod watchdog;

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use serde::Serialize;

use super::audit::Retention;
use super::failure::{Handling, HookFailure, unavailable};
use super::{context, load_table_for_good};
use crate::client::events::{self, DenyForm};
use crate::client::wire::{Input, MAX_INPUT_BYTES, json_line};
use crate::decide::event;
use crate::table::Table;

static REGISTERED_EVENT: OnceLock<String> = OnceLock::new();
static TABLE: OnceLock<Table> = OnceLock::new();
static INPUT: OnceLock<Input> = OnceLock::new();

/// The exit code that goes with the answer, once one is being written.
static EXIT_CODE: AtomicU8 = AtomicU8::new(UNANSWERED);
const UNANSWERED: u8 = u8::MAX;
const ANSWERED: u8 = 0;
/// Leaves the outcome to the registration's `onFailure`.
const FAILED: u8 = 1;
/// Blocks even if standard output is damaged.
const BLOCKED: u8 = 2;

/// A pipe takes this much in one piece.
const SHORT_ANSWER_BYTES: usize = 4096;
/// How long the client may take to read a longer answer.
const LONG_ANSWER_TIME: Duration = Duration::from_secs(5);

/// Answers the event on standard input and ends the process. `registered` names it in case it is unreadable.
pub fn run(table_path: &Path, registered: Option<&str>) -> ! {
    begin(registered);
    // The table comes first, so that a fault in the input is logged, and is harmless in monitor mode.
    let table = load_table_for_good(table_path).map(|table| TABLE.get_or_init(|| table));
    TABLE.get().into_iter().for_each(logging::prepare);
    let input = read_input();
    let table = table.unwrap_or_else(|error| fail(None, &unavailable!(error)));
    if input.name() == events::AFTER_BATCH && event::enforced_redactions(table).next().is_some() {
        snapshots::expire(input);
    }
    context::local(input.cwd(), |context| {
        let response = event::respond(table, input, context).unwrap_or_else(|error| fail(None, &unavailable!(error)));
        deliver(&json_line(&response.answer(input)), ANSWERED);
        logging::log_decision(table, input, &response, context);
        watchdog::exit(EXIT_CODE.load(Ordering::SeqCst))
    })
}

/// Answers as to any other fault. A usage message alone would exit 2, which makes a Stop loop.
pub fn refuse_command_line(problem: &str, registered: Option<&str>) -> ! {
    begin(registered);
    if registered.is_none() {
        read_input();
    }
    fail(None, &unavailable!(problem))
}

fn begin(registered: Option<&str>) {
    if let Some(event) = registered {
        REGISTERED_EVENT.get_or_init(|| event.to_owned());
    }
    watchdog::arm(cut_short);
}

fn read_input() -> &'static Input {
    const TYPICAL_INPUT_BYTES: usize = 2048;
    let mut bytes = Vec::with_capacity(TYPICAL_INPUT_BYTES);
    if let Err(error) = watchdog::stdin().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes) {
        fail(None, &unavailable!(format_args!("cannot read the event: {error}")));
    }
    match Input::parse(&bytes) {
        Ok(input) => INPUT.get_or_init(|| input),
        Err(unreadable) => fail(unreadable.event.as_deref(), &unavailable!(unreadable)),
    }
}

fn fail(salvaged_event: Option<&str>, reason: &str) -> ! {
    let reason = &TABLE.get().map_or(reason.into(), |table| event::with_contact(table, reason.into()));
    let failure = failure(salvaged_event, reason);
    deliver(&json_line(&failure.answer()), exit_code(&failure));
    complain(&failure);
    if let Some((table, record)) = TABLE.get().zip(failure.record()) {
        logging::write(&logging::signed(record).scrubbed(table).line(), Retention::Newest);
    }
    watchdog::exit(EXIT_CODE.load(Ordering::SeqCst))
}

/// [`fail`] for the watchdog. It may run in a signal handler, so it neither allocates nor locks.
fn cut_short(reason: &'static str) -> ! {
    if EXIT_CODE.load(Ordering::SeqCst) == UNANSWERED {
        let mut buffer = [0; SHORT_ANSWER_BYTES];
        let failure = failure(None, reason);
        deliver(json_line_in(&mut buffer, &failure.answer()).unwrap_or_default(), exit_code(&failure));
        complain(&failure);
        if let Some(record) = failure.record()
            && let Some(line) = json_line_in(&mut buffer, &logging::signed(record).without_content())
        {
            logging::write(line, Retention::NoRotation);
        }
    }
    logging::write_draft();
    watchdog::exit(EXIT_CODE.load(Ordering::SeqCst))
}

fn failure<'a>(salvaged_event: Option<&'a str>, reason: &'a str) -> HookFailure<'a> {
    let input = INPUT.get();
    let event = input.map(Input::name).or(REGISTERED_EVENT.get().map(String::as_str)).or(salvaged_event);
    HookFailure { table: TABLE.get(), event, input, reason }
}

fn exit_code(failure: &HookFailure<'_>) -> u8 {
    match failure.handling() {
        Handling::Ignore => ANSWERED,
        // Here exit 2 means nothing, and only the answer denies.
        Handling::Deny if failure.event.and_then(events::deny_form) == Some(DenyForm::Behavior) => ANSWERED,
        Handling::Deny => BLOCKED,
        Handling::Withhold | Handling::Report => FAILED,
    }
}

/// Writes the one answer. Until it is out whole, the process can only end as a failure.
fn deliver(answer: &[u8], code: u8) {
    let unfinished = match code {
        ANSWERED => exit_code(&failure(None, "")),
        _ => code,
    };
    if EXIT_CODE.compare_exchange(UNANSWERED, unfinished, Ordering::SeqCst, Ordering::SeqCst).is_err() {
        watchdog::yield_to_other_answer();
    }
    // A rewritten output that is cut short would give the model the original.
    if answer.len() > SHORT_ANSWER_BYTES {
        watchdog::postpone(LONG_ANSWER_TIME);
    }
    if watchdog::stdout().write_all(answer).is_ok() {
        EXIT_CODE.store(code, Ordering::SeqCst);
    }
}

fn complain(failure: &HookFailure<'_>) {
    if failure.handling() != Handling::Ignore {
        let _ = writeln!(watchdog::stderr(), "{}", failure.reason);
    }
}

fn json_line_in<'b>(buffer: &'b mut [u8], value: &impl Serialize) -> Option<&'b [u8]> {
    let mut cursor = io::Cursor::new(&mut *buffer);
    serde_json::to_writer(&mut cursor, value).ok()?;
    cursor.write_all(b"\n").ok()?;
    let length = usize::try_from(cursor.position()).ok()?;
    buffer.get(..length)
}

#[cfg(all(test, unix))]
mod tests {
    use std::hint::black_box;
    use std::process::Command;

    fn overflow(depth: u64) -> u64 {
        if black_box(true) { overflow(black_box([depth; 64])[0]) + 1 } else { 0 }
    }

    /// No known input does either, so the test runs itself again as a hook that does.
    #[test]
    fn a_panic_or_an_overflow_denies_a_call_and_lets_a_stop_through() {
        if let (Ok(event), Ok(accident)) = (std::env::var("TEST_EVENT"), std::env::var("TEST_ACCIDENT")) {
            super::begin(Some(&event));
            panic!("{}", if accident == "overflow" { overflow(0) } else { 0 });
        }
        for accident in ["panic", "overflow"] {
            for (event, code, ending) in [("PreToolUse", 2, "unavailable: the hook crashed\"}}\n"), ("Stop", 1, "{}\n")]
            {
                let mut again = Command::new(std::env::current_exe().unwrap());
                again.arg("a_panic_or_an_overflow").env("TEST_EVENT", event).env("TEST_ACCIDENT", accident);
                let output = again.output().unwrap();
                assert!(output.status.code() == Some(code) && output.stdout.ends_with(ending.as_bytes()), "{output:?}");
            }
        }
    }
}
