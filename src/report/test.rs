//! What `pepc test` found, for a terminal.

use std::collections::BTreeSet;

use super::counted;
use super::style::{BAD, GOOD, STRONG};
use crate::analysis;
use crate::analysis::verify::{Example, Finding};
use crate::client::{Platform, Verdict};
use crate::policy::{Expectation, Rule, Test, TestSubject};
use crate::source::printable;

/// How many of the rules that no test reaches are named.
const MAX_UNREACHED_SHOWN: usize = 10;

/// One expectation, and what came of it on the platforms that agree.
pub struct Checked<'a> {
    pub test: &'a Test,
    pub expectation: &'a Expectation,
    pub finding: Finding,
    /// It holds only apart from the `--help` and the dry runs that the packs let through.
    pub overlooks_rehearsals: bool,
    pub platforms: Vec<Platform>,
}

impl Checked<'_> {
    pub fn holds(&self) -> bool {
        matches!(self.finding, Finding::Holds { .. })
    }

    /// The expectation and its place, then why it does not hold.
    pub fn failure(&self) -> Vec<String> {
        let Self { expectation, finding, .. } = self;
        let expected = expectation.effect.verdict();
        let details = match finding {
            Finding::Holds { .. } => Vec::new(),
            Finding::CannotTell(why) => vec![format!("expected {expected}, but cannot tell: {why}")],
            Finding::Fails { example, is_claim, verdict, rule } => {
                let cause = rule.as_ref().map_or(", as no rule decides it".into(), |rule| format!(" by rule `{rule}`"));
                let mut details = vec![format!("expected {expected}, got {verdict}{cause}")];
                if *is_claim {
                    details.push(format!("counterexample: {}", describe(example)));
                    details
                        .push("a wildcard claims every call that it matches: narrow it, or add `except { … }`".into());
                } else if (expected, *verdict) == (Verdict::Default, Verdict::Allow) {
                    details.push("`pass` expects that no rule grants it: if the grant is meant, expect `allow`".into());
                }
                details
            }
        };
        [format!("{}: {}", expectation.subject.span, statement(expectation))].into_iter().chain(details).collect()
    }
}

/// Each expectation that does not hold. `platform_count` is how many the profile was tested on.
pub fn failures(profile: &str, results: &[Checked<'_>], platform_count: usize) -> String {
    let mut text = String::new();
    for checked @ Checked { test, platforms, .. } in results.iter().filter(|checked| !checked.holds()) {
        let names: Vec<String> = platforms.iter().map(Platform::to_string).collect();
        let only = if names.len() < platform_count { format!(" on {}", names.join(" and ")) } else { String::new() };
        let title = format!("{:?} in {profile}{only}", test.name.value);
        text += &format!("{BAD}failed{BAD:#} {STRONG}{}{STRONG:#}\n", printable(&title));
        text.extend(checked.failure().iter().map(|line| format!("  {}\n", printable(line))));
        text.push('\n');
    }
    text
}

/// One line for the profile, then the rules that no test reaches.
pub fn summary(profile: &str, tests: &[&Test], results: &[Checked<'_>], unreached: &[&Rule]) -> String {
    let failing: BTreeSet<_> = results.iter().filter(|it| !it.holds()).map(|it| it.test.name.span.key()).collect();
    let failed = tests.iter().filter(|test| failing.contains(&test.name.span.key())).count();
    let count = |of_claims| {
        let holding =
            results.iter().filter(|it| matches!(it.finding, Finding::Holds { is_claim, .. } if is_claim == of_claims));
        holding.count()
    };
    let outcome = match (tests.len(), failed) {
        (0, _) => "no tests".into(),
        (all, 0) => format!(
            "{GOOD}{} passed{GOOD:#} ({}, {} proven)",
            counted(all, "test"),
            counted(count(false), "example"),
            counted(count(true), "claim")
        ),
        (all, _) => format!("{BAD}{failed} of {} failed{BAD:#}", counted(all, "test")),
    };
    let mut text = format!("{STRONG}{}{STRONG:#}: {outcome}\n", printable(profile));
    let overlooking = results.iter().filter(|checked| checked.overlooks_rehearsals).count();
    if overlooking > 0 {
        text += &format!(
            "  {} proven apart from --help and dry runs, which the packs let through\n",
            counted(overlooking, "claim")
        );
    }
    if !unreached.is_empty() {
        text += &format!("  no test reaches {}:\n", counted(unreached.len(), "rule"));
        for rule in unreached.iter().take(MAX_UNREACHED_SHOWN) {
            text += &format!("    {}\n", printable(&format!("{}: {}", rule.span, rule.id)));
        }
        if unreached.len() > MAX_UNREACHED_SHOWN {
            text += &format!("    … and {} more, which `--format json` lists\n", unreached.len() - MAX_UNREACHED_SHOWN);
        }
    }
    text
}

/// What a real client did with one example.
pub struct Trial<'a> {
    pub checked: &'a Checked<'a>,
    pub example: &'a Example,
    /// The verdict that pepc gives it under the files in force.
    pub verdict: Verdict,
    /// Follows "the client".
    pub outcome: String,
    /// `None` where it could not be tried.
    pub agrees: Option<bool>,
}

impl Trial<'_> {
    /// The example and its place, and what came of it.
    pub fn account(&self) -> [String; 2] {
        let but = if self.agrees == Some(false) { format!("pepc says {}, but ", self.verdict) } else { String::new() };
        [
            format!("{}: {}", self.checked.expectation.subject.span, describe(self.example)),
            format!("{but}the client {}", self.outcome),
        ]
    }
}

