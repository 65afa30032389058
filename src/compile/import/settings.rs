//! JSON values as the nodes of a `settings` block.

use std::collections::BTreeMap;

use super::line::Line;
use crate::client::settings::takes_only_list;
use crate::policy::kdl::{is_keyword, quote};
use crate::source::{Member, Node, Value};

/// A longer list gets a line for each item.
const MAX_INLINE_WIDTH: usize = 80;

pub fn block(settings: &Node) -> Vec<Line> {
    if settings.members().is_empty() {
        return Vec::new();
    }
    let mut lines = vec![Line::default(), Line::opening(0, "settings")];
    write_members(settings.members(), &mut Vec::new(), &mut lines);
    lines.push(Line::new(0, "}"));
    lines
}

/// Of a repeated key the client reads the last, so only that one is kept.
fn write_members<'n>(members: &'n [Member], path: &mut Vec<&'n str>, lines: &mut Vec<Line>) {
    let last: BTreeMap<&str, usize> =
        members.iter().enumerate().map(|(index, member)| (member.key.as_str(), index)).collect();
    for (_, member) in members.iter().enumerate().filter(|(index, member)| last[member.key.as_str()] == *index) {
        write(&member.key, &member.node, path, lines);
    }
}

fn write<'n>(key: &'n str, node: &'n Node, path: &mut Vec<&'n str>, lines: &mut Vec<Line>) {
    path.push(key);
    let (depth, is_read_as_list) = (path.len(), takes_only_list(path));
    let name =
        |annotation: &str, is_needed: bool| format!("{}{}", if is_needed { annotation } else { "" }, identifier(key));
    match &node.value {
        Value::Object(members) if members.is_empty() => {
            lines.push(Line { suffix: " {}", ..Line::new(depth, name("(object)", is_read_as_list)) })
        }
        Value::Object(members) => {
            lines.push(Line::opening(depth, name("(object)", members.iter().any(|member| member.key.value == "-"))));
            write_members(members, path, lines);
            lines.push(Line::new(depth, "}"));
        }
        Value::List(items) if items.is_empty() => {
            lines.push(Line { suffix: " {}", ..Line::new(depth, name("(array)", !is_read_as_list)) })
        }
        Value::List(items) => match items.iter().map(scalar).collect::<Option<Vec<_>>>().map(|values| values.join(" "))
        {
            Some(values) if values.len() <= MAX_INLINE_WIDTH => {
                lines.push(Line::new(
                    depth,
                    format!("{} {values}", name("(array)", items.len() == 1 && !is_read_as_list)),
                ));
            }
            _ => {
                lines.push(Line::opening(depth, identifier(key)));
                items.iter().for_each(|item| write("-", item, path, lines));
                lines.push(Line::new(depth, "}"));
            }
        },
        _ => lines.extend(
            scalar(node).map(|value| Line::new(depth, format!("{} {value}", name("(value)", is_read_as_list)))),
        ),
    }
    path.pop();
}

fn scalar(node: &Node) -> Option<String> {
    match &node.value {
        Value::Null => Some("#null".into()),
        Value::Bool(flag) => Some(format!("#{flag}")),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(quote(text)),
        Value::List(_) | Value::Object(_) => None,
    }
}

fn identifier(key: &str) -> String {
    let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '$')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-$".contains(c));
    if key == "-" || (is_word && !is_keyword(key)) { key.into() } else { quote(key) }
}
