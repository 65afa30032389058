//! `dead-rule`, for a `field` that its event never has.

use crate::client::event_fields;
use crate::policy::EventBlock;
use crate::source::{Code, Diagnostic, nearest};
use crate::table::Target;

pub fn check(block: &EventBlock) -> Vec<Diagnostic> {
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
    findings
}
