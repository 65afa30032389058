//! Most of these findings come from resolving a profile. The ones here depend on what a rule needs.

use crate::lint::{Example, Lint, Subject};
use crate::pattern::name;
use crate::policy::{Pep, Policy};
use crate::source::{Code, Diagnostic, Node};
use crate::table::Target;

pub const LINT: Lint = Lint {
    code: Code::PolicyConflict,
    summary: "Parts of a policy that cannot all hold",
    explanation: "\
One file marks a rule `final`, so that no other file may weaken it. Another file waives that rule.
The order of files never decides, so this has no meaning. Nor have these:

- two files that give one setting different values;
- two rules with one id;
- a waiver of a rule that does not exist;
- a setting that shuts out the policy's own remote hook.

Turning off or moving a `final` hook counts as weakening it. So does a variable that moves a `final`
log or telemetry. This lint cannot be ignored.",
    bad: Example::Kdl("deny \"uploads\" final=#true { run \"scp *\" }\nwaive \"uploads\" reason=\"We need it.\""),
    good: Example::Kdl("deny \"uploads\" final=#true { run \"scp *\" }"),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let Some(policy) = subject.policy else { return Vec::new() };
    let mut findings = super::finals::check(policy);
    findings.extend(final_rules_negated(policy));
    findings.extend(policy.pep.iter().flat_map(|pep| remote_hook_shut_out(&policy.settings, pep)));
    findings
}

/// In the client, `Read(!x)` takes paths back out of the relative rules of its list.
fn final_rules_negated(policy: &Policy) -> Vec<Diagnostic> {
    let natives = policy.rules.iter().filter(|rule| rule.effect.restricts()).flat_map(|rule| {
        rule.targets.iter().filter_map(move |target| match &target.value {
            Target::Native(text) => {
                let (tool, path) = text.split_once('(').filter(|(tool, _)| matches!(*tool, "Read" | "Edit"))?;
                Some((rule, (rule.effect, tool), path, &target.span))
            }
            _ => None,
        })
    });
    let finals: Vec<_> =
        natives.clone().filter(|(rule, _, path, _)| rule.is_final && !path.starts_with(['/', '~', '!'])).collect();
    let negations = natives.filter(|(_, _, path, _)| path.starts_with('!'));
    negations
        .filter_map(|(_, list, _, span)| {
            let (rule, ..) =
                finals.iter().find(|(_, its, _, at)| *its == list && at.source.name != span.source.name)?;
            let message = format!("a `!` rule can take paths out of `{}`, which is final", rule.id);
            let finding = Diagnostic::new(Code::PolicyConflict, span.clone(), message);
            Some(finding.related(rule.span.clone(), "made final here").help("use `except` in a rule of your own"))
        })
        .collect()
}

/// The client treats a hook that it will not call as one that failed, so every tool call would be refused.
fn remote_hook_shut_out(settings: &Node, pep: &Pep) -> Vec<Diagnostic> {
    let needs = [
        ("allowedHttpHookUrls", pep.url.as_ref().map(|url| &url.value)),
        ("httpHookAllowedEnvVars", pep.token_env.as_ref()),
    ];
    let shut_out = |(key, needed): (&str, Option<&String>)| {
        let (list, needed) = (settings.member(key)?, needed?);
        let is_listed = list.node.items().iter().filter_map(Node::as_str).any(|pattern| name::matches(pattern, needed));
        if is_listed {
            return None;
        }
        let message = format!(
            "`{key}` leaves out `{needed}`, which this policy's own hook needs, so every tool call would be refused"
        );
        Some(Diagnostic::new(Code::PolicyConflict, list.key.span.clone(), message).help("add it to the list"))
    };
    needs.into_iter().filter_map(shut_out).collect()
}
