//! What a table makes of any hook event.

mod markers;
mod mentions;
mod redact;
mod refusal;
mod rules;

pub use self::redact::{MARKER_START, Redacted, enforced_ids as enforced_redactions, scrub};
pub use self::refusal::with_contact;
pub use super::regexes::compile as compile_regex;
use super::{Cause, Decision, Ruling, Summary, Undecidable, waivers};
use crate::client::events::{self, Tier};
use crate::client::wire::{Answer, Input, Output};
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::table::{Fact, Fallback, Mode, Status, Table, Unsure};

/// All that the hook does about one event.
pub struct Response<'t> {
    pub decision: Decision<'t>,
    /// What the model or the user is told about an enforced deny or ask.
    pub reason: Option<String>,
    pub context: Option<String>,
    pub redacted: Redacted<'t>,
    /// The redaction that denied the call, which would have written its marker to a file.
    pub marker_of: Option<&'t str>,
}

pub fn respond<'t>(table: &'t Table, input: &Input, place: &CallContext<'_>) -> Result<Response<'t>, Undecidable> {
    let decision = judge(table, input, place)?;
    let denied = decision.enforced.verdict == Verdict::Deny;
    if !denied
        && events::announces_call(input.name())
        && let Some(id) = markers::written(table, input, place)?
    {
        let decision = Decision::inert(Verdict::Deny);
        let reason = Some(with_contact(table, markers::reason(id)));
        return Ok(Response { decision, reason, context: None, redacted: Redacted::default(), marker_of: Some(id) });
    }
    let redacted = match events::tier(input.name()) {
        Tier::OutputGate if !denied => redact::apply(table, input, place)?,
        _ => Redacted::default(),
    };
    let context = if denied { None } else { context(table, input.name()) };
    let culprit = match (&decision.enforced.cause, &decision.culprit) {
        (Cause::Rule(decided), Some((rule, culprit))) if decided.id == rule.id => Some(culprit.as_str()),
        _ => None,
    };
    let reason = match (&decision.enforced.cause, culprit) {
        (Cause::Rule(rule), Some(file)) if input.name() == events::USER_PROMPT => {
            Some(refusal::of_mention(table, &rule.id, file))
        }
        _ => refusal::words(table, &decision.enforced, culprit),
    };
    Ok(Response { reason, decision, context, redacted, marker_of: None })
}

impl Response<'_> {
    pub fn answer<'a>(&'a self, input: &'a Input) -> Answer<'a> {
        let (event, tool) = (input.name(), input.tool_name());
        let reason = self.reason.as_deref().unwrap_or_default();
        let mut answer = match self.decision.enforced.verdict {
            Verdict::Deny => Answer::deny(event, tool, reason),
            Verdict::Ask => Answer::ask(event, tool, reason),
            // A hook's allow would remove the client's own prompts.
            Verdict::Default | Verdict::Allow => Answer::default(),
        };
        if let Some(output) = &self.redacted.output {
            answer = answer.with_output(event, Output::edited(tool, output));
        }
        match &self.context {
            Some(context) => answer.with_context(event, context),
            None => answer,
        }
    }
}

/// The verdict on an event: that of its tool call, if it gates one, tightened by the rules under `on`.
pub fn judge<'t>(table: &'t Table, input: &Input, place: &CallContext<'_>) -> Result<Decision<'t>, Undecidable> {
    with_event_facts(input, place, |place| judge_with_facts(table, input, place))
}

/// What the log says of the rules and the call. `decision` is [`judge`]'s.
pub fn summary<'t>(table: &'t Table, input: &Input, place: &CallContext<'_>, decision: &Decision<'t>) -> Summary<'t> {
    with_event_facts(input, place, |place| {
        let call = if events::announces_call(input.name()) { input.call() } else { None };
        let of_call = call.and_then(|call| super::summary::after(decision, table, &call, place).ok());
        let mut summary = of_call.unwrap_or_default();
        summary.programs.retain(|name| may_be_logged(table, name));
        summary.unmatched.retain(|unmatched| may_be_logged(table, &unmatched.name));
        for rule in table.on(input.name()).flat_map(|policy| &policy.rules) {
            if matches!(rules::matches(table, rule, input, place), Ok(Some(true) | None)) {
                let is_waived = waivers::lifts(rule.waiver.as_ref(), place);
                if is_waived { &mut summary.waived } else { &mut summary.matched }.push(&rule.id);
            }
        }
        summary
    })
}

/// Whether none of the table's redactions finds a secret in the name of a program, a folder or a host.
pub fn may_be_logged(table: &Table, name: &str) -> bool {
    let mut scrubbed = name.to_owned();
    scrub(table, &mut scrubbed).is_ok() && scrubbed == name
}

fn with_event_facts<R>(input: &Input, place: &CallContext<'_>, judge: impl FnOnce(&CallContext<'_>) -> R) -> R {
    let in_event = [(Fact::Agent, "agent_type"), (Fact::Mode, "permission_mode")];
    let given: Vec<_> =
        in_event.into_iter().filter_map(|(fact, field)| Some((fact, input.text(field)?.to_owned()))).collect();
    super::with_facts(&given, place, judge)
}

