//! Lints on settings and hook registrations.

mod bypass_available;
mod confusable_text;
mod content_capture;
mod dead_matcher;
mod duplicate_key;
mod hook_fails_open;
mod inline_secret;
mod misplaced_setting;
mod missing_managed_hooks_only;
mod placeholder;
mod repairs;
mod sandbox_fails_open;
mod syntax;
mod texts;
mod unknown_event;
mod unknown_setting;
mod wording;
mod wrong_type;

use super::{Lint, Subject};
use crate::client::settings::{self, Fault, Scope, Tier};
use crate::source::{Member, Node, Severity, Span};

pub(super) const LINTS: &[&Lint] = &[
    &missing_managed_hooks_only::LINT,
    &unknown_setting::LINT,
    &misplaced_setting::LINT,
    &wrong_type::LINT,
    &duplicate_key::LINT,
    &unknown_event::LINT,
    &dead_matcher::LINT,
    &hook_fails_open::LINT,
    &bypass_available::LINT,
    &sandbox_fails_open::LINT,
    &content_capture::LINT,
    &inline_secret::LINT,
    &placeholder::LINT,
    &confusable_text::LINT,
    &syntax::LINT,
];

/// Where each document departs from the catalog.
fn faults<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Node, Fault<'a>)> {
    let scope = subject.scope;
    subject.documents.iter().flat_map(move |document| {
        settings::inspect(document, tier(scope, document)).into_iter().map(move |fault| (document, fault))
    })
}

fn tier(scope: Scope, document: &Node) -> Tier {
    match scope {
        Scope::Managed => Tier::Managed,
        Scope::User => Tier::User,
        Scope::Project if document.span.source.name.ends_with("settings.local.json") => Tier::Local,
        Scope::Project => Tier::Project,
    }
}

/// Whether the client ends up with `true` at `path`.
fn is_on(subject: &Subject<'_>, path: &[&str]) -> bool {
    settings::in_force(subject.settings, path, subject.scope).is_some_and(|value| value == true)
}

/// Where a finding about something missing from the settings points, for want of a better place.
fn beginning(subject: &Subject<'_>) -> Span {
    let Span { source, start, .. } = &subject.settings.span;
    subject.policy.map_or_else(|| source.span(*start..start + 1), |policy| policy.origin.clone())
}

/// A policy is held to more than a file that was written without pepc.
fn error_in_policy(subject: &Subject<'_>) -> Severity {
    if subject.policy.is_some() { Severity::Error } else { Severity::Warning }
}

/// A key such as `_comment` or `//`, with which people make up for JSON's lack of comments.
fn is_comment(member: &Member) -> bool {
    let is_marked = member.key.starts_with(['_', '/', '#']) || matches!(member.key.as_str(), "$comment" | "comment");
    let is_text = |node: &Node| node.as_str().is_some();
    is_marked && (is_text(&member.node) || member.node.items().first().is_some_and(is_text))
}
