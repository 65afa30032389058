//! What the audit log says of a call: enough to count rules and to write new ones, and none of its arguments.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{Case, Contents, Main, Subject};
use super::grants::Need;
use super::{Cause, Decision, Examined, Undecidable, outlines, waivers};
use crate::client::{CallContext, ToolCall, Verdict, tools};
use crate::pattern::Match;
use crate::shell::{Access, FileAccess};
use crate::table::{Rule, Table};

/// Keeps a record of a huge line short.
const MAX_NAMES: usize = 32;

#[derive(Debug, Default)]
pub struct Summary<'t> {
    /// The ids of all the rules that match it or may.
    pub matched: Vec<&'t str>,
    /// The same of the rules that are waived.
    pub waived: Vec<&'t str>,
    /// Any that is stopped comes first.
    pub programs: Vec<String>,
    pub unmatched: Vec<Unmatched>,
}

/// Enough of one part of a call to write a rule for it, and no more.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Unmatched {
    pub kind: UnmatchedKind,
    /// A program and its subcommand, a path's first folder (`./src`, `~/.cache`, `/tmp`), a host or a tool.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UnmatchedKind {
    Run,
    Read,
    Edit,
    Fetch,
    Mcp,
    Tool,
}

pub fn summary<'t>(table: &'t Table, call: &ToolCall, context: &CallContext<'_>) -> Result<Summary<'t>, Undecidable> {
    let contents = Contents::of(call, context, &table.wrappers)?;
    Ok(summarise(&Case::new(table, call, context, &contents), true))
}

/// The same, without the work that `decision` has done.
pub(super) fn after<'t>(
    decision: &Decision<'t>,
    table: &'t Table,
    call: &ToolCall,
    context: &CallContext<'_>,
) -> Result<Summary<'t>, Undecidable> {
    let Some(Examined { contents, candidates }) = &decision.examined else { return summary(table, call, context) };
    let is_restricted = decision.monitored.is_some() || decision.enforced.verdict < Verdict::Default;
    Ok(summarise(&Case::new(table, call, context, contents).with_candidates(candidates.clone()), is_restricted))
}

/// Where a verdict has shown that no deny or ask matches, they need not be tried again.
fn summarise<'t>(case: &Case<'t, '_, '_>, may_be_restricted: bool) -> Summary<'t> {
    let Case { context, contents, .. } = *case;
    let (mut summary, mut stopped, mut blamed) = (Summary::default(), Vec::new(), Vec::new());
    let (mut grants, mut restrictions) = (Vec::new(), Vec::new());
    for &rule in case.candidates() {
        if waivers::lifts(rule.waiver.as_ref(), context) {
            if case.matches(rule) == Some(true) {
                summary.waived.push(&rule.id);
            }
        } else if !rule.effect.restricts() {
            grants.push(rule);
        } else if may_be_restricted {
            restrictions.push(rule);
        }
    }
    for rule in restrictions {
        case.each_hit(rule, &mut |subject, certainty| {
            // What is wholly unknown may match any rule, which says nothing of this one.
            if certainty == Match::Yes || !case.is_unknown(subject) {
                add(&mut summary.matched, &rule.id);
                blamed.extend(case.command(subject).map(|index| (rule.effect, index)));
            }
            if certainty == Match::Yes {
                add(&mut stopped, case.command(subject).map_or(subject, Subject::Command));
            }
        });
    }
    blamed.sort_unstable();
    let mut order: Vec<usize> = blamed.into_iter().map(|(_, index)| index).collect();

    for need in case.needs() {
        let granting: Vec<&&Rule> = grants.iter().filter(|rule| case.grants(rule, &need)).collect();
        granting.iter().for_each(|rule| add(&mut summary.matched, &rule.id));
        let command = need.written.and_then(|written| written.command);
        let is_stopped = [command.map_or(case.main_subject(), Subject::Command), Subject::Call]
            .iter()
            .any(|it| stopped.contains(it));
        let is_inert = need.written.is_some_and(|written| written.is_inert);
        if granting.is_empty() && !is_inert && !is_stopped && summary.unmatched.len() < MAX_NAMES {
            order.extend(command);
            outline(case, &need).into_iter().for_each(|unmatched| add(&mut summary.unmatched, unmatched));
        }
    }
    if stopped.is_empty() {
        let is_unmatched = |file: &&FileAccess| {
            !file.after_failed_cd && matches!(case.ruling_as_tool(file).cause, Cause::Unmatched { .. })
        };
        let opened = contents.analysis.redirections.iter().take(MAX_NAMES).filter(is_unmatched);
        opened.filter_map(|file| of_file(file, context)).for_each(|unmatched| add(&mut summary.unmatched, unmatched));
    }
    let commands = &contents.analysis.commands;
    for command in order.into_iter().chain(0..commands.len()).filter_map(|index| commands.get(index)) {
        if summary.programs.len() < MAX_NAMES
            && let Some(program) = outlines::program(command)
        {
            add(&mut summary.programs, program);
        }
    }
    summary.matched.sort_unstable();
    summary
}

fn outline(case: &Case<'_, '_, '_>, need: &Need<'_>) -> Option<Unmatched> {
    let analysis = &case.contents.analysis;
    let (kind, name) = match (need.written, case.contents.main) {
        (Some(written), _) => (UnmatchedKind::Run, outlines::command(written, analysis)?),
        (None, Main::Line(_)) => return None,
        (None, Main::Path) => return of_file(analysis.accesses.first()?, case.context),
        (None, Main::Host) => (UnmatchedKind::Fetch, case.describe(Subject::Host)),
        (None, Main::Nothing) if case.tool.starts_with(tools::MCP_PREFIX) => (UnmatchedKind::Mcp, case.tool.into()),
        (None, Main::Nothing) => (UnmatchedKind::Tool, case.tool.into()),
    };
    if (1..=outlines::MAX_NAME_BYTES).contains(&name.len()) { Some(Unmatched { kind, name }) } else { None }
}

fn of_file(file: &FileAccess, context: &CallContext<'_>) -> Option<Unmatched> {
    let kind = if file.access == Access::Edit { UnmatchedKind::Edit } else { UnmatchedKind::Read };
    Some(Unmatched { kind, name: outlines::folder(&file.path, context)? })
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
