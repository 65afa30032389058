//! `$name` and `${…}`.

use super::expand::{Fields, Quoting};
use super::state::State;
use super::value::{has_unknown_length, is_plain_word};
use super::walk::Walker;
use super::zsh;
use crate::pattern::{Hole, Text, TextBuf, name};
use crate::shell::Dialect;
use crate::shell::syntax::{Parameter, Part, is_name};

/// The longest value that is trimmed by a pattern, which takes quadratic time. A longer one becomes unknown.
const MAX_TRIMMED: usize = 256;

impl Walker<'_> {
    pub fn parameter(&mut self, parameter: &Parameter, quoting: Quoting, state: &mut State, fields: &mut Fields) {
        let subscript = parameter.subscript.as_ref().map(|parts| self.expand_text(parts, state));
        if let Some(subscript) = &subscript {
            self.arithmetic(subscript, state);
        }
        let is_zsh = self.dialect == Dialect::Zsh;
        let mut spread = subscript.as_deref().map_or(Some(&*parameter.name), Text::as_str);
        let named = match &parameter.inner {
            Some(inner) => self.expand_parts(inner, state),
            // In zsh an array's name is all of it.
            None if is_zsh && subscript.is_none() && spread != Some("@") && state.array(&parameter.name).is_some() => {
                spread = Some(if parameter.flags.contains('@') { "@" } else { "*" });
                state.elements(&parameter.name).into_owned()
            }
            None if is_zsh
                && let Some(subscript) = &subscript
                && !subscript.is_one_of(&["@", "*"]) =>
            {
                zsh_element(&parameter.name, subscript, state)
            }
            None => elements(&parameter.name, subscript.as_deref(), state),
        };
        let mut values = match (parameter.prefix, named) {
            (None, values) => values,
            (Some('#'), _) => vec![Hole::Name.into()],
            (Some(_), names) => match names.as_slice() {
                [name]
                    if let Some(name) = name.as_str()
                        && is_name(name)
                        && subscript.is_none() =>
                {
                    elements(name, None, state)
                }
                _ => {
                    names.iter().for_each(|name| self.reevaluate(name, state));
                    vec![Hole::Text.into()]
                }
            },
        };
        if self.budget.spend(values.iter().map(|value| value.len() + 1).sum()).is_err() {
            return;
        }
        match parameter.operator.trim_start_matches(':') {
            kind @ ("-" | "=" | "+" | "?") => {
                if self.takes_operand(parameter, &values) && kind != "?" {
                    let is_changed_further = !parameter.flags.is_empty();
                    if kind != "=" && !is_changed_further {
                        let quoting = if quoting == Quoting::Quoted { quoting } else { Quoting::Operand };
                        fields.push_value(Text::new(""), quoting, state);
                        return self.expand(&parameter.operand, quoting, state, fields);
                    }
                    let value = self.expand_text(&parameter.operand, state);
                    if kind == "=" {
                        state.set(&parameter.name, &value);
                    }
                    values = vec![value];
                } else {
                    // Not used here, and judged like any other branch.
                    self.expand_text(&parameter.operand, state);
                    if kind == "+" {
                        values.clear();
                    }
                }
            }
            _ if parameter.operator.is_empty() => {}
            _ => values = self.transform(parameter, values, matches!(spread, Some("@" | "*")), state),
        }
        if !parameter.modifiers.is_empty() {
            self.expand_text(&parameter.operand, state);
            values = values.iter().map(|value| zsh::modified(value, &parameter.modifiers)).collect();
        }
        let splits = !is_zsh || self.zsh_flags(&parameter.flags, &mut values, state);
        let quoting = if is_zsh && splits { Quoting::Bare } else { quoting };
        if spread == Some("*") && quoting == Quoting::Quoted {
            let (separators, mask) = state.value("IFS").unwrap_or(Text::new(" ")).masked();
            let separator: String = separators.chars().take(1).collect();
            values = vec![Text::join(&values, mask.restore(&separator))];
        }
        if values.is_empty() && spread != Some("@") {
            values.push(TextBuf::default());
        }
        for (at, value) in values.iter().enumerate() {
            if at > 0 {
                fields.end_word();
            }
            // zsh splits no value unless it is asked to, but an unknown one may be an array.
            if splits || quoting == Quoting::Quoted || value.contains(Hole::ARBITRARY) {
                fields.push_value(value, quoting, state);
            } else if !value.is_empty() {
                fields.push(value);
            }
        }
    }

    /// For `${x:-y}` and its like. Where that depends on an unknown value, the command is followed both ways.
    fn takes_operand(&mut self, parameter: &Parameter, values: &[TextBuf]) -> bool {
        let is_missing = match values {
            [] => true,
            [value] if value.is_empty() => parameter.operator.starts_with(':'),
            [value] if value.has_only(Hole::ARBITRARY) => {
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
        values: Vec<TextBuf>,
        is_list: bool,
        state: &mut State,
    ) -> Vec<TextBuf> {
        let operand = self.expand_text(&parameter.operand, state);
        match parameter.operator {
            ":" => self.arithmetic(&operand, state),
            "@" if operand == *"P" => values.iter().for_each(|value| self.reevaluate(value, state)),
            _ => {}
        }
        if is_list && parameter.operator == ":" {
            let first = usize::from(parameter.subscript.is_none());
            let skipped = operand.as_str().and_then(|from| from.trim().parse::<usize>().ok()?.checked_sub(first));
            return match skipped {
                Some(skipped) if !has_unknown_length(&values) => values.into_iter().skip(skipped).collect(),
                _ => vec![Hole::Words.into()],
            };
        }
        // Quoting and variables change what a pattern's characters mean, so only a plain one is applied.
        let is_plain = parameter.operator == ":" || parameter.operand.iter().all(|part| matches!(part, Part::Bare(_)));
        let keeps_start = matches!(parameter.operator, "%" | "%%") || operand.starts_with("*/");
        let transform = |value: &TextBuf| match (operand.as_str(), value.as_str()) {
            (Some(operand), Some(value)) if is_plain && value.len() <= MAX_TRIMMED => {
                apply(parameter.operator, operand, value).map_or(Hole::Text.into(), |result| TextBuf::from(&result))
            }
            _ if keeps_start && is_plain_word(value) && !value.is_exact() => Hole::Name.into(),
            _ => Hole::Text.into(),
        };
        values.iter().map(transform).collect()
    }
}

/// The values that a reference stands for: none where it is unset.
fn elements(name: &str, subscript: Option<&Text>, state: &State) -> Vec<TextBuf> {
    let (name, index) = match (name.parse::<usize>(), subscript) {
        (Ok(position @ 1..), _) => ("@", Some(position - 1)),
        _ if matches!(name, "@" | "*") => return state.elements("@").into_owned(),
        (_, Some(subscript)) if subscript.is_one_of(&["@", "*"]) => return state.elements(name).into_owned(),
        (_, Some(subscript)) => (name, subscript.as_str().and_then(|index| index.parse().ok())),
        (_, None) => (name, Some(0)),
    };
    if index == Some(0) && state.array(name).is_none() {
        return state.value(name).into_iter().map(Text::to_owned).collect();
    }
    let all = state.elements(name);
    match index {
        Some(index) if !has_unknown_length(&all) => all.get(index).into_iter().cloned().collect(),
        _ => vec![Hole::Text.into()],
    }
}

/// zsh counts from one, and takes a scalar for a list of its characters.
fn zsh_element(name: &str, subscript: &Text, state: &State) -> Vec<TextBuf> {
    match (state.array(name), subscript.as_str().and_then(|index| index.parse::<usize>().ok())) {
        (Some(all), Some(index)) if !has_unknown_length(all) => {
            index.checked_sub(1).and_then(|index| all.get(index)).into_iter().cloned().collect()
        }
        _ if subscript.contains(',') => vec![Hole::Words.into()],
        _ => vec![Hole::Text.into()],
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
            // A leading zero makes it octal.
            let number =
                |text: &str| if text != "0" && text.trim().starts_with('0') { None } else { text.trim().parse().ok() };
            match operand.split_once(':') {
                Some((offset, length)) => value.chars().skip(number(offset)?).take(number(length)?).collect(),
                None => value.chars().skip(number(operand)?).collect(),
            }
        }
        _ => return None,
    })
}
