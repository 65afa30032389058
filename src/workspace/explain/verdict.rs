//! Puts what the two enforcers make of an event into an explanation.

use super::credits::{Credit, CreditedPolicy};
use super::losing_rules::{self, shell_line};
use crate::client::events::{self, Tier};
use crate::client::rules::Outline;
use crate::client::rules::withholds_allow;
use crate::client::wire::Input;
use crate::client::{CallContext, ToolCall, Verdict, tools};
use crate::decide::effective_policy::Opinions;
use crate::decide::{self, Cause, Step, StepKind};
use crate::lower::Enforcer;
use crate::pattern::Match;
use crate::policy::packs;
use crate::report::explain::{Basis, ConditionLine, Explanation, Part, Ruling};
use crate::report::sandbox;
use crate::table::{Condition, Fact, Rule};

/// The most parts of one line that are listed. The verdict rests on all of them.
const MAX_LISTED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Verdict,
    /// Also each command, the rules that lost and advice, which cost a pass over every rule.
    Full,
}

pub fn explain(policy: &CreditedPolicy, input: &Input, place: &CallContext<'_>, depth: Depth) -> Explanation {
    let opinions = policy.loaded.effective.opinions(input, place);
    let call = if events::tier(input.name()) == Tier::ToolGate { input.call() } else { None };
    let by_client = opinions.client_rule().map(|entry| policy.credit_native(entry));
    let credit = opinions.hook_rule().map(|rule| policy.credit_rule(rule)).or(by_client);
    let rule = credit.as_ref().map(|credit| credit.name.clone());
    let (cause, detail) = cause(&opinions, call.is_some());
    let decision = opinions.hook.as_ref().and_then(|hook| hook.as_ref().ok());
    let monitored = decision.and_then(|decision| decision.monitored.as_ref());
    let mut explanation = Explanation {
        verdict: opinions.verdict(),
        cause,
        tool: call.as_ref().map_or(input.name(), |call| &call.tool_name).to_owned(),
        subject: call.as_ref().and_then(subject).map(str::to_owned),
        origin: credit.as_ref().and_then(Credit::origin),
        reason: credit.and_then(|credit| credit.reason),
        detail,
        enforced_by: enforcer(&opinions).map(|enforcer| enforcer.to_string()),
        programs: None,
        native_rule: opinions.client_rule().map(|entry| entry.text.clone()).filter(|text| Some(text) != rule.as_ref()),
        monitored: monitored.filter(|would| would.verdict < opinions.verdict()).map(ruling),
        found: Vec::new(),
        conditions: Vec::new(),
        other_rules: Vec::new(),
        next: Vec::new(),
        rule,
    };
    if let (Some(call), Depth::Full) = (call, depth) {
        let traced = policy.loaded.effective.hook().and_then(|table| decide::trace(table, &call, place).ok());
        explanation.found = match (shell_line(&call), &traced) {
            (None, _) => Vec::new(),
            (Some(_), Some(steps)) => steps.iter().filter_map(part).take(MAX_LISTED).collect(),
            (Some(line), None) => commands_as_written(policy, line, place),
        };
        explanation.conditions =
            traced.iter().flatten().flat_map(|step| conditions(policy, step)).take(MAX_LISTED).collect();
        explanation.conditions.dedup();
        explanation.other_rules =
            losing_rules::matching(policy, &call, place, &traced.unwrap_or_default(), &explanation);
        explanation.programs =
            policy.loaded.kdl().zip(explanation.rule.as_ref()).and_then(|(kdl, id)| sandbox::of_rule(kdl, id));
        explanation.next = advice(policy, &explanation);
    }
    explanation
}

fn cause(opinions: &Opinions<'_>, is_call: bool) -> (Basis, Option<String>) {
    let verdict = opinions.verdict();
    let by_hook = match &opinions.hook {
        Some(Err(why)) => return (Basis::Unavailable, Some(format!("the hook cannot judge it: {why}"))),
        Some(Ok(decision)) => Some((decision.enforced.verdict, &decision.enforced.cause)),
        None => None,
    };
    let (basis, detail) = match by_hook {
        _ if opinions.client_rule().is_some() => return (Basis::Rule, None),
        Some((Verdict::Deny | Verdict::Ask, Cause::Rule(_))) => return (Basis::Rule, None),
        Some((Verdict::Deny | Verdict::Ask, Cause::CannotTell { why, .. })) => {
            (Basis::CannotTell, format!("cannot tell whether a rule applies: {why}"))
        }
        Some((Verdict::Deny | Verdict::Ask, Cause::Unmatched { subject })) => {
            (Basis::ProfileDefault, format!("no rule allows {subject}, and the profile's default is {verdict}"))
        }
        _ if !is_call => (Basis::Client, "nothing stops this event".to_owned()),
        Some((Verdict::Default, Cause::Rule(_))) => {
            (Basis::Rule, "the rule leaves the call to the client's own prompts and modes".to_owned())
        }
        Some((Verdict::Allow, _)) => (Basis::Client, ALLOWED_BUT_NOT_GRANTED.to_owned()),
        _ => (Basis::Client, "no rule decides it, so the client's own prompts and modes apply".to_owned()),
    };
    (basis, Some(detail))
}

