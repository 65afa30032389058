//! Symlinks in a rule's own path.

use super::files::absolute;
use super::{Anchor, Entry, Form, PathPattern, RuleSet, Segment, Spelling, Token, from_windows};
use crate::client::CallContext;
use crate::client::settings::Scope;

impl RuleSet {
    /// These rules on one machine. The client resolves the links before the first wildcard of an anchored deny
    /// or ask, so `Read(~/.aws/**)` also covers the folder that `~/.aws` links to. It does not for an allow.
    pub fn with_links_resolved(&self, context: &CallContext<'_>) -> Self {
        let restrictions = self.entries().filter(|entry| entry.rule.effect.restricts());
        let resolved = restrictions.filter_map(|entry| at_far_end(entry, self.scope, context));
        Self::from_entries(self.entries().cloned().chain(resolved), self.scope)
    }
}

fn at_far_end(entry: &Entry, scope: Scope, context: &CallContext<'_>) -> Option<Entry> {
    let Form::Path(access, pattern) = &entry.rule.form else { return None };
    let anchor = match (pattern.anchor, scope) {
        (Anchor::Root, _) => "/",
        (Anchor::Home, _) => "~",
        (Anchor::Settings, Scope::User) => "~/.claude",
        (Anchor::Settings, Scope::Managed | Scope::Project) => context.project?,
        (Anchor::Cwd, _) => return None,
    };
    // The pattern has lost its letter case, which the disk may need.
    let content = from_windows(Spelling::of(&entry.text).ok()?.content?);
    let names = content.split('/').skip(1).filter(|name| !name.is_empty());
    let fixed: Vec<&str> = names.take_while(|name| !name.contains(['*', '?', '[', '\\'])).collect();
    let far_end = (context.resolve_link)(&absolute(&fixed.join("/"), &absolute(anchor, "/", context), context))?;
    let far_end = absolute(&far_end, "/", context).to_lowercase();
    let start = far_end.split('/').skip(1).map(|name| Segment::Name(name.chars().map(Token::Char).collect()));
    let segments = start.chain(pattern.segments.iter().skip(fixed.len()).cloned()).collect();
    let mut resolved = entry.clone();
    resolved.rule.form = Form::Path(*access, PathPattern { anchor: Anchor::Root, segments, ..pattern.clone() });
    Some(resolved)
}
