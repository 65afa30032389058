//! `--fix`: repairs are tried on a draft in memory, and only a draft that passes its checks is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::unit::{Review, Unit};
use crate::analysis::diff;
use crate::client::Effect;
use crate::client::settings::without_unknown_keys;
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::Failure;
use crate::host::files::{self, is_same_file};
use crate::policy;
use crate::source::{Diagnostic, Edit, Source};
use crate::workspace::input::LoadedPolicy;

/// One repair may uncover another, so repairs are made in rounds.
const MAX_ROUNDS: usize = 10;
/// The most drafts that one round reviews while it looks for the repairs at fault.
const MAX_TRIALS: usize = 64;

/// The new bytes of each changed file, by its real path.
#[derive(Clone, Default)]
pub struct Draft(BTreeMap<PathBuf, Vec<u8>>);

/// Makes every safe repair, and gives the findings that are thereby gone.
pub fn repair(unit: &Unit) -> Result<Vec<Diagnostic>, Failure> {
    let review = unit.review(&files::read)?;
    files::sweep_beside(&review.files);
    let (draft, repaired) = in_rounds(unit, Draft::default(), review)?;
    for (path, bytes) in &draft.0 {
        files::rewrite(path, bytes).map_err(Failure::io("write", path))?;
    }
    Ok(repaired)
}

/// `draft` after every safe repair, and the findings that are thereby gone.
pub fn repaired(unit: &Unit, draft: Draft) -> Result<(Draft, Vec<Diagnostic>), Failure> {
    let review = unit.review(&|path| draft.read(path))?;
    in_rounds(unit, draft, review)
}

/// `before` is the review of `draft`.
fn in_rounds(unit: &Unit, mut draft: Draft, mut before: Review) -> Result<(Draft, Vec<Diagnostic>), Failure> {
    let mut repaired = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let safe = safe_repairs(unit, &draft, &before, &before.findings)?;
        if safe.is_empty() {
            break;
        }
        draft = draft.with(&safe)?;
        repaired.extend(safe.into_iter().cloned());
        before = unit.review(&|path| draft.read(path))?;
    }
    Ok((draft, repaired))
}

/// Tries all repairs together, and halves a batch that fails until the unsafe ones are left out.
pub fn safe_repairs<'a>(
    unit: &Unit,
    draft: &Draft,
    before: &Review,
    findings: &'a [Diagnostic],
) -> Result<Vec<&'a Diagnostic>, Failure> {
    let candidates = candidates(unit, findings);
    let (mut safe, mut batches) = (Vec::new(), vec![&candidates[..]]);
    for _ in 0..MAX_TRIALS {
        let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) else { break };
        let tried = [&safe, batch].concat();
        let trial = draft.with(&tried)?;
        if is_sound(before, &unit.review(&|path| trial.read(path))?) {
            safe = tried;
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            batches.extend([second, first]);
        }
    }
    Ok(safe)
}

/// The findings whose repairs change only the user's own files, and do not overlap.
fn candidates<'a>(unit: &Unit, findings: &'a [Diagnostic]) -> Vec<&'a Diagnostic> {
    let is_editable = |edit: &Edit| {
        let source = &edit.span.source;
        !policy::is_pack(source) && unit.focus.as_ref().is_none_or(|focus| is_same_file(Path::new(&source.name), focus))
    };
    let mut taken: BTreeSet<(&str, usize, usize)> = BTreeSet::new();
    let mut claim = |edits: &'a [Edit]| {
        let is_free = |edit: &'a Edit| {
            let (name, start, end) = edit.span.key();
            let previous = taken.range(..(name, end.max(start + 1), 0)).next_back();
            previous.is_none_or(|&(other, from, until)| other != name || (until <= start && from != start))
        };
        let is_claimed = edits.iter().all(|edit| is_editable(edit) && is_free(edit));
        if is_claimed {
            taken.extend(edits.iter().map(|edit| edit.span.key()));
        }
        is_claimed
    };
    findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| claim(&fix.edits))).collect()
}

