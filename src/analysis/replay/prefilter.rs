//! Two policies, and a quick way to pass over the calls that they cannot judge differently.

use std::hash::Hash;

use jiff::civil::Date;
use rustc_hash::FxHashSet;
use serde_json::json;

use crate::client::rules::{Entry, Form, powershell};
use crate::client::{CallContext, Effect, ToolCall, Verdict, events};
use crate::decide::effective_policy::{EffectivePolicy, Judgement};
use crate::table::{Fallback, Mode, Rule, Table, Target};

pub struct Sides<'a> {
    policies: [&'a EffectivePolicy; 2],
    /// Denies whatever a rule matches that only one side has. A deny sees at least what an ask or an allow
    /// does, so a call that this leaves alone has one verdict, however many rules the sides share.
    /// `None` where more than rules differ.
    tripwire: Option<EffectivePolicy>,
    /// A redirection needs a grant of Write or Read, which a deny on the same target may not see.
    grants_files_differently: bool,
    pub(super) today: Date,
}

impl<'a> Sides<'a> {
    pub fn new(old: &'a EffectivePolicy, new: &'a EffectivePolicy, today: Date) -> Self {
        let [before, after] = [old, new].map(|policy| file_grants(policy, today));
        Self {
            policies: [old, new],
            tripwire: tripwire(old, new, today),
            grants_files_differently: before != after,
            today,
        }
    }

    /// The judgements before and after, unless they are known to be the same.
    pub fn judge(&self, call: &ToolCall, context: &CallContext<'_>) -> Option<[Judgement; 2]> {
        // In PowerShell an allow ignores letter case where a deny may not.
        if call.tool_name != powershell::TOOL
            && !(self.grants_files_differently && call.text("command").is_some_and(may_open_a_file))
            && let Some(tripwire) = &self.tripwire
            && tripwire.judge(call, context).verdict == Verdict::Default
        {
            return None;
        }
        Some(self.policies.map(|policy| policy.judge(call, context)))
    }
}

/// Whether it has a redirection other than `2>&1`.
fn may_open_a_file(line: &str) -> bool {
    let joins_streams = |after: &str| {
        after.strip_prefix(">&1").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ';', '|', '\n']))
    };
    line.match_indices(['<', '>']).any(|(at, _)| !joins_streams(&line[at..]))
}

/// The targets, other than commands, that let a call past the default.
fn file_grants(policy: &EffectivePolicy, today: Date) -> FxHashSet<&Target> {
    let rules =
        policy.hook().into_iter().filter(|table| table.default != Fallback::Client).flat_map(|table| &table.rules);
    let rules = rules.filter(|rule| rule.effect != Effect::Deny && rule.status().is_enforced_on(today));
    let may_name_files =
        |target: &&Target| !matches!(target, Target::Run { .. } | Target::Fetch(_) | Target::Mcp { .. });
    rules.flat_map(|rule| &rule.targets).filter(may_name_files).collect()
}

fn tripwire(old: &EffectivePolicy, new: &EffectivePolicy, today: Date) -> Option<EffectivePolicy> {
    if old.scope != new.scope {
        return None;
    }
    let table = match (old.hook(), new.hook()) {
        (None, None) => None,
        (Some(old), Some(new)) => Some(changed_targets(old, new, today)?),
        _ => return None,
    };
    let natives = changed_natives(old, new)?;
    Some(EffectivePolicy::new(json!({ "permissions": { "deny": natives } }), old.scope, table))
}

fn changed_natives(old: &EffectivePolicy, new: &EffectivePolicy) -> Option<Vec<String>> {
    let entries = [old, new].map(|policy| {
        policy.rules().entries().map(|entry| (entry.rule.effect, entry.text.as_str())).collect::<Vec<_>>()
    });
    // Beside a `!` rule, order matters too.
    let negates = |entry: &Entry| matches!(&entry.rule.form, Form::Path(_, pattern) if pattern.is_negated);
    if entries[0] != entries[1] && [old, new].iter().any(|policy| policy.rules().entries().any(negates)) {
        return None;
    }
    let with_implied_read =
        |(_, text): (Effect, &str)| [Some(text.into()), text.strip_prefix("Edit(").map(|path| format!("Read({path}"))];
    Some(in_only_one(entries).into_iter().flat_map(with_implied_read).flatten().collect())
}

fn changed_targets(old: &Table, new: &Table, today: Date) -> Option<Table> {
    let workings = |table: &Table| {
        (
            table.default,
            table.unsure,
            table.mode,
            table.wrappers.clone(),
            table.on(events::BEFORE_CALL).cloned().collect::<Vec<_>>(),
        )
    };
    // A waiver for some users or to a time of day leaves its rule partly in force.
    let is_partly_waived = |rule: &Rule| rule.waiver.as_ref().is_some_and(|waiver| !waiver.only.is_empty());
    if workings(old) != workings(new) || old.rules.iter().chain(&new.rules).any(is_partly_waived) {
        return None;
    }
    let targets = [old, new].map(|table| {
        let rules = table.rules.iter().filter(|rule| rule.status().is_enforced_on(today));
        rules
            .flat_map(|rule| rule.targets.iter().map(|target| (rule.effect, target, (&rule.except, &rule.conditions))))
            .collect()
    });
    let as_denied = |(effect, target, _): (Effect, &Target, _)| match target {
        // A pass has no native rule to trip, and sees quotes and assignments that a deny looks past.
        Target::Run { pattern, .. } if effect == Effect::Pass && !is_plain_words(pattern) => None,
        Target::Edit(pattern) => Some(Target::Read(pattern.clone())),
        Target::Native(text) if effect == Effect::Pass && text.starts_with("Edit(") => None,
        target => Some(target.clone()),
    };
    let targets = in_only_one(targets).into_iter().map(as_denied).collect::<Option<_>>()?;
    let rule = Rule {
        id: String::new(),
        effect: Effect::Deny,
        reason: None,
        mode: Mode::Enforce,
        waiver: None,
        targets,
        except: Vec::new(),
        conditions: Default::default(),
    };
    Some(Table { default: Fallback::Client, rules: [rule].into_iter().collect(), events: Vec::new(), ..new.clone() })
}

fn is_plain_words(pattern: &str) -> bool {
    let words = pattern.strip_suffix(" *").unwrap_or(pattern);
    words.chars().all(|c| c.is_alphanumeric() || " -_./:".contains(c))
}

fn in_only_one<T: Copy + Eq + Hash>(sides: [Vec<T>; 2]) -> Vec<T> {
    let [one, other] = sides.map(FxHashSet::from_iter);
    one.symmetric_difference(&other).copied().collect()
}
