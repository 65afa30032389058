//! The ways round a policy that neither the hook nor a native rule closes, as measured on 2.1.358.

use std::fmt;

use crate::client::events::{EVENTS, Tier};
use crate::client::{Effect, Version};
use crate::lower::native::{self, Coverage};
use crate::lower::{self, Unregistered};
use crate::policy::{Policy, Rule};
use crate::table::{Status, Target};

pub enum Gap<'p> {
    /// No native deny covers these targets, so the client attaches a file that is mentioned as `@file`.
    Mention {
        rule: &'p Rule,
        targets: Vec<&'p Target>,
        /// A local hook stops a prompt with such a mention. It never sees one in CLAUDE.md or a command file.
        stops_prompts: bool,
    },
    /// A tool call that clients as old as the policy permits do not send to a hook.
    Unhooked {
        event: &'static str,
        since: Version,
    },
    Unredacted(Route),
}

/// A way by which text reaches the model without passing a `redact`.
#[derive(Clone, Copy)]
pub enum Route {
    Mention,
    ChangeNote { is_hook_remote: bool },
    SkillCommand,
    Monitor,
}

pub fn gaps(policy: &Policy) -> Vec<Gap<'_>> {
    if policy.is_monitored() {
        return Vec::new();
    }
    let mut gaps: Vec<Gap<'_>> = policy.rules.iter().filter_map(|rule| mention(policy, rule)).collect();
    for event in EVENTS.iter().filter(|event| event.tier == Tier::ToolGate && policy.hook().is_some()) {
        if let Some(Unregistered::Since(since)) = lower::unregistered(policy, event) {
            gaps.push(Gap::Unhooked { event: event.name, since });
        }
    }
    gaps.extend(unredacted_routes(policy).into_iter().map(Gap::Unredacted));
    gaps
}

fn mention<'p>(policy: &Policy, rule: &'p Rule) -> Option<Gap<'p>> {
    if !rule.effect.restricts() || !rule.status().is_ever_enforced() {
        return None;
    }
    // The client attaches a mentioned file without a prompt, whatever its ask rules say.
    let is_open = |target: &&Target| {
        matches!(target, Target::Read(_))
            && (rule.effect == Effect::Ask
                || rule.status() != Status::Enforced
                || native::of_target(rule, target, policy.platform).coverage != Coverage::Whole)
    };
    let targets: Vec<&Target> = rule.targets.iter().map(|target| &target.value).filter(is_open).collect();
    let stops_prompts = rule.effect == Effect::Deny && policy.hook().is_some_and(|pep| pep.url.is_none());
    if targets.is_empty() { None } else { Some(Gap::Mention { rule, targets, stops_prompts }) }
}

fn unredacted_routes(policy: &Policy) -> Vec<Route> {
    let is_enforced = |status: Status| status.under(policy.mode()) == Status::Enforced;
    let Some(pep) = policy.hook() else { return Vec::new() };
    if !policy.redactions().any(|redaction| is_enforced(redaction.status())) {
        return Vec::new();
    }
    let settings = policy.settings.to_json();
    let mut routes = Vec::new();
    if settings["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] != "1" {
        routes.extend([Route::Mention, Route::ChangeNote { is_hook_remote: pep.url.is_some() }]);
    }
    if settings["disableSkillShellExecution"] != true {
        routes.push(Route::SkillCommand);
    }
    if !native::list(policy, Effect::Deny).iter().any(|rule| rule == "Monitor") {
        routes.push(Route::Monitor);
    }
    routes
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mention => "@file mentions",
            Self::ChangeNote { .. } => "the client's notes on changed files",
            Self::SkillCommand => "skills' inline commands",
            Self::Monitor => "Monitor's output",
        }
    }

    fn with_remedy(self) -> &'static str {
        match self {
            Self::Mention => "an @file mention; deny `read` on files that hold secrets",
            Self::ChangeNote { is_hook_remote: true } => {
                "the client's note that a file changed on disk; that needs a local hook"
            }
            Self::ChangeNote { is_hook_remote: false } => {
                "the client's note on a file that gains a secret, or changes in the step that edits it"
            }
            Self::SkillCommand => "a skill's inline command; set disableSkillShellExecution",
            Self::Monitor => "Monitor's output; deny `tool \"Monitor\"`",
        }
    }
}

/// In full, with the remedy where there is one.
impl fmt::Display for Gap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mention { rule, targets, stops_prompts } => {
                let cause = match rule.effect {
                    Effect::Ask => "is read with no prompt, and only a deny would stop one of",
                    _ if *stops_prompts => "outside a prompt skips the hook, and no native rule covers all of",
                    _ => "skips the hook, and no native rule covers all of",
                };
                let targets: Vec<String> = targets.iter().map(ToString::to_string).collect();
                write!(f, "{}: an @file mention {cause} {}", rule.id, targets.join(", "))
            }
            Self::Unhooked { event, since } => {
                write!(f, "{event} is not hooked until requiredMinimumVersion is {since} or later")
            }
            Self::Unredacted(route) => write!(f, "redaction misses {}", route.with_remedy()),
        }
    }
}
