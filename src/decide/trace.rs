//! How a verdict came about, for `explain`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Case, Contents, Subject};
use super::{Cause, Hit, Ruling, Undecidable};
use crate::client::{CallContext, ToolCall, Verdict};
use crate::pattern::Match;
use crate::shell::{Access, FileAccess};
use crate::table::{Condition, Rule, Table};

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
    /// Whether each line holds, for the conditional rules whose targets match it.
    pub conditions: Vec<(&'t Rule, &'t Condition, Match)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StepKind {
    Run,
    Read,
    Edit,
    Remove,
    Fetch,
    Tool,
    /// Code that cannot be seen. The text says why.
    Unknown,
}

/// The steps behind [`super::call`], as they are with `pep mode=enforce`.
pub fn trace<'t>(table: &'t Table, call: &ToolCall, context: &CallContext<'_>) -> Result<Vec<Step<'t>>, Undecidable> {
    let contents = Contents::of(call, context, &table.wrappers)?;
    let case = Case::new(table, call, context, &contents);
    let mut hits: FxHashMap<Subject, Vec<Hit<'t>>> = FxHashMap::default();
    let mut conditions: FxHashMap<Subject, Vec<_>> = FxHashMap::default();
    for rule in case.rules().filter(|rule| rule.effect.restricts()) {
        let mut matched = FxHashSet::default();
        if !rule.conditions.is_empty() {
            case.each_target_hit(rule, &mut |subject, _| _ = matched.insert(subject));
        }
        for subject in matched {
            let facts = case.facts(subject);
            conditions
                .entry(subject)
                .or_default()
                .extend(rule.conditions.lines().map(|line| (rule, line, facts.line_holds(line))));
        }
        case.each_hit(rule, &mut |subject, certainty| {
            hits.entry(subject).or_default().push(Hit::new(&case, rule, subject, certainty));
        });
    }
    hits.values_mut().for_each(|hits| hits.sort_by_key(Hit::rank));
    let mut needs = FxHashMap::default();
    for need in case.needs() {
        let subject = need.written.and_then(|written| written.command).map_or(case.main_subject(), Subject::Command);
        needs.entry(subject).or_insert(need);
    }
    let (mut steps, mut told) = (Vec::new(), FxHashSet::default());
    for (subject, kind) in subjects(&contents) {
        let hits = || hits.get(&subject).into_iter().flatten();
        let need = needs.get(&subject);
        let restricted = hits().find(|hit| hit.rule.mode.enforces()).map(|hit| hit.ruling(&case));
        let granted = match subject {
            Subject::Redirection(index) => {
                contents.analysis.redirections.get(index).and_then(|file| case.ruling_on_redirection(file))
            }
            _ => need.and_then(|need| case.ruling_on(need)),
        };
        let ruling = restricted.into_iter().chain(granted).reduce(Ruling::or_stricter);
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
        let is_refused =
            || [Verdict::Deny, Verdict::Ask].iter().any(|verdict| told.contains(&(kind, text.clone(), Some(*verdict))));
        let conditions = conditions.remove(&subject).unwrap_or_default();
        let is_idle = ruling.is_none()
            && conditions.is_empty()
            && lost.is_empty()
            && (matches!(
                subject,
                Subject::Call | Subject::Redirection(_) | Subject::Removal(_) | Subject::NamedHost(_)
            ) || is_refused());
        if !is_idle && told.insert((kind, text.clone(), ruling.as_ref().map(|ruling| ruling.verdict))) {
            steps.push(Step { kind, text, ruling, lost, conditions });
        }
    }
    Ok(steps)
}

fn subjects(contents: &Contents) -> impl Iterator<Item = (Subject, StepKind)> {
    let analysis = &contents.analysis;
    let commands = (0..analysis.commands.len()).map(|index| (Subject::Command(index), StepKind::Run));
    let kind = |file: &FileAccess| if file.access == Access::Edit { StepKind::Edit } else { StepKind::Read };
    let redirections =
        analysis.redirections.iter().enumerate().map(move |(index, file)| (Subject::Redirection(index), kind(file)));
    let files = analysis.accesses.iter().enumerate().map(move |(index, file)| (Subject::FileAccess(index), kind(file)));
    let removals = (0..analysis.removals.len()).map(|index| (Subject::Removal(index), StepKind::Remove));
    let host = contents.host.iter().map(|_| (Subject::Host, StepKind::Fetch));
    let named_hosts = (0..analysis.hosts.len()).map(|index| (Subject::NamedHost(index), StepKind::Fetch));
    let unseen = analysis.doubt.iter().map(|_| (Subject::Unseen, StepKind::Unknown));
    [(Subject::Call, StepKind::Tool)]
        .into_iter()
        .chain(commands)
        .chain(redirections)
        .chain(files)
        .chain(removals)
        .chain(host)
        .chain(named_hosts)
        .chain(unseen)
}
