//! The tool calls in a log.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::audit::{LoggedCall, Record};
use crate::client::{CallContext, ToolCall, events};

/// One call that an agent made.
#[derive(PartialEq, Eq, Hash)]
pub struct PastCall {
    pub call: ToolCall,
    /// The profile that it was made under, where the log says.
    pub profile: Option<String>,
    pub(super) cwd: String,
    pub(super) project: String,
}

impl PastCall {
    /// Runs `judge` on the machine that made the call, as far as the log tells of it.
    pub fn in_context<R>(&self, today: Date, judge: impl FnOnce(&CallContext<'_>) -> R) -> R {
        let homes = [home_around(&self.cwd).into()];
        judge(&CallContext {
            cwd: &self.cwd,
            project: Some(&self.project),
            homes: &|| &homes,
            today,
            ..CallContext::example()
        })
    }
}

/// Why a line gave no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unusable {
    /// An audit record of a tool call that was written without `audit content=#true`.
    NoContent,
    /// Not JSON, or not an audit record, a hook event or a line of a transcript.
    Unreadable,
    /// The line, or the gzip stream that holds it, ends too soon.
    Cut,
    TooLong,
}

/// Reads the lines of audit logs, of files of hook events, and of the client's transcripts.
#[derive(Default)]
pub struct LogReader {
    /// The session of the latest call, and the folder in which it was first seen: logs name no project root.
    session: Option<(String, String)>,
}

#[derive(Deserialize)]
struct Line<'a> {
    /// Only an audit record has one.
    basis: Option<IgnoredAny>,
    #[serde(borrow)]
    hook_event_name: Option<Cow<'a, str>>,
    #[serde(borrow, alias = "sessionId")]
    session_id: Option<Cow<'a, str>>,
    #[serde(borrow)]
    tool_use_id: Option<Cow<'a, str>>,
    cwd: Option<String>,
    tool_name: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    /// Of a transcript's line.
    #[serde(borrow, rename = "type")]
    kind: Option<Cow<'a, str>>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    name: Option<String>,
    input: Option<serde_json::Value>,
}

impl LogReader {
    /// The calls on one line. Many good lines have none.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Vec<PastCall>, Unusable> {
        Ok(self.read_keyed(bytes)?.into_iter().map(|(_, call)| call).collect())
    }

    /// The same, each with its [`call_key`] if the line gives it an id.
    pub fn read_keyed(&mut self, bytes: &[u8]) -> Result<Vec<(Option<u64>, PastCall)>, Unusable> {
        let line: Line<'_> = serde_json::from_slice(bytes).map_err(|_| Unusable::Unreadable)?;
        let (calls, profile) = if line.basis.is_some() {
            let mut record = Record::parse(bytes).ok_or(Unusable::Unreadable)?;
            match record.take_call() {
                LoggedCall::Whole(call) => {
                    (vec![(line.key(line.tool_use_id.as_deref()), call)], Some(record.profile.into_owned()))
                }
                LoggedCall::WithoutInput => return Err(Unusable::NoContent),
                LoggedCall::None => return Ok(Vec::new()),
            }
        } else {
            (line.calls()?, None)
        };
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let cwd = line.cwd.unwrap_or_else(|| CallContext::EXAMPLE_PROJECT.into());
        let session = line.session_id.unwrap_or_default();
        let is_below =
            |root: &str| cwd.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        self.session.take_if(|(id, root)| *id != session || id.is_empty() || !is_below(root));
        let (_, project) = self.session.get_or_insert_with(|| (session.into_owned(), cwd.clone()));
        let past = |call| PastCall { call, profile: profile.clone(), cwd: cwd.clone(), project: project.clone() };
        Ok(calls.into_iter().map(|(key, call)| (key, past(call))).collect())
    }
}

impl Line<'_> {
    fn key(&self, id: Option<&str>) -> Option<u64> {
        Some(call_key(self.session_id.as_deref(), id?))
    }

    fn calls(&self) -> Result<Vec<(Option<u64>, ToolCall)>, Unusable> {
        match self {
            Self { hook_event_name: Some(event), .. } if !events::announces_call(event) => Ok(Vec::new()),
            Self { tool_name: Some(name), tool_input: Some(input), .. } => Ok(vec![(
                self.key(self.tool_use_id.as_deref()),
                ToolCall::new(name, parse::<serde_json::Value>(input)?),
            )]),
            Self { kind: Some(kind), message: Some(message), .. } if kind == "assistant" => {
                let uses = parse::<Message>(message)?.content.into_iter().filter(|block| block.kind == "tool_use");
                uses.map(|block| Some((self.key(block.id.as_deref()), ToolCall::new(block.name?, block.input?))))
                    .collect::<Option<_>>()
                    .ok_or(Unusable::Unreadable)
            }
            Self { kind: Some(_), .. } => Ok(Vec::new()),
            Self { kind: None, .. } => Err(Unusable::Unreadable),
        }
    }
}

/// The same for every record, event and transcript line of one call.
pub fn call_key(session: Option<&str>, tool_use_id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((session, tool_use_id))
}

fn parse<T: serde::de::DeserializeOwned>(json: &RawValue) -> Result<T, Unusable> {
    serde_json::from_str(json.get()).map_err(|_| Unusable::Unreadable)
}

/// Logs name no home folder, but a working folder is usually inside it.
fn home_around(cwd: &str) -> &str {
    let mut names = cwd.split(['/', '\\']);
    match (names.next(), names.next(), names.next()) {
        (Some(drive), Some(homes @ ("home" | "Users")), Some(user)) => {
            &cwd[..drive.len() + homes.len() + user.len() + 2]
        }
        (Some(""), Some("root"), _) => "/root",
        _ => CallContext::EXAMPLE_HOME,
    }
}
