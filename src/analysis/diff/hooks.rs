//! Changes to the `hooks` setting.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Change, Direction, Topic};
use crate::client::events::{self, Tier};
use crate::client::settings::hooks::Matcher;
use crate::table::LocalHook;

/// They do not change what a handler is.
const QUALIFIERS: [&str; 3] = ["timeout", "onFailure", "statusMessage"];
const MAX_EVENTS_NAMED: usize = 4;

/// One handler on one event, for one alternative of its matcher.
struct Registration<'a> {
    event: &'a str,
    /// Empty for every tool.
    matcher: &'a str,
    handler: &'a Value,
    /// The same for a handler on any event.
    identity: Value,
}

/// A handler that is registered on many events is reported once. `own_hook` is that of the new side's build.
pub fn changes(old: &Value, new: &Value, own_hook: Option<&LocalHook>) -> Vec<Change> {
    let (old, new) = (registrations(old), registrations(new));
    let mut found: BTreeMap<(Direction, String, &str), Vec<String>> = BTreeMap::new();
    let mut note = |registration: &Registration<'_>, direction, summary| {
        let Registration { event, matcher, .. } = registration;
        let place = if matcher.is_empty() { (*event).to_owned() } else { format!("{event} ({matcher})") };
        found.entry((direction, registration.program(), summary)).or_default().push(place);
    };
    for before in &old {
        let Some(after) = new.iter().filter(|after| after.covers(before)).max_by_key(|after| after.fails_closed())
        else {
            note(before, Direction::Widen, "is dropped from");
            continue;
        };
        match (before.fails_closed(), after.fails_closed()) {
            (true, false) => note(before, Direction::Widen, "now lets the action go ahead when it fails, on"),
            (false, true) => note(before, Direction::Narrow, "now stops the action when it fails, on"),
            (false, false) if after.timeout() < before.timeout() => {
                note(before, Direction::Widen, "is given up on sooner, and then skipped, on");
            }
            _ if after.timeout() != before.timeout() => note(before, Direction::Neutral, "has another timeout on"),
            _ => {}
        }
    }
    for after in new.iter().filter(|after| !old.iter().any(|before| before.covers(after))) {
        // pepc's own hook never approves anything. Any program can take its arguments, so only a build is believed.
        let is_pepc = own_hook.is_some() && LocalHook::of_handler(after.handler).as_ref() == own_hook;
        if events::tier(after.event) == Tier::ToolGate && !is_pepc {
            note(after, Direction::Unknown, "is new, and could approve calls as well as stop them, on");
        } else {
            note(after, Direction::Narrow, "is new on");
        }
    }
    let change = |((direction, program, summary), mut places): ((_, String, &str), Vec<String>)| {
        places.dedup();
        let places =
            if places.len() > MAX_EVENTS_NAMED { format!("{} events", places.len()) } else { places.join(", ") };
        Change::new(direction, Topic::Setting, format!("hook {program}"), format!("{summary} {places}"))
    };
    found.into_iter().map(change).collect()
}

fn registrations(hooks: &Value) -> Vec<Registration<'_>> {
    let mut found = Vec::new();
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let text = group["matcher"].as_str().unwrap_or_default();
            let alternatives = match Matcher::parse(text) {
                Matcher::Everything => vec![""],
                Matcher::Names(names) => names,
                Matcher::Regex(_) | Matcher::Malformed | Matcher::Undecided => vec![text],
            };
            for matcher in alternatives {
                let handlers = group["hooks"].as_array().into_iter().flatten();
                found.extend(handlers.map(|handler| Registration {
                    event,
                    matcher,
                    handler,
                    identity: identity(handler),
                }));
            }
        }
    }
    found
}

fn identity(handler: &Value) -> Value {
    let mut identity = handler.clone();
    if let Some(fields) = identity.as_object_mut() {
        fields.retain(|name, _| !QUALIFIERS.contains(&name.as_str()));
    }
    identity
}

impl Registration<'_> {
    fn covers(&self, other: &Self) -> bool {
        self.event == other.event
            && self.identity == other.identity
            && (self.matcher.is_empty() || self.matcher == other.matcher)
    }

    fn fails_closed(&self) -> bool {
        self.handler["onFailure"] == "block"
    }

    /// The client's own default is ten minutes.
    fn timeout(&self) -> u64 {
        self.handler["timeout"].as_f64().map_or(600_000, |seconds| (seconds * 1000.0) as u64)
    }

    fn program(&self) -> String {
        if let Some(hook) = LocalHook::of_handler(self.handler) {
            let name = hook.binary.rsplit(['/', '\\']).next().unwrap_or_default();
            return name.trim_end_matches(".exe").into();
        }
        let named = ["command", "url", "prompt"].into_iter().find_map(|field| self.handler[field].as_str());
        named.map_or_else(|| self.identity.to_string(), str::to_owned)
    }
}
