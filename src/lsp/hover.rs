//! What the word under the cursor means, and what becomes of a rule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gen_lsp_types as lsp;

use super::cursor::Cursor;
use super::documents::Documents;
use super::lines::Lines;
use super::reviews::Reviews;
use super::{completion, definition};
use crate::client::{Effect, Platform};
use crate::host::files::is_same_file;
use crate::lint::Syntax;
use crate::lower::native::{self, Coverage};
use crate::lower::{self, Enforcer};
use crate::policy::{Policy, Rule};
use crate::report;
use crate::source::{Span, Spanned, printable};
use crate::table::{Status, Target};

const MAX_NATIVE_RULES: usize = 20;

pub fn at(documents: &Documents, reviews: &Reviews, cursor: &Cursor) -> Option<lsp::Hover> {
    let word = &cursor.word;
    let value = fate_of_rule(documents, reviews, cursor).or_else(|| {
        let candidate = completion::candidates(documents, cursor).into_iter().find(|it| it.word == word.text())?;
        Some(format!("{}\n\n{}", printable(&candidate.word), printable(&candidate.detail?)))
    })?;
    Some(lsp::Hover {
        // Patterns are full of `*` and `_`, which Markdown would swallow.
        contents: lsp::Contents::MarkupContent(lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value }),
        range: Some(Lines::of(&word.source.text).range(word.start..word.end)),
    })
}

/// Said once for all the profiles and platforms that agree.
fn fate_of_rule(documents: &Documents, reviews: &Reviews, cursor: &Cursor) -> Option<String> {
    let word = &cursor.word;
    if cursor.syntax != Syntax::Kdl {
        return None;
    }
    let mut policies: Vec<&Policy> = reviews.policies_with(Path::new(&word.source.name)).collect();
    // A fault anywhere leaves no whole profile, but this file's own rules can still be explained.
    let alone = if policies.is_empty() {
        definition::resolved(documents, &word.source, &Platform::SYSTEMS)
    } else {
        Vec::new()
    };
    policies.extend(&alone);

    let mut fates: BTreeMap<String, (BTreeSet<&str>, BTreeSet<String>)> = BTreeMap::new();
    for policy in policies {
        if let Some(fate) = fate_in(policy, word) {
            let (profiles, platforms) = fates.entry(fate).or_default();
            profiles.insert(&policy.profile);
            platforms.insert(policy.platform.to_string());
        }
    }
    if fates.len() <= 1 {
        return fates.into_keys().next();
    }
    let section = |(fate, (profiles, platforms)): (String, (BTreeSet<&str>, BTreeSet<String>))| {
        format!("In {} on {}:\n{fate}", Vec::from_iter(profiles).join(", "), Vec::from_iter(platforms).join(", "))
    };
    Some(fates.into_iter().map(section).collect::<Vec<_>>().join("\n\n"))
}

/// On a pattern, that of the one target. On a rule's keyword or id, that of all its targets.
fn fate_in(policy: &Policy, word: &Span) -> Option<String> {
    let holds_word = |span: &Span| {
        span.start <= word.start
            && word.end <= span.end
            && is_same_file(Path::new(&span.source.name), Path::new(&word.source.name))
    };
    let mut pieces: Vec<Rule> = Vec::new();
    for rule in policy.all_rules() {
        let pointed: Vec<Spanned<Target>> = rule.targets.iter().filter(|it| holds_word(&it.span)).cloned().collect();
        if !pointed.is_empty() {
            pieces.push(Rule { targets: pointed, ..rule.clone() });
        } else if holds_word(&rule.span) {
            pieces.push(rule.clone());
        }
    }
    // A block with no id is a rule for each target.
    let rule = pieces.into_iter().reduce(|mut whole, piece| {
        whole.targets.extend(piece.targets);
        whole
    })?;
    let for_programs = report::sandbox::of_rule(policy, &rule.id);
    let for_programs = for_programs.map(|reach| format!("\n\nFor programs it holds {}.", printable(&reach)));
    Some(fate(policy, &rule) + &for_programs.unwrap_or_default())
}

fn fate(policy: &Policy, rule: &Rule) -> String {
    let is_whole = native::coverage(rule, policy.platform) == Coverage::Whole;
    let native_verdict = match lower::enforcer(policy, rule) {
        Enforcer::Both if is_whole => "Enforced by the client and by the hook.",
        Enforcer::Both => "Enforced by the hook, and in part by the client.",
        Enforcer::Client => "Enforced by the client.",
        Enforcer::Hook if rule.effect == Effect::Pass => return "Left by the hook to the client's own prompts.".into(),
        Enforcer::Hook => return "Enforced by the hook alone: it lowers to no native rule.".into(),
        Enforcer::Nobody => {
            let why = match rule.status().under(policy.mode()) {
                Status::Enforced => "Enforced by nobody: it needs the hook, and there is none.",
                Status::Monitored => "Monitored: the hook logs what it would do, and stops nothing.",
                Status::Suspended { .. } => "Waived for now: the hook enforces it wherever the waiver does not apply.",
                Status::Waived => "Waived: nobody enforces it.",
            };
            return why.into();
        }
    };
    let lowered = rule.targets.iter().flat_map(|target| native::of_target(rule, target, policy.platform).rules);
    let mut lines: Vec<String> = lowered.map(|native| format!("    {}", printable(&native))).collect();
    if lines.len() > MAX_NATIVE_RULES {
        let more = lines.split_off(MAX_NATIVE_RULES).len();
        lines.push(format!("    and {more} more"));
    }
    format!("{native_verdict} In permissions.{} it is:\n\n{}", rule.effect, lines.join("\n"))
}
