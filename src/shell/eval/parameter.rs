//! `$name` and `${…}`.

use super::expand::{Fields, Quoting};
use super::state::{ELEMENT_END, State, is_plain_word};
use super::walk::Walker;
use crate::pattern::{hole, name};
use crate::shell::syntax::{Parameter, Part};

/// The longest value that is trimmed by a pattern, which takes quadratic time. A longer one becomes unknown.
const MAX_TRIMMED: usize = 256;

impl Walker<'_> {
    pub fn parameter(&mut self, parameter: &Parameter, quoting: Quoting, state: &mut State, fields: &mut Fields) {
        let subscript = parameter.subscript.as_ref().map(|parts| self.expand_text(parts, state));
        if let Some(subscript) = &subscript {
            self.arithmetic(subscript, state);
        }
        let spread = subscript.as_deref().unwrap_or(&parameter.name);
        let mut values = match (parameter.prefix, elements(&parameter.name, subscript.as_deref(), state)) {
            (None, values) => values,
            (Some('#'), _) => vec![hole::NAME.to_string()],
            (Some(_), names) => match names.as_slice() {
                [name] if crate::shell::syntax::is_name(name) && subscript.is_none() => elements(name, None, state),
                _ => {
                    names.iter().for_each(|name| self.reevaluate(name, state));
                    vec![hole::TEXT.to_string()]
                }
            },
        };
        if self.budget.spend(values.iter().map(|value| value.len() + 1).sum()).is_err() {
            return;
        }
        match parameter.operator.trim_start_matches(':') {
            kind @ ("-" | "=" | "+" | "?") => {
                if self.takes_operand(parameter, &values) && kind != "?" {
                    if kind != "=" {
                        let quoting = if quoting == Quoting::Quoted { quoting } else { Quoting::Operand };
                        fields.push_value("", quoting, state);
                        return self.expand(&parameter.operand, quoting, state, fields);
                    }
                    let value = self.expand_text(&parameter.operand, state);
                    state.set(&parameter.name, &value);
                    values = vec![value];
                } else {
                    // Not used here, and judged like any other branch.
                    self.expand_text(&parameter.operand, state);
                    values.retain(|_| kind != "+");
                }
            }
            _ if parameter.operator.is_empty() => {}
            _ => values = self.transform(parameter, values, matches!(spread, "@" | "*"), state),
        }
        if spread == "*" && quoting == Quoting::Quoted {
            let separator: String = state.value("IFS").unwrap_or(" ").chars().take(1).collect();
            values = vec![values.join(&separator)];
        }
        if values.is_empty() && spread != "@" {
            values.push(String::new());
        }
        for (at, value) in values.iter().enumerate() {
            if at > 0 {
                fields.end_word();
            }
            fields.push_value(value, quoting, state);
        }
    }

    /// For `${x:-y}` and its like. Where that depends on an unknown value, the command is followed both ways.
    fn takes_operand(&mut self, parameter: &Parameter, values: &[String]) -> bool {
        let is_missing = match values {
            [] => true,
            [value] if value.is_empty() => parameter.operator.starts_with(':'),
            [value] if value.chars().all(|c| matches!(c, hole::TEXT | hole::WORDS)) => {
                self.met_default |= !parameter.operator.ends_with('?');
                self.takes_defaults
            }
            _ => false,
        };
        is_missing != parameter.operator.ends_with('+')
    }

    fn transform(
        &mut self,
        parameter: &Parameter,
        values: Vec<String>,
        is_list: bool,
        state: &mut State,
    ) -> Vec<String> {
        let operand = self.expand_text(&parameter.operand, state);
        match parameter.operator {
            ":" => self.arithmetic(&operand, state),
            "@" if operand == "P" => values.iter().for_each(|value| self.reevaluate(value, state)),
            _ => {}
        }
        if is_list && parameter.operator == ":" {
            let first = usize::from(parameter.subscript.is_none());
            let skipped = operand.trim().parse::<usize>().ok().and_then(|from| from.checked_sub(first));
            let known = skipped.filter(|_| values.iter().all(|value| !value.contains(hole::WORDS)));
            return known
                .map_or_else(|| vec![hole::WORDS.to_string()], |skipped| values.into_iter().skip(skipped).collect());
        }
        // Quoting and variables change what a pattern's characters mean, so only a plain one is applied.
        let is_plain = parameter.operator == ":" || parameter.operand.iter().all(|part| matches!(part, Part::Bare(_)));
        let transformed = values.iter().map(|value| {
            let is_known =
                is_plain && hole::is_literal(value) && !value.contains(hole::HOME) && value.len() <= MAX_TRIMMED;
            let keeps_start = matches!(parameter.operator, "%" | "%%") || operand.starts_with("*/");
            let unknown = if !is_known && is_plain_word(value) && !hole::is_literal(value) && keeps_start {
                hole::NAME
            } else {
                hole::TEXT
            };
            is_known
                .then(|| apply(parameter.operator, &operand, value))
                .flatten()
                .unwrap_or_else(|| unknown.to_string())
        });
        transformed.collect()
    }
}

/// The values that a reference stands for: none where it is unset.
fn elements(name: &str, subscript: Option<&str>, state: &State) -> Vec<String> {
    let (name, subscript) = match name.parse::<usize>() {
        Ok(position @ 1..) => ("@", Ok(position - 1)),
        _ if matches!(name, "@" | "*") => ("@", Err("@")),
        _ => (name, subscript.map_or(Ok(0), |text| text.parse().map_err(|_| text))),
    };
    let Some(value) = state.value(name) else { return Vec::new() };
    let is_array = value.ends_with(ELEMENT_END) || name == "@" && value.is_empty();
    let all = value.split_terminator(ELEMENT_END);
    let is_unknown = value.contains(hole::WORDS) || !is_array && value.contains(hole::TEXT);
    match subscript {
        Ok(0) if !is_array => vec![value.to_owned()],
        Err("@" | "*") if !is_array && is_unknown => vec![hole::WORDS.to_string()],
        Err("@" | "*") => all.map(str::to_owned).collect(),
        Ok(at) if !is_unknown => all.skip(at).take(1).map(str::to_owned).collect(),
        _ => vec![hole::TEXT.to_string()],
    }
}

/// `None` where the result is not worked out.
fn apply(operator: &str, operand: &str, value: &str) -> Option<String> {
    if operand.contains(['?', '[', '(', '&', '~']) {
        return None;
    }
    let cuts = || (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let has_head = |(head, _): &(&str, &str)| name::matches(operand, head);
    let has_tail = |(_, tail): &(&str, &str)| name::matches(operand, tail);
    let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
    let is_text = !from.is_empty() && !from.contains('*');
    Some(match operator {
        "#" => cuts().find(has_head).map_or(value, |(_, tail)| tail).to_owned(),
        "##" => cuts().rfind(has_head).map_or(value, |(_, tail)| tail).to_owned(),
        "%" => cuts().rfind(has_tail).map_or(value, |(head, _)| head).to_owned(),
        "%%" => cuts().find(has_tail).map_or(value, |(head, _)| head).to_owned(),
        "/" if is_text => value.replacen(from, to, 1),
        "//" if is_text => value.replace(from, to),
        "^^" if operand.is_empty() => value.to_uppercase(),
        ",," if operand.is_empty() => value.to_lowercase(),
        ":" => {
            let (offset, length) = operand.split_once(':').unwrap_or((operand, "1000"));
            let number = |text: &str| text.trim().parse().ok().filter(|_| text == "0" || !text.trim().starts_with('0'));
            value.chars().skip(number(offset)?).take(number(length)?).collect()
        }
        _ => return None,
    })
}
