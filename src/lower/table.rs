//! The policy as a decision table.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::files::checksum;
use super::sandbox::{self, Lowered};
use crate::policy::{self, Pep, Policy};
use crate::source::Spanned;
use crate::table::{EventPolicy, FORMAT_VERSION, Mode, Redaction, Rule, Screens, Shadow, Table, Target, Waiver};

/// Without its digest, which also covers the settings.
pub fn of(policy: &Policy, sandbox: Option<&Lowered<'_>>) -> Option<Table> {
    Some(with_pep(policy, policy.hook()?, sandbox))
}

/// It is judged as if it were enforced.
fn shadow(of: &Policy) -> Option<Shadow> {
    let policy = of.shadow.as_ref()?;
    let own = with_pep(policy, policy.pep.as_ref()?, sandbox::lower(policy).as_ref());
    let mut table = Table { platform: of.platform, mode: Mode::Enforce, audit: None, ..own };
    table.digest = digest(&Value::Null, &table);
    RawValue::from_string(table.to_json()).ok().map(Shadow)
}

fn with_pep(policy: &Policy, pep: &Pep, sandbox: Option<&Lowered<'_>>) -> Table {
    let guards = sandbox.map(|lowered| sandbox::guards(policy, lowered)).unwrap_or_default();
    let mut events: BTreeMap<&str, EventPolicy> = BTreeMap::new();
    for block in &policy.events {
        let empty = || EventPolicy {
            event: block.event.value.clone(),
            rules: Vec::new(),
            context: Vec::new(),
            redactions: Vec::new(),
        };
        let entry = events.entry(&block.event).or_insert_with(empty);
        entry.rules.extend(block.rules.iter().map(rule));
        entry.context.extend(block.context.iter().map(|text| text.value.clone()));
        entry.redactions.extend(block.redactions.iter().map(redaction));
    }
    Table {
        version: FORMAT_VERSION,
        digest: String::new(),
        profile: policy.profile.clone(),
        platform: policy.platform,
        default: pep.default,
        unsure: pep.unsure,
        mode: pep.mode,
        contact: pep.contact.clone(),
        audit: policy.audit.as_ref().map(|audit| audit.value.clone()),
        wrappers: policy.wrappers.iter().map(|prefix| prefix.value.clone()).collect(),
        rules: policy.rules.iter().map(rule).chain(guards).collect(),
        events: events.into_values().collect(),
        shadow: shadow(policy),
        screens: Screens::default(),
    }
}

/// Ties a table to the settings that were built with it. The table's own `digest` plays no part.
pub fn digest(settings: &Value, table: &Table) -> String {
    let unsigned = Table { digest: String::new(), ..table.clone() };
    // A checkout may give the shadow's text other line ends.
    let text = serde_json::to_string(&(settings, unsigned)).expect("pepc's own types have only text keys");
    checksum(text.replace('\r', "").as_bytes())
}

fn rule(rule: &policy::Rule) -> Rule {
    let plain = |targets: &[Spanned<Target>]| targets.iter().map(|target| target.value.clone()).collect();
    Rule {
        id: rule.id.clone(),
        effect: rule.effect,
        reason: rule.reason.clone(),
        mode: rule.mode,
        waiver: rule.waiver.as_ref().map(waiver),
        targets: plain(&rule.targets),
        except: plain(&rule.except),
        conditions: rule.conditions(),
    }
}

fn redaction(redaction: &policy::Redaction) -> Redaction {
    Redaction {
        id: redaction.id.clone(),
        regex: redaction.regex.value.clone(),
        mode: redaction.mode,
        waiver: redaction.waiver.as_ref().map(waiver),
    }
}

fn waiver(waiver: &policy::Waiver) -> Waiver {
    Waiver {
        reason: waiver.reason.clone(),
        until: waiver.until.as_ref().map(|until| until.value),
        only: waiver.only.clone(),
    }
}
