//! Which profile and platform of one side is compared with which of the other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;

use super::files;
use crate::analysis::diff::guards::{self, Guarded};
use crate::analysis::diff::{self, Change, Direction, Topic};
use crate::client::Platform;
use crate::client::settings::Scope;
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::Failure;
use crate::parallel::side_by_side;
use crate::source::secrecy::hidden_document;
use crate::workspace::input::{Authored, LoadedPolicy};
use crate::workspace::selection::{Extent, Selection};
use crate::{lower, table};

/// A machine with no policy.
static NOTHING: LazyLock<EffectivePolicy> = LazyLock::new(|| EffectivePolicy::new(json!({}), Scope::Managed, None));

pub struct Side {
    pub name: String,
    policies: Vec<LoadedPolicy>,
    extent: Extent,
    /// The files that a git ref does not have, and that were read from the disk instead.
    unversioned: Vec<PathBuf>,
}

impl Side {
    /// With no argument it is the work tree. A bare git ref is read for what the `other` side names.
    pub fn load(argument: Option<&Path>, other: Option<&Path>) -> Result<Self, Failure> {
        let selection = match argument.map(|path| (path, path.to_string_lossy())) {
            None => Selection::work_tree()?,
            Some((path, name)) if path.exists() || name.contains(':') => Selection::open(path)?,
            Some((_, reference)) => Selection::at_ref(&reference, other)?,
        };
        let policies = selection.load()?;
        Ok(Self { policies, unversioned: selection.tree.unversioned(), name: selection.name, extent: selection.extent })
    }
}

/// One of the two may be missing, where a profile or a platform comes or goes.
pub struct Pair<'a> {
    old: Option<&'a LoadedPolicy>,
    new: Option<&'a LoadedPolicy>,
}

pub fn pairs<'a>(old: &'a Side, new: &'a Side) -> Result<Vec<Pair<'a>>, Failure> {
    let shares_a_name = old.policies.iter().any(|one| new.policies.iter().any(|other| one.profile == other.profile));
    // A lone profile is compared with its namesake, or failing that with every profile of the other side.
    let goes_by_name = shares_a_name || [old.extent, new.extent] == [Extent::EveryProfile; 2];
    let same_profile = |one: &LoadedPolicy, other: &LoadedPolicy| !goes_by_name || one.profile == other.profile;
    let are_single = [old.extent, new.extent] == [Extent::OnePlatform; 2];
    let correspond = |one: &LoadedPolicy, other: &LoadedPolicy| {
        same_profile(one, other)
            && (are_single || one.platform.zip(other.platform).is_none_or(|(one, other)| one == other))
    };
    let is_absent_from = |policy: &LoadedPolicy, side: &Side| {
        let has_profile = side.policies.iter().any(|other| same_profile(policy, other));
        let would_have_it = side.extent == Extent::EveryProfile || (has_profile && side.extent == Extent::OneProfile);
        would_have_it && !side.policies.iter().any(|other| correspond(policy, other))
    };

    let mut pairs = Vec::new();
    for before in &old.policies {
        let afters = new.policies.iter().filter(|after| correspond(before, after));
        pairs.extend(afters.map(|after| Pair { old: Some(before), new: Some(after) }));
        if is_absent_from(before, new) {
            pairs.push(Pair { old: Some(before), new: None });
        }
    }
    let arrivals = new.policies.iter().filter(|after| is_absent_from(after, old));
    pairs.extend(arrivals.map(|after| Pair { old: None, new: Some(after) }));
    if pairs.is_empty() {
        return Err(Failure::Usage(format!("neither {} nor {} has a policy to compare", old.name, new.name)));
    }
    Ok(pairs)
}

/// The changes of each pair. Platforms mostly share their rules, whose calls are then compared once.
pub fn changes(pairs: &[Pair<'_>], sides: [&Side; 2]) -> Vec<Vec<Change>> {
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
        let mut changes = diff::with_other_changes(in_calls[at].clone(), pair.before(), pair.after());
        changes.extend(pair.changes_in_guards(&changes));
        changes.extend(pair.old.zip(pair.new).into_iter().flat_map(|(old, new)| files::changes(old, new)));
        let summary = "lies outside the git repository, so the ref's version of it is unknown";
        let doubt = |file: &PathBuf| Change::new(Direction::Unknown, Topic::Profile, file.to_string_lossy(), summary);
        changes.extend(sides.iter().flat_map(|side| &side.unversioned).map(doubt));
        pair.arrival_or_departure().into_iter().chain(changes).collect()
    };
    pairs.iter().zip(positions).map(of_pair).collect()
}

impl<'a> Pair<'a> {
    fn judges_like(&self, other: &Self) -> bool {
        self.before().judges_like(other.before()) && self.after().judges_like(other.after())
    }

    pub fn before(&self) -> &'a EffectivePolicy {
        self.old.map_or(&NOTHING, |policy| &policy.effective)
    }

    pub fn after(&self) -> &'a EffectivePolicy {
        self.new.map_or(&NOTHING, |policy| &policy.effective)
    }

    /// Where one lone profile is compared with many, each of those needs its own name in the report.
    pub fn profile(&self) -> Option<String> {
        match [self.old, self.new].map(|policy| policy.and_then(|policy| policy.profile.as_ref())) {
            [Some(old), Some(new)] if old != new => Some(format!("{old} → {new}")),
            [old, new] => new.or(old).cloned(),
        }
    }

    pub fn platform(&self) -> Option<Platform> {
        [self.new, self.old].into_iter().find_map(|policy| policy?.platform)
    }

    /// Only a policy's source has guards.
    fn changes_in_guards(&self, known: &[Change]) -> Vec<Change> {
        let [Some(Authored::Kdl(old, old_config)), Some(Authored::Kdl(new, new_config))] =
            [self.old, self.new].map(|policy| Some(&policy?.authored))
        else {
            return Vec::new();
        };
        let old = Guarded {
            policy: old,
            level: &|code| old_config.level(code, code.severity()),
            required: &old_config.require,
        };
        let new = Guarded {
            policy: new,
            level: &|code| new_config.level(code, code.severity()),
            required: &new_config.require,
        };
        guards::changes(old, new, known)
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
        let texts = |policy: Option<&LoadedPolicy>| {
            let Some(LoadedPolicy { effective, files, .. }) = policy else { return BTreeMap::new() };
            let others = files.iter().map(|(name, bytes)| (name.clone(), String::from_utf8_lossy(bytes).into_owned()));
            let settings = (Platform::SETTINGS_FILE.to_owned(), lower::settings_text(&effective.settings));
            let table = effective.table.iter().map(|table| (table::FILE_NAME.to_owned(), table.to_json()));
            others.chain([settings]).chain(table).collect()
        };
        let (old, new) = (texts(self.old), texts(self.new));
        let diffs = old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().map(|name| {
            let [before, after] = [&old, &new].map(|texts| hidden_document(texts.get(name).map_or("", String::as_str)));
            let diff = similar::TextDiff::from_lines(&*before, &*after);
            diff.unified_diff().header(&format!("old/{folder}{name}"), &format!("new/{folder}{name}")).to_string()
        });
        diffs.collect()
    }
}
