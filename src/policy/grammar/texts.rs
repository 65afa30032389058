//! What each string of a rule, a waiver or a wrapper is for.

use crate::policy::kdl::Element;
use crate::policy::{Purpose, Text};
use crate::source::Spanned;

/// The strings in the head of `element`, which stands inside `ancestors`.
pub fn of(ancestors: &[Spanned<String>], element: &Element) -> Vec<Text> {
    let is_inside = |name: &str| ancestors.iter().any(|ancestor| ancestor.value == name);
    if is_inside("settings") || is_inside("test") {
        return Vec::new();
    }
    let purpose = match element.name.as_str() {
        "deny" | "ask" | "allow" | "pass" | "redact" | "waive" => Purpose::Id,
        "context" => Purpose::Prose,
        "wrapper" => Purpose::Exact,
        _ if ancestors.is_empty() => return Vec::new(),
        _ if (is_inside("deny") || is_inside("ask")) && !is_inside("except") && !is_inside("unless") => {
            Purpose::Restriction
        }
        _ => Purpose::Exact,
    };
    let reasons = element.properties.iter().filter(|(key, _)| key.value == "reason");
    let arguments = element.arguments.iter().map(|argument| (&argument.node, purpose));
    let nodes = arguments.chain(reasons.map(|(_, reason)| (&reason.node, Purpose::Prose)));
    nodes.filter_map(|(node, purpose)| Some(Text { value: node.text()?, purpose })).collect()
}
