//! A policy's tests: examples are put to the evaluator, and claims are proven or refuted.

use serde_json::{Value, json};

use super::automata::{Answer, Language};
use super::calls::{self, Parts};
use super::prover::Prover;
use super::reach::{Roots, Translator};
use super::rulebook::{Focus, Found, Kinds, Region, Rulebook, spelt_out_asks};
use crate::client::wire::Input;
use crate::client::{Place, ToolCall, Verdict, tools};
use crate::decide::regime::Regime;
use crate::decide::{self, Cause, event};
use crate::pattern::command::{self, Piece};
use crate::pattern::path::{self, Anchor};
use crate::policy::{Expectation, Policy, Rule, TestSubject};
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

/// Judges expectations under one regime, on the imaginary machine of [`Place::example`].
pub struct Verifier {
    pub regime: Regime,
    translator: Translator,
    /// Made for the first claim.
    rulebook: Option<Rulebook>,
}

impl Verifier {
    pub fn new(regime: Regime) -> Self {
        let wrappers = regime.table.as_ref().map_or(&[][..], |table| &table.wrappers);
        Self { translator: Translator::new(Roots::EXAMPLE, wrappers), regime, rulebook: None }
    }

    pub fn verify(&mut self, expectation: &Expectation) -> Finding {
        let expected = expectation.effect.verdict();
        match &expectation.subject.value {
            TestSubject::Event { event, fields } => self.verify_event(event_input(event, fields), expected),
            TestSubject::Calls { target, except } => match literal_call(target) {
                Some(call) => judge(&self.regime, call, expected, false),
                None => self.verify_claim(&self.translator.claim(target, except), &target.to_string(), expected),
            },
        }
    }

    fn verify_claim(&mut self, claimed: &Language, name: &str, expected: Verdict) -> Finding {
        let Self { regime, translator, rulebook } = self;
        let rulebook = rulebook.get_or_insert_with(|| Rulebook::new(&[regime], translator, Place::example().today));
        let first_call = match rulebook.escape(&[claimed], Kinds::default()) {
            Answer::Escapes(text) => Parts::of(&text).tool_calls(name).into_iter().next(),
            Answer::Covered(_) | Answer::CannotTell => None,
        };
        let Some(first_call) = first_call else {
            return Finding::CannotTell("it speaks of no call, so it shows nothing".into());
        };
        let mut finding = judge(regime, first_call, expected, true);
        if matches!(finding, Finding::Fails { .. }) {
            return finding;
        }
        let refutes = |call: &ToolCall| {
            Some(judge(regime, call.clone(), expected, true)).filter(|found| matches!(found, Finding::Fails { .. }))
        };
        let mut spelt_out =
            spelt_out_asks(regime).filter(|(_, call)| rulebook.holds(claimed, &calls::of_command(call)));
        if let Some(refutation) = spelt_out.find_map(|(_, call)| refutes(&call)) {
            return refutation;
        }
        let vetoed = (expected == Verdict::Allow).then(|| Region::vetoed_reads(0));
        for region in Region::all(0).into_iter().chain(vetoed).filter(|region| region.verdict != expected) {
            match rulebook.search(Focus { calls: claimed, name, is_disguised: false, carrier: None }, region, &refutes)
            {
                Found::Confirmed(_, refutation) => return refutation,
                Found::Nothing => {}
                Found::CannotTell => {
                    finding = Finding::CannotTell(format!("some of its calls may get `{}`", region.verdict));
                }
            }
        }
        finding
    }

    /// Nothing allows an event, so `allow` and `pass` both expect that it goes on.
    fn verify_event(&self, input: Value, expected: Verdict) -> Finding {
        match self.judge_event(&input, &Place::example()) {
            Err(why) => Finding::CannotTell(why),
            Ok((verdict, _)) if verdict.min(Verdict::Default) == expected.min(Verdict::Default) => {
                Finding::Holds { example: Example::Event(input), is_claim: false }
            }
            Ok((verdict, rule)) => Finding::Fails { example: Example::Event(input), is_claim: false, verdict, rule },
        }
    }

    /// The verdict on an event and the rule behind it, or why there is none.
    pub fn judge_event(&self, input: &Value, place: &Place<'_>) -> Result<(Verdict, Option<String>), String> {
        let Some(table) = self.regime.hook() else { return Ok((Verdict::Default, None)) };
        let input = Input::from_value(input.clone()).map_err(|fault| fault.to_string())?;
        let ruling = event::judge(table, &input, place).map_err(|fault| fault.to_string())?.enforced;
        let rule = match ruling.cause {
            Cause::Rule(rule) | Cause::CannotTell { rule: Some(rule), .. } => Some(rule.id.clone()),
            Cause::CannotTell { rule: None, .. } | Cause::Unmatched { .. } | Cause::Inert => None,
        };
        Ok((ruling.verdict, rule))
    }

