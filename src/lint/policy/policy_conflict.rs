//! Most of these findings come from resolving a profile. The ones here depend on what a rule needs.

use crate::lint::{Example, Lint, Subject};
use crate::lower::native::{self, Coverage};
use crate::pattern::name;
use crate::policy::{Pep, Policy};
use crate::source::{Code, Diagnostic, Node, Span};

pub const LINT: Lint = Lint {
    code: Code::PolicyConflict,
    summary: "Parts of a policy that cannot all hold",
    explanation: "Order never decides, so two parts that disagree on a setting, or two rules with one id, have no \
        meaning. Nor has a waiver of a rule that does not exist, anything that waives, replaces or monitors what is \
        `final` or turns off the hook that it needs, or a setting that shuts out the policy's own remote hook. This \
        lint cannot be ignored.",
    bad: Example::Kdl("deny \"uploads\" final=#true { run \"scp *\" }\nwaive \"uploads\" reason=\"We need it.\""),
    good: Example::Kdl("deny \"uploads\" final=#true { run \"scp *\" }"),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let Some(policy) = subject.policy else { return Vec::new() };
    let mut findings: Vec<Diagnostic> =
        hook_off(policy).and_then(|switch| final_rule_needs_hook(policy, switch)).into_iter().collect();
    findings.extend(policy.pep.iter().flat_map(|pep| remote_hook_shut_out(&policy.settings, pep)));
    findings
}

fn hook_off(policy: &Policy) -> Option<&Span> {
    let disabled = policy.settings.get("disableAllHooks").filter(|node| node.as_bool() == Some(true));
    disabled.map(|node| &node.span).or(policy.hook_switch.as_ref().filter(|_| policy.pep.is_none()))
}

fn final_rule_needs_hook(policy: &Policy, switch: &Span) -> Option<Diagnostic> {
    let is_native = |id: &str| {
        policy.rules.iter().any(|rule| rule.id == id && native::coverage(rule, policy.platform) == Coverage::Whole)
    };
    let (id, span) =
        policy.final_restrictions().find(|(id, span)| span.source.name != switch.source.name && !is_native(id))?;
    let finding = Diagnostic::new(
        Code::PolicyConflict,
        switch.clone(),
        format!("this turns off the hook, which the final rule `{id}` needs"),
    );
    Some(finding.related(span.clone(), "made final here").help("keep the hook, or ask the owner of that rule"))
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
        let message = format!(
            "`{key}` leaves out `{needed}`, which this policy's own hook needs, so every tool call would be refused"
        );
        (!is_listed)
            .then(|| Diagnostic::new(Code::PolicyConflict, list.key.span.clone(), message).help("add it to the list"))
    };
    needs.into_iter().filter_map(shut_out).collect()
}
