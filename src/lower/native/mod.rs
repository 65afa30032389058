//! Rules in the client's own spelling.
//!
//! An allow is lowered exactly. A deny or an ask is lowered to as much as native rules can cover
//! without refusing what the policy permits; the hook enforces the rest. Where the client reads every
//! usable rule too widely, the result names that [`Excess`].

mod command;
mod exceptions;
mod mcp;
mod path;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::json;

pub(super) use self::exceptions::paths_to_avoid;
use crate::client::rules::{self, Access, Anchor, Form, RuleSet, spell};
use crate::client::settings::Scope;
use crate::client::{CallContext, Effect, Platform, ToolCall, Verdict};
use crate::pattern::host;
use crate::policy::{Policy, Rule};
use crate::table::{Status, Target};

/// How much of a target the native rules say. Respellings that only the hook sees do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    Part,
    Nothing,
}

/// Calls that the client stops by a target's native rules, and the policy does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excess {
    /// An inner `*` runs on from one command into the next.
    AcrossCommands,
    /// The client takes for edited some files that `sed` and `cp` only read.
    EditedOperands,
    /// It takes for read the paths that `ls`, `cd` and `find` only look at.
    ReadOperands,
    /// A name meant for files also matches a folder, with the excepted files in it.
    InsideFolders,
}

pub struct Lowered {
    pub rules: Vec<String>,
    pub coverage: Coverage,
    pub excess: BTreeSet<Excess>,
    /// Those of `rules` that are left out where there is a hook, which sees every call that they match.
    stand_ins: Vec<String>,
    /// Those that are left out where there is none. With no hook, a policy is no more than its plain spelling.
    beside_hook: Vec<String>,
}

impl Lowered {
    const NOTHING: Self = Self {
        rules: Vec::new(),
        coverage: Coverage::Nothing,
        excess: BTreeSet::new(),
        stand_ins: Vec::new(),
        beside_hook: Vec::new(),
    };

    fn whole(rules: Vec<String>) -> Self {
        Self { rules, coverage: Coverage::Whole, ..Self::NOTHING }
    }

    fn part(rules: Vec<String>) -> Self {
        let coverage = if rules.is_empty() { Coverage::Nothing } else { Coverage::Part };
        Self { rules, coverage, ..Self::NOTHING }
    }

    fn union(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::whole(Vec::new());
        for piece in pieces {
            if piece.coverage != Coverage::Whole {
                all.coverage = Coverage::Part;
            }
            all.rules.extend(piece.rules);
            all.excess.extend(piece.excess);
            all.stand_ins.extend(piece.stand_ins);
            all.beside_hook.extend(piece.beside_hook);
        }
        if all.coverage == Coverage::Part && all.rules.is_empty() { Self::NOTHING } else { all }
    }

    fn with_stand_ins(mut self, stand_ins: Vec<String>) -> Self {
        self.rules.extend_from_slice(&stand_ins);
        self.stand_ins.extend(stand_ins);
        self
    }

    fn with_beside_hook(mut self, rules: Vec<String>) -> Self {
        self.rules.extend_from_slice(&rules);
        self.beside_hook.extend(rules);
        self
    }

    /// The rules for a policy with or without a hook.
    pub fn needed(mut self, has_hook: bool) -> Vec<String> {
        let left_out = if has_hook { &self.stand_ins } else { &self.beside_hook };
        self.rules.retain(|rule| !left_out.contains(rule));
        self.rules
    }

    fn exceeding(mut self, excess: Excess) -> Self {
        if !self.rules.is_empty() {
            self.excess.insert(excess);
        }
        self
    }
}

/// One `permissions` list, in written order, since `!` rules depend on it.
pub fn list(policy: &Policy, effect: Effect) -> Vec<String> {
    let is_in_force = |rule: &&Rule| rule.effect == effect && rule.status().under(policy.mode()) == Status::Enforced;
    let denies = LazyCell::new(|| {
        RuleSet::from_settings(&json!({ "permissions": { "deny": list(policy, Effect::Deny) } }), Scope::Managed)
    });
    // The client lets an ask for one exact command beat a wildcard deny; the policy never does.
    let softens_a_deny = |target: &Target| {
        matches!(target.plain_run(), Some(line) if effect == Effect::Ask
            && !line.contains('*')
            && denies.predict(&ToolCall::run(line), &CallContext::example()).verdict == Verdict::Deny)
    };
    let targets =
        policy.rules.iter().filter(is_in_force).flat_map(|rule| rule.targets.iter().map(move |target| (rule, target)));
    let mut lowered: Vec<_> = targets
        .filter(|(_, target)| !softens_a_deny(target))
        .map(|(rule, target)| (rule, of_target(rule, target, policy.platform).needed(policy.hook().is_some())))
        .collect();
    // A `!` rule that stands for an exception comes early, where it can take nothing from the operator's own rules.
    let stands_for_exception = |rule: &Rule, texts: &[String]| !rule.except.is_empty() && has_negation(texts);
    lowered.sort_by_key(|(rule, texts)| !stands_for_exception(rule, texts));
    let mut rules: Vec<String> = lowered.into_iter().flat_map(|(_, texts)| texts).collect();
    // Beside a `!` rule, a repeat of a relative path is not idle.
    let (negates, mut seen) = (has_negation(&rules), BTreeSet::new());
    rules.retain(|text| seen.insert(text.clone()) || negates && is_relative_path(text, effect));
    rules
}

fn has_negation(rules: &[String]) -> bool {
    rules.iter().any(|rule| crate::client::rules::is_negation(rule))
}

fn is_relative_path(text: &str, effect: Effect) -> bool {
    rules::Rule::parse(text, effect)
        .is_ok_and(|rule| matches!(rule.form, Form::Path(_, path) if path.anchor == Anchor::Cwd))
}

pub fn coverage(rule: &Rule, platform: Platform) -> Coverage {
    if rule.targets.is_empty() {
        return Coverage::Nothing;
    }
    Lowered::union(rule.targets.iter().map(|target| of_target(rule, target, platform))).coverage
}

/// One of `rule`'s targets, less the rule's exceptions.
pub fn of_target(rule: &Rule, target: &Target, platform: Platform) -> Lowered {
    // A native rule has no conditions.
    if rule.effect == Effect::Pass || rule.effect.restricts() && rule.is_conditional() {
        return Lowered::NOTHING;
    }
    let Some(exceptions) = exceptions::paths_to_avoid(rule, target) else { return Lowered::NOTHING };
    match target {
        Target::Run { pattern, with } => {
            let lowered = command::lower(pattern, with, rule.effect);
            if rule.has_twins { command::with_twins(lowered, rule.effect, platform) } else { lowered }
        }
        Target::Read(pattern) => path::lower(rule, Access::Read, pattern, &exceptions, platform),
        Target::Edit(pattern) => path::lower(rule, Access::Edit, pattern, &exceptions, platform),
        Target::Fetch(pattern) => match host::parse(pattern) {
            Ok(host) => Lowered::whole(vec![spell::rule("WebFetch", &format!("domain:{host}"))]),
            Err(_) => Lowered::NOTHING,
        },
        Target::Mcp { server, tool } => mcp::lower(rule, server, tool),
        Target::Tool(text) | Target::Native(text) => Lowered::whole(vec![text.clone()]),
        Target::Remove(_) | Target::Field { .. } => Lowered::NOTHING,
    }
}

fn serves_windows(platform: Platform) -> bool {
    matches!(platform, Platform::Windows | Platform::Console)
}