    /// The rules that no test reaches. A test reaches a rule that matches one of its calls and gives the
    /// verdict which it expects.
    pub fn unreached<'p>(&self, policy: &'p Policy) -> Vec<&'p Rule> {
        let place = Place::example();
        let (mut decided, mut examples, mut spoken_of) = (Vec::new(), Vec::new(), Vec::new());
        for expectation in policy.tests.iter().flat_map(|test| &test.expectations) {
            match &expectation.subject.value {
                TestSubject::Event { event, fields } => {
                    decided
                        .extend(self.judge_event(&event_input(event, fields), &place).ok().and_then(|(_, rule)| rule));
                }
                TestSubject::Calls { target, except } => {
                    spoken_of.push((expectation.effect, self.translator.claim(target, except)));
                    if let Some(call) = literal_call(target) {
                        decided.extend(self.regime.judge(&call, &place).rule);
                        examples.push((expectation.effect, call));
                    }
                }
            }
        }
        let mut prover = Prover::new(Vec::new());
        let mut is_reached_by_call = |rule: &Rule| {
            let table = self.regime.table.as_ref();
            let in_table = table.and_then(|table| Some((table, table.rules.iter().find(|it| it.id == rule.id)?)));
            let matches = |call| {
                in_table.is_some_and(|(table, rule)| {
                    matches!(decide::rule_matches(table, rule, call, &place), Ok(Some(true)))
                })
            };
            let except: Vec<Target> = rule.except.iter().map(|exception| exception.value.clone()).collect();
            examples.iter().any(|(effect, call)| *effect == rule.effect && matches(call))
                || rule.targets.iter().any(|target| {
                    let reach = self.translator.target(target, &except, rule.effect).certain;
                    spoken_of.iter().any(|(effect, calls)| *effect == rule.effect && prover.meet(calls, &reach))
                })
        };
        let on_calls = policy.rules.iter().filter(|rule| !decided.contains(&rule.id) && !is_reached_by_call(rule));
        let on_events = policy.events.iter().flat_map(|block| &block.rules).filter(|rule| !decided.contains(&rule.id));
        on_calls.chain(on_events).collect()
    }
}

fn judge(regime: &Regime, call: ToolCall, expected: Verdict, is_claim: bool) -> Finding {
    let outcome = regime.judge(&call, &Place::example());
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
        Target::Run(line) => {
            let is_claim = command::parse(line).is_ok_and(|pattern| {
                pattern.has_optional_tail || pattern.pieces.iter().any(|piece| !matches!(piece, Piece::Literal(_)))
            });
            (!is_claim).then(|| ToolCall::run(line))
        }
        Target::Read(pattern) => literal_path(pattern).map(|path| ToolCall::read(&path)),
        Target::Edit(pattern) => literal_path(pattern).map(|path| ToolCall::edit(&path)),
        Target::Fetch(url) if url.contains("://") => Some(ToolCall::fetch(url)),
        Target::Fetch(host) => (!host.contains('*')).then(|| calls::tool_call("WebFetch", host)),
        Target::Mcp { server, tool } => {
            literal_tool(&format!("mcp__{}__{}", tools::mcp_spelling(server), tools::mcp_spelling(tool)))
        }
        Target::Tool(name) => literal_tool(tools::canonical(name)),
        Target::RunWith { .. } | Target::Native(_) | Target::Field { .. } => None,
    }
}

fn literal_tool(name: &str) -> Option<ToolCall> {
    (!name.contains('*') && calls::ordinary_input(name).is_empty()).then(|| calls::tool_call(name, ""))
}

fn literal_path(written: &str) -> Option<String> {
    let pattern = path::parse(written);
    let start = match pattern.anchor {
        _ if written.contains(['*', '?', '[', '{']) => return None,
        Anchor::Root | Anchor::Drive(_) => return Some(written.into()),
        Anchor::Home => Place::EXAMPLE_HOME,
        Anchor::Project | Anchor::Anywhere => Place::EXAMPLE_PROJECT,
    };
    Some(format!("{start}/{}", pattern.glob).trim_end_matches('/').into())
}

/// `a.b` names a field inside another.
fn event_input(event: &str, fields: &[(String, String)]) -> Value {
    let mut input = json!({ "hook_event_name": event, "cwd": Place::EXAMPLE_PROJECT });
    for (name, text) in fields {
        let field = name.split('.').fold(&mut input, |parent, key| {
            if !parent.is_object() {
                *parent = json!({});
            }
            &mut parent[key]
        });
        *field = text.as_str().into();
    }
    input
}
