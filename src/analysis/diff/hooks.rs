//! Changes to the `hooks` setting.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Change, Direction, Topic};
use crate::client::events::{self, Candidates, Tier};
use crate::client::settings::hooks::Matcher;
use crate::decide::effective_policy::EffectivePolicy;
use crate::source::secrecy::{hidden_command, hidden_input};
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
    identity: String,
}

/// By event, identity and matcher.
struct Registry<'r>(FxHashMap<(&'r str, &'r str, &'r str), Vec<&'r Registration<'r>>>);

/// A handler that is registered on many events is reported once.
pub fn changes(old: &EffectivePolicy, new: &EffectivePolicy) -> Vec<Change> {
    // Any program can take the arguments of pepc's hook, so only a build is believed.
    let (is_built, local_hook) = (new.table.is_some(), LocalHook::find(&new.settings));
    let (old, new) = (registrations(&old.settings["hooks"]), registrations(&new.settings["hooks"]));
    let (old_registry, new_registry) = (Registry::of(&old), Registry::of(&new));
    let gates_already: FxHashSet<&str> =
        old.iter().filter(|it| it.event == events::BEFORE_CALL).map(|it| &*it.identity).collect();
    let is_pepc = |hook: &Registration<'_>| match LocalHook::of_handler(hook.handler) {
        _ if !is_built => false,
        None => local_hook.is_none() && hook.handler["type"] == "http" && gates_already.contains(&*hook.identity),
        local => local == local_hook,
    };
    let mut found: BTreeMap<(Direction, String, &str), Vec<String>> = BTreeMap::new();
    let mut note = |registration: &Registration<'_>, direction, summary| {
        let Registration { event, matcher, .. } = registration;
        let place = if matcher.is_empty() { (*event).to_owned() } else { format!("{event} ({matcher})") };
        found.entry((direction, registration.program(), summary)).or_default().push(place);
    };
    for before in &old {
        let Some(after) = new_registry.covering(before).max_by_key(|after| after.fails_closed()) else {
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
    for after in new.iter().filter(|after| old_registry.covering(after).next().is_none()) {
        if is_pepc(after) {
            note(after, Direction::Narrow, "is new on");
        } else if events::tier(after.event) == Tier::ToolGate {
            note(after, Direction::Unknown, "is new, and could approve calls as well as stop them, on");
        } else {
            note(after, Direction::Unknown, "is new, and pepc cannot tell what it does with what it sees, on");
        }
    }
    let change = |((direction, program, summary), mut places): ((_, String, &str), Vec<String>)| {
        places.dedup();
        let places =
            if places.len() > MAX_EVENTS_NAMED { format!("{} events", places.len()) } else { places.join(", ") };
        Change::new(
            direction,
            Topic::Setting,
            format!("hook {}", hidden_command(&hidden_input(&program))),
            format!("{summary} {places}"),
        )
    };
    found.into_iter().map(change).collect()
}

pub fn has_http_handler(settings: &Value) -> bool {
    registrations(&settings["hooks"]).iter().any(|hook| hook.handler["type"] == "http")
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

fn identity(handler: &Value) -> String {
    let mut identity = handler.clone();
    if let Some(fields) = identity.as_object_mut() {
        fields.retain(|name, _| !QUALIFIERS.contains(&name.as_str()));
    }
    identity.sort_all_objects();
    identity.to_string()
}

impl<'r> Registry<'r> {
    fn of(registrations: &'r [Registration<'r>]) -> Self {
        let mut registry = Self(FxHashMap::default());
        for hook in registrations {
            registry.0.entry((hook.event, &hook.identity, hook.matcher)).or_default().push(hook);
        }
        registry
    }

    /// Those that run the same handler wherever `hook` does.
    fn covering(&self, hook: &'r Registration<'r>) -> impl Iterator<Item = &'r Registration<'r>> {
        // There the matcher lists the files to watch, and an empty one watches none.
        let watches_files = events::find(hook.event).is_some_and(|event| event.candidates == Candidates::WatchedFiles);
        let broadest = if watches_files || hook.matcher.is_empty() { None } else { Some("") };
        let matchers = broadest.into_iter().chain([hook.matcher]);
        matchers.filter_map(|matcher| self.0.get(&(hook.event, &*hook.identity, matcher))).flatten().copied()
    }
}

impl Registration<'_> {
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
        let named = ["command", "url", "prompt", "tool"].into_iter().find_map(|field| self.handler[field].as_str());
        named.unwrap_or("with no program").into()
    }
}
