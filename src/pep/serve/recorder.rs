//! Writes each record before its answer is sent, so that not even a kill loses one.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use super::notice::say;
use crate::pep::audit::{Log, Retention};

#[derive(Default)]
pub struct Recorder {
    is_failing: Mutex<bool>,
}

impl Recorder {
    /// A record that the log cannot take goes to standard error. `log` is `None` where its path needs a home.
    pub fn record(&self, log: Option<&Log>, line: &[u8]) {
        let mut is_failing = self.is_failing.lock().unwrap_or_else(PoisonError::into_inner);
        let problem = match log {
            Some(log) => {
                log.append(line, Retention::Everything).err().map(|error| format!("{}: {error}", log.path.display()))
            }
            None => Some("without a home folder or --audit-log".into()),
        };
        if let Some(problem) = &problem {
            if !*is_failing {
                say(&format!("cannot write the decision log {problem}; its records follow here"));
            }
            let _ = io::stderr().write_all(line);
        } else if *is_failing {
            say("the decision log is written again");
        }
        *is_failing = problem.is_some();
    }
}
