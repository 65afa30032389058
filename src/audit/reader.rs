//! Reading records back.

use super::{Basis, Record};
use crate::client::{ToolCall, events};

/// What a record holds of a tool call.
#[derive(Debug, PartialEq, Eq)]
pub enum LoggedCall {
    Whole(ToolCall),
    /// The log keeps no content, or this call's was too large or could not be read.
    WithoutInput,
    /// The event is no tool call, or repeats one that has its own record.
    None,
}

impl Record<'_> {
    /// `None` if the line is not a record.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }

    /// Moves the call out of the record.
    pub fn take_call(&mut self) -> LoggedCall {
        // The hook refuses an event that it cannot identify as if it were a tool call.
        if self.basis == Basis::Unauthorized || !self.event.as_deref().is_none_or(events::announces_call) {
            return LoggedCall::None;
        }
        match self.tool_name.take().zip(self.tool_input.take()) {
            Some((name, input)) => LoggedCall::Whole(ToolCall::new(name, input.into_owned())),
            None => LoggedCall::WithoutInput,
        }
    }
}