const ALLOWED_BUT_NOT_GRANTED: &str = "the policy allows it, but the client's rules do not grant it as it is written \
    (as with a variable, a redirection or a protected path), so the client may prompt";

/// Who would stop or grant this very call. A rule that both enforce can have spellings that only the hook sees.
fn enforcer(opinions: &Opinions<'_>) -> Option<Enforcer> {
    let verdict = opinions.verdict();
    let by_hook = verdict <= Verdict::Ask && opinions.hook_verdict() == Some(verdict);
    match (opinions.client_rule().is_some(), by_hook) {
        (true, true) => Some(Enforcer::Both),
        (true, false) => Some(Enforcer::Client),
        (false, true) => Some(Enforcer::Hook),
        (false, false) => None,
    }
}

fn ruling(ruling: &decide::Ruling<'_>) -> Ruling {
    let rule = match ruling.cause {
        Cause::Rule(rule) | Cause::CannotTell { rule: Some(rule), .. } => Some(rule.id.clone()),
        Cause::CannotTell { rule: None, .. } | Cause::Unmatched { .. } | Cause::Inert => None,
    };
    Ruling { verdict: ruling.verdict, rule }
}

fn subject(call: &ToolCall) -> Option<&str> {
    tools::inputs(&call.tool_name).iter().find_map(|input| call.tool_input.pointer(input.pointer)?.as_str())
}

fn part(step: &Step<'_>) -> Option<Part> {
    let part = Part { kind: step.kind.to_string(), text: step.text.clone(), ruling: step.ruling.as_ref().map(ruling) };
    if matches!(step.kind, StepKind::Run | StepKind::Unknown) || part.ruling.is_some() { Some(part) } else { None }
}

fn conditions(policy: &CreditedPolicy, step: &Step<'_>) -> impl Iterator<Item = ConditionLine> {
    // A pack may pick its calls by their input alone, and would then be listed under every call.
    let is_noise = |rule: &Rule, line: &Condition| {
        let origin = policy.credit_rule(rule).origin();
        matches!(line.fact, Fact::Input(_)) && origin.is_none_or(|origin| origin.file.starts_with(packs::PREFIX))
    };
    let told = step.conditions.iter().filter(move |(rule, line, holds)| *holds != Match::No || !is_noise(rule, line));
    told.map(|(rule, line, holds)| {
        let block = if rule.conditions.when.iter().any(|own| std::ptr::eq(own, *line)) { "when" } else { "unless" };
        let holds = if *holds == Match::Maybe { None } else { Some(*holds == Match::Yes) };
        ConditionLine { rule: rule.id.clone(), condition: format!("{block} {line}"), holds }
    })
}

/// With no hook, the client's view of the line is all there is.
fn commands_as_written(policy: &CreditedPolicy, line: &str, place: &CallContext<'_>) -> Vec<Part> {
    let judged = |text: String| {
        let entry = policy.loaded.effective.rules().deciding(&ToolCall::run(&text), place);
        let verdict = entry.map_or(Verdict::Default, |entry| entry.rule.effect.verdict());
        let ruling = Ruling { verdict, rule: entry.map(|entry| policy.credit_native(entry).name) };
        Part { kind: StepKind::Run.to_string(), text, ruling: Some(ruling) }
    };
    let texts = Outline::of(line).commands.into_iter().map(|command| command.text.into_owned());
    texts.filter(|text| !text.is_empty()).take(MAX_LISTED).map(judged).collect()
}

fn advice(policy: &CreditedPolicy, explanation: &Explanation) -> Vec<String> {
    let effective = &policy.loaded.effective;
    let mut steps = Vec::new();
    if let Some(setting) = &policy.loaded.voided_by {
        steps.push(format!("the client skips this whole file for a wrong value in `{setting}`: see `pepc check`"));
    }
    if let Some(effect) = withholds_allow(&effective.settings, effective.scope) {
        steps
            .push(format!("the client ignores this `allow` list, since no `{effect}` rule is valid: see `pepc check`"));
    }
    if effective.table.is_none() && effective.settings.pointer("/hooks/PreToolUse").is_some() {
        steps.push(
            "this file's hooks were not run, and may be stricter; for pepc's, name the folder instead".to_owned(),
        );
    }
    let rule =
        policy.loaded.kdl().and_then(|policy| policy.rules.iter().find(|it| Some(&it.id) == explanation.rule.as_ref()));
    let step = match (explanation.cause, rule) {
        (Basis::CannotTell, _) => {
            "write the line with literal words in place of variables and generated commands".into()
        }
        (Basis::ProfileDefault, _) => "to let it through, add an `allow` or a `pass` rule that matches it".into(),
        (Basis::Rule, _) if explanation.verdict > Verdict::Ask => return steps,
        (Basis::Rule, Some(rule)) if rule.is_final => "the rule is final: only its own file can change it".into(),
        (Basis::Rule, Some(rule)) if rule.is_named => format!(
            "no allow overrides it: add an `except` to the rule, or `waive {:?}` in a profile that inherits it",
            rule.id
        ),
        (Basis::Rule, _) => "no allow overrides it: the rule itself must be narrowed or removed".into(),
        (Basis::Unavailable | Basis::Client, _) => return steps,
    };
    steps.push(step);
    steps
}
