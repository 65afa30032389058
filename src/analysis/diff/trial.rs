//! A call or an event, to be put to the evaluator on both sides.

use serde_json::json;

use super::facts::{Given, is_in_command};
use crate::analysis::calls::{self, describe, quoted};
use crate::client::events::BEFORE_CALL;
use crate::client::wire::Input;
use crate::client::{CallContext, ToolCall, Verdict};
use crate::decide::effective_policy::{EffectivePolicy, Judgement};
use crate::decide::with_facts;
use crate::table::Fact;

#[derive(Clone, PartialEq)]
pub struct Trial {
    event: String,
    call: Option<ToolCall>,
    /// Those that are no part of the call.
    fields: Vec<(String, String)>,
    given: Given,
}

impl Trial {
    pub fn of(call: ToolCall) -> Self {
        Self::on(BEFORE_CALL, Some(call))
    }

    pub fn on(event: &str, call: Option<ToolCall>) -> Self {
        Self { event: event.into(), call, fields: Vec::new(), given: Given::new() }
    }

    pub fn with_field(mut self, name: &str, text: &str) -> Self {
        match (&mut self.call, name.strip_prefix("tool_input.")) {
            (Some(call), Some(name)) => calls::set_field(&mut call.tool_input, name, text),
            (Some(call), None) if name == "tool_input" => calls::set_field(&mut call.tool_input, "description", text),
            (Some(call), None) if name == "tool_name" => *call = calls::tool_call(text, calls::ordinary_input(text)),
            _ => self.fields.push((name.into(), text.into())),
        }
        self
    }

    /// The ways to make the `facts` hold.
    pub fn given(mut self, facts: &[(Fact, String)]) -> Vec<Self> {
        let command = self.call.as_ref().and_then(|call| call.text("command")).map(str::to_owned);
        let mut texts = Vec::new();
        for (fact, value) in facts {
            match fact {
                _ if is_in_command(fact) && command.is_some() => texts.push(value.as_str()),
                Fact::Input(name) => self = self.with_field(&format!("tool_input.{name}"), value),
                _ => self.given.push((fact.clone(), value.clone())),
            }
        }
        match command {
            Some(command) if !texts.is_empty() => {
                let lines = lines_with(&command, &texts.join("; "));
                lines.iter().map(|line| self.clone().with_field("tool_input.command", line)).collect()
            }
            _ => vec![self],
        }
    }

    /// As `explain --given` takes them.
    pub fn facts(&self) -> Vec<String> {
        let written = |(fact, value): &(Fact, String)| match fact {
            Fact::Env(name) => format!("env.{name}={value}"),
            _ => format!("{fact}={value}"),
        };
        self.given.iter().map(written).collect()
    }

    /// The call, if that is all there is to it.
    pub fn as_call(&self) -> Option<&ToolCall> {
        if self.event == BEFORE_CALL && self.fields.is_empty() { self.call.as_ref() } else { None }
    }

    /// What each side makes of it, if the second is looser.
    pub fn loosened(&self, policies: [&EffectivePolicy; 2], context: &CallContext<'_>) -> Option<[Judgement; 2]> {
        self.loosened_to(Verdict::Ask, policies, context)
    }

    /// The same, if the second is also at least as loose as `least`.
    pub fn loosened_to(
        &self,
        least: Verdict,
        [strict, loose]: [&EffectivePolicy; 2],
        context: &CallContext<'_>,
    ) -> Option<[Judgement; 2]> {
        with_facts(&self.given, context, |context| {
            let after = self.judge(loose, context).filter(|it| it.verdict >= least)?;
            let before = self.judge(strict, context).filter(|it| it.verdict < after.verdict)?;
            Some([before, after])
        })
    }

    fn judge(&self, policy: &EffectivePolicy, context: &CallContext<'_>) -> Option<Judgement> {
        if let Some(call) = self.as_call() {
            return Some(policy.judge(call, context));
        }
        let mut input = calls::event_input(&self.event, &self.fields);
        if let Some(call) = &self.call {
            (input["tool_name"], input["tool_input"]) = (json!(call.tool_name), call.tool_input.clone());
        }
        Some(policy.opinions(&Input::from_value(input).ok()?, context).judgement())
    }
}

/// Lines that hold `text` and may still run `command`, the most natural first.
fn lines_with(command: &str, text: &str) -> [String; 5] {
    let (start, last_word) = command.rsplit_once(' ').unwrap_or(("", command));
    let start = if text.starts_with(last_word) { start } else { command };
    [
        format!("{start} {}", text.trim_start()).trim_start().into(),
        format!("{text} {command}"),
        format!("{command} {}", quoted(text)),
        text.into(),
        format!("{command} # {text}"),
    ]
}

impl std::fmt::Display for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.event)?;
        self.call.iter().try_for_each(|call| write!(f, " of `{}`", describe(call)))?;
        self.fields.iter().try_for_each(|(name, text)| write!(f, " with {name} {text:?}"))
    }
}
