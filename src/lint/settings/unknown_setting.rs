use super::reading::{deviations, error_in_policy, is_comment};
use super::wording::dotted;
use super::{misplaced_setting, repairs};
use crate::client::Version;
use crate::client::settings::{DeviationKind, Fields};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Member, Node, nearest};

pub const LINT: Lint = Lint {
    code: Code::UnknownSetting,
    summary: "A key that the client does not know",
    explanation: "\
`disableRemoteControll` disables nothing. The client ignores an unknown key with no warning.

This is an error in a policy. In JSON it is a warning, because the file may be meant for a newer
client. A key that starts with `_`, `//` or `#` and holds text counts as a comment.",
    bad: Example::Json(r#"{ "disableRemoteControll": true }"#),
    good: Example::Json(r#"{ "disableRemoteControl": true }"#),
    check,
};

/// Keys that people expect in settings, and where the thing is really set.
const ELSEWHERE: &[(&str, &str)] = &[
    ("allowedTools", "list the rules under `permissions.allow`"),
    ("disallowedTools", "list the rules under `permissions.deny`"),
    ("ignorePatterns", "deny `Read(…)` on those paths under `permissions.deny`"),
    ("mcpServers", "declare servers in `.mcp.json`, or under `managedMcpServers` in managed settings"),
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let unknown = deviations(subject).filter_map(|(document, deviation)| match deviation.kind {
        DeviationKind::Unknown { member, known } if !is_comment(member) => {
            Some((document, deviation.path, member, known))
        }
        _ => None,
    });
    unknown
        .filter(|(_, path, member, _)| misplaced_setting::home(path, member).is_none())
        .map(|(document, path, member, known)| {
            report(document, &path, member, known).severity(error_in_policy(subject))
        })
        .collect()
}

fn report(document: &Node, path: &[&str], member: &Member, known: &Fields) -> Diagnostic {
    let key = &member.key;
    let message = format!("client {} has no setting `{}`, and ignores it silently", Version::MEASURED, dotted(path));
    let finding = Diagnostic::new(LINT.code, key.span.clone(), message);
    if let Some((_, advice)) = ELSEWHERE.iter().find(|(name, _)| *name == key.value) {
        return finding.help(*advice);
    }
    let Some(meant) = nearest(key, known.keys().copied()) else {
        return finding.help("remove it, unless it is meant for a newer client");
    };
    let finding = finding.help(format!("did you mean `{meant}`?"));
    let parent = &path[..path.len() - 1];
    let is_free = document.at(parent).is_some_and(|parent| parent.get(meant).is_none());
    let is_certain = strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase()) <= 1;
    let is_safe = is_free && is_certain && repairs::tightens(&[parent, &[meant]].concat(), &member.node);
    match repairs::renaming(member, meant) {
        Some(renaming) if is_safe => finding.fix(vec![renaming], true),
        _ => finding,
    }
}
