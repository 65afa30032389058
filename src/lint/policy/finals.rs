//! `policy-conflict`, for what weakens something final without naming it.
//!
//! A final rule relies on the hook, the log on its folder, and telemetry on its variables. So each value that
//! differs from what the final thing's own file arrives at is looked up here, for what it could undo.

use crate::client::events::{self, EVENTS, Tier};
use crate::client::settings::hooks::{self, Matcher, Registration};
use crate::client::{Effect, Version, tools};
use crate::policy::{Baseline, Policy, Rule};
use crate::source::{Code, Diagnostic, Node, Span};
use crate::table::{Fact, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A deny or an ask that the hook holds more firmly than the client does.
    Deny,
    Ask,
    /// One that the client holds as firmly alone.
    NativeRule,
    Redaction,
    Pep,
    Audit,
    Telemetry,
    Sandbox,
    Setting,
}

use Kind::{Ask, Audit, Deny, NativeRule, Pep, Redaction, Sandbox, Setting, Telemetry};

const NEED_THE_HOOK: &[Kind] = &[Deny, Ask, Redaction, Pep, Audit];
const JUDGE_CALLS: &[Kind] = &[Deny, Ask, Pep];
const ENFORCE: &[Kind] = &[Deny, Ask, NativeRule, Redaction, Pep];
const ALL: &[Kind] = &[Deny, Ask, NativeRule, Redaction, Pep, Audit, Telemetry, Sandbox, Setting];
/// Beside a sandbox, a deny holds for programs too.
const NEED_THE_SANDBOX: &[Kind] = &[Sandbox, Deny, NativeRule];

struct Final<'a> {
    kind: Kind,
    name: &'a str,
    span: &'a Span,
}

/// What a value does, and the kinds of final thing that this weakens.
type Threat = (&'static str, &'static [Kind]);

pub fn check(policy: &Policy) -> Vec<Diagnostic> {
    let (mut findings, all) = (Vec::new(), finals(policy));
    for baseline in &policy.baselines {
        let own: Vec<&Final<'_>> = all.iter().filter(|it| it.span.source.name == baseline.file).collect();
        for (span, (deed, kinds)) in threats(policy, baseline) {
            let harmed = own.iter().find(|it| kinds.contains(&it.kind));
            findings.extend(harmed.map(|harmed| conflict(span, deed, harmed)));
        }
        findings.extend(forged_facts(policy, baseline, &own));
        for setting in own.iter().filter(|it| it.kind == Setting) {
            findings.extend(aliases(policy, baseline, setting));
        }
    }
    findings.sort_by(|a, b| a.span.key().cmp(&b.span.key()));
    findings.dedup_by(|a, b| a.span.key() == b.span.key());
    findings
}

fn conflict(span: &Span, deed: &str, harmed: &Final<'_>) -> Diagnostic {
    let message = format!("this {deed}, which weakens `{}`, and `{0}` is final", harmed.name);
    Diagnostic::new(Code::PolicyConflict, span.clone(), message)
        .related(harmed.span.clone(), "made final here")
        .help("remove this, or have the owner of that file set it there or in a part that it uses")
}

fn finals(policy: &Policy) -> Vec<Final<'_>> {
    let mut finals = Vec::new();
    let on_events = policy.events.iter().flat_map(|block| &block.rules).map(|rule| (rule, false));
    for (rule, is_native) in policy.rules.iter().map(|rule| (rule, is_native(rule))).chain(on_events) {
        let kind = match rule.effect {
            _ if !rule.is_final => continue,
            Effect::Allow | Effect::Pass => continue,
            Effect::Deny | Effect::Ask if is_native => NativeRule,
            Effect::Deny => Deny,
            Effect::Ask => Ask,
        };
        finals.push(Final { kind, name: &rule.id, span: &rule.span });
    }
    let redactions = policy.redactions().filter(|redaction| redaction.is_final);
    finals.extend(redactions.map(|it| Final { kind: Redaction, name: &it.id, span: &it.span }));
    for path in &policy.final_values {
        let (kind, name) = match path.as_str() {
            "pep.pep" if is_on(policy, "pep") => (Pep, "pep"),
            "audit" if is_on(policy, "audit") => (Audit, "audit"),
            "sandbox" if policy.sandbox.is_some() => (Sandbox, "sandbox"),
            "env.OTEL_EXPORTER_OTLP_ENDPOINT" => (Telemetry, "telemetry"),
            _ => (Setting, path.as_str()),
        };
        finals.push(Final { kind, name, span: &path.span });
    }
    finals
}

fn is_on(policy: &Policy, control: &str) -> bool {
    policy.controls.at(&[control, control]).and_then(Node::as_bool) != Some(false)
}

