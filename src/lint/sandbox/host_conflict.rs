use super::entries;
use crate::client::Effect;
use crate::client::sandbox::{Nesting, host_covers};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Spanned};
use crate::table::{Status, Target};

pub const LINT: Lint = Lint {
    code: Code::HostConflict,
    summary: "A host that one list allows and another denies",
    explanation: "\
You allow `api.example.com` and deny `*.example.com`. A deny beats every allow, so programs cannot
reach that host. `WebFetch` rules count too, because the sandbox adds them to its own lists.",
    bad: Example::Json(
        r#"{ "sandbox": { "network": { "allowedDomains": ["api.example.com"], "deniedDomains": ["*.example.com"] } } }"#,
    ),
    good: Example::Json(
        r#"{ "sandbox": { "network": { "allowedDomains": ["*.example.com"], "deniedDomains": ["api.example.com"] } } }"#,
    ),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if subject.is_built() {
        return Vec::new();
    }
    let mut allowed = entries::listed(subject, &["network", "allowedDomains"]);
    allowed.extend(entries::node(subject).into_iter().flat_map(|node| node.connect.clone()));
    let denied = entries::listed(subject, &["network", "deniedDomains"]);
    // Two rules that conflict are an `unreachable-allow`.
    let mut findings = conflicts(&allowed, &[denied.clone(), of_rules(subject, Effect::Deny)].concat());
    findings.extend(conflicts(&of_rules(subject, Effect::Allow), &denied));
    findings
}

fn conflicts(allowed: &[Spanned<String>], denied: &[Spanned<String>]) -> Vec<Diagnostic> {
    let nesting = Nesting::of_hosts(denied.iter().map(|deny| &deny.value));
    let finding = |host: &Spanned<String>| {
        let (first, _) = nesting.near(host).filter(|(_, deny)| host_covers(deny, host)).min()?;
        let deny = &denied[first];
        let finding =
            Diagnostic::new(LINT.code, host.span.clone(), "programs cannot reach this host, as a deny covers it");
        Some(finding.related(deny.span.clone(), "denied here").help("remove one of the two, or narrow the deny"))
    };
    allowed.iter().filter_map(finding).collect()
}

fn of_rules(subject: &Subject<'_>, effect: Effect) -> Vec<Spanned<String>> {
    let native = entries::native(subject, effect.into(), "WebFetch");
    let host = |rule: &Spanned<String>| Some(rule.span.clone().wrap(rule.strip_prefix("domain:")?.to_owned()));
    let mut hosts: Vec<_> = native.iter().filter_map(host).collect();
    for rule in subject.policy.iter().flat_map(|policy| policy.rules.iter()) {
        if rule.effect == effect
            && rule.status() == Status::Enforced
            && rule.except.is_empty()
            && !rule.is_conditional()
        {
            for target in &rule.targets {
                if let Target::Fetch(host) = &target.value {
                    hosts.push(target.span.clone().wrap(host.clone()));
                }
            }
        }
    }
    hosts
}
