//! A model of how the client matches its own permission rules, quirks included.
//!
//! [`Rule`] reads one rule, and [`RuleSet`] judges calls by a file's three lists. `docs/client-rules.md` gives
//! the same behaviour in words.

mod command;
mod command_forms;
mod domain;
mod files;
mod line;
mod links;
mod list;
mod outline;
mod path;
pub mod powershell;
mod predict;
mod programs;
mod rule;
mod simple_command;
pub mod spell;
mod wildcard;
mod wrappers;

pub use command::{CommandPattern, Operator};
pub use domain::DomainPattern;
pub use files::{PROTECTED_FILES, PROTECTED_FOLDERS};
pub use list::Entry;
use list::List;
pub use outline::Outline;
pub use path::{Access, Anchor, PathPattern, Segment, Token, from_windows};
pub use programs::NEVER_ALLOWED;
pub use rule::{Dead, Form, Invalid, Parameter, RULE_ONLY_TOOLS, Rule, Spelling, is_negation};
pub use wildcard::Piece;
pub use wrappers::{LAUNCHERS, Launcher, SAFE_WRAPPERS, ignored_by_allow};

use std::sync::OnceLock;

use super::settings::Scope;
use super::{CallContext, Effect, ToolCall, Verdict};

/// The `permissions` lists of one settings document.
pub struct RuleSet {
    deny: List,
    ask: List,
    allow: List,
    /// The PowerShell rules of those three, in the form in which they are compared.
    powershell: OnceLock<[List; 3]>,
    scope: Scope,
}

/// What the client's rules alone make of a call.
pub struct Prediction {
    pub verdict: Verdict,
    /// The deciding rule, as written.
    pub rule: Option<(Effect, String)>,
}

impl RuleSet {
    /// Leaves out what the client would: invalid rules, and an allow list that it withholds.
    pub fn from_settings(settings: &serde_json::Value, scope: Scope) -> Self {
        let withheld = withholds_allow(settings, scope).is_some();
        let effects = Effect::NATIVE.into_iter().filter(|effect| effect.restricts() || !withheld);
        Self::from_entries(effects.flat_map(|effect| valid_entries(settings, effect)), scope)
    }

    pub fn from_entries(entries: impl IntoIterator<Item = Entry>, scope: Scope) -> Self {
        let (deny, rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.rule.effect == Effect::Deny);
        let (ask, allow): (Vec<_>, Vec<_>) = rest.into_iter().partition(|entry| entry.rule.effect == Effect::Ask);
        Self { deny: List::new(deny), ask: List::new(ask), allow: List::new(allow), powershell: OnceLock::new(), scope }
    }

    pub fn predict(&self, call: &ToolCall, context: &CallContext<'_>) -> Prediction {
        let entry = self.deciding(call, context);
        Prediction {
            verdict: entry.map_or(Verdict::Default, |entry| entry.rule.effect.verdict()),
            rule: entry.map(|entry| (entry.rule.effect, entry.text.clone())),
        }
    }

    /// The rules in force: denies, asks and then allows, each in written order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.lists().flat_map(|list| &list.entries)
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    fn lists(&self) -> impl Iterator<Item = &List> {
        [&self.deny, &self.ask, &self.allow].into_iter()
    }
}

/// The managed `deny` or `ask` list of which the client can read nothing, and so drops the file's `allow` too.
pub fn withholds_allow(settings: &serde_json::Value, scope: Scope) -> Option<Effect> {
    let is_unreadable = |&effect: &Effect| {
        let list =
            list_of(settings, effect).filter(|list| !list.is_null() && list.as_array().is_none_or(|it| !it.is_empty()));
        list.is_some() && valid_entries(settings, effect).next().is_none()
    };
    if scope == Scope::Managed { [Effect::Deny, Effect::Ask].into_iter().find(is_unreadable) } else { None }
}

fn list_of(settings: &serde_json::Value, effect: Effect) -> Option<&serde_json::Value> {
    settings.get("permissions")?.get(<&str>::from(effect))
}

fn valid_entries(settings: &serde_json::Value, effect: Effect) -> impl Iterator<Item = Entry> {
    let texts =
        list_of(settings, effect).and_then(|list| list.as_array()).into_iter().flatten().filter_map(|it| it.as_str());
    texts.filter_map(move |text| Some(Entry::new(text, Rule::parse(text, effect).ok()?)))
}
