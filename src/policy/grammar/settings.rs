//! `settings`: the client's JSON, written in KDL.
//!
//! One value is that value, several are a list, `-` children are a list's items and other children
//! are an object's keys. The catalog says where one value or none is a list too; the annotations
//! `(array)`, `(object)` and `(value)` say it outright.

use super::parser::{Block, Form, Parser};
use crate::client::settings::takes_only_list;
use crate::policy::kdl::Element;
use crate::policy::merge::{Body, Setting};
use crate::source::{Node, Value};

pub const SETTINGS: Form = Form {
    usage: "settings { allowManagedHooksOnly #true }",
    arguments: 0..=0,
    properties: &["final"],
    block: Block::Required,
};

/// Properties that speak of a setting. Any other is one of its keys.
const MODIFIERS: [&str; 3] = ["final", "extend", "ignore"];

#[derive(PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Shape {
    Value,
    Array,
    Object,
}

pub fn read(parser: &mut Parser<'_>, element: &Element) {
    let is_final = parser.is_final(element);
    let mut settings = children(parser, element, &mut Vec::new());
    if is_final {
        settings.iter_mut().for_each(Setting::finalise_values);
    }
    parser.part.settings.extend(settings);
}

fn children<'e>(parser: &mut Parser<'_>, element: &'e Element, path: &mut Vec<&'e str>) -> Vec<Setting> {
    let mut settings = Vec::new();
    parser.each_child(element, &mut |parser, child| {
        path.push(&child.name);
        settings.extend(setting(parser, child, path));
        path.pop();
    });
    settings
}

fn setting<'e>(parser: &mut Parser<'_>, element: &'e Element, path: &mut Vec<&'e str>) -> Option<Setting> {
    let name = &element.name;
    let layer = parser.layer;
    let mut members: Vec<Setting> = Vec::new();
    for (key, literal) in element.properties.iter().filter(|(key, _)| !MODIFIERS.contains(&key.as_str())) {
        members.push(Setting::new(key.clone(), Body::Leaf(literal.node.clone()), layer));
    }
    members.extend(children(parser, element, path));
    let mut values: Vec<Node> = element.arguments.iter().map(|argument| argument.node.clone()).collect();
    let has_keys = members.iter().any(|member| member.key.value != "-");
    // What is left would not have the shape that was meant.
    if members.is_empty() && element.children.iter().flatten().any(|child| child.damage.is_some()) {
        return None;
    }

    let shape = match &element.annotation {
        Some(annotation) => annotation.parse().ok().or_else(|| {
            let message = format!("`({})` has no meaning on a setting", annotation.value);
            parser.reject(&annotation.span, message, "write (array), (object) or (value)")
        })?,
        None if has_keys => Shape::Object,
        None if !members.is_empty() || values.len() > 1 || takes_only_list(path) => Shape::Array,
        None if values.is_empty() && element.children.is_some() => Shape::Object,
        None => Shape::Value,
    };
    let body = match shape {
        Shape::Object if values.is_empty() => Body::Object(members),
        Shape::Array if !has_keys => {
            values.extend(members.into_iter().map(Setting::into_node));
            Body::Leaf(Node { value: Value::List(values), span: element.span.clone() })
        }
        Shape::Value if values.len() == 1 && members.is_empty() => Body::Leaf(values.remove(0)),
        Shape::Value if values.is_empty() => {
            let help = format!("write the value after the name, on the same line: {} #true", name.span.text());
            return parser.reject(&name.span, format!("`{}` has no value", name.value), &help);
        }
        _ => {
            let message = format!("`{}` mixes values with keys, which JSON cannot hold", name.value);
            return parser.reject(&name.span, message, "give it values, or a block of keys, or a block of `-` items");
        }
    };
    let extends = parser.flag(element, "extend").filter(|flag| flag.value);
    if shape != Shape::Array
        && let Some(flag) = &extends
    {
        let message = format!("`{}` is not a list, so it cannot be extended", name.value);
        parser.error(&flag.span, message, "remove `extend`: blocks merge key by key");
    }
    let is_final = parser.is_final(element);
    Some(Setting { is_final, extends: extends.is_some(), ..Setting::new(name.clone(), body, layer) })
}
