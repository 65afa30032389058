//! Settings JSON as a policy that builds to the same settings, faults included.

mod line;
mod rules;
mod settings;

use std::collections::BTreeSet;

use line::{Line, render};
pub use rules::as_managed;

use super::config::Config;
use crate::client::Effect;
use crate::client::settings::Scope;
use crate::client::settings::reading::anchor_user_paths;
use crate::source::{Code, Diagnostic, Node, Severity, Source, Value};

const HEADER: &str = "\
// Imported, and it builds to the same settings. Each `ignore` marks a fault that was already there:
// remove it, and `pepc check` explains the fault. To add the hook, write `pep default=client`.";

/// `scope` is that of the file that `document` comes from.
pub fn policy_text(document: &Node, scope: Scope) -> Result<String, Diagnostic> {
    let mut rest = document.clone();
    if scope == Scope::User {
        anchor_user_paths(&mut rest);
    }
    let mut rule_lines = Vec::new();
    for effect in [Effect::Allow, Effect::Ask, Effect::Deny] {
        rule_lines.extend(rules::block(effect, &take_rules(&mut rest, effect), scope));
    }
    if !rule_lines.is_empty() && rest.get("permissions").is_some_and(|permissions| permissions.members().is_empty()) {
        remove(&mut rest, "permissions");
    }
    let mut lines: Vec<Line> = HEADER.lines().chain(["", "pep #false"]).map(|text| Line::new(0, text)).collect();
    lines.extend(settings::blocks(&rest));
    lines.extend(rule_lines);

    // A faulty rule stays as it was written: a plain spelling could hide the fault.
    let faulty: BTreeSet<usize> = faults(document, &lines)?
        .into_iter()
        .filter(|(_, code)| !is_about_meaning(*code))
        .map(|(line, _)| line)
        .collect();
    for (_, line) in lines.iter_mut().enumerate().filter(|(index, _)| !faulty.contains(index)) {
        line.text = line.plain.take().unwrap_or(std::mem::take(&mut line.text));
    }
    let mut everywhere = BTreeSet::new();
    for (index, code) in faults(document, &lines)? {
        match lines.get_mut(index).filter(|line| !line.text.starts_with("//")) {
            Some(line) => line.ignores.insert(code),
            None => everywhere.insert(code),
        };
    }
    if !everywhere.is_empty() {
        lines.push(Line::default());
        lines.extend(
            everywhere
                .iter()
                .map(|code| Line::new(0, format!("ignore \"{code}\" reason=\"As in the imported file.\""))),
        );
    }
    Ok(render(&lines))
}

/// These hold however the rule is spelt.
fn is_about_meaning(code: Code) -> bool {
    matches!(code, Code::UnreachableAllow | Code::BroadAllow | Code::LeakyDeny)
}

/// Moves a list of rules out of the settings, unless it is empty or holds anything but text.
fn take_rules(settings: &mut Node, effect: Effect) -> Vec<String> {
    let Some(permissions) = settings.get_mut("permissions") else { return Vec::new() };
    let items = permissions.get(effect.into()).map(Node::items).unwrap_or_default();
    let rules: Vec<String> =
        items.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<_>>().unwrap_or_default();
    if !rules.is_empty() {
        remove(permissions, effect.into());
    }
    rules
}

fn remove(object: &mut Node, key: &str) {
    if let Value::Object(members) = &mut object.value {
        members.retain(|member| member.key.value != key);
    }
}

/// The line and the lint of each warning and error. It fails where no `ignore` would help, as past a limit.
fn faults(document: &Node, lines: &[Line]) -> Result<Vec<(usize, Code)>, Diagnostic> {
    let source = Source::new("imported.kdl", render(lines));
    let (_, findings) = super::check(&source, &Config::default(), &|_| Err(std::io::ErrorKind::NotFound.into()), None);
    if let Some(fault) = findings.iter().find(|finding| !finding.code.is_ignorable()) {
        let message = format!("these settings cannot be written as a policy: {}", fault.message);
        let refusal = Diagnostic::new(Code::Syntax, document.span.source.span(0..0), message);
        return Err(refusal.help("import the file in smaller pieces, or go on using it as JSON"));
    }
    let marked = findings.iter().filter(|finding| finding.severity > Severity::Note);
    Ok(marked.map(|finding| (finding.span.position().0 - 1, finding.code)).collect())
}
