//! From a `use` to its file, and from a `waive` to its rule.

use std::sync::Arc;

use gen_lsp_types as lsp;

use super::cursor::{Cursor, Slot};
use super::documents::Documents;
use crate::client::Platform;
use crate::policy::{self, Policy, packs};
use crate::source::{Source, Spanned};

pub fn at(documents: &Documents, cursor: &Cursor) -> Option<lsp::Location> {
    let word = cursor.word.text();
    let file = match (&cursor.path()[..], &cursor.slot) {
        _ if word.is_empty() => return None,
        (["waive"], Slot::Value) => {
            let (id, _) = waivable(documents, &cursor.word.source).into_iter().find(|(id, _)| id.value == word)?;
            return documents.location(&id.span);
        }
        (["use"], Slot::Value) if word.starts_with(packs::PREFIX) => word.into(),
        (["use" | "shadow"], Slot::Value) => policy::path_of(word, &cursor.word),
        (["file"], Slot::Property(key)) if key == "from" => policy::path_of(word, &cursor.word),
        _ => return None,
    };
    Some(lsp::Location { uri: documents.uri(file.to_str()?)?, range: lsp::Range::default() })
}

/// The id and the reason of each named rule and redaction that `file` has or inherits, on any platform.
pub fn waivable(documents: &Documents, file: &Arc<Source>) -> Vec<(Spanned<String>, Option<String>)> {
    let mut ids = Vec::new();
    for policy in resolved(documents, file, &Platform::SYSTEMS) {
        let rules = policy.all_rules().filter(|rule| rule.is_named);
        ids.extend(rules.map(|rule| (rule.span.clone().wrap(rule.id.clone()), rule.reason.clone())));
        ids.extend(policy.redactions().map(|redaction| (redaction.span.clone().wrap(redaction.id.clone()), None)));
    }
    ids.sort_by(|(one, _), (other, _)| one.value.cmp(&other.value));
    ids.dedup_by(|(one, _), (other, _)| one.value == other.value);
    ids
}

/// What can be made of `file` on each platform, whatever its faults.
pub fn resolved(documents: &Documents, file: &Arc<Source>, platforms: &[Platform]) -> Vec<Policy> {
    let (draft, mut faults) = (documents.draft(), Vec::new());
    let files = policy::load(file, &|path| draft.read(path), &mut faults);
    platforms.iter().map(|&platform| policy::resolve(&files, platform, &mut faults).policy).collect()
}