/// What a real client did with one profile's examples.
#[derive(Default)]
pub struct Trials<'a> {
    pub version: String,
    /// The client's warnings and the trial's notes.
    pub remarks: Vec<String>,
    pub trials: Vec<Trial<'a>>,
}

impl Trials<'_> {
    /// Whether something was tried, and the client agreed on all of it.
    pub fn agree(&self) -> bool {
        self.trials.iter().filter_map(|trial| trial.agrees).min() == Some(true)
    }
}

pub fn trials(profile: &str, Trials { version, remarks, trials }: &Trials<'_>) -> String {
    let mut text = String::new();
    for trial in trials {
        let label = match trial.agrees {
            Some(true) => continue,
            Some(false) => format!("{BAD}disagrees{BAD:#}"),
            None => "not tried".into(),
        };
        let [place, detail] = trial.account();
        text += &format!("  {label} {}\n    {}\n", printable(&place), printable(&detail));
    }
    text.extend(remarks.iter().map(|remark| format!("  {}\n", printable(remark))));
    let tried = trials.iter().filter(|trial| trial.agrees.is_some()).count();
    let outcome = match trials.iter().filter(|trial| trial.agrees == Some(false)).count() {
        _ if tried == 0 => format!("{BAD}was shown nothing{BAD:#}: add a test with a call in it"),
        0 => format!("{GOOD}agrees{GOOD:#} on {}", counted(tried, "example")),
        wrong => format!("{BAD}disagrees{BAD:#} on {wrong} of {}", counted(tried, "example")),
    };
    text + &format!("{STRONG}{}{STRONG:#}: client {} {outcome}\n", printable(profile), printable(version))
}

fn statement(expectation: &Expectation) -> String {
    match &expectation.subject.value {
        TestSubject::Calls { target, .. } if expectation.by_program => {
            format!("{} {{ program {{ {target} }} }}", expectation.effect)
        }
        TestSubject::Calls { target, .. } => format!("{} {{ {target} }}", expectation.effect),
        TestSubject::Event { event, .. } => format!("on {event:?} {{ {} }}", expectation.effect),
    }
}

fn describe(example: &Example) -> String {
    match example {
        Example::Call(call) => analysis::describe(call),
        Example::Event(input) => format!("the event {}", input["hook_event_name"]),
    }
}
