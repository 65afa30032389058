use rustc_hash::FxHashMap;

use super::reading::is_comment;
use super::repairs;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Member, Node};

pub const LINT: Lint = Lint {
    code: Code::DuplicateKey,
    summary: "A key set twice in one object",
    explanation: "\
A second `deny` in one object throws away the first one's rules. The client keeps only the last
value of a key, with no warning.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["WebSearch"], "deny": ["WebFetch"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["WebSearch", "WebFetch"] } }"#),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    subject.documents.iter().for_each(|document| search(document, &mut findings));
    findings
}

fn search(node: &Node, findings: &mut Vec<Diagnostic>) {
    let members = node.members();
    let mut latest: FxHashMap<&str, usize> = FxHashMap::default();
    for (index, member) in members.iter().enumerate().filter(|(_, member)| !is_comment(member)) {
        if let Some(earlier) = latest.insert(&member.key, index) {
            findings.push(report(members, earlier, member));
        }
        search(&member.node, findings);
    }
    node.items().iter().for_each(|item| search(item, findings));
}

fn report(members: &[Member], earlier: usize, later: &Member) -> Diagnostic {
    let message =
        format!("`{}` is set twice: the client keeps this value and silently discards the other", later.key.value);
    let finding = Diagnostic::new(LINT.code, later.key.span.clone(), message)
        .label("kept")
        .related(members[earlier].key.span.clone(), "discarded")
        .help("join the two into one");
    let is_repeat = members[earlier].node.span.text() == later.node.span.text();
    match repairs::removal(members, earlier) {
        Some(removal) if is_repeat => finding.fix(vec![removal], false),
        _ => finding,
    }
}
