//! Variables, assignments and parameters.
//!
//! PowerShell's own variables are kept in lower case, and those of the environment in upper case.

use super::conversions::{add, cast};
use crate::pattern::{Hole, Text, TextBuf, drive, text};
use crate::shell::Access;
use crate::shell::eval::state::{Function, State};
use crate::shell::eval::value::Value;
use crate::shell::eval::walk::Walker;
use crate::shell::syntax::Node;
use crate::shell::syntax::powershell::Expression;

impl Walker<'_> {
    pub(super) fn assignment(&mut self, target: &Expression, operator: &str, node: &Node, state: &mut State) {
        if let (Expression::Variable(name), Some(Expression::Block(body))) = (target, super::sole_expression(node)) {
            // It is called as `& $name`. `$function:name` defines a function outright.
            let function = name.strip_prefix("function:").map_or_else(|| format!("${}", unscoped(name)), str::to_owned);
            state.define(&function, Some(Function { body: body.clone(), mask: self.mask }));
        } else if let Expression::Variable(name) = target {
            state.define(&format!("${}", unscoped(name)), None);
        }
        let mut value = self.value_of(node, state);
        if operator != "=" {
            let old = self.evaluate(target, state);
            value = if operator == "+=" { add(old, value) } else { Value::unknown() };
        }
        self.store_in(target, value, state);
    }

    pub(super) fn store_in(&mut self, target: &Expression, value: Value, state: &mut State) {
        let Ok(_level) = self.budget.descend() else { return };
        match target {
            Expression::Variable(path) if drive::is_rooted(path) => {
                self.open(&self.mask.restore(path), Access::Edit, state)
            }
            Expression::Variable(name) => self.set_variable(name, value, state),
            Expression::Cast(kind, target) => self.store_in(target, cast(kind, value), state),
            Expression::List(targets) => {
                targets.iter().for_each(|target| self.store_in(target, Value::unknown(), state))
            }
            // A part of it changes, so the whole is no longer known.
            Expression::Member { target: whole, .. } | Expression::Index(whole, _) => {
                self.evaluate(target, state);
                self.store_in(whole, Value::Array(vec![Hole::Words.into()]), state);
            }
            _ => drop(self.evaluate(target, state)),
        }
    }

    pub(super) fn set_variable(&mut self, name: &str, value: Value, state: &mut State) {
        if self.budget.spend(value.size()).is_err() {
            return;
        }
        if let Some(variable) = name.strip_prefix("env:").map(str::to_uppercase) {
            if variable == "PATH" {
                self.note_unlisted(format!("${name} = …"));
            }
            self.assign(&text![variable, "=", value.joined(" ")], state);
            return state.export(&variable);
        }
        if let Some(alias) = name.strip_prefix("alias:").or_else(|| name.strip_prefix("function:")) {
            return state.set_alias(Text::new(alias), &value.joined(" "));
        }
        if unscoped(name) == name
            && let Some(call) = self.calls.last_mut()
            && call.shadowed.iter().all(|(old, _)| old != name)
        {
            call.shadowed.push((name.to_owned(), state.variable(name).cloned()));
        }
        state.set_value(unscoped(name), value);
    }

    /// Gives a function's parameters their arguments: by name, then in order, then their defaults.
    pub(super) fn bind(&mut self, parameters: &[(String, Option<Expression>)], state: &mut State) {
        let (mut named, mut in_order) = (Vec::new(), Vec::new());
        let given = state.elements("@").into_owned();
        let mut words = given.iter().peekable();
        while let Some(word) = words.next() {
            let start = word.before(':').strip_prefix('-').map(Text::to_lowercase).filter(|start| !start.is_empty());
            match start.and_then(|start| parameters.iter().find(|(name, _)| Text::new(name).starts_with(&*start))) {
                Some((name, _)) => {
                    let value = word.split_once(':').map(|(_, value)| value.to_owned());
                    named.push((name, value.or_else(|| words.next_if(|next| !next.starts_with('-')).cloned())));
                }
                None => in_order.push(word.clone()),
            }
        }
        // A list comes as several words, so the last parameter takes all that are left.
        let last = parameters.iter().rposition(|(name, _)| named.iter().all(|(given, _)| *given != name));
        let is_unknown = in_order.iter().any(|word| word.contains(Hole::Words));
        let mut in_order = in_order.into_iter();
        for (at, (name, default)) in parameters.iter().enumerate() {
            let default = default.as_ref().map(|default| self.evaluate(default, state));
            let values: Vec<TextBuf> = match named.iter().find(|(given, _)| *given == name) {
                Some((_, value)) => vec![value.clone().unwrap_or(Hole::Name.into())],
                None if is_unknown => vec![Hole::Words.into()],
                None if Some(at) == last => in_order.by_ref().collect(),
                None => in_order.next().into_iter().collect(),
            };
            let value =
                if values.is_empty() { default.unwrap_or(Value::Scalar(Hole::Name.into())) } else { Value::of(values) };
            self.set_variable(name, value, state);
        }
    }
}

pub fn variable(name: &str, state: &State) -> Value {
    let scalar = |text: &Text| Value::Scalar(text.into());
    if let Some(name) = name.strip_prefix("env:") {
        return scalar(environment(name, state));
    }
    match unscoped(name) {
        "null" => Value::Array(Vec::new()),
        "true" => scalar(Text::new("True")),
        "false" => scalar(Text::new("False")),
        "?" | "lastexitcode" | "pid" => scalar(Hole::Name.as_text()),
        "home" => scalar(Hole::Home.as_text()),
        "pwd" => scalar(state.folder()),
        "profile" => Value::Scalar(text![Hole::Home, "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"]),
        "args" => Value::Array(state.elements("@").into_owned()),
        "psitem" => variable("_", state),
        name => match state.array(name) {
            Some(elements) => Value::Array(elements.to_vec()),
            None => scalar(state.value(name).unwrap_or_default()),
        },
    }
}

/// A variable of the environment, whose name Windows takes in any case.
pub fn environment<'s>(name: &str, state: &'s State) -> &'s Text {
    match name.to_uppercase().as_str() {
        name @ ("TEMP" | "TMP") if state.variable(name).is_none() => crate::shell::eval::state::temporary_folder(),
        name => state.value(name).unwrap_or_default(),
    }
}

fn unscoped(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
