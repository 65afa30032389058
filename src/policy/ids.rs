//! Gives each rule an id of its own, and each waiver to the rule that it names.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Policy, Redaction, Rule, Waiver};
use crate::source::{Code, Diagnostic, Span, Spanned, nearest};

/// Each suggestion looks at every id, and nobody reads more than these.
const MAX_SUGGESTIONS: usize = 20;

/// A named rule or a redaction, as a waiver sees it.
pub struct Waivable<'p> {
    span: &'p Span,
    is_final: bool,
    is_grant: bool,
    waiver: &'p mut Option<Waiver>,
}

/// Makes every id unique, and gives the named ones.
pub fn identify<'p>(policy: &'p mut Policy, findings: &mut Vec<Diagnostic>) -> BTreeMap<&'p str, Waivable<'p>> {
    let mut entries = Vec::new();
    let mut rules: Vec<&mut Rule> = Arc::make_mut(&mut policy.rules).iter_mut().collect();
    for block in &mut policy.events {
        rules.extend(&mut block.rules);
        for redaction in &mut block.redactions {
            let Redaction { id, span, is_final, waiver, .. } = redaction;
            entries.push((id.as_str(), Waivable { span, is_final: *is_final, is_grant: false, waiver }));
        }
    }
    let mut repeats: BTreeMap<String, usize> = BTreeMap::new();
    for rule in rules {
        if rule.is_named {
            let Rule { id, span, is_final, waiver, effect, .. } = rule;
            entries.push((id.as_str(), Waivable { span, is_final: *is_final, is_grant: !effect.restricts(), waiver }));
        } else if let count @ 2.. = *repeats.entry(rule.id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            rule.id = format!("{} ({count})", rule.id);
        }
    }
    let mut named: BTreeMap<&str, Waivable<'_>> = BTreeMap::new();
    for (id, entry) in entries {
        let Some(first) = named.get(id) else {
            named.insert(id, entry);
            continue;
        };
        let help = if first.is_final {
            "that rule is final and cannot be replaced; give this one another id".into()
        } else {
            format!("give this one another id; to replace that rule, also write: waive {id:?} reason=\"…\"")
        };
        let finding =
            Diagnostic::new(Code::PolicyConflict, entry.span.clone(), format!("two rules have the id `{id}`"));
        findings.push(finding.related(first.span.clone(), "the first is here").help(help));
    }
    named
}

/// Returns a finding for each waiver that names no rule.
pub fn apply_waivers(
    named: &mut BTreeMap<&str, Waivable<'_>>,
    waivers: Vec<(Spanned<String>, Waiver)>,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut unknown = Vec::new();
    for (id, waiver) in waivers {
        let conflict = |message: String| Diagnostic::new(Code::PolicyConflict, id.span.clone(), message);
        let Some(rule) = named.get_mut(id.as_str()) else {
            let near = if unknown.len() < MAX_SUGGESTIONS { nearest(&id, named.keys().copied()) } else { None };
            let help =
                near.map_or("only a rule with an id can be waived".into(), |near| format!("did you mean \"{near}\"?"));
            unknown.push(conflict(format!("this profile has no rule `{}` to waive", id.value)).help(help));
            continue;
        };
        if rule.is_final {
            let finding = conflict(format!("`{}` is final, so it cannot be waived", id.value))
                .related(rule.span.clone(), "made final here");
            findings.push(finding.help("remove the waiver, or ask the owner of that rule"));
        } else if rule.is_grant && waiver.only.iter().any(|exemption| !exemption.users.is_empty()) {
            let message = format!("`{}` is a grant, and the client's rules are the same for every user", id.value);
            findings.push(conflict(message).help(r#"add a deny with when { user "…" }"#));
        } else if rule.is_grant && waiver.until.is_some() {
            let finding = conflict(format!(
                "`{}` is a grant, which cannot come back on a date: the client's rules have no clock",
                id.value
            ));
            findings.push(finding.help("remove `until`, and delete the waiver when the day comes"));
        } else {
            *rule.waiver = Some(match rule.waiver.take() {
                Some(earlier) => earlier.joined(waiver),
                None => waiver,
            });
        }
    }
    unknown
}
