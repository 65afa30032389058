//! The guard on repairs: whether one settings document grants more than another.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::coverage::{Coverage, Item};
use crate::client::Effect;
use crate::client::rules::withholds_allow;
use crate::client::settings::Scope;
use crate::table::Target;

/// The settings that grant something without an allow rule.
const GRANTING: [&str; 5] = [
    "/permissions/defaultMode",
    "/permissions/additionalDirectories",
    "/enableAllProjectMcpServers",
    "/enabledMcpjsonServers",
    "/sandbox",
];

/// Whether the allow rules of `after` may cover a call that those of `before` do not, a new `!` path
/// lifts a restriction, or a setting that grants is new. "Cannot tell" is yes.
pub fn widen(before: &Value, after: &Value, scope: Scope) -> bool {
    let allows =
        |settings| if withholds_allow(settings, scope).is_some() { BTreeSet::new() } else { list(settings, "allow") };
    let (old, new) = (allows(before), allows(after));
    let exceptions_differ = ["allow", "ask", "deny"]
        .into_iter()
        .any(|name| list(before, name).symmetric_difference(&list(after, name)).any(|rule| rule.contains("(!")));
    let added: Vec<&str> = new.difference(&old).copied().collect();
    let is_new = |pointer| before.pointer(pointer).is_none() && after.pointer(pointer).is_some();
    GRANTING.into_iter().any(is_new) || exceptions_differ || !(added.is_empty() || covers(&old, &added, scope))
}

fn list<'a>(settings: &'a Value, name: &str) -> BTreeSet<&'a str> {
    settings["permissions"][name].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn covers(old: &BTreeSet<&str>, added: &[&str], scope: Scope) -> bool {
    // What a `!` path takes back depends on the order of the list, which is not kept here.
    if old.iter().any(|rule| rule.contains("(!")) {
        return false;
    }
    let targets: Vec<Target> = old.iter().chain(added).map(|&rule| Target::Native(rule.into())).collect();
    let item = |target| Item { effect: Effect::Allow, target, except: &[], file: "" };
    let mut coverage = Coverage::new(&targets.iter().map(item).collect::<Vec<_>>(), scope, &[]);
    (old.len()..targets.len()).all(|position| coverage.repeated(position, &|peer| peer < old.len()).is_some())
}
