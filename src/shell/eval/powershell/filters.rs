//! What is left of a list of files after `Where-Object` and its like.

use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::eval::words::name_filter;
use crate::shell::syntax::powershell::{Expression, Word};

/// `names` are those that the filter lets through, where that is known. Some of what `*` finds is no longer all of it.
pub fn narrowed(items: &[TextBuf], names: Option<Vec<TextBuf>>) -> Vec<TextBuf> {
    let names = names.unwrap_or_else(|| vec![Hole::Name.into()]);
    let narrow = |item: &TextBuf| match item.strip_suffix(Hole::Star) {
        Some(folder) if folder.ends_with('/') => names.iter().map(|name| text![folder, name]).collect(),
        Some(_) if item.ends_with(Text::ANY_DEPTH) => names.iter().map(|name| text![item, "/", name]).collect(),
        _ => vec![item.clone()],
    };
    items.iter().flat_map(narrow).collect()
}

/// The names that the arguments of `Where-Object` let through: `Name -eq 'x'`, or `{ $_.Name -eq 'x' }`.
pub fn passed_names(arguments: &[Word]) -> Option<Vec<TextBuf>> {
    match arguments {
        [Word { value: Expression::Block(body), .. }] => passed_by(super::sole_expression(body)?),
        [property, operator, value] => compared(&property.written, &operator.written, &value.value),
        _ => None,
    }
}

fn passed_by(test: &Expression) -> Option<Vec<TextBuf>> {
    let (operator, left, right) = match test {
        Expression::Nested(inner) => return passed_by(super::sole_expression(inner)?),
        Expression::Operator(operator, operands) if let [left, right] = operands.as_slice() => (operator, left, right),
        _ => return None,
    };
    match (operator.as_str(), left) {
        ("-and", _) => passed_by(left).or_else(|| passed_by(right)),
        ("-or", _) => Some([passed_by(left)?, passed_by(right)?].concat()),
        (_, Expression::Member { target, name, arguments: None }) if matches!(&**target, Expression::Variable(item) if item == "_") => {
            compared(plain_texts(name)?.first()?, operator, right)
        }
        _ => None,
    }
}

fn compared(property: &str, operator: &str, value: &Expression) -> Option<Vec<TextBuf>> {
    let start = match property.to_ascii_lowercase().as_str() {
        "name" => "",
        "extension" => "*",
        _ => return None,
    };
    let texts = plain_texts(value)?;
    let picks = matches!(operator.to_ascii_lowercase().as_str(), "-eq" | "-like" | "-in");
    // Other characters may stand for what is unknown, in a string that is run as code.
    if !picks || !texts.iter().all(|name| name.is_ascii() && !name.contains(['/', '\\'])) {
        return None;
    }
    Some(texts.iter().map(|name| name_filter(&text![start, *name])).collect())
}

fn plain_texts(expression: &Expression) -> Option<Vec<&str>> {
    match expression {
        Expression::Bare(text) | Expression::Literal(text) => Some(vec![text]),
        Expression::Joined(pieces) if let [piece] = pieces.as_slice() => plain_texts(piece),
        Expression::List(items) => Some(items.iter().map(plain_texts).collect::<Option<Vec<_>>>()?.concat()),
        Expression::Nested(inner) | Expression::Array(inner) => plain_texts(super::sole_expression(inner)?),
        _ => None,
    }
}
