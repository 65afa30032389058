//! How a verdict came about, for `explain`.

use super::case::{Case, Contents, Main, Subject};
use super::{Cause, Hit, Ruling, Undecidable};
use crate::client::{Place, ToolCall};
use crate::shell::Access;
use crate::table::{Rule, Table};

/// One thing found in a call, and what the rules make of it.
#[derive(Debug)]
pub struct Step<'t> {
    pub kind: StepKind,
    /// With `…` for what is only known when it runs.
    pub text: String,
    /// `None` where no rule matches it and it needs none: an operand, an inert builtin, a wrapped command.
    pub ruling: Option<Ruling<'t>>,
    /// The other rules that match it or may: weaker ones, and monitored ones.
    pub lost: Vec<&'t Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StepKind {
    Run,
    Read,
    Edit,
    Fetch,
    Tool,
    /// Code that cannot be seen. The text says why.
    Unknown,
}

/// The steps behind [`super::call`], as they are with `pep mode=enforce`.
pub fn trace<'t>(table: &'t Table, call: &ToolCall, place: &Place<'_>) -> Result<Vec<Step<'t>>, Undecidable> {
    let contents = Contents::of(call, place, &table.wrappers)?;
    let case = Case::new(table, call, place, &contents);
    let mut hits = Vec::new();
    for rule in case.rules().filter(|rule| rule.effect.restricts()) {
        case.each_hit(rule, &mut |subject, certainty| hits.push(Hit::new(table, rule, subject, certainty)));
    }
    hits.sort_by_key(Hit::rank);
    let needs: Vec<_> = case.needs().collect();
    let whole = match contents.main {
        Main::Path => Subject::Touch(0),
        Main::Host => Subject::Host,
        Main::Line(_) | Main::Nothing => Subject::Call,
    };
    let mut steps: Vec<Step<'t>> = Vec::new();
    for (subject, kind) in subjects(&contents) {
        let hits = || hits.iter().filter(|hit| hit.subject == subject);
        let need = needs
            .iter()
            .find(|need| need.written.and_then(|written| written.command).map_or(whole, Subject::Command) == subject);
        let restricted = hits().find(|hit| hit.rule.mode.enforces()).map(|hit| hit.ruling(&case));
        let ruling =
            restricted.into_iter().chain(need.and_then(|need| case.ruling_on(need))).reduce(Ruling::or_stricter);
        let winner = match ruling.as_ref().map(|ruling| &ruling.cause) {
            Some(Cause::Rule(rule) | Cause::CannotTell { rule: Some(rule), .. }) => Some(&rule.id),
            _ => None,
        };
        let granting =
            case.rules().filter(|rule| !rule.effect.restricts() && need.is_some_and(|need| case.grants(rule, need)));
        let mut lost: Vec<_> =
            hits().map(|hit| hit.rule).chain(granting).filter(|rule| Some(&rule.id) != winner).collect();
        lost.dedup_by_key(|rule| &rule.id);
        let text = case.describe(subject);
        let is_idle = subject == Subject::Call && ruling.is_none() && lost.is_empty();
        let verdict = |ruling: &Option<Ruling<'_>>| ruling.as_ref().map(|ruling| ruling.verdict);
        if !is_idle
            && !steps
                .iter()
                .any(|step| (step.kind, &step.text, verdict(&step.ruling)) == (kind, &text, verdict(&ruling)))
        {
            steps.push(Step { kind, text, ruling, lost });
        }
    }
    Ok(steps)
}

fn subjects(contents: &Contents) -> impl Iterator<Item = (Subject, StepKind)> {
    let analysis = &contents.analysis;
    let commands = (0..analysis.commands.len()).map(|index| (Subject::Command(index), StepKind::Run));
    let touches = analysis.touches.iter().enumerate().map(|(index, touch)| {
        (Subject::Touch(index), if touch.access == Access::Edit { StepKind::Edit } else { StepKind::Read })
    });
    let host = contents.host.iter().map(|_| (Subject::Host, StepKind::Fetch));
    let unseen = analysis.doubt.iter().map(|_| (Subject::Unseen, StepKind::Unknown));
    [(Subject::Call, StepKind::Tool)].into_iter().chain(commands).chain(touches).chain(host).chain(unseen)
}
