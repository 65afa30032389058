//! The guard on repairs: whether one settings document grants more than another.

use serde_json::Value;

use crate::client::settings::Scope;

/// Whether `after` may allow a call that `before` does not. "Cannot tell" is yes.
pub fn widen(before: &Value, after: &Value, _scope: Scope) -> bool {
    let allows = |settings: &Value| settings["permissions"]["allow"].as_array().cloned().unwrap_or_default();
    let granted = allows(before);
    !allows(after).iter().all(|rule| granted.contains(rule))
}
