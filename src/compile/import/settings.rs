//! JSON values as the nodes of a `settings` block.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::line::Line;
use crate::client::settings::reading::substitute;
use crate::client::settings::{ITEM, Tier, takes_only_list};
use crate::policy::kdl::{is_keyword, quote};
use crate::source::{Member, Node, Value};

/// A longer list gets a line for each item.
const MAX_INLINE_WIDTH: usize = 80;

/// A macOS property list cannot hold null. So a setting with one gets, there, the value that the client takes it for.
pub fn blocks(settings: &Node) -> Vec<Line> {
    let json = settings.to_json();
    let (with_null, plain): (Vec<Member>, Vec<Member>) =
        settings.members().iter().cloned().partition(|member| holds_null(&json[member.key.as_str()]));
    let mut lines = Vec::new();
    if !plain.is_empty() {
        lines.push(Line::default());
        lines.extend(block(&plain));
    }
    let for_macos =
        without_nulls(&Node { value: Value::Object(with_null.clone()), ..settings.clone() }, &mut Vec::new());
    let for_macos = Node::from_json(&for_macos.unwrap_or_default(), &settings.span);
    for (platforms, members) in
        [(r#""linux" "windows" "console""#, &with_null[..]), (r#""macos""#, for_macos.members())]
    {
        if !members.is_empty() {
            lines.extend([Line::default(), Line::opening(0, format!("platform {platforms}"))]);
            lines.extend(block(members).into_iter().map(|line| Line { depth: line.depth + 1, ..line }));
            lines.push(Line::new(0, "}"));
        }
    }
    lines
}

fn block(members: &[Member]) -> Vec<Line> {
    let mut lines = vec![Line::opening(0, "settings")];
    write_members(members, &mut Vec::new(), &mut lines);
    lines.push(Line::new(0, "}"));
    lines
}

fn holds_null(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(holds_null),
        Json::Object(members) => members.values().any(holds_null),
        other => other.is_null(),
    }
}

/// `None` for a null that means "not set".
fn without_nulls<'n>(node: &'n Node, path: &mut Vec<&'n str>) -> Option<Json> {
    let mut inner = |key, node| {
        path.push(key);
        let value = without_nulls(node, path);
        path.pop();
        value
    };
    match &node.value {
        // The client drops such an entry.
        Value::List(items) => Some(items.iter().filter_map(|item| inner(ITEM, item)).collect()),
        Value::Object(members) => {
            Some(members.iter().filter_map(|it| Some((it.key.as_str(), inner(&it.key, &it.node)?))).collect())
        }
        Value::Null => substitute(path, node, Tier::Managed).filter(|value| !value.is_null()),
        _ => Some(node.to_json()),
    }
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
