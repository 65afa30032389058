use crate::client::events::{self, DenyForm, Event, Tier};
use crate::client::{Effect, Platform};
use crate::lint::{Example, Lint, Subject};
use crate::lower::native::{self, Coverage};
use crate::lower::{self, Unregistered};
use crate::pattern::path::{self, Anchor};
use crate::pattern::{command, host};
use crate::policy::{self, EventBlock, Policy, Rule};
use crate::source::{Code, Diagnostic, Node, Span, Spanned};
use crate::table::{Condition, Fallback, Status, Target};

pub const LINT: Lint = Lint {
    code: Code::UnenforceableRule,
    summary: "A rule that nothing can enforce",
    explanation: "\
A deny under `on \"Stop\"` stops nothing. The client takes it as an order to keep working. These rules
cannot be enforced either:

- A deny on an event that only reports: the client ignores the answer.
- A condition, monitor mode, a dated waiver, a default, or anything under `on`, where there is no
  hook: only pepc's hook knows them. `pep #false` and the admin console have no hook.
- `SessionStart`, or a fact such as the branch, under `pep url=`: a remote hook does not get them.
  It can also only infer the project's folder.
- An allow that no client rule says exactly: the hook never grants anything.

To accept the loss, put `ignore=\"unenforceable-rule\"` on the rule.",
    bad: Example::Kdl("on \"Stop\" { deny \"keep-going\" }"),
    good: Example::Kdl("on \"PreCompact\" { deny \"keep-context\" }"),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let Some(policy) = subject.policy else { return Vec::new() };
    let mut findings: Vec<Diagnostic> = policy.rules.iter().flat_map(|rule| on_calls(policy, rule)).collect();
    findings.extend(policy.events.iter().flat_map(|block| on_event(policy, block)));
    findings.extend(policy.all_rules().flat_map(|rule| unseen_facts(policy, rule)));
    findings.extend(undeliverable(policy));
    findings.extend(super::dead_facts::check(policy));
    if policy.hook().is_none() {
        findings.extend(
            policy.wrappers.iter().map(|wrapper| needs_hook(policy, &wrapper.span, "seeing through a wrapper")),
        );
        let pep = policy.pep.as_ref();
        findings.extend(
            pep.filter(|pep| pep.default != Fallback::Client)
                .map(|pep| needs_hook(policy, &pep.span, &format!("`default={}`", pep.default))),
        );
        findings
            .extend(pep.filter(|pep| !pep.mode.enforces()).map(|pep| needs_hook(policy, &pep.span, "monitor mode")));
    }
    findings
}

fn on_calls(policy: &Policy, rule: &Rule) -> Vec<Diagnostic> {
    if rule.status() == Status::Waived {
        return Vec::new();
    }
    if policy.hook().is_none() {
        if let Some(waiver) = &rule.waiver {
            return vec![needs_hook(
                policy,
                &waiver.span,
                if waiver.only.is_empty() { "ending a waiver on a date" } else { "a waiver with users or a time" },
            )];
        }
        if rule.status() == Status::Monitored {
            return vec![needs_hook(policy, &rule.span, "monitor mode")];
        }
        if let Some(line) = rule.when.first().or(rule.unless.first()) {
            return vec![needs_hook(policy, &line.span, "a condition")];
        }
    }
    let is_remote = policy.pep.as_ref().is_some_and(|pep| pep.url.is_some());
    let finding = |target: &Spanned<Target>| {
        // A malformed pattern is another lint's finding.
        let is_native =
            is_malformed(target) || native::of_target(rule, target, policy.platform).coverage == Coverage::Whole;
        let subject = format!("`{}`", target.value);
        match rule.effect {
            Effect::Allow if !is_native => Some(
                unenforceable(
                    &target.span,
                    format!("no native rule means exactly {subject}, and only native rules grant"),
                )
                .help("spell the pattern without `<name>` or `[!…]`, and deny what it should not cover"),
            ),
            Effect::Allow | Effect::Pass => None,
            _ if !is_native && policy.hook().is_none() => Some(needs_hook(policy, &target.span, &subject)),
            _ if is_remote
                && (!is_native || rule.is_conditional() || rule.status() != Status::Enforced)
                && is_in_project(target) =>
            {
                Some(needs_project(target))
            }
            Effect::Deny | Effect::Ask => None,
        }
    };
    let mut findings: Vec<Diagnostic> = rule.targets.iter().filter_map(finding).collect();
    if is_remote && findings.is_empty() {
        findings.extend(rule.except.iter().filter(|exception| is_in_project(exception)).map(needs_project));
    }
    findings
}

