//! Who enforces each rule, for `build` and `show`.

use crate::client::Effect;
use crate::lower::native::{self, Coverage};
use crate::lower::{self, Enforcer};
use crate::policy::{Policy, Redaction, Rule};
use crate::table::Status;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Enforcement {
    #[strum(to_string = "{0}")]
    By(Enforcer),
    /// Native rules cover some of it.
    #[strum(to_string = "partly hook")]
    Shared,
    /// A `pass`, which leaves calls to the client's own prompts.
    Passed,
    Monitored,
    Waived,
}

impl Enforcement {
    pub fn of_rule(policy: &Policy, rule: &Rule) -> Self {
        Self::if_idle(policy, rule.status()).unwrap_or_else(|| match lower::enforcer(policy, rule) {
            Enforcer::Both if native::coverage(rule, policy.platform) == Coverage::Part => Self::Shared,
            Enforcer::Hook if rule.effect == Effect::Pass => Self::Passed,
            enforcer => Self::By(enforcer),
        })
    }

    pub fn of_redaction(policy: &Policy, redaction: &Redaction) -> Self {
        let enforcer = if policy.hook().is_some() { Enforcer::Hook } else { Enforcer::Nobody };
        Self::if_idle(policy, redaction.status()).unwrap_or(Self::By(enforcer))
    }

    fn if_idle(policy: &Policy, status: Status) -> Option<Self> {
        match status.under(policy.mode()) {
            Status::Enforced => None,
            Status::Monitored => Some(Self::Monitored),
            Status::Suspended { .. } | Status::Waived => Some(Self::Waived),
        }
    }
}

/// A rule or a redaction.
pub struct Entry<'p> {
    pub id: &'p str,
    pub is_named: bool,
    pub enforcement: Enforcement,
}

pub fn entries(policy: &Policy) -> impl Iterator<Item = Entry<'_>> {
    let rules = policy.all_rules().map(|rule| Entry {
        id: &rule.id,
        is_named: rule.is_named,
        enforcement: Enforcement::of_rule(policy, rule),
    });
    let redactions = policy.redactions().map(|redaction| Entry {
        id: &redaction.id,
        is_named: true,
        enforcement: Enforcement::of_redaction(policy, redaction),
    });
    rules.chain(redactions)
}
