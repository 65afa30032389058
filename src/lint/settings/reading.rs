//! How the client reads the settings under review.

use crate::client::settings::{self, Deviation, Scope, Tier};
use crate::lint::Subject;
use crate::source::{Member, Node, Severity};

/// Where each document departs from the catalog.
pub fn deviations<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Node, Deviation<'a>)> {
    let scope = subject.scope;
    subject.documents.iter().flat_map(move |document| {
        settings::inspect(document, tier(scope, document)).into_iter().map(move |deviation| (document, deviation))
    })
}

pub fn tier(scope: Scope, document: &Node) -> Tier {
    let is_local = scope == Scope::Project && document.span.source.name.ends_with("settings.local.json");
    if is_local { Tier::Local } else { scope.into() }
}

/// Whether the client ends up with `true` at `path`.
pub fn is_on(subject: &Subject<'_>, path: &[&str]) -> bool {
    settings::in_force(subject.settings, path, subject.scope).is_some_and(|value| value == true)
}

/// A policy is held to more than a file that was written without pepc.
pub fn error_in_policy(subject: &Subject<'_>) -> Severity {
    if subject.policy.is_some() { Severity::Error } else { Severity::Warning }
}

/// A key such as `_comment` or `//`, with which people make up for JSON's lack of comments.
pub fn is_comment(member: &Member) -> bool {
    let is_marked = member.key.starts_with(['_', '/', '#']) || matches!(member.key.as_str(), "$comment" | "comment");
    let is_text = |node: &Node| node.as_str().is_some();
    is_marked && (is_text(&member.node) || member.node.items().first().is_some_and(is_text))
}
