//! `dead-rule`, for a field that an event never has, a value that a fact never takes, or conditions that cancel.

use crate::client::event_fields::{self, MODES};
use crate::client::tools;
use crate::pattern::{name, path};
use crate::policy::{EventBlock, Policy, Rule};
use crate::source::{Code, Diagnostic, Spanned, nearest};
use crate::table::{Condition, Fact, Target};

pub fn check(policy: &Policy) -> Vec<Diagnostic> {
    let lines = policy.all_rules().flat_map(|rule| rule.when.iter().chain(&rule.unless));
    let mut findings: Vec<Diagnostic> = lines.filter_map(in_line).collect();
    findings.extend(policy.events.iter().flat_map(in_event));
    findings.extend(policy.all_rules().flat_map(misspelt_inputs));
    findings.extend(policy.all_rules().filter_map(cancelled));
    findings
}

/// Only the inputs that targets look at are known, so only a slip for one of those is certain.
fn misspelt_inputs(rule: &Rule) -> Vec<Diagnostic> {
    let is_built_in = |target: &Spanned<Target>| match &target.value {
        Target::Tool(name) => !tools::inputs(name).is_empty(),
        other => !matches!(other, Target::Mcp { .. } | Target::Native(_) | Target::Field { .. }),
    };
    if rule.targets.is_empty() || !rule.targets.iter().all(is_built_in) {
        return Vec::new();
    }
    let known = || tools::BUILT_IN.iter().flat_map(|tool| tools::inputs(tool)).map(|input| &input.pointer[1..]);
    let misspelt = |line: &Spanned<Condition>| {
        let Fact::Input(field) = &line.fact else { return None };
        let meant = known().min_by_key(|name| strsim::osa_distance(name, field))?;
        if strsim::osa_distance(meant, field) != 1 {
            return None;
        }
        let message = format!("no tool of this rule has an input `{field}`, so this matches nothing");
        Some(Diagnostic::new(Code::DeadRule, line.span.clone(), message).help(format!("did you mean \"{meant}\"?")))
    };
    rule.when.iter().chain(&rule.unless).filter_map(misspelt).collect()
}

/// A rule whose `unless` holds whenever its `when` does.
fn cancelled(rule: &Rule) -> Option<Diagnostic> {
    let first = rule.unless.first()?;
    if !rule.unless.iter().all(|unless| rule.when.iter().any(|when| implies(when, unless))) {
        return None;
    }
    let message = "this `unless` holds whenever the `when` does, so the rule never applies";
    Some(Diagnostic::new(Code::DeadRule, first.span.clone(), message).help("narrow the `unless`, or remove it"))
}

fn implies(narrow: &Condition, wide: &Condition) -> bool {
    let takes_names = !matches!(wide.fact, Fact::Input(_) | Fact::File | Fact::Remote);
    // A pattern that matches another's text, stars included, matches all that the other does.
    let covers = |wide: &String, narrow: &String| wide == narrow || takes_names && name::matches(wide, narrow);
    narrow.fact == wide.fact && narrow.patterns.iter().all(|one| wide.patterns.iter().any(|other| covers(other, one)))
}

fn in_line(line: &Spanned<Condition>) -> Option<Diagnostic> {
    line.patterns.iter().find_map(|pattern| {
        let (cause, help) = match line.fact {
            Fact::Mode if !MODES.iter().any(|mode| name::matches(pattern, mode)) => {
                ("the client has no such mode".into(), format!("its modes are {}", MODES.join(", ")))
            }
            Fact::Branch if let Some(short) = pattern.strip_prefix("refs/heads/") => {
                ("a branch is compared by its short name".into(), format!("write {short:?}"))
            }
            Fact::Remote if pattern.contains([':', '@']) || pattern.ends_with(".git") => (
                "a remote is compared as host/path".into(),
                r#"leave out the scheme, the user, the port and `.git`: "github.com/acme/*""#.into(),
            ),
            Fact::File => {
                path::validate(pattern).err().map(|error| (error.message.to_string(), error.help.to_string()))?
            }
            _ => return None,
        };
        let message = format!("`{} {pattern:?}` matches nothing: {cause}", line.fact);
        Some(Diagnostic::new(Code::DeadRule, line.span.clone(), message).help(help))
    })
}

fn in_event(block: &EventBlock) -> Vec<Diagnostic> {
    let Some(fields) = event_fields::of(&block.event) else { return Vec::new() };
    let names: Vec<&str> = fields.iter().map(|field| field.trim_end_matches(".*")).collect();
    let mut findings = Vec::new();
    for target in block.rules.iter().flat_map(|rule| rule.targets.iter().chain(&rule.except)) {
        let Target::Field { name, .. } = &target.value else { continue };
        if fields.iter().any(|field| event_fields::reaches(name, field)) {
            continue;
        }
        let help = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => format!("its fields are {}", names.join(", ")),
        };
        let message = format!("{} never has a field `{name}`, so this matches nothing", block.event.value);
        findings.push(Diagnostic::new(Code::DeadRule, target.span.clone(), message).help(help));
    }
    if !names.contains(&"tool_input") {
        let lines = block.rules.iter().flat_map(|rule| rule.when.iter().chain(&rule.unless));
        for line in lines.filter(|line| matches!(line.fact, Fact::Input(_))) {
            let message = format!("{} carries no tool call, so `input` matches nothing", block.event.value);
            findings.push(Diagnostic::new(Code::DeadRule, line.span.clone(), message).help("match a `field` instead"));
        }
    }
    findings
}