/// A shadow, a system log, a waiver's users or a file that this profile has no way to deliver.
fn undeliverable(policy: &Policy) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    if let (Some(shadow), Some(Node { span, .. })) = (&policy.shadow, policy.controls.at(&["shadow", "profile"])) {
        if policy.hook().is_none() {
            findings.push(needs_hook(policy, span, "a shadow"));
        } else if policy.audit.is_none() {
            let message = "a shadow only writes to the log, and `audit #false` turns that off";
            findings.push(unenforceable(span, message.into()).help("remove one of the two"));
        } else if shadow.pep.is_none() {
            let message = "that profile has no hook, so it has no verdicts to log";
            findings.push(unenforceable(span, message.into()).help("give it `pep default=client`"));
        }
    }
    if let (None, Some(audit)) = (policy.hook(), &policy.audit)
        && audit.syslog
    {
        findings.push(needs_hook(policy, &audit.span, "the system log"));
    }
    if policy.hook().is_some_and(|pep| pep.url.is_some()) {
        let waivers =
            policy.all_rules().flat_map(|rule| &rule.waiver).chain(policy.redactions().flat_map(|it| &it.waiver));
        for waiver in waivers.filter(|waiver| waiver.only.iter().any(|exemption| !exemption.users.is_empty())) {
            let message = "a remote hook cannot see the caller's account, so this waiver lifts nothing";
            findings.push(unenforceable(&waiver.span, message.into()).help("give those users a profile of their own"));
        }
    }
    if policy.platform == Platform::Console {
        for file in &policy.files {
            let finding = unenforceable(&file.name.span, "the console delivers no files".into());
            findings.push(finding.help(r#"put this in platform "linux" "macos" "windows" { … }"#));
        }
    }
    findings
}

fn unseen_facts(policy: &Policy, rule: &Rule) -> Vec<Diagnostic> {
    if rule.status() == Status::Waived || policy.hook().is_none_or(|pep| pep.url.is_none()) {
        return Vec::new();
    }
    let lines = rule.when.iter().chain(&rule.unless).filter(|line| !line.fact.is_in_event());
    let finding = |line: &Spanned<Condition>| {
        let message = format!("`{}` is a fact of the caller's machine, which a remote hook cannot see", line.fact);
        unenforceable(&line.span, message)
            .help("use the local hook, or only `agent`, `mode` and `input`; a pack's rule can be waived")
    };
    lines.map(finding).collect()
}

fn on_event(policy: &Policy, block: &EventBlock) -> Vec<Diagnostic> {
    // An unknown name is `unknown-event`'s finding.
    let Some(event) = events::find(&block.event) else { return Vec::new() };
    let name = event.name;
    let rules = block.rules.iter().filter(|rule| rule.status() != Status::Waived);
    let mut findings: Vec<Diagnostic> = rules.clone().filter_map(|rule| misfit(event, rule)).collect();
    if !event.takes_context {
        let consequence =
            if event.tier == Tier::Inverted { "makes the agent carry on" } else { "never reaches the model" };
        for text in &block.context {
            let finding = unenforceable(&text.span, format!("context on {name} {consequence}"));
            findings.push(finding.help("put it under SessionStart or UserPromptSubmit"));
        }
    }
    if event.tier != Tier::OutputGate {
        for redaction in &block.redactions {
            let finding =
                unenforceable(&redaction.span, format!("{name} cannot rewrite anything, so nothing is redacted"));
            findings.push(finding.help("put it under PostToolUse"));
        }
    }
    if !findings.is_empty() {
        return findings;
    }
    let redactions = block.redactions.iter().filter(|redaction| redaction.status() != Status::Waived);
    let statements = rules.filter(|rule| rule.effect.restricts()).map(|rule| &rule.span);
    let statements = statements
        .chain(block.context.iter().map(|text| &text.span))
        .chain(redactions.map(|redaction| &redaction.span));
    let unheard = |span: &Span| match lower::unregistered(policy, event) {
        _ if policy.hook().is_none() => Some(needs_hook(policy, span, &format!("acting on {name}"))),
        Some(Unregistered::Since(version)) => Some(
            unenforceable(
                span,
                format!("clients before {version} do not know {name}, so the hook is not registered for it"),
            )
            .help(format!("set requiredMinimumVersion \"{version}\" or later")),
        ),
        Some(Unregistered::NotOverHttp) => Some(
            unenforceable(span, format!("the client never sends {name} to a remote hook"))
                .help("put it under UserPromptSubmit"),
        ),
        Some(Unregistered::ReplacesGit | Unregistered::NotNamed) | None => None,
    };
    statements.filter_map(unheard).collect()
}

/// A rule that this event has no answer for.
fn misfit(event: &Event, rule: &Rule) -> Option<Diagnostic> {
    let name = event.name;
    let on_calls = rule.targets.iter().chain(&rule.except).find(|target| !matches!(target.value, Target::Field { .. }));
    let (span, message, help) = match (rule.effect, event.tier) {
        (Effect::Deny | Effect::Ask, Tier::Inverted) => (
            &rule.span,
            format!("a block on {name} stops nothing: it makes the agent carry on"),
            "deny the tool calls or the prompt instead",
        ),
        (Effect::Deny | Effect::Ask, Tier::Observe) => (
            &rule.span,
            format!("{name} only reports, and the client ignores a block on it"),
            "deny the tool call or the prompt that leads to it",
        ),
        (Effect::Ask, _) if event.deny != Some(DenyForm::Permission) => {
            (&rule.span, format!("the client cannot prompt on {name}"), "write deny")
        }
        (Effect::Allow | Effect::Pass, Tier::ToolGate) => (
            &rule.span,
            "the hook never grants a tool call".into(),
            "write this rule at the top of the policy, where an allow becomes a native rule",
        ),
        (_, Tier::ToolGate | Tier::OutputGate) => return None,
        _ => (
            &on_calls?.span,
            format!("{name} carries no tool call, so this target never matches"),
            r#"match one of its fields: field "name" regex="…""#,
        ),
    };
    Some(unenforceable(span, message).help(help))
}

fn is_malformed(target: &Target) -> bool {
    match target {
        Target::Run { pattern: run, .. } => command::validate(run).is_err(),
        Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern) => path::validate(pattern).is_err(),
        Target::Fetch(pattern) => host::validate(pattern).is_err(),
        Target::Mcp { .. } | Target::Tool(_) | Target::Native(_) | Target::Field { .. } => false,
    }
}

