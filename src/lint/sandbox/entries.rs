//! The entries that reach the sandbox, each with its place.

use crate::client::Platform;
use crate::client::rules::Spelling;
use crate::lint::Subject;
use crate::policy::Sandbox;
use crate::source::{Node, Spanned};

pub fn node<'a>(subject: &Subject<'a>) -> Option<&'a Sandbox> {
    subject.policy?.sandbox.as_ref()
}

/// Whether the settings themselves turn the sandbox on.
pub fn is_enabled(subject: &Subject<'_>) -> bool {
    subject.settings.at(&["sandbox", "enabled"]).and_then(Node::as_bool) == Some(true)
}

pub fn may_be_linux(subject: &Subject<'_>) -> bool {
    !matches!(subject.platform, Some(Platform::Macos | Platform::Windows))
}

pub fn items<'a>(subject: &Subject<'a>, path: &[&str]) -> &'a [Node] {
    subject.settings.get("sandbox").and_then(|sandbox| sandbox.at(path)).map_or(&[], Node::items)
}

/// The texts of a list below `sandbox`.
pub fn listed(subject: &Subject<'_>, path: &[&str]) -> Vec<Spanned<String>> {
    items(subject, path).iter().filter_map(Node::text).collect()
}

/// The paths of `filesystem.deny` that are objects, and whether each is about writing alone.
pub fn denied_objects(subject: &Subject<'_>) -> Vec<(Spanned<String>, bool)> {
    let mut paths = Vec::new();
    for entry in items(subject, &["filesystem", "deny"]) {
        let Some(path) = entry.get("path") else { continue };
        let texts = path.items().iter().chain([path]).filter_map(Node::text);
        paths.extend(texts.map(|text| (text, entry.get("access").is_some())));
    }
    paths
}

/// The entries of `sandbox.filesystem` that say what can be read.
pub fn on_reading(subject: &Subject<'_>) -> Vec<Spanned<String>> {
    let objects = denied_objects(subject).into_iter().filter(|(_, is_write)| !is_write).map(|(path, _)| path);
    ["deny", "denyRead", "allowRead"]
        .iter()
        .flat_map(|list| listed(subject, &["filesystem", list]))
        .chain(objects)
        .collect()
}

/// The contents of the native rules on `tool`, where the sandbox is on.
pub fn native(subject: &Subject<'_>, list: &str, tool: &str) -> Vec<Spanned<String>> {
    if !is_enabled(subject) {
        return Vec::new();
    }
    let content = |rule: &Node| {
        let spelling = Spelling::of(rule.as_str()?).ok().filter(|spelling| spelling.tool == tool)?;
        Some(rule.span.clone().wrap(spelling.content?.to_owned()))
    };
    subject.settings.at(&["permissions", list]).map_or(&[][..], Node::items).iter().filter_map(content).collect()
}
