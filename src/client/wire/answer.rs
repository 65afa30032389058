//! A hook's answer. The client ignores a form meant for another event, so each is built from the event table.
//!
//! Nothing here allocates: the hook also answers from a signal handler.

use serde::Serialize;

use super::Output;
use crate::client::events::{self, DenyForm};

/// Serialises to the one JSON object that the client reads. The default is the neutral `{}`.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#continue: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific<'a>>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Behavior<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<Output<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
}

#[derive(Debug, Serialize)]
struct Behavior<'a> {
    behavior: &'static str,
    message: &'a str,
}

impl<'a> Answer<'a> {
    /// Neutral where nothing can stop the event. `tool` gives a withheld output its shape.
    pub fn deny(event: &'a str, tool: Option<&str>, reason: &'a str) -> Self {
        let mut answer = Self::default();
        let block = Self { decision: Some("block"), reason: Some(reason), ..Self::default() };
        match events::deny_form(event) {
            None => {}
            Some(DenyForm::Permission) => return Self::permission(event, "deny", reason),
            Some(DenyForm::Behavior) => {
                answer.specific(event).decision = Some(Behavior { behavior: "deny", message: reason });
            }
            Some(DenyForm::Decline) => answer.specific(event).action = Some("decline"),
            Some(DenyForm::Block) => return block,
            Some(DenyForm::Halt) => (answer.r#continue, answer.stop_reason) = (Some(false), Some(reason)),
            Some(DenyForm::Withhold) => return block.with_output(event, Output::text(tool, reason)),
        }
        answer
    }

    /// Where the event has no way to ask, that is a deny.
    pub fn ask(event: &'a str, tool: Option<&str>, reason: &'a str) -> Self {
        match events::deny_form(event) {
            Some(DenyForm::Permission) => Self::permission(event, "ask", reason),
            // The user is being asked already.
            Some(DenyForm::Behavior) => Self::default(),
            _ => Self::deny(event, tool, reason),
        }
    }

    pub fn with_context(mut self, event: &'a str, context: &'a str) -> Self {
        self.specific(event).additional_context = Some(context);
        self
    }

    pub fn with_output(mut self, event: &'a str, output: Output<'a>) -> Self {
        self.specific(event).updated_tool_output = Some(output);
        self
    }

    fn permission(event: &'a str, decision: &'static str, reason: &'a str) -> Self {
        let mut answer = Self::default();
        let specific = answer.specific(event);
        (specific.permission_decision, specific.permission_decision_reason) = (Some(decision), Some(reason));
        answer
    }

    fn specific(&mut self, event: &'a str) -> &mut Specific<'a> {
        self.hook_specific_output.get_or_insert_with(|| Specific { hook_event_name: event, ..Specific::default() })
    }
}

/// An answer or a record. Neither has a part that can fail to serialise.
pub fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(512);
    let _ = serde_json::to_writer(&mut line, value);
    line.push(b'\n');
    line
}
