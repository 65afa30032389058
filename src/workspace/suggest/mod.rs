//! Finds the logged work that no rule of a policy covers, and writes rules for it.

mod part;
mod patterns;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::logs::{self, Blocks, REMEMBERED_CALLS, Recent};
use super::selection::Selection;
use crate::analysis::replay::{LogReader, PastCall, Unusable, call_key};
use crate::audit::{Basis, Record, Unmatched};
use crate::client::{CallContext, Platform, ToolCall, Verdict, events};
use crate::decide::effective_policy::{EffectivePolicy, event_for};
use crate::decide::event;
use crate::host::{self, Failure, Shown};
use crate::report::unusable::UnusableLines;
use crate::table::Table;

/// Further names are left out, so that memory does not grow with the logs.
const MAX_NAMES: usize = 100_000;

pub struct Suggestion {
    /// KDL.
    pub part: String,
    pub unusable: UnusableLines,
}

/// `progress` is told now and then how many calls have been read.
pub fn run(policy: &Path, paths: &[PathBuf], progress: &mut dyn FnMut(u64)) -> Result<Suggestion, Failure> {
    let loaded = Selection::open(policy)?.only_policy(Platform::HOST)?;
    let Some(table) = loaded.effective.hook() else {
        let shown = policy.shown();
        return Err(Failure::Usage(format!(
            "{shown} has no hook, and so no default\nName a profile with `pep default=deny`."
        )));
    };
    let mut survey = Survey {
        policy: &loaded.effective,
        table,
        today: host::today(),
        calls: 0,
        needs: FxHashMap::default(),
        reader: LogReader::default(),
        seen: Recent::new(REMEMBERED_CALLS),
    };
    let (mut blocks, mut block, mut unusable) = (Blocks::of(paths)?, Vec::new(), UnusableLines::default());
    while blocks.read(&mut block)? {
        logs::lines(&block).for_each(|line| survey.read(line).unwrap_or_else(|cause| unusable.add(cause, 1)));
        progress(survey.calls);
    }
    unusable.absorb(&blocks.lost);
    if survey.calls == 0 {
        return Err(Failure::Usage(format!("the logs hold no call to learn from.{unusable}")));
    }
    let needs: BTreeMap<&Unmatched, u64> =
        survey.needs.iter().filter(|(need, _)| survey.is_open(need)).map(|(need, count)| (need, *count)).collect();
    let (groups, left_out) = patterns::of(&needs, table);
    Ok(Suggestion { part: part::text(survey.calls, groups, left_out), unusable })
}

struct Survey<'a> {
    policy: &'a EffectivePolicy,
    table: &'a Table,
    today: Date,
    calls: u64,
    /// Each with the number of calls that had it.
    needs: FxHashMap<Unmatched, u64>,
    reader: LogReader,
    seen: Recent<()>,
}

impl Survey<'_> {
    /// A whole call is judged anew. Without its input, there is only what the hook noted.
    fn read(&mut self, line: &[u8]) -> Result<(), Unusable> {
        match self.reader.read_keyed(line) {
            Ok(calls) => {
                for (key, past) in calls {
                    if self.is_new(key) {
                        self.add_call(&past);
                    }
                }
            }
            Err(Unusable::NoContent) => {
                let record = Record::parse(line).filter(|record| record.version > 1).ok_or(Unusable::NoContent)?;
                let key = record.tool_use_id.as_ref().map(|id| call_key(record.session_id.as_deref(), id));
                if record.event.as_deref().is_some_and(events::announces_call) && self.is_new(key) {
                    self.add_record(record);
                }
            }
            Err(cause) => return Err(cause),
        }
        Ok(())
    }

    fn is_new(&mut self, key: Option<u64>) -> bool {
        key.is_none_or(|key| self.seen.insert(key, ()))
    }

    fn add_call(&mut self, past: &PastCall) {
        let unmatched = past.in_context(self.today, |context| self.unmatched(&past.call, context));
        self.add(unmatched);
    }

    fn add_record(&mut self, record: Record<'_>) {
        let is_by_rule = |verdict, basis| verdict < Verdict::Default && basis == Basis::Rule;
        let is_stopped = is_by_rule(record.verdict, record.basis)
            || record.shadow.as_ref().is_some_and(|shadow| is_by_rule(shadow.verdict, shadow.basis));
        let mut unmatched = record.unmatched;
        unmatched.extend(record.shadow.into_iter().flat_map(|shadow| shadow.unmatched));
        self.add(if is_stopped { Vec::new() } else { unmatched });
    }

    fn add(&mut self, mut unmatched: Vec<Unmatched>) {
        self.calls += 1;
        unmatched.sort();
        unmatched.dedup();
        for need in unmatched {
            if self.needs.len() < MAX_NAMES || self.needs.contains_key(&need) {
                *self.needs.entry(need).or_default() += 1;
            }
        }
    }

    /// Nothing for a call that a deny or an ask matches.
    fn unmatched(&self, call: &ToolCall, context: &CallContext<'_>) -> Vec<Unmatched> {
        if self.policy.rules_matching(call, context).iter().any(|rule| rule.effect.restricts()) {
            return Vec::new();
        }
        let Ok(input) = event_for(call, context.cwd) else { return Vec::new() };
        let Ok(decision) = event::judge(self.table, &input, context) else { return Vec::new() };
        let summary = event::summary(self.table, &input, context, &decision);
        let mut on_the_event = self.table.on(events::BEFORE_CALL).flat_map(|event| &event.rules);
        let is_stopped =
            on_the_event.any(|rule| rule.effect.restricts() && summary.matched.contains(&rule.id.as_str()));
        if is_stopped { Vec::new() } else { summary.unmatched }
    }

    /// Whether this policy leaves the need to its default. A record may come from another policy.
    fn is_open(&self, need: &Unmatched) -> bool {
        !self
            .unmatched(&patterns::example(need), &CallContext { today: self.today, ..CallContext::example() })
            .is_empty()
    }
}