/// The client's own rules miss a command in a wrapper, or a path as an operand, which the hook finds.
fn is_native(rule: &Rule) -> bool {
    let is_whole = |target: &Target| match target {
        Target::Mcp { server, .. } => !server.contains('*'),
        Target::Fetch(_) | Target::Tool(_) | Target::Native(_) => true,
        _ => false,
    };
    rule.except.is_empty() && !rule.is_conditional() && rule.targets.iter().all(|target| is_whole(target))
}

fn threats<'p>(policy: &'p Policy, baseline: &Baseline) -> Vec<(&'p Span, Threat)> {
    let mut threats = Vec::new();
    let mut compare = |now: Option<&'p Node>, before: Option<&Node>, prefix: &str| {
        for member in now.map_or(&[][..], Node::members) {
            let (old, path) = (before.and_then(|node| node.get(&member.key)), format!("{prefix}{}", member.key.value));
            // Changing a final value itself has been reported already.
            let is_final = policy.final_values.iter().any(|it| it.value == path);
            if is_final || old.is_some_and(|old| old.to_json() == member.node.to_json()) {
                continue;
            }
            let threat = match prefix {
                "env." => of_variable(policy, &member.key.to_ascii_uppercase()),
                _ => of_setting(&path, old, &member.node),
            };
            threats.extend(threat.map(|threat| (&member.key.span, threat)));
        }
    };
    compare(policy.controls.get("pep"), baseline.controls.get("pep"), "pep.");
    compare(Some(&policy.settings), Some(&baseline.settings), "");
    compare(policy.settings.get("env"), baseline.settings.get("env"), "env.");
    let had_sandbox =
        baseline.controls.get("sandbox").is_some_and(|it| it.get("sandbox").and_then(Node::as_bool) != Some(false));
    if had_sandbox {
        compare(policy.controls.get("sandbox"), baseline.controls.get("sandbox"), "sandbox.");
        compare(policy.settings.get("sandbox"), baseline.settings.get("sandbox"), "sandbox.");
        let excluded = policy.sandbox.iter().flat_map(|sandbox| &sandbox.exclude);
        for command in excluded.filter(|command| !baseline.files.contains(&command.span.source.name)) {
            threats.push((&command.span, ("lets a command out of the sandbox", NEED_THE_SANDBOX)));
        }
    }
    for hook in hooks::registrations(&policy.settings) {
        let is_same = |own: Registration<'_>| {
            own.event.key.value == hook.event.key.value && own.entry.to_json() == hook.entry.to_json()
        };
        if !hooks::registrations(&baseline.settings).any(is_same) {
            let matcher = hook.entry.get("matcher").and_then(Node::as_str).unwrap_or_default();
            threats.extend(of_hook(&hook.event.key, matcher).map(|threat| (&hook.entry.span, threat)));
        }
    }
    threats
}

fn of_setting(path: &str, old: Option<&Node>, new: &Node) -> Option<Threat> {
    let version = |node: &Node| node.as_str()?.parse::<Version>().ok();
    let gates = EVENTS.iter().filter(|event| event.tier == Tier::ToolGate);
    let fully_hooked = gates.filter_map(|event| event.since).max().max(Some(Version::ON_FAILURE));
    Some(match path {
        "pep.pep" if new.as_bool() == Some(false) => ("turns off the hook", NEED_THE_HOOK),
        "disableAllHooks" if new.as_bool() == Some(true) => ("turns off the hook", NEED_THE_HOOK),
        "pep.url" => ("hands every decision to another server", NEED_THE_HOOK),
        "pep.mode" if new.as_str() == Some("monitor") => ("only monitors the profile", ENFORCE),
        "pep.unsure" if old.and_then(Node::as_str) == Some("deny") => ("asks where a deny is in doubt", &[Deny]),
        "allowManagedHooksOnly" if old.and_then(Node::as_bool) == Some(true) => {
            ("lets a project's hooks rewrite a call once it is judged", JUDGE_CALLS)
        }
        "requiredMinimumVersion" if version(new) < old.and_then(version).min(fully_hooked) => {
            ("admits clients on which calls get past the hook", NEED_THE_HOOK)
        }
        "sandbox.sandbox" if new.as_bool() == Some(false) => ("turns off the sandbox", NEED_THE_SANDBOX),
        "sandbox.sandbox" => return None,
        "sandbox.network" if new.as_str().is_some() => return None,
        _ if path.starts_with("sandbox.") => ("changes the sandbox by hand", NEED_THE_SANDBOX),
        "policyHelper" => ("replaces the built settings", ALL),
        "otelHeadersHelper" => ("changes where telemetry is accepted", &[Telemetry]),
        _ => return None,
    })
}