fn is_in_project(target: &Spanned<Target>) -> bool {
    matches!(&target.value, Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern) if path::parse(pattern).anchor == Anchor::Project)
}

fn needs_project(target: &Spanned<Target>) -> Diagnostic {
    unenforceable(
        &target.span,
        format!("`{}` needs the hook, and a remote hook can only infer the project root", target.value),
    )
    .help("drop the `./` to match anywhere, or write a rule with no `except` that the client can enforce alone")
}

fn needs_hook(policy: &Policy, span: &Span, what: &str) -> Diagnostic {
    let (cause, remedy) = match policy.platform {
        Platform::Console if policy.pep.is_some() => ("the console cannot ship one", "add `pep url=\"https://…\"`"),
        _ => ("`pep #false` turns it off", "turn it on with `pep default=client`"),
    };
    // A pack cannot be edited, so there only the whole profile can accept it.
    let acceptance = if policy::is_pack(&span.source) || span.start == span.end {
        "ignore \"unenforceable-rule\" reason=\"…\""
    } else {
        "ignore=\"unenforceable-rule\""
    };
    unenforceable(span, format!("{what} needs the hook, and {cause}"))
        .help(format!("{remedy}, or accept the loss with {acceptance}"))
}

fn unenforceable(span: &Span, message: String) -> Diagnostic {
    Diagnostic::new(Code::UnenforceableRule, span.clone(), message)
}
