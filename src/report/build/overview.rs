//! What every build says: which profiles changed, and what they leave open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::details::describe_hook;
use super::gaps::{Gap, gaps};
use crate::compile::Build;
use crate::lower::Enforcer;
use crate::report::enforcement::{Enforcement, entries};
use crate::report::style::{FAINT, STRONG};
use crate::report::{counted, sandbox, wrapped};
use crate::source::printable;

/// How many rules are named under one heading.
const MAX_NAMED: usize = 12;

/// What a build does to one profile's files.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    New,
    Changed,
    Unchanged,
    Removed,
}

/// Something that a profile leaves open. Those with one heading are listed together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Opening {
    heading: String,
    /// A rule or a route. `None` where the heading says it all.
    item: Option<String>,
}

/// `profiles` has each profile's builds, and `outcomes` also the profiles that are gone.
pub fn overview(profiles: &[Vec<Build>], outcomes: &BTreeMap<String, Outcome>) -> String {
    let by_name: BTreeMap<&str, &[Build]> =
        profiles.iter().filter_map(|builds| Some((builds.first()?.policy.profile.as_str(), &builds[..]))).collect();
    let width = outcomes.keys().map(|name| printable(name).chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for (name, outcome) in outcomes {
        let contents = by_name.get(name.as_str()).map(|builds| contents(builds)).unwrap_or_default();
        text += format!("{STRONG}{:width$}{STRONG:#}  {outcome:9}  {contents}", printable(name)).trim_end();
        text.push('\n');
    }
    text + &left_open(&by_name)
}

/// "84 rules, default=client".
fn contents(builds: &[Build]) -> String {
    let mut ids = BTreeSet::new();
    for Build { policy, .. } in builds {
        ids.extend(policy.all_rules().map(|rule| &rule.id));
        ids.extend(policy.redactions().map(|redaction| &redaction.id));
    }
    let hook = builds.first().map(|build| describe_hook(&build.policy)).unwrap_or_default();
    format!("{}, {hook}", counted(ids.len(), "rule"))
}

/// Each opening once, however many profiles have it.
fn left_open(profiles: &BTreeMap<&str, &[Build]>) -> String {
    let mut profiles_of: BTreeMap<Opening, Vec<&str>> = BTreeMap::new();
    for (name, builds) in profiles {
        for opening in openings(builds) {
            profiles_of.entry(opening).or_default().push(name);
        }
    }
    if profiles_of.is_empty() {
        return String::new();
    }
    // What the most profiles share comes first.
    let mut sections: BTreeMap<_, BTreeMap<String, Vec<String>>> = BTreeMap::new();
    for (Opening { heading, item }, names) in profiles_of {
        sections.entry((Reverse(names.len()), names)).or_default().entry(heading).or_default().extend(item);
    }

    let mut text = String::new();
    for ((_, names), headings) in sections {
        let only = if names.len() < profiles.len() { format!(" in {}", names.join(", ")) } else { String::new() };
        text += &format!("\n{STRONG}Left open{}{STRONG:#}\n", printable(&only));
        text.extend(headings.into_iter().map(|(heading, items)| listing(&heading, items)));
    }
    text + &format!("\n{FAINT}`pepc build --verbose` explains these, and says who enforces each rule.{FAINT:#}")
}

fn listing(heading: &str, mut items: Vec<String>) -> String {
    let heading = printable(heading.trim_end_matches(':'));
    if items.is_empty() {
        return format!("  {heading}\n");
    }
    if items.len() > MAX_NAMED {
        let more = items.split_off(MAX_NAMED).len();
        items.push(format!("and {more} more"));
    }
    format!("  {heading}:\n{}", wrapped("      ", items))
}

fn openings(builds: &[Build]) -> BTreeSet<Opening> {
    let mut openings = BTreeSet::new();
    let mut add = |heading: &str, item: Option<&str>| {
        openings.insert(Opening { heading: heading.into(), item: item.map(String::from) });
    };
    for Build { policy, .. } in builds {
        for entry in entries(policy) {
            match entry.enforcement {
                Enforcement::Monitored => add("these rules are only logged", Some(entry.id)),
                Enforcement::Waived => add("these rules are waived", Some(entry.id)),
                Enforcement::By(Enforcer::Nobody) => add("nothing enforces these rules", Some(entry.id)),
                Enforcement::By(_) | Enforcement::Shared | Enforcement::Passed => {}
            }
        }
        for gap in gaps(policy) {
            match gap {
                Gap::Mention { rule, stops_prompts: true, .. } => {
                    add("an @file mention outside a prompt can read some files of these rules", Some(&rule.id))
                }
                Gap::Mention { rule, .. } => add("an @file mention can read some files of these rules", Some(&rule.id)),
                Gap::Unredacted(route) => add("redaction does not see", Some(route.name())),
                Gap::Unhooked { .. } => add(&gap.to_string(), None),
            }
        }
    }
    for row in sandbox::rows(builds).iter().filter(|row| row.label == sandbox::Label::Open) {
        add(&row.heading, None);
        row.items.iter().for_each(|item| add(&row.heading, Some(item)));
    }
    openings
}
