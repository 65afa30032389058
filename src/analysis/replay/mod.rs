//! Past calls, judged under two policies.

mod log;
mod prefilter;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::log::{LogReader, PastCall, Unusable, call_key};
pub use self::prefilter::Sides;
use super::diff::Direction;
use crate::client::{ToolCall, Verdict};

const MAX_EXAMPLES: usize = 3;
/// An example keeps this much of each text in its input.
const MAX_EXAMPLE_BYTES: usize = 300;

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
pub struct Tally(BTreeMap<Move, (u64, Vec<ToolCall>)>);

/// A profile, the verdicts before and after, and a rule.
type Move = (Option<String>, Verdict, Verdict, Option<String>);

impl Tally {
    pub fn add(&mut self, past: &PastCall, times: u64, profile: Option<&str>, sides: &Sides<'_>) {
        let Some([before, after]) = past.in_context(sides.today, |context| sides.judge(&past.call, context)) else {
            return;
        };
        let rule = match Direction::between(before.verdict, after.verdict) {
            Direction::Narrow => after.rule.or(before.rule),
            Direction::Widen => before.rule.or(after.rule),
            Direction::Neutral | Direction::Unknown => return,
        };
        let (count, examples) =
            self.0.entry((profile.map(str::to_owned), before.verdict, after.verdict, rule)).or_default();
        *count += times;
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
