//! A policy's denies on files and hosts as settings of the client's OS sandbox, so that they hold for programs.
//!
//! The lowering never hides less than it says, and an exception never reopens what another rule hides. Whatever it
//! cannot or will not say is a [`Limit`], which `build` and `explain` print.

mod exceptions;
mod git;
mod hosts;
mod paths;
mod reach;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

pub use git::{guards, is_guarded};
pub use reach::{Limit, Outcome, Reach};

use crate::client::sandbox::{self, Glob, HOSTS_LOCK, LOCKS, Root};
use crate::client::{Effect, Platform};
use crate::policy::{Network, Policy, Rule, Sandbox};
use crate::table::Status;

/// The sandbox searches `/proc` before every command for a native rule that starts so, though a command sees only its
/// own processes. The second spelling means the same to the file tools, and the sandbox skips it.
const PROCESSES: (&str, &str) = ("Read(//proc/*", "Read(//[pP]roc/*");

#[derive(Default)]
pub struct Lowered<'p> {
    /// By their place below `sandbox`.
    lists: BTreeMap<(&'static str, &'static str), BTreeSet<String>>,
    hidden: Vec<exceptions::Hidden<'p>>,
    /// What `allowRead` shows again.
    openings: Vec<Glob>,
    /// One for each alternative of each `read`, `edit` and `fetch` pattern of a deny.
    pub outcomes: Vec<Outcome<'p>>,
    /// Exceptions that programs get only in part, or not at all.
    pub narrowed: Vec<(&'p Rule, String)>,
}

impl Lowered<'_> {
    /// Whether a folder in the project may be hidden whole: one inside a denied folder, or one that a glob matches.
    pub fn may_hide_project_folder(&self) -> bool {
        let may_be_folder = |glob: &Glob| glob.root == Root::Project && !(glob.is_literal() && glob.names_a_file());
        self.hidden.iter().any(|hidden| hidden.rule.is_some() && may_be_folder(&hidden.glob))
    }

    fn add_path(&mut self, list: &'static str, glob: &Glob) {
        self.lists.entry(("filesystem", list)).or_default().insert(glob.to_string());
    }

    fn add_host(&mut self, list: &'static str, host: &str) {
        self.lists.entry(("network", list)).or_default().insert(host.to_owned());
    }
}

/// The policy's sandbox, if this platform gets it. A monitored profile stops nothing, so it gets none.
pub fn in_force(policy: &Policy) -> Option<&Sandbox> {
    if sandbox::exists_on(policy.platform) && !policy.is_monitored() { policy.sandbox.as_ref() } else { None }
}

pub fn lower(policy: &Policy) -> Option<Lowered<'_>> {
    let sandbox = in_force(policy)?;
    let mut lowered = Lowered::default();
    paths::lower(policy, sandbox, &mut lowered);
    hosts::lower(policy, sandbox, &mut lowered);
    for command in &sandbox.exclude {
        lowered.lists.entry(("", "excludedCommands")).or_default().insert(command.value.clone());
    }
    Some(lowered)
}

/// Adds the sandbox to `settings`, which hold the native rules. A value that the operator set by hand stays.
pub fn write(policy: &Policy, lowered: Lowered<'_>, settings: &mut Value) {
    let asks_about_hosts = policy.sandbox.as_ref().is_some_and(|sandbox| sandbox.network == Network::Ask);
    let mut set = |path: &[&str], value: Value| {
        let place = place_at(settings, path);
        if place.is_null() {
            *place = value;
        }
    };
    set(&["enabled"], true.into());
    for lock in LOCKS.iter().filter(|lock| !(asks_about_hosts && lock.path == HOSTS_LOCK.path)) {
        set(lock.path, lock.value.into());
    }
    // Else a user could have unmatched commands run unprompted, or show the credential stores.
    set(&["autoAllowBashIfSandboxed"], false.into());
    set(&["credentials", "preset"], "standard".into());
    for ((block, list), entries) in lowered.lists {
        let place = place_at(settings, &[block, list]);
        let mut all = place.as_array().cloned().unwrap_or_default();
        all.extend(entries.into_iter().map(Value::from).filter(|entry| !all.contains(entry)).collect::<Vec<_>>());
        *place = all.into();
    }
    if policy.platform == Platform::Linux {
        let denies = settings.pointer_mut("/permissions/deny").and_then(Value::as_array_mut);
        for rule in denies.into_iter().flatten() {
            if let Some(rest) = rule.as_str().and_then(|rule| rule.strip_prefix(PROCESSES.0)) {
                *rule = format!("{}{rest}", PROCESSES.1).into();
            }
        }
    }
}

/// A value on the way that is no block is a `wrong-type` that the operator chose to ignore; it gives way.
fn place_at<'v>(settings: &'v mut Value, path: &[&str]) -> &'v mut Value {
    ["sandbox"].iter().chain(path).filter(|key| !key.is_empty()).fold(settings, |block, key| {
        if !block.is_object() {
            *block = Map::new().into();
        }
        &mut block[key]
    })
}

/// A file of secrets in one project, and a Python environment in the next.
fn file_or_folder() -> Glob {
    Glob::new(Root::Project, ".env")
}

fn denies(policy: &Policy) -> impl Iterator<Item = &Rule> {
    policy.rules.iter().filter(|rule| rule.effect == Effect::Deny && rule.status().is_ever_enforced())
}

/// The sandbox knows no facts, users or dates.
fn is_unconditional(rule: &Rule) -> bool {
    rule.status() == Status::Enforced && !rule.is_conditional()
}
