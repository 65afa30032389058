//! Counts what the logs say was stopped, and what would have been.

mod entry;
mod machines;

use std::collections::BTreeSet;
use std::path::PathBuf;

use entry::{Entry, Reader, Stop};
use jiff::Timestamp;
use machines::Machines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::LoadedPolicy;
use super::logs::{self, Blocks, REMEMBERED_CALLS, Recent};
use crate::analysis::replay::LogReader;
use crate::audit::Basis;
use crate::client::{Platform, Verdict};
use crate::host::{self, Failure};
use crate::policy::Policy;
use crate::report::census::{Census, Counts, Grouping, Row};
use crate::report::unusable::UnusableLines;
use crate::table::Table;

/// An ask is known to be approved if its call runs before this many later asks are open.
const REMEMBERED_ASKS: usize = 10_000;
/// Further keys of one grouping share a row.
const MAX_ROWS: usize = 100_000;
const OTHERS: &str = "(others)";
const HOUR: i64 = 3600;

pub struct Options<'a> {
    /// The first gives the report's rows.
    pub groupings: Vec<Grouping>,
    pub since: Option<Timestamp>,
    /// What `--policy` names.
    pub policies: &'a [LoadedPolicy],
}

/// `progress` is told now and then how many calls have been read.
pub fn take(
    paths: &[PathBuf],
    options: &Options<'_>,
    progress: &mut (dyn FnMut(u64) + Send),
) -> Result<Census, Failure> {
    let mut blocks = Blocks::of(paths)?;
    let today = host::today();
    // Events and transcripts name no profile.
    let judge = options
        .policies
        .iter()
        .min_by_key(|it| (it.profile.as_deref() != Some("default"), it.platform != Some(Platform::HOST)));
    let (mut tally, _) = logs::in_parallel(&mut blocks, (Tally::new(options), progress), |block, turn| {
        let mut reader = Reader { policy: judge, today, calls: LogReader::default() };
        let (mut entries, mut unusable) = (Vec::new(), UnusableLines::default());
        for line in logs::lines(block) {
            reader.read(line, &mut entries).unwrap_or_else(|cause| unusable.add(cause, 1));
        }
        entries.retain(|entry| options.since.zip(entry.time).is_none_or(|(since, time)| time >= since));
        let keys: Vec<Option<u64>> = entries.iter().map(Entry::call_key).collect();
        let mut matched = FxHashSet::default();
        if !options.policies.is_empty() {
            matched.extend(entries.iter().flat_map(Entry::rules));
        }
        turn.take(|(tally, progress)| {
            entries.iter().zip(keys).for_each(|(entry, key)| tally.add(entry, key));
            tally.unused.retain(|id| !matched.contains(id.as_str()));
            tally.unusable.absorb(&unusable);
            progress(tally.calls);
        });
    })?;
    tally.unusable.absorb(&blocks.lost);
    let judged_by = if tally.has_unrecorded_calls {
        judge.map(|it| it.profile.clone().unwrap_or("the settings".into()))
    } else {
        None
    };
    Ok(Census { judged_by, ..tally.into_census(options.policies) })
}

struct Tally {
    calls: u64,
    totals: Counts,
    rows: Vec<(Grouping, FxHashMap<String, Counts>)>,
    /// By the hour's number since the epoch.
    hours: FxHashMap<i64, Counts>,
    seen: Recent<()>,
    /// The calls that have no record so far, each with what was counted for it.
    unrecorded: Recent<Option<Guess>>,
    has_unrecorded_calls: bool,
    /// The asks whose calls have not run, each with its key in each grouping.
    open_asks: Recent<Vec<String>>,
    unused: BTreeSet<String>,
    machines: Machines,
    other_events_denied: u64,
    unauthorized: u64,
    format_1_records: u64,
    unusable: UnusableLines,
}

/// What the policy would have done to a call with no record. A record of that call replaces it.
struct Guess {
    verdict: Verdict,
    time: Option<Timestamp>,
    keys: Vec<String>,
}

impl Tally {
    fn new(options: &Options<'_>) -> Self {
        let tables = options.policies.iter().filter_map(|policy| policy.effective.table.as_ref());
        let mut unused = BTreeSet::new();
        let shadows: Vec<Table> = tables.clone().filter_map(Table::shadow_table).collect();
        for table in tables.chain(&shadows) {
            unused.extend(table.rules.iter().map(|rule| rule.id.clone()));
            for event in &table.events {
                unused.extend(event.rules.iter().map(|rule| rule.id.clone()));
                unused.extend(event.redactions.iter().map(|redaction| redaction.id.clone()));
            }
        }
        Self {
            calls: 0,
            totals: Counts::default(),
            rows: options.groupings.iter().map(|by| (*by, FxHashMap::default())).collect(),
            hours: FxHashMap::default(),
            seen: Recent::new(REMEMBERED_CALLS),
            unrecorded: Recent::new(REMEMBERED_CALLS),
            has_unrecorded_calls: false,
            open_asks: Recent::new(REMEMBERED_ASKS),
            unused,
            machines: Machines::default(),
            other_events_denied: 0,
            unauthorized: 0,
            format_1_records: 0,
            unusable: UnusableLines::default(),
        }
    }

