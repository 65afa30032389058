//! The value of an expression, as far as the line shows it.

use super::conversions::{add, cast};
use super::variables::variable;
use crate::pattern::{Hole, Text, TextBuf, drive, text};
use crate::shell::Access;
use crate::shell::eval::state::{Function, State};
use crate::shell::eval::value::{Value, has_unknown_length};
use crate::shell::eval::walk::Walker;
use crate::shell::syntax::powershell::Expression;

impl Walker<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression, state: &mut State) -> Value {
        let Ok(_level) = self.budget.descend() else { return Value::unknown() };
        let value = match expression {
            Expression::Bare(text) | Expression::Literal(text) => Value::Scalar(self.mask.restore(text).into_owned()),
            Expression::Joined(pieces) => {
                Value::Scalar(Text::join(pieces.iter().map(|piece| self.evaluate(piece, state).joined(" ")), ""))
            }
            // `${C:\x}` is the content of that file.
            Expression::Variable(path) if drive::is_rooted(path) => {
                self.open(&self.mask.restore(path), Access::Read, state);
                Value::unknown()
            }
            Expression::Variable(name) => variable(name, state),
            Expression::Splat(name) => match variable(name, state) {
                Value::Scalar(text) if text.contains(Hole::ARBITRARY) => Value::Array(vec![Hole::Words.into()]),
                value => value,
            },
            Expression::List(items) => {
                Value::Array(items.iter().flat_map(|item| self.evaluate(item, state).into_elements()).collect())
            }
            Expression::Table(entries) => {
                // As it would be splatted.
                let mut words = Vec::new();
                for (key, value) in entries {
                    let key = text!["-", self.evaluate(key, state).joined(" ")];
                    for value in self.value_of(value, state).into_elements() {
                        match value.as_str() {
                            Some("True") => words.push(key.clone()),
                            Some("False") => {}
                            _ => words.extend([key.clone(), value]),
                        }
                    }
                }
                Value::Array(words)
            }
            Expression::Nested(node) => self.value_of(node, state),
            Expression::Array(node) => Value::Array(self.value_of(node, state).into_elements()),
            Expression::Block(body) => {
                // Whatever is given a block may run it, on anything.
                let function = Function { body: body.clone(), mask: self.mask };
                let name = self.block_name();
                let mut inner = state.clone();
                inner.set("_", Hole::Text);
                self.capture(|walker| walker.run_function(&function, &name, &[Hole::Name.into()], inner));
                Value::unknown()
            }
            Expression::Type(_) => Value::unknown(),
            Expression::Cast(kind, inner) => {
                let value = self.evaluate(inner, state);
                if kind.ends_with("ref") {
                    self.store_in(inner, Value::unknown(), state);
                }
                cast(kind, value)
            }
            Expression::Member { target, name, arguments } => self.member(target, name, arguments.as_deref(), state),
            Expression::Index(list, index) => {
                let (list, index) = (self.evaluate(list, state), self.evaluate(index, state).joined(" "));
                element(&list, &index)
            }
            Expression::Operator(operator, operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.evaluate(operand, state)).collect();
                if let ("++" | "--", [target]) = (operator.as_str(), operands.as_slice()) {
                    self.store_in(target, Value::Scalar(Hole::Name.into()), state);
                }
                self.operate(operator, values)
            }
        };
        if self.budget.spend(value.size()).is_ok() { value } else { Value::unknown() }
    }

    fn operate(&mut self, operator: &str, operands: Vec<Value>) -> Value {
        let plain = Value::Scalar(Hole::Name.into());
        // These make a text that is as long as one operand times the other.
        if matches!(operator, "-join" | "-f")
            && self.budget.spend(operands.iter().map(Value::size).fold(1, usize::saturating_mul) / 8).is_err()
        {
            return plain;
        }
        match (operator, operands.as_slice()) {
            ("+", [left, right]) => add(left.clone(), right.clone()),
            ("-join", [items]) => Value::Scalar(items.joined("")),
            ("-join", [items, separator]) => Value::Scalar(items.joined(separator.joined(" "))),
            ("-f", [format, items]) => {
                let filled = items.elements().iter().enumerate().fold(format.joined(" "), |format, (at, item)| {
                    format.replace(&*text!["{", at.to_string(), "}"], item.replace(Hole::Words, Hole::Text))
                });
                if filled.contains('{') { Value::unknown() } else { Value::Scalar(filled) }
            }
            ("-split" | "-csplit" | "-isplit" | "?" | "??" | "*" | "-as", _) => Value::Array(vec![Hole::Words.into()]),
            ("-replace" | "-creplace" | "-ireplace", [Value::Scalar(_), ..]) => Value::unknown(),
            // On a list, a comparison picks some of its items.
            (_, [Value::Array(_), _]) => Value::Array(vec![Hole::Words.into()]),
            _ => plain,
        }
    }
}

fn element(list: &Value, index: &Text) -> Value {
    match (list, index.as_str().and_then(|index| index.parse::<usize>().ok())) {
        (Value::Array(items), Some(index)) if !has_unknown_length(items) => {
            Value::of(items.get(index).into_iter().cloned().collect::<Vec<TextBuf>>())
        }
        // A line of names is still a name.
        (Value::Scalar(text), _) if **text == *Hole::Name.as_text() => list.clone(),
        (_, Some(_)) => Value::unknown(),
        (_, None) => Value::Array(vec![Hole::Words.into()]),
    }
}
