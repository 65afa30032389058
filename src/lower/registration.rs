//! The hook's entries under `hooks`.

use serde_json::{Value, json};

use crate::client::Version;
use crate::client::events::{EVENTS, Event, Registration};
use crate::decide::event::can_deny;
use crate::policy::{Pep, Policy};
use crate::table::{LocalHook, Table};

/// Well past the hook's own deadline, so that its answer comes first even on a busy machine.
const TIMEOUT_SECONDS: u32 = 10;

/// Why the hook never sees an event.
pub enum Unregistered {
    ReplacesGit,
    NotNamed,
    /// The oldest permitted client does not know it; this is the first that does.
    Since(Version),
    NotOverHttp,
}

pub fn unregistered(policy: &Policy, event: &Event) -> Option<Unregistered> {
    let floor = policy.settings.get("requiredMinimumVersion").and_then(|node| node.as_str()?.parse::<Version>().ok());
    let is_remote = policy.pep.as_ref().is_some_and(|pep| pep.url.is_some());
    match (event.registration, event.since) {
        (Registration::Never, _) => Some(Unregistered::ReplacesGit),
        (Registration::WhenNamed, _) if !policy.events.iter().any(|block| block.event.value == event.name) => {
            Some(Unregistered::NotNamed)
        }
        (_, Some(since)) if floor.is_some_and(|floor| floor < since) => Some(Unregistered::Since(since)),
        _ if is_remote && !event.reaches_http_hooks => Some(Unregistered::NotOverHttp),
        _ => None,
    }
}

/// One matcher group for each event that the hook hears.
pub fn groups(policy: &Policy, table: &Table, paths: &LocalHook) -> Vec<(&'static str, Value)> {
    let Some(pep) = policy.hook() else { return Vec::new() };
    let group = |event: &Event| {
        let mut handler = handler(pep, paths, event.name);
        handler["timeout"] = TIMEOUT_SECONDS.into();
        if can_deny(table, event.name) {
            handler["onFailure"] = "block".into();
        }
        (event.name, json!({ "matcher": "", "hooks": [handler] }))
    };
    EVENTS.iter().filter(|event| unregistered(policy, event).is_none()).map(group).collect()
}

fn handler(pep: &Pep, paths: &LocalHook, event: &str) -> Value {
    let Some(url) = &pep.url else {
        return paths.handler(event);
    };
    let mut handler = json!({ "type": "http", "url": url.value });
    if let Some(variable) = &pep.token_env {
        handler["headers"] = json!({ "Authorization": format!("Bearer ${variable}") });
        handler["allowedEnvVars"] = json!([variable]);
    }
    handler
}
