//! What `build` and `explain` say of programs: how far each deny holds for them, and what stays open.

use std::collections::{BTreeMap, BTreeSet};

use crate::client::sandbox::{self, LOCKS};
use crate::client::{Effect, Platform};
use crate::compile::Build;
use crate::lower::sandbox::{self as lowering, Limit, Lowered, Reach};
use crate::policy::{Policy, Rule};
use crate::source::printable;
use crate::table::Target;

/// A statement, and what it is about.
pub struct Row {
    pub label: Label,
    pub heading: String,
    pub items: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Label {
    /// Rules that hold wholly.
    Programs,
    #[strum(serialize = "given up")]
    GivenUp,
    /// The sandbox hides more than the rules say.
    Wider,
    /// What programs can still do.
    Open,
    Note,
}

/// The lifts that no setting closes (2.1.358).
const USER_LIFTS: &str = "a user's allowWrite or Edit allow opens to programs any path that no deny covers, \
                          and --add-dir or additionalDirectories can reopen a denied folder";

/// `builds` are one profile's. Empty where it has no `sandbox`.
pub fn rows(builds: &[Build]) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |label, heading: String, items: Vec<String>| {
        if !rows.iter().any(|row: &Row| row.heading == heading) {
            rows.push(Row { label, heading, items });
        }
    };
    let (mut open, mut notes) = (Vec::new(), Vec::new());
    for Build { policy, settings, .. } in builds.iter().filter(|build| build.policy.sandbox.is_some()) {
        let platform = policy.platform;
        let Some(lowered) = lowering::lower(policy) else {
            open.push((format!("programs on {platform}, not at all: {}", why_none(policy)), Vec::new()));
            continue;
        };
        let mut by_reach: BTreeMap<Reach, Vec<String>> = BTreeMap::new();
        for (id, reach) in reaches(&lowered) {
            by_reach.entry(reach).or_default().push(printable(id).into_owned());
        }
        for (reach, ids) in by_reach {
            match reach {
                Reach::Whole => add(Label::Programs, format!("{platform}, {reach}:"), ids),
                _ => open.push((format!("programs on {platform}, {reach}:"), ids)),
            }
        }
        let mut by_limit: BTreeMap<Limit, Vec<(&Rule, &str)>> = BTreeMap::new();
        for outcome in &lowered.outcomes {
            if let Some(limit) = outcome.limit {
                by_limit.entry(limit).or_default().push((outcome.rule, &outcome.pattern));
            }
        }
        for (limit, patterns) in by_limit {
            add(Label::GivenUp, format!("{platform}, {limit}:"), listing(patterns));
        }
        if !lowered.narrowed.is_empty() {
            let patterns = lowered.narrowed.iter().map(|(rule, pattern)| (*rule, pattern.as_str())).collect();
            add(Label::Wider, format!("{platform}, programs do not get all of these exceptions:"), listing(patterns));
        }
        open.extend(gaps(policy, &lowered, &settings["sandbox"]).into_iter().map(|gap| (gap, Vec::new())));
        notes.push("the sandbox matches names in the case written, and git shows what is in its history");
        if platform == Platform::Linux {
            notes.push("on linux, `git add -A` fails on the sandbox's placeholders, unless git ignores them");
        }
    }
    for (heading, items) in open {
        add(Label::Open, heading, items);
    }
    for note in notes {
        add(Label::Note, note.into(), Vec::new());
    }
    rows
}

/// Whether the rule with this id holds for programs. `None` where that does not arise.
pub fn of_rule(policy: &Policy, id: &str) -> Option<String> {
    policy.sandbox.as_ref()?;
    let rule = policy.rules.iter().find(|rule| rule.id == id && rule.effect.restricts())?;
    rule.targets.iter().find(|it| matches!(it.value, Target::Read(_) | Target::Edit(_) | Target::Fetch(_)))?;
    let platform = policy.platform;
    let Some(lowered) = lowering::lower(policy) else {
        return Some(format!("not at all on {platform}: {}", why_none(policy)));
    };
    if rule.effect == Effect::Ask {
        return Some(format!("not at all on {platform}: the sandbox does not ask"));
    }
    let mut text = format!("{} on {platform}", reaches(&lowered).get(id).unwrap_or(&Reach::Nothing));
    let mut by_limit: BTreeMap<Limit, Vec<&str>> = BTreeMap::new();
    for outcome in lowered.outcomes.iter().filter(|outcome| outcome.rule.id == id) {
        if let Some(limit) = outcome.limit {
            by_limit.entry(limit).or_default().push(&outcome.pattern);
        }
    }
    for (limit, mut patterns) in by_limit {
        patterns.dedup();
        text += &format!("; {}: {limit}", patterns.join(" "));
    }
    Some(text)
}

fn reaches<'p>(lowered: &Lowered<'p>) -> BTreeMap<&'p str, Reach> {
    let mut reaches = BTreeMap::new();
    for outcome in &lowered.outcomes {
        let reach = outcome.reach();
        reaches.entry(outcome.rule.id.as_str()).and_modify(|all: &mut Reach| *all = all.beside(reach)).or_insert(reach);
    }
    reaches
}

/// Each pattern once, the first of each rule after the rule's id.
fn listing(patterns: Vec<(&Rule, &str)>) -> Vec<String> {
    let (mut seen, mut last_id, mut items) = (BTreeSet::new(), None, Vec::new());
    for (rule, pattern) in patterns {
        if !seen.insert((&rule.id, pattern)) {
            continue;
        }
        let is_first = last_id.replace(&rule.id) != Some(&rule.id);
        let item = if is_first && rule.is_named { format!("{}: {pattern}", rule.id) } else { pattern.to_owned() };
        items.push(printable(&item).into_owned());
    }
    items
}

fn why_none(policy: &Policy) -> &'static str {
    match policy.platform {
        Platform::Windows => "native Windows has no sandbox, and gets no sandbox settings",
        Platform::Console => "its one document also reaches native Windows, so it gets no sandbox settings",
        Platform::Linux | Platform::Macos => "a monitored profile gets no sandbox settings",
    }
}

fn gaps(policy: &Policy, lowered: &Lowered<'_>, settings: &serde_json::Value) -> Vec<String> {
    let mut gaps = vec![USER_LIFTS.to_owned()];
    let unset = LOCKS.iter().filter(|lock| !lock.is_set(settings));
    gaps.extend(unset.map(|lock| format!("without sandbox.{}={}, {}", lock.name(), lock.value, lock.lift)));
    let excluded = sandbox::texts(&settings["excludedCommands"]);
    gaps.extend(excluded.map(|command| format!("`{}` runs outside the sandbox", printable(command))));
    if policy.platform == Platform::Linux && lowered.may_hide_project_folder() {
        gaps.push("on linux, a folder inside a read-denied one, or one that a read glob matches, drops writes".into());
        if !lowering::is_guarded(policy) {
            gaps.push("with no local hook, `git commit -a` commits the deletion of such a folder's files".into());
        }
    }
    gaps
}
