//! A policy's tests: examples are put to the evaluator, and claims are proven or refuted.

mod unreached;

use serde_json::Value;

use super::automata::Language;
use super::calls::{self, event_input};
use super::claims::{Claim, Claims, Found};
use super::clause::Clause;
pub use super::given::Given;
use super::match_set::{Roots, Translator};

use crate::client::wire::Input;
use crate::client::{CallContext, ToolCall, Verdict, tools};
use crate::decide::effective_policy::EffectivePolicy;
use crate::decide::{Cause, event};
use crate::pattern::command::{self, Piece};
use crate::pattern::path::{self, Anchor};
use crate::policy::{Expectation, TestSubject};
use crate::table::Target;

/// What is put to the evaluator, or to a real client.
#[derive(Clone, Debug, PartialEq)]
pub enum Example {
    Call(ToolCall),
    /// A hook event's input.
    Event(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// For a claim, the example is one of the calls that it speaks of.
    Holds {
        example: Example,
        is_claim: bool,
    },
    Fails {
        example: Example,
        is_claim: bool,
        verdict: Verdict,
        rule: Option<String>,
    },
    /// Neither shown nor refuted, for this reason.
    CannotTell(String),
}

/// Judges expectations under one policy, on the imaginary machine of [`CallContext::example`].
pub struct Verifier {
    pub policy: EffectivePolicy,
    translator: Translator,
    /// Made for the first claim.
    claims: Option<Claims>,
}

impl Verifier {
    pub fn new(policy: EffectivePolicy) -> Self {
        Self { translator: Translator::new(Roots::EXAMPLE, policy.wrappers()), policy, claims: None }
    }

    pub fn verify(&mut self, expectation: &Expectation, given: &Given) -> Finding {
        let expected = expectation.effect.verdict();
        match &expectation.subject.value {
            TestSubject::Event { event, fields } => self.verify_event(event_input(event, fields), expected, given),
            TestSubject::Calls { target, except } => match literal_call(target) {
                Some(call) => judge(&self.policy, call, given, expected, false),
                None => match self.translator.claim(target, except) {
                    Some(claimed) => self.verify_claim(&claimed, &target.to_string(), expected, given),
                    None => Finding::CannotTell("its pattern has too many wildcards".into()),
                },
            },
        }
    }

    fn verify_claim(&mut self, claimed: &Language, name: &str, expected: Verdict, given: &Given) -> Finding {
        let policy = &self.policy;
        let claims =
            self.claims.get_or_insert_with(|| Claims::new(policy, Translator::new(Roots::EXAMPLE, policy.wrappers())));
        let Some(first_call) = claims.example(claimed, name) else {
            return Finding::CannotTell("it speaks of no call, so it shows nothing".into());
        };
        let finding = judge(policy, first_call, given, expected, true);
        if matches!(finding, Finding::Fails { .. }) {
            return finding;
        }
        let refutes = |call: &ToolCall| {
            Some(judge(policy, call.clone(), given, expected, true)).filter(|it| matches!(it, Finding::Fails { .. }))
        };
        let applies = |clause: &Clause| given.meets(&clause.conditions) && !given.has_user_among(&clause.waived_for);
        match claims.search(&Claim { calls: claimed, name, expected, applies: &applies }, &refutes) {
            Found::Confirmed(refutation) => refutation,
            Found::Nothing => finding,
            Found::CannotTell(verdict) => Finding::CannotTell(format!("some of its calls may get `{verdict}`")),
        }
    }

    /// Nothing allows an event, so `allow` and `pass` both expect that it goes on.
    fn verify_event(&self, input: Value, expected: Verdict, given: &Given) -> Finding {
        match given.in_context(|context| self.judge_event(&input, context)) {
            Err(why) => Finding::CannotTell(why),
            Ok((verdict, _)) if verdict.min(Verdict::Default) == expected.min(Verdict::Default) => {
                Finding::Holds { example: Example::Event(input), is_claim: false }
            }
            Ok((verdict, rule)) => Finding::Fails { example: Example::Event(input), is_claim: false, verdict, rule },
        }
    }

    /// The verdict on an event and the rule behind it, or why there is none.
    pub fn judge_event(&self, input: &Value, context: &CallContext<'_>) -> Result<(Verdict, Option<String>), String> {
        let Some(table) = self.policy.hook() else { return Ok((Verdict::Default, None)) };
        let input = Input::from_value(input.clone()).map_err(|fault| fault.to_string())?;
        let ruling = event::judge(table, &input, context).map_err(|fault| fault.to_string())?.enforced;
        let rule = match ruling.cause {
            Cause::Rule(rule) | Cause::CannotTell { rule: Some(rule), .. } => Some(rule.id.clone()),
            Cause::CannotTell { rule: None, .. } | Cause::Unmatched { .. } | Cause::Inert => None,
        };
        Ok((ruling.verdict, rule))
    }
}

fn judge(policy: &EffectivePolicy, call: ToolCall, given: &Given, expected: Verdict, is_claim: bool) -> Finding {
    let call = given.with_inputs(call);
    let outcome = given.in_context(|context| policy.judge(&call, context));
    let example = Example::Call(call);
    if outcome.verdict == expected {
        Finding::Holds { example, is_claim }
    } else {
        Finding::Fails { example, is_claim, verdict: outcome.verdict, rule: outcome.rule }
    }
}

/// The one call that a target without wildcards stands for. A line of several commands is no pattern,
/// so its `*` is the shell's.
fn literal_call(target: &Target) -> Option<ToolCall> {
    match target {
        Target::Run { pattern: line, with } if with.is_empty() => {
            let is_claim = command::parse(line).is_ok_and(|pattern| {
                pattern.has_optional_tail || pattern.pieces.iter().any(|piece| !matches!(piece, Piece::Literal(_)))
            });
            if is_claim { None } else { Some(ToolCall::run(line)) }
        }
        Target::Read(pattern) => literal_path(pattern).map(|path| ToolCall::read(&path)),
        Target::Edit(pattern) => literal_path(pattern).map(|path| ToolCall::edit(&path)),
        Target::Fetch(url) if url.contains("://") => Some(ToolCall::fetch(url)),
        Target::Fetch(host) if host.contains('*') => None,
        Target::Fetch(host) => Some(calls::tool_call("WebFetch", host)),
        Target::Mcp { server, tool } => {
            literal_tool(&format!("mcp__{}__{}", tools::mcp_spelling(server), tools::mcp_spelling(tool)))
        }
        Target::Tool(name) => literal_tool(tools::canonical(name)),
        Target::Remove(pattern) => literal_path(pattern).map(|folder| calls::removal(&folder)),
        Target::Run { .. } | Target::Native(_) | Target::Field { .. } => None,
    }
}

fn literal_tool(name: &str) -> Option<ToolCall> {
    let is_one_call = !name.contains('*') && calls::ordinary_input(name).is_empty();
    if is_one_call { Some(calls::tool_call(name, "")) } else { None }
}

fn literal_path(written: &str) -> Option<String> {
    let pattern = path::parse(written);
    let start = match pattern.anchor {
        _ if written.contains(['*', '?', '[', '{']) => return None,
        Anchor::Root | Anchor::Drive(_) => return Some(written.into()),
        Anchor::Home => CallContext::EXAMPLE_HOME,
        Anchor::Project | Anchor::Anywhere => CallContext::EXAMPLE_PROJECT,
    };
    Some(format!("{start}/{}", pattern.glob).trim_end_matches('/').into())
}
