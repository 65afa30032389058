//! What a build says of each profile: who enforces each rule, and what that leaves open.

use std::collections::{BTreeMap, BTreeSet};

use super::style::STRONG;
use crate::client::Effect;
use crate::client::events::{EVENTS, Tier};
use crate::compile::Build;
use crate::lower::native::{self, Coverage, Excess};
use crate::lower::{self, Enforcer, Unregistered};
use crate::policy::{Policy, Rule};
use crate::source::printable;
use crate::table::{Status, Target};

const WIDTH: usize = 100;
const LABEL_WIDTH: usize = 15;
/// How many ids a row names, unless all are asked for.
const MAX_NAMED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Row {
    #[strum(to_string = "{0}")]
    By(Enforcer),
    /// Native rules cover some of it.
    #[strum(to_string = "partly hook")]
    Shared,
    /// A `pass`, which leaves calls to the client's own prompts.
    Passed,
    Monitored,
    Waived,
}

/// `builds` are one profile's.
pub fn summary(builds: &[Build], names_all: bool) -> String {
    let Some(Build { policy, .. }) = builds.first() else { return String::new() };
    let platforms: Vec<String> = builds.iter().map(|build| build.policy.platform.to_string()).collect();
    let default = policy.pep.as_ref().map_or("no hook".into(), |pep| format!("default={}", pep.default));
    let mut text =
        format!("{STRONG}{}{STRONG:#} ({default}) for {}\n", printable(&policy.profile), platforms.join(", "));

    let mut rows: BTreeMap<Row, BTreeMap<(bool, &str), Vec<&str>>> = BTreeMap::new();
    for (Build { policy, .. }, platform) in builds.iter().zip(&platforms) {
        let rules = policy.all_rules().map(|rule| (row(policy, rule), !rule.is_named, rule.id.as_str()));
        let redactions = policy.redactions().map(|redaction| {
            let by = if policy.hook().is_some() { Enforcer::Hook } else { Enforcer::Nobody };
            (idle_row(policy, redaction.status()).unwrap_or(Row::By(by)), false, redaction.id.as_str())
        });
        for (row, is_unnamed, id) in rules.chain(redactions) {
            rows.entry(row).or_default().entry((is_unnamed, id)).or_default().push(platform);
        }
    }
    for (row, rules) in rows {
        let named = |((_, id), on): (&(bool, &str), &Vec<&str>)| match on.len() == builds.len() {
            true => printable(id).into_owned(),
            false => format!("{} ({})", printable(id), on.join(", ")),
        };
        // What the client's own rules do not hold is the news, so those rows are never cut.
        let is_routine = matches!(row, Row::By(Enforcer::Both | Enforcer::Client) | Row::Passed);
        let limit = if names_all || (!is_routine && rules.len() <= MAX_NAMED * 4) { usize::MAX } else { MAX_NAMED };
        text += &wrapped(&row.to_string(), &first(rules.iter().map(named).collect(), limit));
    }
    for gap in gaps(policy).into_iter().chain(redaction_gaps(policy)) {
        text += &wrapped("open", &[gap]);
    }
    for (excess, ids) in excesses(policy) {
        let ids = ids.into_iter().map(|id| printable(id).into_owned()).collect();
        text += &wrapped("wider", &[format!("{}:", describe(excess))]);
        text += &wrapped("", &first(ids, if names_all { usize::MAX } else { MAX_NAMED }));
    }
    for super::sandbox::Row { label, heading, items } in super::sandbox::rows(builds) {
        text += &wrapped(label, &[heading]);
        if !items.is_empty() {
            text += &wrapped("", &first(items, if names_all { usize::MAX } else { MAX_NAMED * 4 }));
        }
    }
    text
}

