//! What can be written where, for an editor to offer.

use strum::VariantNames;

use super::controls::{Destination, Protocol};
use super::parser::{Form, PLATFORM};
use super::{STATEMENTS, conditions, events, rules, sandbox, tests};
use crate::policy::Network;
use crate::table::{Fallback, Mode, Unsure};

/// The properties that take `#true` or `#false`.
pub const FLAGS: [&str; 4] = ["final", "extend", "content", "powershell"];

const EFFECTS: &[&str] = &["deny", "ask", "allow", "pass"];

pub struct Keyword {
    pub name: &'static str,
    /// An example, if there is one of this very keyword.
    pub usage: Option<&'static str>,
    pub properties: &'static [&'static str],
}

/// What can stand in the block at `path`, which names the nodes around it but for `platform` blocks.
/// The keys under `settings` are the client's, and not here.
pub fn keywords(path: &[&str]) -> Vec<Keyword> {
    let is_in_test = path.first() == Some(&"test");
    let groups = match path {
        [] => {
            let statements = STATEMENTS.iter().flat_map(|(name, form, _)| named(&[name], form)).collect();
            vec![named(EFFECTS, &rules::RULE), statements, named(&["platform"], &PLATFORM)]
        }
        ["settings", ..] => Vec::new(),
        ["sandbox"] => vec![named(sandbox::LISTS, &sandbox::LIST)],
        ["on"] => vec![
            named(&["deny", "allow"], &rules::RULE),
            named(&["context"], &events::CONTEXT),
            named(&["redact"], &events::REDACT),
        ],
        ["waive"] => vec![named(&["when"], &conditions::BLOCK)],
        ["waive", "when"] => vec![named(&["user"], &conditions::LINE)],
        ["test"] => {
            vec![named(EFFECTS, &tests::CALLS), named(&["on"], &events::ON), named(&["given"], &conditions::GIVEN)]
        }
        ["test", "on"] => vec![named(EFFECTS, &tests::CALLS)],
        ["test", "on", _] => vec![named(&["field"], &tests::FIELD)],
        [.., "program"] => vec![named(tests::DEEDS, &rules::TARGET)],
        [.., "run"] if takes_conditions(path) => vec![named(&["with"], &rules::WITH)],
        [.., "when" | "unless" | "given"] => {
            let fact = |fact| Some(named(&[fact], conditions::form_of(fact, is_in_test)?));
            conditions::FACTS.iter().copied().filter_map(fact).collect()
        }
        [.., "except"] => targets(path),
        [.., effect] if EFFECTS.contains(effect) => {
            let mut groups = targets(path);
            if is_in_test {
                groups.push(named(&["program"], &tests::PROGRAM));
            }
            if takes_conditions(path) {
                groups.push(named(&["except"], &rules::EXCEPT));
            }
            if takes_conditions(path) && !is_in_test {
                groups.push(named(&["when", "unless"], &conditions::BLOCK));
            }
            groups
        }
        _ => Vec::new(),
    };
    groups.into_iter().flatten().collect()
}

/// The words that a property takes, if it takes only some.
pub fn choices(property: &str) -> &'static [&'static str] {
    match property {
        "default" => Fallback::VARIANTS,
        "unsure" => Unsure::VARIANTS,
        "mode" => Mode::VARIANTS,
        "network" => Network::VARIANTS,
        "protocol" => Protocol::VARIANTS,
        "to" => Destination::VARIANTS,
        _ => &[],
    }
}

/// A grant is a native rule, which has none.
fn takes_conditions(path: &[&str]) -> bool {
    path.iter().any(|name| matches!(*name, "deny" | "ask" | "test"))
}

fn targets(path: &[&str]) -> Vec<Vec<Keyword>> {
    let mut groups = vec![
        named(&["run"], &rules::RUN),
        named(&["read", "edit", "fetch", "tool", "native"], &rules::TARGET),
        named(&["mcp"], &rules::MCP),
    ];
    if takes_conditions(path) {
        groups.push(named(&["remove"], &rules::TARGET));
    }
    if path.first() == Some(&"on") {
        groups.push(named(&["field"], &rules::FIELD));
    }
    groups
}

fn named(names: &[&'static str], form: &Form) -> Vec<Keyword> {
    let keyword = |&name: &&'static str| Keyword {
        name,
        usage: if form.usage.starts_with(name) { Some(form.usage) } else { None },
        properties: form.properties,
    };
    names.iter().map(keyword).collect()
}