/// `name` is in capitals, since Windows ignores the case.
fn of_variable(policy: &Policy, name: &str) -> Option<Threat> {
    let log_path = policy.audit.as_ref().and_then(|audit| audit.path.as_deref());
    let is_remote = policy.pep.as_ref().is_some_and(|pep| pep.url.is_some());
    // These label or add to what is sent.
    let only_adds = ["OTEL_RESOURCE_ATTRIBUTES", "OTEL_SERVICE_NAME", "OTEL_LOG_", "OTEL_METRICS_INCLUDE_"];
    Some(match name {
        "XDG_STATE_HOME" | "LOCALAPPDATA" if !is_remote && log_path.is_none() => ("moves the log", &[Audit]),
        "HOME" | "USERPROFILE" if !is_remote && log_path.is_none_or(|path| path.starts_with('~')) => {
            ("moves the log", &[Audit])
        }
        "LD_PRELOAD" | "LD_AUDIT" | "DYLD_INSERT_LIBRARIES" => ("loads other code into the hook", NEED_THE_HOOK),
        "CLAUDE_CODE_SHELL_PREFIX" | "CLAUDE_CODE_SHELL" | "CLAUDE_ENV_FILE" | "BASH_ENV" => {
            ("changes what a command runs once it is judged", JUDGE_CALLS)
        }
        "CLAUDE_PROJECT_DIR" => ("could move the folder that `./` paths start at", JUDGE_CALLS),
        "NODE_TLS_REJECT_UNAUTHORIZED" if is_remote => ("lets another server answer for the hook", NEED_THE_HOOK),
        _ if only_adds.iter().any(|start| name.starts_with(start)) || name.contains("_TRACES_") => return None,
        _ if name.starts_with("OTEL_") || name == "BETA_TRACING_ENDPOINT" => {
            ("can send telemetry elsewhere or stop it", &[Telemetry])
        }
        _ => return None,
    })
}

fn of_hook(event: &str, matcher: &str) -> Option<Threat> {
    // The model sees no file's content in these tools' output.
    let only_edits = matches!(Matcher::parse(matcher), Matcher::Names(names)
        if names.iter().all(|name| tools::ruled_by(name) == Some("Edit")));
    Some(match event {
        events::BEFORE_CALL => ("adds a hook that can rewrite a call once it is judged", JUDGE_CALLS),
        events::BEFORE_PROMPTING => ("adds a hook that can answer prompts and rewrite their calls", JUDGE_CALLS),
        events::AFTER_CALL if !only_edits => ("adds a hook that can restore a tool's output", &[Redaction]),
        _ => return None,
    })
}

/// Managed `env` reaches the hook, so it can decide a condition for good.
fn forged_facts(policy: &Policy, baseline: &Baseline, own: &[&Final<'_>]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let variables = policy.settings.get("env").map_or(&[][..], Node::members);
    for rule in policy.all_rules().filter(|rule| rule.is_final && rule.is_conditional()) {
        let Some(harmed) = own.iter().find(|it| it.name == rule.id) else { continue };
        for variable in variables {
            let name = variable.key.to_ascii_uppercase();
            let decides = rule.when.iter().chain(&rule.unless).any(|line| match &line.fact {
                Fact::Env(read) => read.eq_ignore_ascii_case(&name),
                Fact::KubeContext => matches!(name.as_str(), "KUBECONFIG" | "HELM_KUBECONTEXT"),
                Fact::Branch | Fact::Remote | Fact::TrackedIn(_) => name == "GIT_DIR",
                Fact::File | Fact::Agent | Fact::Mode | Fact::User | Fact::Input(_) => false,
            });
            let old = baseline.settings.at(&["env", &variable.key]).map(Node::to_json);
            if decides && old != Some(variable.node.to_json()) {
                findings.push(conflict(&variable.key.span, "fixes a fact that a condition reads", harmed));
            }
        }
    }
    findings
}

/// Other ways to write the final setting itself.
fn aliases(policy: &Policy, baseline: &Baseline, setting: &Final<'_>) -> Vec<Diagnostic> {
    let is_foreign = |span: &Span| !baseline.files.contains(&span.source.name);
    if setting.name == "permissions.allow" {
        let grants = policy.rules.iter().filter(|rule| rule.effect == Effect::Allow && is_foreign(&rule.span));
        // Those that are written under `permissions` have been reported already.
        let grants = grants.filter(|rule| rule.targets.iter().all(|target| target.span.key() != rule.span.key()));
        return grants.map(|rule| conflict(&rule.span, "adds to the allow list", setting)).collect();
    }
    let Some(variable) = setting.name.strip_prefix("env.") else { return Vec::new() };
    let names = policy.settings.get("env").map_or(&[][..], Node::members).iter().map(|member| &member.key);
    let twins = names.filter(|name| name.value != variable && name.eq_ignore_ascii_case(variable));
    let twins = twins.filter(|name| is_foreign(&name.span));
    twins.map(|name| conflict(&name.span, "is the same variable on Windows", setting)).collect()
}