/// The rules by which the client stops more than the policy does.
fn excesses(policy: &Policy) -> BTreeMap<Excess, BTreeSet<&str>> {
    let mut excesses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for rule in policy.rules.iter().filter(|rule| rule.status().under(policy.mode()) == Status::Enforced) {
        for excess in rule.targets.iter().flat_map(|target| native::of_target(rule, target, policy.platform).excess) {
            excesses.entry(excess).or_default().insert(rule.id.as_str());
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

/// The ways by which text reaches the model without passing a `redact`, as measured on 2.1.358.
fn redaction_gaps(policy: &Policy) -> Vec<String> {
    let is_enforced = |status: Status| status.under(policy.mode()) == Status::Enforced;
    let Some(pep) = policy.hook() else { return Vec::new() };
    if !policy.redactions().any(|redaction| is_enforced(redaction.status())) {
        return Vec::new();
    }
    let settings = policy.settings.to_json();
    let denies = native::list(policy, Effect::Deny);
    let mut routes = Vec::new();
    if settings["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] != "1" {
        routes.push("an @file mention; deny `read` on files that hold secrets");
        routes.push(match pep.url {
            Some(_) => "the client's note that a file changed on disk; that needs a local hook",
            None => "the client's note on a file that gains a secret, or changes in the step that edits it",
        });
    }
    if settings["disableSkillShellExecution"] != true {
        routes.push("a skill's inline command; set disableSkillShellExecution");
    }
    if !denies.iter().any(|rule| rule == "Monitor") {
        routes.push("Monitor's output; deny `tool \"Monitor\"`");
    }
    routes.iter().map(|route| format!("redaction misses {route}")).collect()
}

fn row(policy: &Policy, rule: &Rule) -> Row {
    idle_row(policy, rule.status()).unwrap_or_else(|| match lower::enforcer(policy, rule) {
        Enforcer::Both if native::coverage(rule, policy.platform) == Coverage::Part => Row::Shared,
        Enforcer::Hook if rule.effect == Effect::Pass => Row::Passed,
        enforcer => Row::By(enforcer),
    })
}

fn idle_row(policy: &Policy, status: Status) -> Option<Row> {
    match status.under(policy.mode()) {
        Status::Enforced => None,
        Status::Monitored => Some(Row::Monitored),
        Status::Suspended { .. } | Status::Waived => Some(Row::Waived),
    }
}

/// What never reaches the hook, and no native rule stops.
fn gaps(policy: &Policy) -> Vec<String> {
    if policy.is_monitored() {
        return Vec::new();
    }
    let mut gaps = Vec::new();

    for rule in policy.rules.iter().filter(|rule| rule.effect.restricts() && rule.status().is_ever_enforced()) {
        // The client attaches a mentioned file without a prompt, whatever its ask rules say (2.1.358).
        let is_open = |target: &&Target| {
            matches!(target, Target::Read(_))
                && (rule.effect == Effect::Ask
                    || rule.status() != Status::Enforced
                    || native::of_target(rule, target, policy.platform).coverage != Coverage::Whole)
        };
        let open: Vec<String> =
            rule.targets.iter().map(|target| &target.value).filter(is_open).map(Target::to_string).collect();
        if !open.is_empty() {
            let (id, open) = (printable(&rule.id), open.join(", "));
            let cause = match rule.effect {
                Effect::Ask => "is read with no prompt, and only a deny would stop one of",
                _ => "skips the hook, and no native rule covers all of",
            };
            gaps.push(format!("{id}: an @file mention {cause} {}", printable(&open)));
        }
    }
    for event in EVENTS.iter().filter(|event| event.tier == Tier::ToolGate && policy.hook().is_some()) {
        if let Some(Unregistered::Since(version)) = lower::unregistered(policy, event) {
            gaps.push(format!("{} is not hooked until requiredMinimumVersion is {version} or later", event.name));
        }
    }
    gaps
}

fn first(mut ids: Vec<String>, limit: usize) -> Vec<String> {
    if ids.len() > limit {
        let more = ids.split_off(limit).len();
        ids.push(format!("and {more} more (--verbose)"));
    }
    ids
}

fn wrapped(label: &str, items: &[String]) -> String {
    let mut text = format!("  {label:<width$}", width = LABEL_WIDTH - 2);
    let mut column = LABEL_WIDTH;
    for (index, item) in items.iter().enumerate() {
        let length = item.chars().count() + 2;
        if index > 0 && column + length > WIDTH {
            text += &format!(",\n{:LABEL_WIDTH$}", "");
            column = LABEL_WIDTH;
        } else if index > 0 {
            text += ", ";
        }
        text += item;
        column += length;
    }
    text + "\n"
}
