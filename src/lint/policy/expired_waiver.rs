use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::ExpiredWaiver,
    summary: "A waiver past its date",
    explanation: "\
A `waive` lifts the rule `hard-reset` until 1 March. From 2 March, in UTC, pepc's hook enforces the
rule again with no rebuild. The client's own rules and the sandbox know no dates or users. So they
go without the rule, for everyone, until you remove the waiver and rebuild.

Only `pepc check` reports this, because a build never reads the clock.",
    bad: Example::Kdl("use \"std:git-safety\"\nwaive \"hard-reset\" reason=\"Moving the repos.\" until=\"2026-03-01\""),
    good: Example::Kdl("use \"std:git-safety\""),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let (Some(policy), Some(today)) = (subject.policy, subject.today) else { return Vec::new() };
    let rules = policy.all_rules().map(|rule| (&rule.id, &rule.waiver));
    let waivers = rules.chain(policy.redactions().map(|redaction| (&redaction.id, &redaction.waiver)));
    waivers
        .filter_map(|(id, waiver)| {
            let until = waiver.as_ref()?.until.as_ref().filter(|until| until.value < today)?;
            let message = format!(
                "the waiver of `{id}` ended on {}, but only the hook enforces that rule again: \
                 while the waiver is written, nobody has the rule in the client's own rules or in the sandbox",
                until.value
            );
            let help = "remove the waiver and rebuild, or renew it with a later date";
            Some(Diagnostic::new(Code::ExpiredWaiver, until.span.clone(), message).help(help))
        })
        .collect()
}