/// Whether the files still have a meaning, and `diff` finds no harm.
fn is_sound(before: &Review, after: &Review) -> bool {
    let broken = |review: &Review| review.findings.iter().filter(|finding| !finding.code.is_ignorable()).count();
    let mut pairs = before.policies.iter().zip(&after.policies);
    broken(after) <= broken(before)
        && before.policies.len() == after.policies.len()
        && !after.policies.is_empty()
        && pairs.all(|(old, new)| adds_no_duplicate(old, new) && is_harmless(&old.effective, &new.effective))
}

fn is_harmless(old: &EffectivePolicy, new: &EffectivePolicy) -> bool {
    // `diff` doubts the loss of a key that a newer client may know. Here that key was a slip.
    let known =
        |it: &EffectivePolicy| EffectivePolicy::new(without_unknown_keys(&it.settings), it.scope, it.table.clone());
    let changes = diff::with_other_changes(diff::widenings(old, new), &known(old), &known(new));
    // A deny that was dead may say more than its writer meant, and nobody has seen it at work.
    let has_allows = old.rules().entries().any(|entry| entry.rule.effect == Effect::Allow);
    let stops_allowed_call = || has_allows && diff::denies_an_allowed_call(old, new);
    !changes.iter().any(|change| change.direction.may_widen()) && !stops_allowed_call()
}

/// A file or a list that the client did not read before brings its own.
fn adds_no_duplicate(old: &LoadedPolicy, new: &LoadedPolicy) -> bool {
    let lists = |it: &LoadedPolicy| {
        Effect::NATIVE.map(|effect| it.effective.settings["permissions"][<&str>::from(effect)].is_array())
    };
    duplicates(new) <= duplicates(old) || lists(old) != lists(new)
}

/// How many rules say again, to the letter, what another in the same list says.
fn duplicates(policy: &LoadedPolicy) -> usize {
    let rules: Vec<(Effect, String)> = match policy.kdl() {
        Some(kdl) => {
            kdl.rules.iter().flat_map(|rule| rule.targets.iter().map(|it| (rule.effect, it.to_string()))).collect()
        }
        None => {
            let list = |effect: Effect| policy.effective.settings["permissions"][<&str>::from(effect)].as_array();
            let entries = |effect| list(effect).into_iter().flatten().map(move |rule| (effect, rule.to_string()));
            Effect::NATIVE.into_iter().flat_map(entries).collect()
        }
    };
    rules.len() - BTreeSet::from_iter(&rules).len()
}

impl Draft {
    pub fn set(&mut self, path: &Path, bytes: Vec<u8>) {
        self.0.insert(real(path), bytes);
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&real(path)).map_or_else(|| files::read(path), |bytes| Ok(bytes.clone()))
    }

    /// This draft with the repairs of `findings`, which come from a review of it.
    fn with(&self, findings: &[&Diagnostic]) -> Result<Self, Failure> {
        let mut by_file: BTreeMap<&str, (&Arc<Source>, Vec<&Edit>)> = BTreeMap::new();
        for edit in findings.iter().flat_map(|finding| &finding.fix).flat_map(|fix| &fix.edits) {
            let source = &edit.span.source;
            by_file.entry(&source.name).or_insert((source, Vec::new())).1.push(edit);
        }
        let mut draft = self.clone();
        for (name, (source, edits)) in by_file {
            draft.set(Path::new(name), source.encode(&edited(&source.text, edits)));
        }
        Ok(draft)
    }
}

/// A file that an editor has not saved yet has only the path that it was given.
fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn edited(text: &str, mut edits: Vec<&Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let is_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    let (mut result, mut kept_from) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result += &text[kept_from..edit.span.start];
        let needs_crlf = is_crlf && !edit.replacement.contains('\r');
        result += &edit.replacement.replace('\n', if needs_crlf { "\r\n" } else { "\n" });
        kept_from = edit.span.end;
    }
    result + &text[kept_from..]
}
