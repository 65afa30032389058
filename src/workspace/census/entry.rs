//! What one line of a log says, as far as a report needs to know.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::analysis::replay::{LogReader, PastCall, Unusable, call_key};
use crate::audit::Basis;
use crate::client::rules::powershell;
use crate::client::{ToolCall, Verdict, events, tools};
use crate::report::census::Grouping;
use crate::shell::{self, Dialect};
use crate::workspace::input::LoadedPolicy;

const UNKNOWN: &str = "(unknown)";

/// The fields of an [`audit::Record`](crate::audit::Record), borrowed from the line. Lists are parsed only if they
/// are wanted, since most calls are not stopped. A hook event or a transcript's line has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    pub version: Option<&'a RawValue>,
    #[serde(alias = "timestamp")]
    pub time: Option<Timestamp>,
    pub profile: Option<Text<'a>>,
    pub digest: Option<Text<'a>>,
    user: Option<Text<'a>>,
    pub host: Option<Text<'a>>,
    event: Option<Text<'a>>,
    session_id: Option<Text<'a>>,
    tool_use_id: Option<Text<'a>>,
    tool: Option<Text<'a>>,
    verdict: Option<Verdict>,
    pub basis: Option<Basis>,
    rule: Option<Text<'a>>,
    enforced: bool,
    applied: Option<Verdict>,
    matched: Option<&'a RawValue>,
    waived: Option<&'a RawValue>,
    redacted: Option<&'a RawValue>,
    would_redact: Option<&'a RawValue>,
    programs: Option<&'a RawValue>,
    tool_input: Option<&'a RawValue>,
    shadow: Option<Shadow<'a>>,
    #[serde(skip)]
    unrecorded: Option<Box<Unrecorded>>,
}

/// What is worked out for a call that has no record.
struct Unrecorded {
    key: Option<u64>,
    program: String,
    matched: Vec<String>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Shadow<'a> {
    verdict: Verdict,
    basis: Option<Basis>,
    rule: Option<Text<'a>>,
    matched: Option<&'a RawValue>,
}

/// serde borrows a `Cow` only where it is a field of its own.
#[derive(Clone, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A deny or an ask, and the rule behind it.
#[derive(Clone, Copy)]
pub struct Stop<'a> {
    pub verdict: Verdict,
    rule: &'a str,
}

/// Reads lines. A call with no record, as in a transcript, gets the verdict that `policy` would give it.
pub struct Reader<'p> {
    pub policy: Option<&'p LoadedPolicy>,
    pub today: Date,
    pub calls: LogReader,
}

impl Reader<'_> {
    pub fn read<'a>(&mut self, line: &'a [u8], entries: &mut Vec<Entry<'a>>) -> Result<(), Unusable> {
        match serde_json::from_slice::<Entry<'a>>(line) {
            Ok(record) if record.verdict.is_some() && record.basis.is_some() => entries.push(record),
            Err(error) if error.is_eof() => return Err(Unusable::Cut),
            other => {
                let time = other.ok().and_then(|entry| entry.time);
                for (key, past) in self.calls.read_keyed(line)? {
                    entries.push(Entry { time, ..self.judged(key, &past) });
                }
            }
        }
        Ok(())
    }

    fn judged(&self, key: Option<u64>, past: &PastCall) -> Entry<'static> {
        let (mut entry, mut matched) = (Entry::default(), Vec::new());
        if let Some(LoadedPolicy { effective, profile, .. }) = self.policy {
            past.in_context(self.today, |context| {
                let judgement = effective.judge(&past.call, context);
                matched.extend(effective.rules_matching(&past.call, context).iter().map(|rule| rule.id.clone()));
                (entry.verdict, entry.rule) = (Some(judgement.verdict), judgement.rule.map(|rule| Text(rule.into())));
            });
            entry.profile = profile.clone().map(|profile| Text(profile.into()));
        }
        Entry { unrecorded: Some(Box::new(Unrecorded { key, program: program_of(&past.call), matched })), ..entry }
    }
}

