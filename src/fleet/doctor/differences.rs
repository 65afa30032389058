//! How what is in force differs from what was built.

use std::collections::BTreeSet;
use std::ptr;

use serde_json::Value;

use super::examination::Exam;
use super::report::FaultCode;
use super::sources::{Document, merged, policy_in};
use crate::analysis::diff::{self, Change, Direction};
use crate::client::settings::Scope;
use crate::decide::effective_policy::EffectivePolicy;
use crate::fleet::built::{self, Checked};
use crate::report;
use crate::table::Table;

impl Exam<'_> {
    /// `own` is the document in force that pepc built, and `table` the installed table.
    pub(super) fn judge_drift(&mut self, expected: &Checked, own: &Document, table: Option<&Table>) {
        let mut drift = |place: &str, message: &str| {
            let consequence = "This machine enforces something other than the reviewed build.";
            self.report.fault(FaultCode::Drift, place, message, consequence, "Deliver the built folder again.");
        };
        let keys = differing_keys(&own.tree.to_json(), &expected.settings);
        if !keys.is_empty() {
            drift(&own.location, &format!("it differs from the build in {}", keys.join(", ")));
        }
        let place = built::table_place(expected.platform, &expected.settings);
        if let Some((table, built)) = table.zip(expected.table.as_ref()).filter(|(table, built)| table != built) {
            let message = match table.profile == built.profile {
                true => "it differs from the build's table".into(),
                false => format!("it is for the profile `{}`, not `{}`", table.profile, built.profile),
            };
            drift(&place, &message);
        }
    }

    /// Adds the other documents to `own` one at a time, to find which of them loosen it. The table is
    /// left out: a new grant is unreviewed even where the hook overrules it today.
    pub(super) fn judge_additions(&mut self, own: &Document, documents: &[&Document]) {
        let policy_with = |added: usize| {
            let included =
                documents.iter().enumerate().filter(|(at, document)| *at < added || ptr::eq(**document, own));
            EffectivePolicy::new(
                policy_in(merged(included.map(|(_, document)| *document))).into(),
                Scope::Managed,
                None,
            )
        };
        // A later drop-in may take back what an earlier one loosens.
        if documents.len() == 1 || widenings(&policy_with(0), &policy_with(documents.len())).is_empty() {
            return;
        }
        let mut before = policy_with(0);
        for (at, document) in documents.iter().enumerate() {
            let after = policy_with(at + 1);
            for widening in widenings(&before, &after) {
                self.report.fault(
                    FaultCode::WeakeningDropIn,
                    &document.location,
                    &widening,
                    "This machine may permit more than the reviewed build does.",
                    "Remove it, or make that change in the policy and build again.",
                );
            }
            before = after;
        }
    }
}

fn widenings(before: &EffectivePolicy, after: &EffectivePolicy) -> Vec<String> {
    let changes = diff::compare(before, after);
    let describe = |change: &Change| {
        let verb = if change.direction == Direction::Widen { "loosens" } else { "may loosen" };
        format!("it {verb} the policy: {}", report::diff::one_line(change))
    };
    changes.iter().filter(|change| change.direction.may_widen()).map(describe).collect()
}

fn differing_keys(one: &Value, other: &Value) -> Vec<String> {
    let keys: BTreeSet<&String> =
        [one, other].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    keys.into_iter().filter(|key| one.get(key) != other.get(key)).map(|key| format!("`{key}`")).collect()
}
