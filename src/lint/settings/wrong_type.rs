use super::reading::deviations;
use super::wording::{Syntax, dotted};
use crate::client::events;
use crate::client::settings::{Deviation, DeviationKind, ITEM, Scope, Shape, field_at, shapes_at};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Edit, Node, Value, nearest};

pub const LINT: Lint = Lint {
    code: Code::WrongType,
    summary: "A value that the setting does not take, or a missing required key",
    explanation: "\
`\"deny\": \"WebSearch\"` denies nothing, because `deny` takes a list. Each finding says what the wrong
value costs.

- Managed settings: it drops the value. For a setting that restricts, it may take the strictest
  value instead.
- A managed `PreToolUse` or `PermissionRequest` hook: it drops every hook in the file.
- A project's or a user's settings: it usually skips the whole file, with its deny rules.",
    bad: Example::Json(r#"{ "permissions": { "deny": "WebSearch" } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["WebSearch"] } }"#),
    check,
};

/// Longer strings are described, not quoted.
const MAX_QUOTED: usize = 40;

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let under_known_event =
        |deviation: &Deviation<'_>| !matches!(deviation.path[..], ["hooks", name, ..] if events::find(name).is_none());
    let deviations = deviations(subject).map(|(_, deviation)| deviation).filter(under_known_event);
    let mut findings: Vec<Diagnostic> = deviations.filter_map(|deviation| report(subject, &deviation)).collect();
    findings.extend(subject.documents.iter().flat_map(unclear_servers));
    findings
}

fn report(subject: &Subject<'_>, deviation: &Deviation<'_>) -> Option<Diagnostic> {
    let (name, syntax) = (dotted(&deviation.path), Syntax::of(subject));
    match &deviation.kind {
        DeviationKind::Missing { node, key } => {
            let message = format!("`{name}` lacks its required `{key}`: {}", consequence(subject, deviation, node));
            let advice = match deviation.path[..] {
                ["hooks", _, ITEM] => "put the handlers in a `hooks` list, beside the `matcher`".into(),
                _ => {
                    let shapes = shapes_at(&[&deviation.path[..], &[key]].concat());
                    format!("add `{key}`, which takes {}", syntax.expectation(&shapes))
                }
            };
            Some(Diagnostic::new(LINT.code, node.span.clone(), message).help(advice))
        }
        DeviationKind::Mismatch { node, expected } => {
            let (wanted, found) = (syntax.expectation(expected), describe(node, syntax));
            let message = format!("`{name}` takes {wanted}, not {found}: {}", consequence(subject, deviation, node));
            let mut finding = Diagnostic::new(LINT.code, node.span.clone(), message);
            let Some(meant) = meant(node, expected) else {
                return Some(finding.help(format!("write {wanted}, or remove it")));
            };
            let replacement = syntax.value(&meant);
            finding = finding.help(format!("write `{replacement}`"));
            // Only where the client already reads it so, since a value that starts to count may grant more.
            if subject.scope == Scope::Managed && reading(deviation, node) == Some(meant) {
                finding = finding.fix(vec![Edit { span: node.span.clone(), replacement }], false);
            }
            Some(finding)
        }
        DeviationKind::Unknown { .. } | DeviationKind::OutOfScope { .. } => None,
    }
}

fn consequence(subject: &Subject<'_>, deviation: &Deviation<'_>, node: &Node) -> String {
    let is_managed = subject.scope == Scope::Managed;
    let text = match deviation.path[..] {
        _ if !is_managed && deviation.voids_unmanaged_file() => {
            "the client skips this whole file, its deny rules included"
        }
        ["hooks", event, ..] if events::find(event).is_some_and(|event| event.is_strictly_validated) => {
            "the client drops every hook in this file"
        }
        ["hooks", _, ..] => "the client drops this hook",
        ["env", _] => "the client turns it into text that no program expects",
        ["requiredMinimumVersion" | "requiredMaximumVersion"] if node.as_str().is_some() => {
            "the client ignores it silently, and lets every version start"
        }
        ["permissions", "allow" | "ask" | "deny", ITEM] => "the client drops this entry",
        ["permissions", "deny" | "ask"] => "the client drops the list, and withholds the `allow` list too",
        ["permissions" | "sandbox"] => "the client drops it, and sets every lock in it to its strictest",
        ["allowedMcpServers" | "deniedMcpServers", ITEM, ..] => "the client drops this entry",
        _ if !is_managed => "the client drops it",
        _ => match reading(deviation, node) {
            Some(serde_json::Value::Array(_)) => "the client reads it as an empty list, which allows nothing",
            Some(value) => {
                return format!("the client reads it as `{}`, with a warning", Syntax::of(subject).value(&value));
            }
            None => "the client drops it",
        },
    };
    text.into()
}

/// What a managed client puts in the place of the faulty `node`.
fn reading(deviation: &Deviation<'_>, node: &Node) -> Option<serde_json::Value> {
    field_at(&deviation.path)?.reading_of(node)
}

fn describe(node: &Node, syntax: Syntax) -> String {
    match &node.value {
        Value::List(items) if items.is_empty() => "an empty list".into(),
        Value::List(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) if text.len() > MAX_QUOTED => "this string".into(),
        Value::String(_) => format!("the string `{}`", node.to_json()),
        _ => format!("`{}`", syntax.value(&node.to_json())),
    }
}

/// The valid value that `node` most likely stands for.
fn meant(node: &Node, expected: &[&Shape]) -> Option<serde_json::Value> {
    let words = expected.iter().flat_map(|shape| if let Shape::Words(words) = shape { &words[..] } else { &[] });
    let candidate: serde_json::Value = match (&node.value, expected) {
        (Value::Bool(true), [Shape::Words(only)]) if only[..] == ["disable"] => "disable".into(),
        (Value::String(text), _) if text.len() > MAX_QUOTED => return None,
        (Value::String(text), [Shape::Boolean | Shape::Number(_)]) => serde_json::from_str(text).ok()?,
        (Value::String(text), [Shape::List(item)]) if item.admits(node) => vec![text.as_str()].into(),
        (Value::String(text), _) => nearest(text, words.copied())?.into(),
        _ => return None,
    };
    let as_node = Node::from_json(&candidate, &node.span);
    let is_spellable = !candidate.is_array() || !node.span.source.name.ends_with(".kdl");
    if is_spellable && expected.iter().any(|shape| shape.admits(&as_node)) { Some(candidate) } else { None }
}

/// The client wants more of these entries than its types say.
fn unclear_servers(document: &Node) -> impl Iterator<Item = Diagnostic> {
    const NAMES: [&str; 3] = ["serverName", "serverCommand", "serverUrl"];
    let lists = ["allowedMcpServers", "deniedMcpServers"].into_iter().filter_map(|key| document.get(key));
    let entries = lists.flat_map(Node::items).filter(|entry| matches!(entry.value, Value::Object(_)));
    entries.filter(|entry| NAMES.iter().filter(|name| entry.get(name).is_some()).count() != 1).map(|entry| {
        let message = "an MCP server entry takes exactly one of `serverName`, `serverCommand` and `serverUrl`: \
                       the client drops this entry";
        Diagnostic::new(LINT.code, entry.span.clone(), message)
            .help("write one entry for each way of naming the server")
    })
}
