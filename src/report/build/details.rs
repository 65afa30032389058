//! `build --verbose`: who enforces each rule of a profile, what that leaves open, and what else it stops.

use std::collections::{BTreeMap, BTreeSet};

use super::gaps::gaps;
use crate::compile::Build;
use crate::lower::native::{self, Excess};
use crate::policy::Policy;
use crate::report::enforcement::{Enforcement, Entry, entries};
use crate::report::sandbox::Label;
use crate::report::style::STRONG;
use crate::report::{sandbox, wrapped};
use crate::source::printable;
use crate::table::Status;

/// `builds` are one profile's.
pub fn details(builds: &[Build]) -> String {
    let Some(Build { policy, .. }) = builds.first() else { return String::new() };
    let platforms: Vec<String> = builds.iter().map(|build| build.policy.platform.to_string()).collect();
    let (profile, hook) = (printable(&policy.profile), describe_hook(policy));
    let mut text = format!("{STRONG}{profile}{STRONG:#} ({hook}) for {}\n", platforms.join(", "));

    let mut rows: BTreeMap<Enforcement, BTreeMap<(bool, &str), Vec<&str>>> = BTreeMap::new();
    for (Build { policy, .. }, platform) in builds.iter().zip(&platforms) {
        for Entry { id, is_named, enforcement } in entries(policy) {
            rows.entry(enforcement).or_default().entry((!is_named, id)).or_default().push(platform);
        }
    }
    for (enforcement, rules) in rows {
        let named = |((_, id), on): ((bool, &str), Vec<&str>)| {
            if on.len() == builds.len() { id.to_owned() } else { format!("{id} ({})", on.join(", ")) }
        };
        text += &row(&enforcement.to_string(), rules.into_iter().map(named));
    }
    let mut said = BTreeSet::new();
    for gap in builds.iter().flat_map(|build| gaps(&build.policy)).map(|gap| gap.to_string()) {
        if said.insert(gap.clone()) {
            text += &row(Label::Open.into(), [gap]);
        }
    }
    for (excess, ids) in excesses(builds) {
        text += &row(Label::Wider.into(), [format!("{}:", describe(excess))]);
        text += &row("", ids);
    }
    for sandbox::Row { label, heading, items } in sandbox::rows(builds) {
        text += &row(label.into(), [heading]);
        if !items.is_empty() {
            text += &row("", items);
        }
    }
    text
}

pub(super) fn describe_hook(policy: &Policy) -> String {
    policy.pep.as_ref().map_or("no hook".into(), |pep| format!("default={}", pep.default))
}

fn row(label: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    wrapped(&format!("  {label:<13}"), items)
}

/// The rules by which the client stops more than the policy does.
fn excesses(builds: &[Build]) -> BTreeMap<Excess, BTreeSet<&str>> {
    let mut excesses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Build { policy, .. } in builds {
        for rule in policy.rules.iter().filter(|rule| rule.status().under(policy.mode()) == Status::Enforced) {
            for target in &rule.targets {
                for excess in native::of_target(rule, target, policy.platform).excess {
                    excesses.entry(excess).or_default().insert(rule.id.as_str());
                }
            }
        }
    }
    excesses
}

fn describe(excess: Excess) -> &'static str {
    match excess {
        Excess::AcrossCommands => "the client lets an inner * run on through a pipe, into another command's words",
        Excess::EditedOperands => "the client also refuses `cp -r` from these paths, and most `sed` on them",
        Excess::ReadOperands => "the client also refuses `ls`, `cd` and `find` on these paths",
        Excess::InsideFolders => "the client also refuses an excepted file inside a folder with a denied name",
    }
}
