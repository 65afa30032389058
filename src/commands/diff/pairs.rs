//! Which profile and platform of one side is compared with which of the other.

use std::sync::LazyLock;

use serde_json::json;

use super::side::{Side, Unit};
use crate::analysis::diff::{self, Change, Direction, Topic};
use crate::client::Platform;
use crate::client::settings::Scope;
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::Failure;
use crate::host::parallel::side_by_side;
use crate::{lower, table};

/// A machine with no policy.
static NOTHING: LazyLock<EffectivePolicy> = LazyLock::new(|| EffectivePolicy::new(json!({}), Scope::Managed, None));

/// One of the two may be missing, where a profile or a platform comes or goes.
pub struct Pair<'a> {
    old: Option<&'a Unit>,
    new: Option<&'a Unit>,
}

pub fn of<'a>(old: &'a Side, new: &'a Side) -> Result<Vec<Pair<'a>>, Failure> {
    let shares_a_name = old.units.iter().any(|one| new.units.iter().any(|other| one.profile == other.profile));
    // A lone profile is compared with its namesake, or failing that with every profile of the other side.
    let goes_by_name = shares_a_name || (old.has_every_profile && new.has_every_profile);
    let same_profile = |one: &Unit, other: &Unit| !goes_by_name || one.profile == other.profile;
    let are_single = !old.has_every_platform && !new.has_every_platform;
    let correspond = |one: &Unit, other: &Unit| {
        same_profile(one, other)
            && (are_single || one.platform.zip(other.platform).is_none_or(|(one, other)| one == other))
    };
    let is_absent_from = |unit: &Unit, side: &Side| {
        let has_profile = side.units.iter().any(|other| same_profile(unit, other));
        let would_have_it = if has_profile { side.has_every_platform } else { side.has_every_profile };
        would_have_it && !side.units.iter().any(|other| correspond(unit, other))
    };

    let mut pairs = Vec::new();
    for before in &old.units {
        let afters = new.units.iter().filter(|after| correspond(before, after)).map(Some);
        let afters = afters.chain(is_absent_from(before, new).then_some(None));
        pairs.extend(afters.map(|new| Pair { old: Some(before), new }));
    }
    let arrivals = new.units.iter().filter(|after| is_absent_from(after, old));
    pairs.extend(arrivals.map(|after| Pair { old: None, new: Some(after) }));
    if pairs.is_empty() {
        return Err(Failure::Usage(format!("neither {} nor {} has a policy to compare", old.name, new.name)));
    }
    Ok(pairs)
}

/// The changes of each pair. Platforms mostly share their rules, whose calls are then compared once.
pub fn changes(pairs: &[Pair<'_>]) -> Vec<Vec<Change>> {
    let mut distinct: Vec<&Pair<'_>> = Vec::new();
    let position = |pair| {
        distinct.iter().position(|known| known.judges_like(pair)).unwrap_or_else(|| {
            distinct.push(pair);
            distinct.len() - 1
        })
    };
    let positions: Vec<usize> = pairs.iter().map(position).collect();
    let in_calls = side_by_side(&distinct, |pair| diff::changes_in_calls(pair.before(), pair.after()));
    let of_pair = |(pair, at): (&Pair<'_>, usize)| {
        let changes = diff::with_other_changes(in_calls[at].clone(), pair.before(), pair.after());
        pair.arrival_or_departure().into_iter().chain(changes).collect()
    };
    pairs.iter().zip(positions).map(of_pair).collect()
}

impl<'a> Pair<'a> {
    fn judges_like(&self, other: &Self) -> bool {
        self.before().judges_like(other.before()) && self.after().judges_like(other.after())
    }

    pub fn before(&self) -> &'a EffectivePolicy {
        self.old.map_or(&NOTHING, |unit| &unit.regime)
    }

    pub fn after(&self) -> &'a EffectivePolicy {
        self.new.map_or(&NOTHING, |unit| &unit.regime)
    }

    /// Where one lone profile is compared with many, each of those needs its own name in the report.
    pub fn profile(&self) -> Option<String> {
        match [self.old, self.new].map(|unit| unit.and_then(|unit| unit.profile.as_ref())) {
            [Some(old), Some(new)] if old != new => Some(format!("{old} → {new}")),
            [old, new] => new.or(old).cloned(),
        }
    }

    pub fn platform(&self) -> Option<Platform> {
        [self.new, self.old].into_iter().find_map(|unit| unit?.platform)
    }

    fn arrival_or_departure(&self) -> Option<Change> {
        let (direction, summary) = match (self.old, self.new) {
            (Some(_), Some(_)) => return None,
            (None, _) => (Direction::Neutral, "is new, and is compared with a machine that has no policy"),
            (_, None) => (Direction::Widen, "is gone, which leaves its machines with no policy"),
        };
        Some(Change::new(direction, Topic::Profile, self.profile().unwrap_or_else(|| "the policy".into()), summary))
    }

    pub fn text_diff(&self) -> String {
        let folder: String =
            self.profile().into_iter().chain(self.platform().map(|it| it.to_string())).map(|name| name + "/").collect();
        let texts = |unit: Option<&Unit>| {
            let table = unit.and_then(|unit| unit.regime.table.as_ref()).map(lower::table_text);
            [unit.map(|unit| lower::settings_text(&unit.regime.settings)), table].map(Option::unwrap_or_default)
        };
        let files = [Platform::SETTINGS_FILE, table::FILE_NAME].into_iter().zip(texts(self.old)).zip(texts(self.new));
        let diffs = files.filter(|((_, before), after)| before != after).map(|((name, before), after)| {
            let diff = similar::TextDiff::from_lines(&before, &after);
            diff.unified_diff().header(&format!("old/{folder}{name}"), &format!("new/{folder}{name}")).to_string()
        });
        diffs.collect()
    }
}