fn judge_with_facts<'t>(table: &'t Table, input: &Input, place: &CallContext<'_>) -> Result<Decision<'t>, Undecidable> {
    let mut decision = Decision::inert(Verdict::Default);
    let tier = events::tier(input.name());
    match tier {
        Tier::Inverted | Tier::Observe => return Ok(decision),
        Tier::ToolGate => {
            let missing = || Undecidable("the event has no `tool_name` or no `tool_input` object".to_owned());
            decision = super::call(table, &input.call().ok_or_else(missing)?, place)?;
        }
        Tier::OutputGate | Tier::StateGate | Tier::LifecycleGate => {}
    }

    for file in mentions::files(input, place) {
        let enforced = super::call(table, &ToolCall::read(&file), place)?.enforced;
        // A prompt cannot be asked about, and needs no allow.
        if let (Verdict::Deny, &Cause::Rule(rule)) = (enforced.verdict, &enforced.cause) {
            (decision.enforced, decision.culprit) = (enforced, Some((rule, format!("`{file}`"))));
        }
    }

    let mut opened_by = None;
    for rule in table.on(input.name()).flat_map(|policy| &policy.rules) {
        if waivers::lifts(rule.waiver.as_ref(), place) {
            continue;
        }
        let ruling = match rules::matches(table, rule, input, place)? {
            Some(true) if rule.effect.restricts() => {
                Ruling { verdict: rule.effect.verdict(), cause: Cause::Rule(rule) }
            }
            None if rule.effect.restricts() => {
                let asks = tier == Tier::ToolGate && (table.unsure == Unsure::Ask || rule.effect == Effect::Ask);
                let cause =
                    Cause::CannotTell { rule: Some(rule), why: "some of its words or facts are not known".to_owned() };
                Ruling { verdict: if asks { Verdict::Ask } else { Verdict::Deny }, cause }
            }
            Some(true) => {
                opened_by.get_or_insert(rule);
                continue;
            }
            Some(false) | None => continue,
        };
        tighten(&mut decision, ruling, rule.mode.enforces() && table.mode.enforces());
    }

    if tier == Tier::StateGate {
        if let Some(rule) = opened_by {
            open(&mut decision, Ruling { verdict: rule.effect.verdict(), cause: Cause::Rule(rule) });
        } else if is_shut_by_default(table, input.name()) {
            let cause = Cause::Unmatched { subject: format!("the event {}", input.name()) };
            tighten(&mut decision, Ruling { verdict: Verdict::Deny, cause }, table.mode.enforces());
        }
    }
    decision.monitored.take_if(|monitored| monitored.verdict >= decision.enforced.verdict);
    Ok(decision)
}

/// Whether the hook can ever stop or rewrite this event. Only then should a broken hook stop it too.
pub fn can_deny(table: &Table, event: &str) -> bool {
    let mut rules = table.on(event).flat_map(|policy| &policy.rules);
    let restricted = rules.clone().any(|rule| rule.effect.restricts() && rule.status().is_ever_enforced());
    table.mode == Mode::Enforce
        && match events::tier(event) {
            Tier::ToolGate => true,
            Tier::OutputGate => {
                restricted
                    || table.on(event).flat_map(|policy| &policy.redactions).any(|it| it.status().is_ever_enforced())
            }
            Tier::StateGate => {
                let always_open = rules.any(|rule| {
                    !rule.effect.restricts()
                        && rule.targets.is_empty()
                        && rule.except.is_empty()
                        && rule.status() == Status::Enforced
                });
                restricted || (is_shut_by_default(table, event) && !always_open)
            }
            Tier::LifecycleGate => restricted || mentions::can_deny(table, event),
            Tier::Inverted | Tier::Observe => false,
        }
}

/// The words that go with a deny or an ask. They can quote the call.
pub fn reason(table: &Table, ruling: &Ruling<'_>) -> Option<String> {
    refusal::words(table, ruling, None)
}

const NEUTRAL: Ruling<'static> = Ruling { verdict: Verdict::Default, cause: Cause::Inert };

fn is_shut_by_default(table: &Table, event: &str) -> bool {
    table.default != Fallback::Client || events::find(event).is_none()
}

fn tighten<'t>(decision: &mut Decision<'t>, ruling: Ruling<'t>, enforced: bool) {
    let current = if enforced { &mut decision.enforced } else { decision.monitored.get_or_insert(NEUTRAL) };
    let names_a_rule = |ruling: &Ruling<'_>| matches!(ruling.cause, Cause::Rule(_));
    if (ruling.verdict, !names_a_rule(&ruling)) < (current.verdict, !names_a_rule(current)) {
        *current = ruling;
    }
}

/// An allow is credited only if nothing else was enforced.
fn open<'t>(decision: &mut Decision<'t>, allow: Ruling<'t>) {
    if decision.enforced.verdict == Verdict::Default {
        decision.enforced = allow;
    }
}

fn context(table: &Table, event: &str) -> Option<String> {
    let lines: Vec<&str> = table.on(event).flat_map(|policy| &policy.context).map(String::as_str).collect();
    let delivered = table.mode.enforces() && events::find(event).is_some_and(|event| event.takes_context);
    if delivered && !lines.is_empty() { Some(lines.join("\n")) } else { None }
}
