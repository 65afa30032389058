//! `dead-rule`, for a field that an event never has, or a value that a fact never takes.

use crate::client::event_fields::{self, MODES};
use crate::pattern::{name, path};
use crate::policy::{EventBlock, Policy};
use crate::source::{Code, Diagnostic, Spanned, nearest};
use crate::table::{Condition, Fact, Target};

pub fn check(policy: &Policy) -> Vec<Diagnostic> {
    let lines = policy.all_rules().flat_map(|rule| rule.when.iter().chain(&rule.unless));
    let mut findings: Vec<Diagnostic> = lines.filter_map(in_line).collect();
    findings.extend(policy.events.iter().flat_map(in_event));
    findings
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
