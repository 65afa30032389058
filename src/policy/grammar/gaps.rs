//! The lints that could be wrong because a syntax error lost some of the policy. They wait for its repair.

use crate::policy::Ignore;
use crate::policy::kdl::Element;
use crate::source::{Code, Span, Spanned};

/// They find that some setting is missing.
const ON_SETTINGS: &[Code] = &[
    Code::MissingManagedHooksOnly,
    Code::BypassAvailable,
    Code::HookFailsOpen,
    Code::WeakLock,
    Code::BrokenHook,
    Code::SandboxFailsOpen,
    Code::UnenforceableRule,
];
/// They find that one rule covers another, which a lost condition, mode or waiver could undo.
const ON_COVERAGE: &[Code] = &[Code::UnreachableAllow, Code::UnreachableAsk, Code::RedundantRule];
/// It finds that no other rule closes a leak.
const ON_TARGETS: &[Code] = &[Code::LeakyDeny];

/// For a `damaged` element, inside `ancestors`.
pub fn around(ancestors: &[Spanned<String>], damaged: &Element) -> Vec<Ignore> {
    let names: Vec<&str> = ancestors.iter().chain([&damaged.name]).map(|name| name.as_str()).collect();
    let codes = match names[..] {
        ["test" | "on" | "wrapper" | "shadow" | "file", ..] => Vec::new(),
        ["settings" | "telemetry" | "pep" | "audit", ..] => ON_SETTINGS.to_vec(),
        ["deny" | "ask" | "allow" | "pass", target]
            if !matches!(target, "except" | "when" | "unless" | "") && damaged.children.is_none() =>
        {
            ON_TARGETS.to_vec()
        }
        ["deny" | "ask" | "allow" | "pass" | "waive", ..] => [ON_TARGETS, ON_COVERAGE].concat(),
        _ => [ON_SETTINGS, ON_COVERAGE, ON_TARGETS].concat(),
    };
    let mut ignores = ignoring(codes, None);
    // An object may now lack a key that it needs.
    ignores.extend(ancestors.last().into_iter().flat_map(|parent| ignoring(vec![Code::WrongType], Some(&parent.span))));
    ignores
}

fn ignoring(codes: Vec<Code>, within: Option<&Span>) -> Vec<Ignore> {
    codes.into_iter().map(|code| Ignore { code, within: within.cloned() }).collect()
}
