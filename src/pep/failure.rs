//! What to answer when no decision could be reached. Nothing here allocates: a signal handler uses it.

use jiff::Timestamp;

use crate::audit::Record;
use crate::client::Verdict;
use crate::client::events::{self, Tier};
use crate::client::wire::{Answer, Input};
use crate::decide::event::can_deny;
use crate::table::Table;

/// A reason for a [`HookFailure`], at compile time from a literal or at run time from a value.
macro_rules! unavailable {
    ($cause:literal) => {
        concat!("pepc: policy unavailable: ", $cause)
    };
    ($cause:expr) => {
        format!("{}{}", $crate::pep::failure::unavailable!(""), $cause)
    };
}
pub(super) use unavailable;

pub const TOO_SLOW: &str = unavailable!("no decision was reached within the deadline");
pub const CRASHED: &str = unavailable!("the hook crashed");

/// A failure, with as much as was known when it happened.
pub struct HookFailure<'a> {
    pub table: Option<&'a Table>,
    pub event: Option<&'a str>,
    pub input: Option<&'a Input>,
    pub reason: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    /// The policy is only monitored, so even a fault changes nothing.
    Ignore,
    /// Stop the call.
    Deny,
    /// The client passes the output of a failed hook's tool on, secrets included, whatever `onFailure` says.
    Withhold,
    /// Fail, and let the registration's `onFailure` decide.
    Report,
}

impl<'a> HookFailure<'a> {
    /// The form for an event that cannot be identified: a tool call is what matters most.
    const ASSUMED_EVENT: &'static str = events::BEFORE_CALL;

    pub fn handling(&self) -> Handling {
        if self.table.is_some_and(|table| !table.mode.enforces()) {
            return Handling::Ignore;
        }
        let Some(event) = self.event.and_then(events::find) else { return Handling::Deny };
        match event.tier {
            Tier::ToolGate => Handling::Deny,
            Tier::OutputGate if self.table.is_none_or(|table| can_deny(table, event.name)) => Handling::Withhold,
            Tier::OutputGate | Tier::StateGate | Tier::LifecycleGate | Tier::Inverted | Tier::Observe => {
                Handling::Report
            }
        }
    }

    pub fn answer(&self) -> Answer<'a> {
        match self.handling() {
            Handling::Deny | Handling::Withhold => {
                let tool = self.input.and_then(Input::tool_name);
                Answer::deny(self.event.unwrap_or(Self::ASSUMED_EVENT), tool, self.reason)
            }
            Handling::Ignore | Handling::Report => Answer::default(),
        }
    }

    pub fn record(&self) -> Option<Record<'a>> {
        let table = self.table.filter(|table| table.audit.is_some())?;
        let would_deny = match self.event.and_then(events::find) {
            Some(event) => event.tier == Tier::ToolGate || can_deny(table, event.name),
            None => true,
        };
        let verdict = if would_deny { Verdict::Deny } else { Verdict::Default };
        Some(Record::of_failure(Timestamp::now(), table, self.event, self.input, verdict, self.reason))
    }
}
