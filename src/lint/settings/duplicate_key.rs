use rustc_hash::FxHashMap;

use super::is_comment;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Edit, Member, Node};

pub const LINT: Lint = Lint {
    code: Code::DuplicateKey,
    summary: "A key set twice in one object",
    explanation: "\
The client keeps the last value and discards the earlier one without a word. Lists and objects are
not merged, so a second `deny` throws the first one's rules away.",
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
            findings.push(report(&members[earlier], &members[earlier + 1], member));
        }
        search(&member.node, findings);
    }
    node.items().iter().for_each(|item| search(item, findings));
}

fn report(earlier: &Member, after_earlier: &Member, later: &Member) -> Diagnostic {
    let message =
        format!("`{}` is set twice: the client keeps this value and silently discards the other", later.key.value);
    let finding = Diagnostic::new(LINT.code, later.key.span.clone(), message)
        .label("kept")
        .related(earlier.key.span.clone(), "discarded")
        .help("join the two into one");
    let (source, next) = (&earlier.key.span.source, after_earlier.key.span.start);
    let only_a_comma_follows = source.text.get(earlier.node.span.end..next).is_some_and(|gap| gap.trim() == ",");
    if only_a_comma_follows && earlier.node.span.text() == later.node.span.text() {
        let removal = Edit { span: source.span(earlier.key.span.start..next), replacement: String::new() };
        return finding.fix(vec![removal], false);
    }
    finding
}
