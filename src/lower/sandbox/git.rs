//! Keeps git from recording the files of a hidden folder as deleted.
//!
//! Linux shows a hidden folder as an empty one, and no setting hides a pattern's files without its folders. So the hook
//! refuses the commands that stage every change, in a checkout that tracks a file in such a folder.

use std::collections::{BTreeMap, BTreeSet};

use super::Lowered;
use crate::client::sandbox::{Glob, Nesting, Root};
use crate::client::{Effect, Platform};
use crate::policy::Policy;
use crate::table::{Condition, Conditions, Fact, Mode, Rule, Target};

const ID: &str = "sandbox-hides-tracked-files";
const REASON: &str = "Git tracks a file in a folder that the sandbox hides, and would record it as deleted. \
                      Add the changed files by name and commit without -a, or ask the user to untrack the folder.";

/// Operands that take in the whole checkout, or a whole folder.
const WHOLE_TREES: [&str; 5] = [".", "..", "*/", ":/", ":"];

/// Only a hook on the same machine can read git's files.
pub fn is_guarded(policy: &Policy) -> bool {
    policy.platform == Platform::Linux && policy.hook().is_some_and(|pep| pep.url.is_none())
}

/// One rule for all the folders that are hidden wholly, and one for each rule that has exceptions in its folders.
pub fn guards(policy: &Policy, lowered: &Lowered<'_>) -> Vec<Rule> {
    if !is_guarded(policy) {
        return Vec::new();
    }
    let openings = Nesting::of_paths(&lowered.openings);
    let mut groups: BTreeMap<String, (Vec<&Glob>, BTreeSet<String>)> = BTreeMap::new();
    for hidden in &lowered.hidden {
        let Some(rule) = hidden.rule else { continue };
        let mut shown = Vec::new();
        if !hidden.glob.names_a_file() {
            let inside = openings.near(&hidden.glob).filter(|(_, opening)| hidden.glob.meets(opening));
            shown.extend(inside.map(|(_, opening)| opening.to_string()));
        }
        let id = if shown.is_empty() { ID.to_owned() } else { format!("{ID}-{}", rule.id) };
        let (folders, except) = groups.entry(id).or_default();
        folders.push(&hidden.glob);
        except.extend(shown);
    }
    groups.into_iter().map(|(id, (folders, except))| guard(id, &folders, except)).collect()
}

fn guard(id: String, folders: &[&Glob], except: BTreeSet<String>) -> Rule {
    let patterns: BTreeSet<String> = folders.iter().map(ToString::to_string).collect();
    let mut trees: BTreeSet<String> = WHOLE_TREES.map(String::from).into();
    trees.extend(folders.iter().flat_map(|folder| names_on_the_way(folder)));
    let run = |pattern: &str, options: &[&str]| {
        let with = options.iter().map(|option| (*option).to_owned()).chain(trees.iter().cloned()).collect();
        Target::Run { pattern: pattern.into(), with: vec![with] }
    };
    let mut targets = vec![run("git commit *", &["-a", "--all"]), run("git add *", &["-u", "--update", "-A", "--all"])];
    targets.extend(["git stash", "git stash -* *", "git stash push *", "git stash save *"].map(Target::run));
    let tracked = Condition { fact: Fact::TrackedIn(except.into_iter().collect()), patterns: Vec::from_iter(patterns) };
    Rule {
        id,
        effect: Effect::Deny,
        reason: Some(REASON.into()),
        mode: Mode::Enforce,
        waiver: None,
        targets,
        except: Vec::new(),
        conditions: Conditions { when: vec![tracked], unless: Vec::new() },
    }
}

/// `config` and `config/secrets`, for `./config/secrets/**`.
fn names_on_the_way(folder: &Glob) -> Vec<String> {
    if folder.root != Root::Project || folder.names_a_file() && folder.segments.len() == 1 {
        return Vec::new();
    }
    let starts = (1..=folder.segments.len()).map(|length| folder.segments[..length].join("/"));
    starts.take_while(|start| !start.contains(['*', '?', '['])).collect()
}
