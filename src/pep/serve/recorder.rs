//! Writes each record before its answer is sent, so that not even a kill loses one.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use super::notice::say;
use super::policy::Policy;
use crate::pep::audit::Retention;
use crate::pep::syslog;

#[derive(Default)]
pub struct Recorder {
    is_failing: Mutex<bool>,
}

impl Recorder {
    /// Whether the record is where it belongs. One that is not has gone to standard error.
    pub fn record(&self, policy: &Policy, line: &[u8]) -> bool {
        let mut is_failing = self.is_failing.lock().unwrap_or_else(PoisonError::into_inner);
        let written = write(policy, line);
        if let Err(problem) = &written {
            if !*is_failing {
                say(&format!("cannot write the decision log {problem}; its records follow here"));
            }
            let _ = io::stderr().write_all(line);
        } else if *is_failing {
            say("the decision log is written again");
        }
        *is_failing = written.is_err();
        written.is_ok()
    }
}

fn write(policy: &Policy, line: &[u8]) -> Result<(), String> {
    let has_syslog = policy.table.audit.as_ref().is_some_and(|audit| audit.syslog);
    let sent = if has_syslog { syslog::send(line) } else { Ok(()) };
    let log = policy.log.as_ref().ok_or("without a home folder or --audit-log")?;
    let written = if log.path.as_os_str() == "-" {
        io::stdout().write_all(line)
    } else {
        log.append(line, Retention::Everything)
    };
    written.map_err(|error| format!("{}: {error}", log.path.display()))?;
    sent.map_err(|error| format!("to the system log: {error}"))
}
