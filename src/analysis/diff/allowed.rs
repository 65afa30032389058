//! A quick way to pass over the shell lines that no rule allows.

use rustc_hash::FxHashSet;

use crate::analysis::calls::BASH_TOOLS;
use crate::client::rules::Form;
use crate::client::{Effect, ToolCall};
use crate::decide::effective_policy::EffectivePolicy;

pub enum AllowedPrograms {
    Any,
    /// Each allow on a command starts with one of these words.
    Only(FxHashSet<String>),
}

impl AllowedPrograms {
    pub fn of(policy: &EffectivePolicy) -> Self {
        let mut programs = FxHashSet::default();
        let allows = policy.rules().entries().map(|entry| &entry.rule).filter(|rule| rule.effect == Effect::Allow);
        for rule in allows.filter(|rule| BASH_TOOLS.iter().any(|tool| rule.names(tool))) {
            let (Form::Command(pattern), None) = (&rule.form, &rule.parameter) else { return Self::Any };
            match words(&pattern.example("*")).next() {
                Some(word) if !word.contains('*') => programs.insert(word.to_owned()),
                _ => return Self::Any,
            };
        }
        Self::Only(programs)
    }

    pub fn may_allow(&self, call: &ToolCall) -> bool {
        match (self, call.text("command")) {
            (Self::Only(programs), Some(line)) if BASH_TOOLS.contains(&call.tool_name.as_str()) => {
                words(line).any(|word| programs.contains(word))
            }
            _ => true,
        }
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '*').filter(|word| !word.is_empty())
}
