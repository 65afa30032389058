//! Why a call gets its verdict.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::shortened;
use super::style::{BAD, DOUBTFUL, FAINT, GOOD, STRONG};
use crate::client::{Effect, Verdict};
use crate::source::{printable, secrecy};

/// The most characters of a command or path on one line of a listing.
const MAX_SUBJECT_CHARS: usize = 160;

/// One line of `pepc explain --format json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Explanation {
    /// `default` means that the client's own prompts and modes apply.
    pub verdict: Verdict,
    /// The deciding rule's id, or a native rule as written. Null where no rule decides.
    pub rule: Option<String>,
    pub cause: Basis,
    /// The tool that is called, or the event where there is none.
    pub tool: String,
    /// The call's command, path or URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Where the deciding rule was written.
    #[serde(flatten)]
    pub origin: Option<Origin>,
    /// The deciding rule's `reason`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The verdict's cause in words, where a rule's name does not tell it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Who stands behind the verdict on this very call: `client+hook`, `hook` or `client`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforced_by: Option<String>,
    /// How far the deciding rule holds for programs, where the policy has a sandbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub programs: Option<String>,
    /// The client's rule that matches, where the policy spells it differently.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native_rule: Option<String>,
    /// What would happen with nothing in monitor mode, where that is stricter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monitored: Option<Ruling>,
    /// Each command that a shell line runs, and each path in it that a rule governs. With `--events`, only
    /// under `--verbose`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Part>,
    /// Each line of `when` and `unless`, for the rules whose targets match. With `--events`, only under `--verbose`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<ConditionLine>,
    /// Rules that match too and do not decide. With `--events`, only under `--verbose`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_rules: Vec<OtherRule>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A rule matches.
    Rule,
    /// No rule matches, and the profile's default is deny or ask.
    ProfileDefault,
    /// The line has words that are known only when it runs.
    CannotTell,
    /// The hook cannot judge the event, and so denies it.
    Unavailable,
    /// Nothing stops the call, and nothing grants it.
    Client,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Origin {
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ruling {
    pub verdict: Verdict,
    pub rule: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    /// `run`, `read`, `edit`, or `unknown` for code that cannot be seen.
    pub kind: String,
    pub text: String,
    /// The verdict on this part alone. Absent where it needs no rule and matches none.
    #[serde(flatten)]
    pub ruling: Option<Ruling>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OtherRule {
    pub rule: String,
    pub effect: Effect,
    #[serde(flatten)]
    pub origin: Option<Origin>,
    /// Why it does not decide.
    pub why: String,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct ConditionLine {
    pub rule: String,
    /// As written, after `when` or `unless`.
    pub condition: String,
    /// Null where the call makes the fact unknowable.
    pub holds: Option<bool>,
}

impl ConditionLine {
    fn line(&self) -> String {
        let outcome = match self.holds {
            Some(true) => "holds",
            Some(false) => "does not hold",
            None => "cannot tell",
        };
        format!(
            "{}: {outcome}  {FAINT}({}){FAINT:#}",
            shortened(&self.condition, MAX_SUBJECT_CHARS),
            printable(&self.rule)
        )
    }
}

impl Explanation {
    /// Hides what the call's own words may hold, wherever they are quoted.
    pub fn conceal_input(&mut self) {
        let in_parts = self.found.iter_mut().map(|part| &mut part.text);
        for text in self.subject.iter_mut().chain(&mut self.detail).chain(in_parts) {
            *text = secrecy::hidden_input(text).into_owned();
        }
    }

    pub fn json(&self) -> String {
        let mut value = serde_json::json!(self);
        secrecy::conceal_strings(&mut value);
        format!("{value}\n")
    }

    /// The verdict, the call and the rule on one line.
    pub fn line(&self) -> String {
        let cause = match (&self.rule, self.cause) {
            (Some(rule), Basis::CannotTell) => format!("cannot tell: {rule}"),
            (Some(rule), _) => rule.clone(),
            (None, Basis::ProfileDefault) => "the profile's default".to_owned(),
            (None, Basis::CannotTell) => "cannot tell".to_owned(),
            (None, Basis::Unavailable) => "policy unavailable".to_owned(),
            (None, Basis::Rule | Basis::Client) => "no rule".to_owned(),
        };
        let monitored = self.monitored.as_ref().map(|would| format!("; monitor mode, would {}", would.verdict));
        let note = format!("({}{})", printable(&cause), monitored.unwrap_or_default());
        format!("{} {}  {FAINT}{note}{FAINT:#}\n", badge(self.verdict, VERDICT_WIDTH), self.call())
    }

    pub fn human(&self) -> String {
        let mut text = format!("{}  {}\n\n", badge(self.verdict, 0), self.call());
        let mut section = |title: &str, lines: Vec<String>| {
            for (at, line) in lines.iter().enumerate() {
                let _ = writeln!(text, "  {FAINT}{:<12}{FAINT:#} {line}", if at == 0 { title } else { "" });
            }
        };
        let plain = |text: &Option<String>| text.iter().map(|text| printable(text).into_owned()).collect();
        section("rule", self.rule.iter().map(|rule| named(rule, self.origin.as_ref())).collect());
        section("reason", plain(&self.reason));
        section("why", plain(&self.detail));
        section("enforced by", plain(&self.enforced_by));
        section("programs", plain(&self.programs));
        section("native rule", plain(&self.native_rule));
        section("monitored", self.monitored.iter().map(Ruling::hypothetical).collect());
        section("found", self.found.iter().map(Part::line).collect());
        section("conditions", self.conditions.iter().map(ConditionLine::line).collect());
        section("also matched", self.other_rules.iter().map(OtherRule::line).collect());
        section("next", self.next.iter().map(|step| printable(step).into_owned()).collect());
        text
    }

    fn call(&self) -> String {
        match &self.subject {
            Some(subject) => format!("{} {}", printable(&self.tool), shortened(subject, MAX_SUBJECT_CHARS)),
            None => printable(&self.tool).into_owned(),
        }
    }
}

const VERDICT_WIDTH: usize = "default".len();

impl Ruling {
    fn hypothetical(&self) -> String {
        let by = self.rule.as_deref().map_or("the profile's default".into(), printable);
        format!("would be {} by {by}; the hook only records that", badge(self.verdict, 0))
    }
}

impl Part {
    fn line(&self) -> String {
        let verdict = self.ruling.as_ref().map_or(" ".repeat(VERDICT_WIDTH), |it| badge(it.verdict, VERDICT_WIDTH));
        let unruled =
            |ruling: &Ruling| if ruling.verdict < Verdict::Default { Some("no rule allows it") } else { None };
        let rule = self.ruling.as_ref().and_then(|ruling| ruling.rule.as_deref().or(unruled(ruling)));
        let rule = rule.map(|rule| format!("  {FAINT}({}){FAINT:#}", printable(rule)));
        format!("{verdict} {} {}{}", self.kind, shortened(&self.text, MAX_SUBJECT_CHARS), rule.unwrap_or_default())
    }
}

impl OtherRule {
    fn line(&self) -> String {
        let effect = format!("{} ", self.effect);
        let effect = if self.rule.starts_with(&effect) { "" } else { &effect };
        format!("{effect}{}: {}", named(&self.rule, self.origin.as_ref()), printable(&self.why))
    }
}

fn named(rule: &str, origin: Option<&Origin>) -> String {
    let place = origin.map(|Origin { file, line }| format!(" at {}:{line}", printable(file)));
    format!("{STRONG}{}{STRONG:#}{}", printable(rule), place.unwrap_or_default())
}

fn badge(verdict: Verdict, width: usize) -> String {
    let style = match verdict {
        Verdict::Deny => BAD,
        Verdict::Ask => DOUBTFUL,
        Verdict::Default => STRONG,
        Verdict::Allow => GOOD,
    };
    format!("{style}{:<width$}{style:#}", verdict.to_string())
}
