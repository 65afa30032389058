//! The facts that a test states. Any other is absent.

use super::calls;
use crate::client::{CallContext, ToolCall};
use crate::decide::{conditions_hold, with_facts};
use crate::pattern::{Match, name};
use crate::policy::Test;
use crate::table::{Conditions, Fact};

#[derive(Clone, Default)]
pub struct Given(Vec<(Fact, String)>);

impl Given {
    pub fn of(test: &Test) -> Self {
        let lines = test.given.iter();
        Self(lines.flat_map(|line| line.patterns.iter().map(|value| (line.fact.clone(), value.clone()))).collect())
    }

    pub(super) fn in_context<R>(&self, judge: impl FnOnce(&CallContext<'_>) -> R) -> R {
        with_facts(&self.0, &CallContext::example(), judge)
    }

    /// An `input` is a part of the call.
    pub(super) fn with_inputs(&self, mut call: ToolCall) -> ToolCall {
        for (fact, text) in &self.0 {
            if let Fact::Input(name) = fact {
                calls::set_field(&mut call.tool_input, name, text);
            }
        }
        call
    }

    pub(super) fn meets(&self, conditions: &Conditions) -> bool {
        conditions.is_empty() || {
            let call = self.with_inputs(ToolCall::new("", serde_json::json!({})));
            self.in_context(|context| conditions_hold(conditions, Some(&call), context)) == Match::Yes
        }
    }

    pub(super) fn has_user_among(&self, patterns: &[String]) -> bool {
        let mut users = self.0.iter().filter(|(fact, _)| *fact == Fact::User);
        users.any(|(_, user)| patterns.iter().any(|pattern| name::matches(pattern, user)))
    }
}
