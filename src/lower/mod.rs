//! From a policy to what is delivered.

mod files;
pub mod mdm;
pub mod native;
mod registration;
pub mod sandbox;
mod table;

use serde_json::{Map, Value};

pub use files::{MANIFEST, Manifest, checksum, managed_files};
pub use registration::{Unregistered, unregistered};
pub use table::digest;

use crate::client::Effect;
use crate::policy::{Policy, Rule};
use crate::table::{LocalHook, Status, Table};
use native::Coverage;

/// Who stands behind a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Enforcer {
    #[strum(to_string = "client+hook")]
    Both,
    #[strum(to_string = "client")]
    Client,
    #[strum(to_string = "hook")]
    Hook,
    /// Monitored, waived, or in need of a hook that is not there.
    #[strum(to_string = "nobody")]
    Nobody,
}

/// `managed-settings.json`, and the table if the policy has a hook.
pub fn lower(policy: &Policy, paths: &LocalHook) -> (Value, Option<Table>) {
    let mut settings = policy.settings.to_json();
    let sandbox = sandbox::lower(policy);
    let mut table = table::of(policy, sandbox.as_ref());
    for effect in Effect::NATIVE {
        let rules = native::list(policy, effect);
        if !rules.is_empty() {
            list_at(&mut settings, "permissions", effect.into()).extend(rules.into_iter().map(Value::from));
        }
    }
    if let Some(sandbox) = sandbox {
        sandbox::write(policy, sandbox, &mut settings);
    }
    if let Some(table) = &mut table {
        for (event, group) in registration::groups(policy, table, paths) {
            list_at(&mut settings, "hooks", event).push(group);
        }
        table.digest = digest(&settings, table);
    }
    (settings, table)
}

pub fn settings_text(settings: &Value) -> String {
    format!("{settings:#}\n")
}

pub fn enforcer(policy: &Policy, rule: &Rule) -> Enforcer {
    if rule.status().under(policy.mode()) != Status::Enforced {
        return Enforcer::Nobody;
    }
    let is_on_calls = || !policy.events.iter().flat_map(|block| &block.rules).any(|other| other.id == rule.id);
    let is_lowered = native::coverage(rule, policy.platform) != Coverage::Nothing && is_on_calls();
    match (is_lowered, policy.hook().is_some()) {
        (true, true) if rule.effect.restricts() => Enforcer::Both,
        (true, _) => Enforcer::Client,
        (false, true) => Enforcer::Hook,
        (false, false) => Enforcer::Nobody,
    }
}

/// A value of another type there is a `wrong-type` that the operator chose to ignore; it gives way.
fn list_at<'a>(settings: &'a mut Value, block: &str, key: &str) -> &'a mut Vec<Value> {
    if !settings[block].is_object() {
        settings[block] = Map::new().into();
    }
    if !settings[block][key].is_array() {
        settings[block][key] = Value::Array(Vec::new());
    }
    settings[block][key].as_array_mut().expect("it was just made a list")
}
