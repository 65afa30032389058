//! Where each rule of a policy was written.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::client::Effect;
use crate::client::rules::Entry;
use crate::lower::native;
use crate::report::explain::Origin;
use crate::source::{Node, Span};
use crate::table::{self, Status};
use crate::workspace::input::{Authored, LoadedPolicy};

pub struct CreditedPolicy {
    pub loaded: LoadedPolicy,
    /// By the rule's id, or a native rule's text. Gathered when the first is needed.
    credits: OnceCell<FxHashMap<(Effect, String), Credit>>,
}

/// A rule as its author knows it.
#[derive(Clone)]
pub struct Credit {
    pub name: String,
    pub reason: Option<String>,
    span: Option<Span>,
}

impl Credit {
    pub fn origin(&self) -> Option<Origin> {
        self.span.as_ref().map(|span| Origin { file: span.source.name.clone(), line: span.position().0 })
    }
}

impl CreditedPolicy {
    pub fn new(loaded: LoadedPolicy) -> Self {
        Self { loaded, credits: OnceCell::new() }
    }

    pub(super) fn credit_rule(&self, rule: &table::Rule) -> Credit {
        let unplaced = || Credit { name: rule.id.clone(), reason: rule.reason.clone(), span: None };
        self.loaded.kdl().and_then(|_| self.credit(rule.effect, &rule.id)).unwrap_or_else(unplaced)
    }

    /// In a policy, the rule that was lowered to this one.
    pub(super) fn credit_native(&self, entry: &Entry) -> Credit {
        let unplaced = || Credit { name: entry.text.clone(), reason: None, span: None };
        self.credit_in_file(entry).or_else(|| self.credit(entry.rule.effect, &entry.text)).unwrap_or_else(unplaced)
    }

    /// Several of a project's files may have the same rule.
    fn credit_in_file(&self, entry: &Entry) -> Option<Credit> {
        let (Some(file), Authored::Json(Some(settings))) = (&entry.file, &self.loaded.authored) else { return None };
        let list = settings.at(&["permissions", entry.rule.effect.into()])?.items();
        let item = list.iter().find(|item| item.span.source.name == *file && item.as_str() == Some(&entry.text))?;
        Some(Credit { name: entry.text.clone(), reason: None, span: Some(item.span.clone()) })
    }

    fn credit(&self, effect: Effect, key: &str) -> Option<Credit> {
        self.credits.get_or_init(|| self.gather_credits()).get(&(effect, key.to_owned())).cloned()
    }

    fn gather_credits(&self) -> FxHashMap<(Effect, String), Credit> {
        let mut credits = FxHashMap::default();
        match &self.loaded.authored {
            Authored::Kdl(policy, _) => {
                for rule in policy.all_rules() {
                    let credit =
                        Credit { name: rule.id.clone(), reason: rule.reason.clone(), span: Some(rule.span.clone()) };
                    let targets = if rule.status() == Status::Enforced { &rule.targets[..] } else { &[] };
                    for text in targets.iter().flat_map(|target| native::of_target(rule, target, policy.platform).rules)
                    {
                        credits.entry((rule.effect, text)).or_insert_with(|| credit.clone());
                    }
                    credits.insert((rule.effect, rule.id.clone()), credit);
                }
            }
            Authored::Json(Some(settings)) => {
                for effect in Effect::NATIVE {
                    for item in settings.at(&["permissions", effect.into()]).map_or(&[][..], Node::items) {
                        let Some(text) = item.as_str() else { continue };
                        let credit = Credit { name: text.to_owned(), reason: None, span: Some(item.span.clone()) };
                        credits.entry((effect, text.to_owned())).or_insert(credit);
                    }
                }
            }
            Authored::Json(None) => {}
        }
        credits
    }
}
