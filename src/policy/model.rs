//! A profile with its parts merged in, and the place where each piece was written.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::client::{Effect, Platform};
use crate::source::{Code, Node, Span, Spanned};
use crate::table::{Audit, Condition, Conditions, Exemption, Fallback, Mode, Status, Target, Unsure};

#[derive(Clone, Debug)]
pub struct Policy {
    pub profile: String,
    pub platform: Platform,
    /// The start of the profile's own file, for findings about something that is missing.
    pub origin: Span,
    /// The name of every file and pack that is in effect, the profile's own last.
    pub sources: Vec<String>,
    /// `None` under `pep #false`.
    pub pep: Option<Pep>,
    /// `pep` and `audit` as they were merged. Each keeps its switch under its own name.
    pub controls: Node,
    /// The dotted path of each setting or control that is final, at the place that made it so.
    pub final_values: Vec<Spanned<String>>,
    /// One for each part that makes something final.
    pub baselines: Vec<Baseline>,
    /// `None` under `audit #false`.
    pub audit: Option<Spanned<Audit>>,
    /// `settings` and `telemetry`, without the hook's registration. Entries of `permissions.allow`,
    /// `ask` and `deny` stand in `rules` as `native` targets.
    pub settings: Node,
    pub sandbox: Option<Sandbox>,
    /// The profile whose verdicts the hook only logs.
    pub shadow: Option<Box<Policy>>,
    pub files: Vec<ManagedFile>,
    pub wrappers: Vec<Spanned<String>>,
    /// Most platforms of a profile share them.
    pub rules: Arc<Vec<Rule>>,
    pub events: Vec<EventBlock>,
    pub tests: Vec<Test>,
    pub ignores: Vec<Ignore>,
    /// Every id, pattern, condition, reason and address, each with its own place. Those of `settings` are there.
    pub texts: Arc<Vec<Text>>,
}

impl Policy {
    /// Rules on tool calls, then rules under events.
    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().chain(self.events.iter().flat_map(|block| &block.rules))
    }

    pub fn redactions(&self) -> impl Iterator<Item = &Redaction> {
        self.events.iter().flat_map(|block| &block.redactions)
    }

    /// The hook that this platform really has: the console can carry only a remote one.
    pub fn hook(&self) -> Option<&Pep> {
        self.pep.as_ref().filter(|pep| self.platform != Platform::Console || pep.url.is_some())
    }

    pub fn mode(&self) -> Mode {
        self.pep.as_ref().map_or(Mode::Enforce, |pep| pep.mode)
    }

    pub fn is_monitored(&self) -> bool {
        self.mode() == Mode::Monitor
    }
}

/// What a part arrives at by itself, which is what its final things rely on.
#[derive(Clone, Debug)]
pub struct Baseline {
    pub file: String,
    /// That file, and all that it uses.
    pub files: BTreeSet<String>,
    pub settings: Node,
    pub controls: Node,
}

#[derive(Clone, Debug)]
pub struct Pep {
    pub default: Fallback,
    pub unsure: Unsure,
    pub mode: Mode,
    pub url: Option<Spanned<String>>,
    pub token_env: Option<String>,
    pub contact: Option<String>,
    /// The `pep` node, or the policy's origin where there is none.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    pub network: Network,
    /// Hosts, paths and commands for programs only.
    pub connect: Vec<Spanned<String>>,
    pub write: Vec<Spanned<String>>,
    pub exclude: Vec<Spanned<String>>,
    pub span: Span,
}

/// What becomes of a program's connection to a host that nothing lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Network {
    #[default]
    Listed,
    Open,
    Ask,
}

/// One more file for the client's managed folder.
#[derive(Clone, Debug)]
pub struct ManagedFile {
    /// Inside that folder. It spans the `from=`.
    pub name: Spanned<String>,
    /// The path that it was read from.
    pub from: String,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// As in the table.
    pub id: String,
    /// Whether the operator chose the id.
    pub is_named: bool,
    pub effect: Effect,
    pub reason: Option<String>,
    pub mode: Mode,
    pub is_final: bool,
    /// Whether Windows gets a `PowerShell(…)` rule beside each `Bash(…)` deny or ask.
    pub has_twins: bool,
    pub owner: Option<String>,
    /// The compliance controls that it serves.
    pub controls: Vec<String>,
    pub waiver: Option<Waiver>,
    /// Each spans its quoted pattern.
    pub targets: Vec<Spanned<Target>>,
    pub except: Vec<Spanned<Target>>,
    pub when: Vec<Spanned<Condition>>,
    pub unless: Vec<Spanned<Condition>>,
    /// The keyword and the id.
    pub span: Span,
}

impl Rule {
    pub fn unnamed(effect: Effect, targets: Vec<Spanned<Target>>, span: Span) -> Self {
        let mut rule = Self {
            id: String::new(),
            is_named: false,
            effect,
            reason: None,
            mode: Mode::Enforce,
            is_final: false,
            has_twins: true,
            owner: None,
            controls: Vec::new(),
            waiver: None,
            targets,
            except: Vec::new(),
            when: Vec::new(),
            unless: Vec::new(),
            span,
        };
        rule.id = rule.describe(&rule.targets, None);
        rule
    }

