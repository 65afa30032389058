//! Changes to what guards a policy against later edits: `final`, `require`, the levels of lints, and `ignore`.

use std::collections::BTreeSet;
use std::sync::Arc;

use strum::VariantArray;

use super::{Change, Direction, Topic, compare};
use crate::decide::effective_policy::EffectivePolicy;
use crate::lower;
use crate::policy::{self, Ignore, Policy, Rule};
use crate::source::{Code, Node, Severity};
use crate::table::{Fallback, LocalHook, Mode};

#[derive(Clone, Copy)]
pub struct Guarded<'a> {
    pub policy: &'a Policy,
    /// A lint's level; `None` where it is off.
    pub level: &'a dyn Fn(Code) -> Option<Severity>,
    /// The parts that every profile must use.
    pub required: &'a [String],
}

/// `known` are the other changes between the two, which are not said again.
pub fn changes(old: Guarded<'_>, new: Guarded<'_>, known: &[Change]) -> Vec<Change> {
    let mut changes = final_rules(old.policy, new.policy);
    for (from, to, direction, summary) in [
        (old.policy, new.policy, Direction::Widen, "is no longer final, so a profile can change it"),
        (new.policy, old.policy, Direction::Narrow, "is now final"),
    ] {
        let lost = from.final_values.iter().map(|path| &path.value).filter(|path| !is_final_in(to, path));
        changes.extend(lost.map(|path| Change::new(direction, Topic::Guard, path, summary)));
    }
    changes.retain(|change| !known.iter().any(|it| (&it.subject, it.direction) == (&change.subject, change.direction)));

    for &code in Code::VARIANTS {
        let (from, to) = ((old.level)(code), (new.level)(code));
        if from != to {
            let name = |level: Option<Severity>| level.map_or("off".into(), |level| level.to_string());
            let change =
                Change::new(Direction::between(to, from), Topic::Guard, format!("lint {code}"), "has another level");
            changes.push(change.values(name(from), name(to)));
        }
    }
    for (from, to, direction, verb) in [(old, new, Direction::Widen, "no longer"), (new, old, Direction::Narrow, "now")]
    {
        let summary = format!("is {verb} required of every profile");
        let lost = from.required.iter().filter(|part| !to.required.contains(part));
        changes.extend(lost.map(|part| Change::new(direction, Topic::Guard, part, &summary)));
    }
    let (before, after) = (accepted(old.policy), accepted(new.policy));
    for (from, to, direction, verb) in
        [(&after, &before, Direction::Widen, "now"), (&before, &after, Direction::Narrow, "no longer")]
    {
        for (code, node, _) in from.difference(to).filter(|(code, ..)| !to.contains(&(*code, None, 0))) {
            let place = node.as_ref().map_or("in the whole profile".into(), |node| format!("on {node}"));
            changes.push(Change::new(
                direction,
                Topic::Guard,
                format!("lint {code}"),
                format!("is {verb} ignored {place}"),
            ));
        }
    }
    changes
}

/// Whether the setting at `path`, or a block around it, is final.
fn is_final_in(policy: &Policy, path: &str) -> bool {
    let mut blocks = path.match_indices('.').map(|(end, _)| &path[..end]).chain([path]);
    blocks.any(|block| policy.final_values.iter().any(|path| path.value == block))
}

/// Compares what no profile can lift: the two policies with nothing but their final rules. So a final rule may be
/// renamed, split or respelt.
fn final_rules(old: &Policy, new: &Policy) -> Vec<Change> {
    let has_final =
        |policy: &Policy| policy.all_rules().any(|it| it.is_final) || policy.redactions().any(|it| it.is_final);
    if !has_final(old) && !has_final(new) {
        return Vec::new();
    }
    let in_rules = compare(&only_final(old, new), &only_final(new, new)).into_iter();
    let as_guard = |change: Change| {
        let summary = match change.direction {
            _ if change.topic == Topic::Setting => return None,
            Direction::Neutral => return None,
            Direction::Widen => "is no longer final, so a profile can waive it",
            Direction::Unknown => "may no longer be final",
            Direction::Narrow => "is now final",
        };
        Some(Change::new(change.direction, Topic::Guard, change.subject, summary))
    };
    in_rules.filter_map(as_guard).collect()
}

/// The final restrictions of `policy`, under the hook and the wrappers of `frame`.
fn only_final(policy: &Policy, frame: &Policy) -> EffectivePolicy {
    let is_kept = |rule: &Rule| rule.is_final && rule.effect.restricts();
    let mut bare = Policy { rules: policy.rules.clone(), events: policy.events.clone(), ..frame.clone() };
    bare.settings = Node::from_json(&serde_json::json!({}), &frame.origin);
    bare.pep.iter_mut().for_each(|pep| (pep.default, pep.mode) = (Fallback::Client, Mode::Enforce));
    Arc::make_mut(&mut bare.rules).retain(is_kept);
    for block in &mut bare.events {
        block.rules.retain(is_kept);
        block.redactions.retain(|redaction| redaction.is_final);
        block.context.clear();
    }
    let (settings, table) = lower::lower(&bare, &LocalHook::standard(bare.platform));
    EffectivePolicy::compiled(settings, table)
}

/// Each `ignore` outside the packs: its lint, the node that carries it, and a number that tells equal ones apart.
fn accepted(policy: &Policy) -> BTreeSet<(Code, Option<String>, usize)> {
    let mut accepted = BTreeSet::new();
    for Ignore { code, within } in &policy.ignores {
        let Some(node) = within else {
            accepted.insert((*code, None, 0));
            continue;
        };
        if !policy::is_pack(&node.source) {
            let head = head(node.text());
            let repeats =
                accepted.range((*code, Some(head.clone()), 0)..(*code, Some(head.clone()), usize::MAX)).count();
            accepted.insert((*code, Some(head), repeats));
        }
    }
    accepted
}

/// A node's name and its first quoted argument, which stay when its block is edited.
fn head(node: &str) -> String {
    let (name, rest) = node.split_once(char::is_whitespace).unwrap_or((node, ""));
    match rest.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        Some((argument, _)) => format!("{name} \"{argument}\""),
        None => name.into(),
    }
}