impl Entry<'_> {
    /// The hook refuses an event that it cannot identify as if it were a call.
    pub fn is_call(&self) -> bool {
        text(&self.event).is_none_or(events::announces_call)
    }

    /// Whether it tells that a call has run.
    pub fn follows_a_call(&self) -> bool {
        text(&self.event).is_some_and(|event| event.starts_with(events::AFTER_CALL))
    }

    /// The same for all records of one call.
    pub fn call_key(&self) -> Option<u64> {
        match &self.unrecorded {
            Some(call) => call.key,
            None => Some(call_key(text(&self.session_id), text(&self.tool_use_id)?)),
        }
    }

    /// Whether the hook wrote it. Otherwise its verdict is only what the policy would give.
    pub fn is_record(&self) -> bool {
        self.unrecorded.is_none()
    }

    /// What happened, if the call was stopped.
    pub fn stop(&self) -> Option<Stop<'_>> {
        stop(if self.enforced { self.verdict } else { self.applied }?, &self.rule, self.basis)
    }

    /// What a monitored rule or the shadow would have done, if that is stricter.
    pub fn hypothetical_stop(&self) -> Option<Stop<'_>> {
        let monitored = self.verdict.and_then(|verdict| stop(verdict, &self.rule, self.basis));
        let shadow = self.shadow.as_ref().and_then(|shadow| stop(shadow.verdict, &shadow.rule, shadow.basis));
        let actual = self.stop().map_or(Verdict::Default, |stop| stop.verdict);
        monitored.into_iter().chain(shadow).filter(|would| would.verdict < actual).min_by_key(|would| would.verdict)
    }

    pub fn key(&self, by: Grouping, stop: Stop<'_>) -> String {
        match by {
            Grouping::Rule => stop.rule.into(),
            Grouping::Profile => text(&self.profile).unwrap_or(UNKNOWN).into(),
            Grouping::User => text(&self.user).unwrap_or(UNKNOWN).into(),
            Grouping::Program => self.program(),
        }
    }

    /// The one at fault, which a record names first, or else the tool.
    fn program(&self) -> String {
        let tool = text(&self.tool).unwrap_or(UNKNOWN);
        let from_content = || {
            Some(program_of(&ToolCall::new(
                tool,
                serde_json::from_str::<serde_json::Value>(self.tool_input?.get()).ok()?,
            )))
        };
        match &self.unrecorded {
            Some(call) => call.program.clone(),
            None => list(self.programs).next().map(Cow::into_owned).or_else(from_content).unwrap_or(tool.into()),
        }
    }

    /// The ids of the rules and redactions that matched, in the profile or in its shadow.
    pub fn rules(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let shadow = self.shadow.as_ref();
        let lists = [self.matched, self.waived, self.redacted, self.would_redact, shadow.and_then(|it| it.matched)];
        let deciding = text(&self.rule).into_iter().chain(shadow.and_then(|it| text(&it.rule)));
        let unrecorded = self.unrecorded.iter().flat_map(|call| &call.matched).map(String::as_str);
        lists.into_iter().flat_map(list).chain(deciding.chain(unrecorded).map(Cow::Borrowed))
    }
}

fn stop<'a>(verdict: Verdict, rule: &'a Option<Text<'_>>, basis: Option<Basis>) -> Option<Stop<'a>> {
    let rule = text(rule).unwrap_or(match basis {
        Some(Basis::CannotTell) => "(cannot tell)",
        Some(Basis::Unavailable) => "(unavailable)",
        _ => "(default)",
    });
    if verdict < Verdict::Default { Some(Stop { verdict, rule }) } else { None }
}

pub fn text<'a>(field: &'a Option<Text<'_>>) -> Option<&'a str> {
    field.as_ref().map(|text| &*text.0)
}

fn list(json: Option<&RawValue>) -> impl Iterator<Item = Cow<'_, str>> {
    let items = json.and_then(|json| serde_json::from_str::<Vec<Text<'_>>>(json.get()).ok());
    items.into_iter().flatten().map(|text| text.0)
}

/// The first program of a shell line that needs a rule, or else the tool.
fn program_of(call: &ToolCall) -> String {
    let in_line = || {
        let dialect = if call.tool_name == powershell::TOOL { Dialect::PowerShell } else { Dialect::Bash };
        let analysis = shell::analyse(call.text("command")?, dialect, "/", &[]).ok()?;
        let first = analysis.written.iter().filter(|written| !written.is_inert).find_map(|written| written.command)?;
        Some(shell::program_of(&analysis.commands[first].words[0]).to_string())
    };
    if tools::is_shell(&call.tool_name) { in_line() } else { None }.unwrap_or(call.tool_name.clone())
}
