//! One line of the decision log.

use std::borrow::Cow;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::basis::Basis;
use super::shadow::ShadowRecord;
use crate::client::Verdict;
use crate::client::wire::{Input, edit_visible_text, json_line};
use crate::decide::event::{self, Response};
use crate::decide::{Summary, Unmatched};
use crate::table::Table;

pub const FORMAT_VERSION: u32 = 2;

/// Names and ids come from the caller, and are cut to this.
const MAX_LABEL_BYTES: usize = 256;
/// A longer line is written without its content.
const MAX_LINE_BYTES: usize = 1 << 20;

/// What the hook made of one event.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Record<'a> {
    /// The format's version. Format 1 has no such field.
    #[serde(default = "first_version")]
    pub version: u32,
    /// RFC 3339, in UTC.
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub profile: Cow<'a, str>,
    /// The digest of the policy that decided.
    pub digest: Cow<'a, str>,
    /// The account that ran the hook, or under `serve` the caller.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<Cow<'a, str>>,
    /// The machine that ran the hook, or under `serve` the address that the request came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Cow<'a, str>>,
    /// Under `serve`, the name of the request's token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<Cow<'a, str>>,
    /// Null if the event could not be identified.
    pub event: Option<Cow<'a, str>>,
    pub session_id: Option<Cow<'a, str>>,
    pub tool: Option<Cow<'a, str>>,
    /// Joins with the client's own telemetry.
    pub tool_use_id: Option<Cow<'a, str>>,
    /// The permission mode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Cow<'a, str>>,
    /// The subagent's type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<Cow<'a, str>>,
    /// The policy's verdict, counting monitored rules.
    pub verdict: Verdict,
    pub basis: Basis,
    /// The rule that decided, or that was in doubt.
    pub rule: Option<Cow<'a, str>>,
    /// False if monitor mode kept the verdict from taking effect.
    pub enforced: bool,
    /// The ask that took effect, where `verdict` is a monitored deny.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub applied: Option<Verdict>,
    /// Every rule that matched: allows, passes and monitored rules too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matched: Vec<Cow<'a, str>>,
    /// The rules that would have matched, but for a waiver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Cow<'a, str>>,
    /// The names of the programs that a shell line runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// What no allow or pass covers, whatever the default makes of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<Unmatched>,
    /// What the shadow profile would have done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shadow: Option<ShadowRecord>,
    /// The redactions that changed the tool's output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redacted: Vec<Cow<'a, str>>,
    /// The monitored redactions that would have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub would_redact: Vec<Cow<'a, str>>,
    /// Only with `audit content=#true`, like the fields below. A reason can quote the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_input: Option<Cow<'a, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Cow<'a, str>>,
    /// The content was asked for, but was too large to keep.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub content_omitted: bool,
}

impl<'a> Record<'a> {
    pub fn of(time: Timestamp, table: &'a Table, input: &'a Input, response: &'a Response<'a>) -> Self {
        let Response { decision, redacted, .. } = response;
        let ruling = decision.monitored.as_ref().unwrap_or(&decision.enforced);
        let (basis, rule) = response.marker_of.map_or(Basis::of(&ruling.cause), |id| (Basis::Rule, Some(id)));
        let is_monitored = decision.monitored.is_some();
        let reason = || if is_monitored { event::reason(table, ruling) } else { response.reason.clone() };
        Self {
            rule: rule.map(Cow::Borrowed),
            enforced: table.mode.enforces() && !is_monitored,
            applied: if is_monitored && decision.enforced.verdict == Verdict::Ask { Some(Verdict::Ask) } else { None },
            redacted: redacted.enforced.iter().map(|&id| id.into()).collect(),
            would_redact: redacted.monitored.iter().map(|&id| id.into()).collect(),
            reason: if keeps_content(table) { reason().map(Cow::Owned) } else { None },
            ..Self::new(time, table, Some(input.name()), Some(input), ruling.verdict, basis)
        }
    }

    /// Of an event that could not be judged. It does not allocate, so a signal handler can use it.
    pub fn of_failure(
        time: Timestamp,
        table: &'a Table,
        event: Option<&'a str>,
        input: Option<&'a Input>,
        verdict: Verdict,
        reason: &'a str,
    ) -> Self {
        let reason = if keeps_content(table) { Some(reason.into()) } else { None };
        Self { reason, ..Self::new(time, table, event, input, verdict, Basis::Unavailable) }
    }

    fn new(
        time: Timestamp,
        table: &'a Table,
        event: Option<&'a str>,
        input: Option<&'a Input>,
        verdict: Verdict,
        basis: Basis,
    ) -> Self {
        let label = |field| input?.text(field).and_then(cut);
        let content = if keeps_content(table) { input } else { None };
        let content_text = |field| content?.text(field).map(Cow::Borrowed);
        Self {
            version: FORMAT_VERSION,
            time,
            user: None,
            host: None,
            caller: None,
            mode: label("permission_mode"),
            agent: label("agent_type"),
            matched: Vec::new(),
            waived: Vec::new(),
            programs: Vec::new(),
            unmatched: Vec::new(),
            shadow: None,
            profile: table.profile.as_str().into(),
            digest: table.digest.as_str().into(),
            event: event.and_then(cut),
            session_id: label("session_id"),
            tool: label("tool_name"),
            tool_use_id: label("tool_use_id"),
            verdict,
            basis,
            rule: None,
            enforced: table.mode.enforces(),
            applied: None,
            redacted: Vec::new(),
            would_redact: Vec::new(),
            reason: None,
            cwd: content_text("cwd"),
            tool_name: content_text("tool_name"),
            tool_input: content.and_then(|input| input.field("tool_input")).map(Cow::Borrowed),
            prompt: content_text("prompt"),
            content_omitted: false,
        }
    }

    pub fn without_content(self) -> Self {
        let content_omitted = self.content_omitted || self.tool_input.is_some() || self.prompt.is_some();
        Self { cwd: None, tool_name: None, tool_input: None, prompt: None, content_omitted, ..self }
    }

    pub fn summarised(self, summary: Summary<'a>) -> Self {
        let ids = |ids: Vec<&'a str>| ids.into_iter().map(Cow::Borrowed).collect();
        let Summary { matched, waived, programs, unmatched } = summary;
        Self { matched: ids(matched), waived: ids(waived), programs, unmatched, ..self }
    }

    /// With the table's redactions applied to its content, or without content where that fails or is too large.
    pub fn scrubbed(mut self, table: &Table) -> Self {
        if !keeps_content(table) {
            return self;
        }
        let scrub = &mut |text: &mut String| event::scrub(table, text);
        let texts = [&mut self.reason, &mut self.cwd, &mut self.prompt];
        let is_clean = texts.into_iter().flatten().all(|text| scrub(text.to_mut()).is_ok())
            && self.tool_input.as_mut().is_none_or(|input| edit_visible_text(input.to_mut(), scrub).is_ok());
        if is_clean && self.line().len() <= MAX_LINE_BYTES {
            self
        } else {
            Self { reason: None, ..self.without_content() }
        }
    }

    pub fn line(&self) -> Vec<u8> {
        json_line(self)
    }
}

fn first_version() -> u32 {
    1
}

fn keeps_content(table: &Table) -> bool {
    table.audit.as_ref().is_some_and(|audit| audit.content)
}

fn cut(label: &str) -> Option<Cow<'_, str>> {
    label.get(..label.floor_char_boundary(MAX_LABEL_BYTES)).map(Cow::Borrowed)
}
