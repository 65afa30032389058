//! Rules in the client's own spelling.
//!
//! An allow is lowered exactly. A deny or an ask is lowered to as much as native rules can cover
//! without refusing what the policy permits; the hook enforces the rest.

mod command;
mod exceptions;
mod path;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::json;

use crate::client::rules::{RuleSet, spell};
use crate::client::settings::Scope;
use crate::client::{CallContext, Effect, Platform, ToolCall, Verdict, tools};
use crate::pattern::host;
use crate::policy::{Policy, Rule};
use crate::table::{Status, Target};
use exceptions::Overlap;

/// How much of a target the native rules say. Respellings that only the hook sees do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    Part,
    Nothing,
}

pub struct Lowered {
    pub rules: Vec<String>,
    pub coverage: Coverage,
}

impl Lowered {
    const NOTHING: Self = Self { rules: Vec::new(), coverage: Coverage::Nothing };

    fn whole(rules: Vec<String>) -> Self {
        Self { rules, coverage: Coverage::Whole }
    }

    fn part(rules: Vec<String>) -> Self {
        let coverage = if rules.is_empty() { Coverage::Nothing } else { Coverage::Part };
        Self { rules, coverage }
    }

    fn union(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut is_whole = true;
        let mut rules = Vec::new();
        for piece in pieces {
            is_whole &= piece.coverage == Coverage::Whole;
            rules.extend(piece.rules);
        }
        if is_whole { Self::whole(rules) } else { Self::part(rules) }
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
    let mut rules: Vec<String> = targets
        .filter(|(_, target)| !softens_a_deny(target))
        .flat_map(|(rule, target)| of_target(rule, target, policy.platform).rules)
        .collect();
    // Beside a `!` rule, a repeat is not idle.
    if !rules.iter().any(|rule| rule.contains("(!")) {
        let mut seen = BTreeSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
    }
    rules
}

pub fn coverage(rule: &Rule, platform: Platform) -> Coverage {
    if rule.targets.is_empty() {
        return Coverage::Nothing;
    }
    Lowered::union(rule.targets.iter().map(|target| of_target(rule, target, platform))).coverage
}

/// One of `rule`'s targets, less the rule's exceptions.
pub fn of_target(rule: &Rule, target: &Target, platform: Platform) -> Lowered {
    if rule.effect == Effect::Pass {
        return Lowered::NOTHING;
    }
    let serves_windows = matches!(platform, Platform::Windows | Platform::Console);
    let exceptions = match exceptions::overlap(rule, target) {
        Overlap::None => Vec::new(),
        Overlap::Paths(exceptions) => exceptions,
        Overlap::Inseparable => return Lowered::NOTHING,
    };
    let twins = serves_windows && rule.effect.restricts() && rule.has_twins;
    match target {
        Target::Run { pattern: run, with } => command::lower(run, with, twins),
        Target::Read(pattern) => path::lower("Read", pattern, &exceptions, serves_windows),
        Target::Edit(pattern) => path::lower("Edit", pattern, &exceptions, serves_windows),
        Target::Fetch(pattern) => match host::parse(pattern) {
            Ok(host) => Lowered::whole(vec![spell::rule("WebFetch", &format!("domain:{host}"))]),
            Err(_) => Lowered::NOTHING,
        },
        Target::Mcp { server, tool } if tool == "*" => {
            Lowered::whole(vec![[tools::MCP_PREFIX, &tools::mcp_spelling(server)].concat()])
        }
        Target::Mcp { server, tool } => Lowered::whole(vec![tools::mcp_name(server, tool)]),
        Target::Tool(text) | Target::Native(text) => Lowered::whole(vec![text.clone()]),
        Target::Remove(_) | Target::Field { .. } => Lowered::NOTHING,
    }
}