    pub fn status(&self) -> Status {
        status(self.mode, self.waiver.as_ref())
    }

    pub fn conditions(&self) -> Conditions {
        let plain = |lines: &[Spanned<Condition>]| lines.iter().map(|line| line.value.clone()).collect();
        Conditions { when: plain(&self.when), unless: plain(&self.unless) }
    }

    pub fn is_conditional(&self) -> bool {
        !self.when.is_empty() || !self.unless.is_empty()
    }

    /// Its id, if it has no name and these targets.
    pub(super) fn describe(&self, targets: &[Spanned<Target>], event: Option<&str>) -> String {
        let targets = match targets {
            [] => String::new(),
            [only] => format!(" {}", only.value),
            [first, rest @ ..] => format!(" {} and {} more", first.value, rest.len()),
        };
        let mut id = format!("{}{targets}", self.effect);
        for (keyword, lines) in [("when", &self.when), ("unless", &self.unless)] {
            id.extend(lines.first().map(|line| format!(" {keyword} {}", line.value)));
        }
        id + &event.map(|event| format!(" on {event}")).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Waiver {
    pub reason: String,
    /// The last day on which it lifts the rule for anyone.
    pub until: Option<Spanned<Date>>,
    /// Empty if it is for everyone, all day.
    pub only: Vec<Exemption>,
    pub span: Span,
}

impl Waiver {
    pub(super) fn end_of_last_day(&self) -> Option<Timestamp> {
        TimeZone::UTC.to_timestamp(self.until.as_ref()?.tomorrow().ok()?.into()).ok()
    }

    /// One that lifts the rule wherever either does.
    pub(super) fn joined(self, other: Self) -> Self {
        let last_day = |waiver: &Self| waiver.until.as_ref().map_or(Date::MAX, |until| until.value);
        let (mut longer, shorter) = if last_day(&self) < last_day(&other) { (other, self) } else { (self, other) };
        if longer.only.is_empty() {
            return longer;
        }
        if shorter.only.is_empty() {
            longer.only.push(Exemption { users: Vec::new(), ends: shorter.end_of_last_day() });
        }
        longer.only.extend(shorter.only);
        longer.only.sort();
        longer.only.dedup();
        if longer.only.contains(&Exemption::default()) {
            longer.only.clear();
        }
        longer
    }
}

/// One `on "<event>" { … }`. Several may name the same event.
#[derive(Clone, Debug)]
pub struct EventBlock {
    pub event: Spanned<String>,
    pub rules: Vec<Rule>,
    pub context: Vec<Spanned<String>>,
    pub redactions: Vec<Redaction>,
}

#[derive(Clone, Debug)]
pub struct Redaction {
    pub id: String,
    pub regex: Spanned<String>,
    pub mode: Mode,
    pub is_final: bool,
    pub owner: Option<String>,
    /// The compliance controls that it serves.
    pub controls: Vec<String>,
    pub waiver: Option<Waiver>,
    pub span: Span,
}

impl Redaction {
    pub fn status(&self) -> Status {
        status(self.mode, self.waiver.as_ref())
    }
}

fn status(mode: Mode, waiver: Option<&Waiver>) -> Status {
    waiver.map_or(mode.into(), |waiver| {
        Status::waived(mode, waiver.until.as_ref().map(|until| until.value), &waiver.only)
    })
}

#[derive(Clone, Debug)]
pub struct Test {
    pub name: Spanned<String>,
    /// It comes from a part, so it is judged as if this profile waived nothing.
    pub is_inherited: bool,
    /// The facts that hold, each with its values. Any other is absent.
    pub given: Vec<Spanned<Condition>>,
    pub expectations: Vec<Expectation>,
}

#[derive(Clone, Debug)]
pub struct Expectation {
    /// `pass` expects the verdict `default`.
    pub effect: Effect,
    /// It is about what a program that the agent starts can do, not about a tool call.
    pub by_program: bool,
    pub subject: Spanned<TestSubject>,
}

#[derive(Clone, Debug)]
pub enum TestSubject {
    /// An example if it is literal, else a claim about every call that it matches, less `except`.
    Calls { target: Target, except: Vec<Target> },
    /// `on "<event>" { deny { field "prompt" "text" } }`: one event with these text fields.
    Event { event: String, fields: Vec<(String, String)> },
}

/// An accepted finding.
#[derive(Clone, Debug)]
pub struct Ignore {
    pub code: Code,
    /// The node that carries `ignore=`; `None` for the whole profile.
    pub within: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub value: Spanned<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A pattern or condition of a deny or an ask, outside its exceptions.
    Restriction,
    /// Any other text that a program compares or looks up.
    Exact,
    /// Words for people or the model.
    Prose,
    /// A rule's id, where it is given or waived.
    Id,
}
