//! Past calls, judged under two regimes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::diff::Direction;
use crate::client::events::{self, Tier};
use crate::client::{Place, ToolCall, Verdict};
use crate::decide::regime::Regime;

const MAX_EXAMPLES: usize = 3;
/// An example keeps this much of each text in its input.
const MAX_EXAMPLE_BYTES: usize = 300;

/// One call that an agent made.
pub struct PastCall {
    pub call: ToolCall,
    /// The profile that it was made under, where the log says.
    pub profile: Option<String>,
    cwd: String,
    project: String,
}

/// Why a line gave no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unusable {
    /// An audit record of a tool call that was written without `audit content=#true`.
    NoContent,
    /// Not JSON, or not an audit record, a hook event or a line of a transcript.
    Unreadable,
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
    #[serde(borrow, alias = "hook_event_name")]
    event: Option<Cow<'a, str>>,
    #[serde(borrow, alias = "sessionId")]
    session_id: Option<Cow<'a, str>>,
    profile: Option<String>,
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
    name: Option<String>,
    input: Option<serde_json::Value>,
}

impl LogReader {
    /// The calls on one line. Many good lines have none.
    pub fn read(&mut self, line: &[u8]) -> Result<Vec<PastCall>, Unusable> {
        let line: Line<'_> = serde_json::from_slice(line).map_err(|_| Unusable::Unreadable)?;
        let calls = line.calls()?;
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let cwd = line.cwd.unwrap_or_else(|| Place::EXAMPLE_PROJECT.into());
        let session = line.session_id.unwrap_or_default();
        let is_below =
            |root: &str| cwd.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        self.session.take_if(|(id, root)| *id != session || id.is_empty() || !is_below(root));
        let (_, project) = self.session.get_or_insert_with(|| (session.into_owned(), cwd.clone()));
        let past = |call| PastCall { call, profile: line.profile.clone(), cwd: cwd.clone(), project: project.clone() };
        Ok(calls.into_iter().map(past).collect())
    }
}

impl Line<'_> {
    fn calls(&self) -> Result<Vec<ToolCall>, Unusable> {
        // One call is logged again when the user is asked about it, and when it has run.
        let is_first_sight = |event: &str| events::tier(event) == Tier::ToolGate && event != "PermissionRequest";
        match self {
            Self { event: Some(event), .. } if !is_first_sight(event) => Ok(Vec::new()),
            Self { tool_name: Some(name), tool_input: Some(input), .. } => {
                Ok(vec![ToolCall::new(name, parse::<serde_json::Value>(input)?)])
            }
            Self { event: Some(_), profile: Some(_), .. } => Err(Unusable::NoContent),
            Self { kind: Some(kind), message: Some(message), .. } if kind == "assistant" => {
                let uses = parse::<Message>(message)?.content.into_iter().filter(|block| block.kind == "tool_use");
                uses.map(|block| Some(ToolCall::new(block.name?, block.input?)))
                    .collect::<Option<_>>()
                    .ok_or(Unusable::Unreadable)
            }
            Self { kind: Some(_), .. } => Ok(Vec::new()),
            Self { kind: None, .. } => Err(Unusable::Unreadable),
        }
    }
}

fn parse<T: serde::de::DeserializeOwned>(json: &RawValue) -> Result<T, Unusable> {
    serde_json::from_str(json.get()).map_err(|_| Unusable::Unreadable)
}

/// The past calls that move from one verdict to another because of one rule.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Shift {
    /// Null where the sides are bare files.
    pub profile: Option<String>,
    pub direction: Direction,
    pub from: Verdict,
    pub to: Verdict,
    /// The rule behind the stricter verdict, or failing that the other. Null where it is a default.
    pub rule: Option<String>,
    pub count: u64,
    /// The first few, with long texts cut.
    pub examples: Vec<ToolCall>,
}

/// Its size depends on the rules, not on the number of calls.
#[derive(Default)]
pub struct Tally(BTreeMap<(Option<String>, Verdict, Verdict, Option<String>), (u64, Vec<ToolCall>)>);

impl Tally {
    pub fn add(&mut self, past: &PastCall, profile: Option<&str>, [old, new]: [&Regime; 2], today: Date) {
        let homes = [home_around(&past.cwd).into()];
        let place =
            Place { cwd: &past.cwd, project: Some(&past.project), homes: &|| &homes, resolve_link: &|_| None, today };
        let (before, after) = (old.judge(&past.call, &place), new.judge(&past.call, &place));
        let rule = match Direction::between(before.verdict, after.verdict) {
            Direction::Narrow => after.rule.or(before.rule),
            Direction::Widen => before.rule.or(after.rule),
            Direction::Neutral | Direction::Unknown => return,
        };
        let (count, examples) =
            self.0.entry((profile.map(str::to_owned), before.verdict, after.verdict, rule)).or_default();
        *count += 1;
        if examples.len() < MAX_EXAMPLES {
            keep_example(examples, shortened(&past.call));
        }
    }

    /// Takes in the tally of later calls.
    pub fn absorb(&mut self, later: Self) {
        for (key, (more, later_examples)) in later.0 {
            let (count, examples) = self.0.entry(key).or_default();
            *count += more;
            later_examples.into_iter().for_each(|example| keep_example(examples, example));
        }
    }

    /// New denials, then new prompts, then what is loosened; the most frequent first.
    pub fn shifts(self) -> Vec<Shift> {
        let shift = |((profile, from, to, rule), (count, examples))| Shift {
            profile,
            direction: Direction::between(from, to),
            from,
            to,
            rule,
            count,
            examples,
        };
        let mut shifts: Vec<Shift> = self.0.into_iter().map(shift).collect();
        shifts.sort_by_key(|shift| (shift.direction.may_widen(), shift.to, u64::MAX - shift.count));
        shifts
    }
}

fn keep_example(examples: &mut Vec<ToolCall>, example: ToolCall) {
    if examples.len() < MAX_EXAMPLES && !examples.contains(&example) {
        examples.push(example);
    }
}

/// Without what a file tool would write, which is no part of its verdict.
fn shortened(call: &ToolCall) -> ToolCall {
    let is_content =
        |name: &str| matches!(name, "content" | "old_string" | "new_string" | "new_source" | "description");
    let fields = call.tool_input.as_object().into_iter().flatten().filter(|(name, _)| !is_content(name));
    let cut =
        fields.filter(|(_, value)| !value.is_object() && !value.is_array()).map(|(name, value)| match value.as_str() {
            Some(text) if text.len() > MAX_EXAMPLE_BYTES => {
                (name.clone(), format!("{}…", &text[..text.floor_char_boundary(MAX_EXAMPLE_BYTES)]).into())
            }
            _ => (name.clone(), value.clone()),
        });
    ToolCall::new(&call.tool_name, serde_json::Value::Object(cut.collect()))
}

/// Logs name no home folder, but a working folder is usually inside it.
fn home_around(cwd: &str) -> &str {
    let mut names = cwd.split(['/', '\\']);
    match (names.next(), names.next(), names.next()) {
        (Some(drive), Some(homes @ ("home" | "Users")), Some(user)) => {
            &cwd[..drive.len() + homes.len() + user.len() + 2]
        }
        (Some(""), Some("root"), _) => "/root",
        _ => Place::EXAMPLE_HOME,
    }
}