    fn add(&mut self, entry: &Entry<'_>, call_key: Option<u64>) {
        if entry.basis == Some(Basis::Unauthorized) {
            return self.unauthorized += 1;
        }
        self.machines.add(entry);
        self.format_1_records += u64::from(entry.basis.is_some() && entry.version.is_none());
        if entry.follows_a_call() {
            if let Some(keys) = call_key.and_then(|key| self.open_asks.remove(key)) {
                self.count(&keys, |counts| counts.approved += 1);
            }
        } else if !entry.is_call() {
            // A call that is asked about comes a second time, with its key.
            let is_denied = call_key.is_none() && entry.stop().is_some_and(|stop| stop.verdict == Verdict::Deny);
            self.other_events_denied += u64::from(is_denied);
        } else if call_key.is_none_or(|key| self.seen.insert(key, ())) {
            self.calls += 1;
            self.add_call(entry, call_key);
        } else if entry.is_record()
            && let Some(guess) = call_key.and_then(|key| self.unrecorded.remove(key))
        {
            guess.into_iter().for_each(|guess| self.withdraw(guess));
            self.add_call(entry, call_key);
        }
    }

    fn add_call(&mut self, entry: &Entry<'_>, call_key: Option<u64>) {
        if let Some(stop) = entry.stop() {
            let is_ask = stop.verdict == Verdict::Ask;
            let keys = self.add_stop(entry, stop, if is_ask { |it| it.asked += 1 } else { |it| it.denied += 1 });
            if let (true, Some(call_key)) = (is_ask, call_key) {
                self.open_asks.insert(call_key, keys);
            }
        }
        let guess = entry.hypothetical_stop().map(|stop| {
            let is_ask = stop.verdict == Verdict::Ask;
            let keys =
                self.add_stop(entry, stop, if is_ask { |it| it.would_ask += 1 } else { |it| it.would_deny += 1 });
            Guess { verdict: stop.verdict, time: entry.time, keys }
        });
        if !entry.is_record() {
            self.has_unrecorded_calls = true;
            if let Some(call_key) = call_key {
                self.unrecorded.insert(call_key, guess);
            }
        }
    }

    fn withdraw(&mut self, Guess { verdict, time, keys }: Guess) {
        let decrement: fn(&mut Counts) = match verdict {
            Verdict::Ask => |it| it.would_ask = it.would_ask.saturating_sub(1),
            _ => |it| it.would_deny = it.would_deny.saturating_sub(1),
        };
        if let Some(time) = time {
            decrement(self.hours.entry(time.as_second().div_euclid(HOUR)).or_default());
        }
        self.count(&keys, decrement);
    }

    /// Gives the call's key in each grouping.
    fn add_stop(&mut self, entry: &Entry<'_>, stop: Stop<'_>, increment: fn(&mut Counts)) -> Vec<String> {
        if let Some(time) = entry.time {
            increment(self.hours.entry(time.as_second().div_euclid(HOUR)).or_default());
        }
        let keys: Vec<String> = self.rows.iter().map(|(by, _)| entry.key(*by, stop)).collect();
        self.count(&keys, increment);
        keys
    }

    fn count(&mut self, keys: &[String], increment: fn(&mut Counts)) {
        increment(&mut self.totals);
        for ((_, rows), key) in self.rows.iter_mut().zip(keys) {
            let is_full = rows.len() >= MAX_ROWS;
            match rows.get_mut(key) {
                Some(counts) => increment(counts),
                None => increment(rows.entry(if is_full { OTHERS.into() } else { key.clone() }).or_default()),
            }
        }
    }

    fn into_census(self, current: &[LoadedPolicy]) -> Census {
        let profiles = current.iter().filter_map(LoadedPolicy::kdl);
        let rules = profiles
            .flat_map(|policy| policy.shadow.as_deref().into_iter().chain([policy]))
            .flat_map(Policy::all_rules);
        let notes: FxHashMap<&str, _> = rules.map(|rule| (rule.id.as_str(), (&rule.owner, &rule.controls))).collect();
        let sorted = |(by, rows): (Grouping, FxHashMap<String, Counts>)| {
            let row = |(key, counts): (String, Counts)| {
                let noted = if by == Grouping::Rule { notes.get(key.as_str()) } else { None };
                let (owner, controls) =
                    noted.map(|(owner, controls)| ((*owner).clone(), controls.to_vec())).unwrap_or_default();
                Row { key, counts, owner, controls }
            };
            let mut rows: Vec<Row> = rows.into_iter().filter(|(_, counts)| counts.stopped() > 0).map(row).collect();
            rows.sort_by(|a, b| (b.counts.stopped(), &a.key).cmp(&(a.counts.stopped(), &b.key)));
            (by, rows)
        };
        let mut other_rows: Vec<_> = self.rows.into_iter().map(sorted).collect();
        let (by, rows) = other_rows.remove(0);
        let start = |(hour, counts)| Some((Timestamp::from_second(hour * HOUR).ok()?, counts));
        let mut hours: Vec<_> = self.hours.into_iter().filter_map(start).collect();
        hours.sort_by_key(|(start, _)| *start);
        Census {
            calls: self.calls,
            totals: self.totals,
            judged_by: None,
            by,
            rows,
            unused: self.unused.into_iter().collect(),
            digests: self.machines.digests(current),
            other_events_denied: self.other_events_denied,
            unauthorized: self.unauthorized,
            format_1_records: self.format_1_records,
            unusable: self.unusable,
            other_rows,
            hours,
        }
    }
}
