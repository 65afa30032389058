//! Edits that the editor can apply: the repairs of `check --fix`, and the layout of `fmt`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gen_lsp_types::{self as lsp, CodeActionKind, TextEdit};

use super::documents::{Document, Documents};
use super::lines::Lines;
use super::reviews::{Reviewed, Reviews};
use crate::host::files::is_same_file;
use crate::lint::Syntax;
use crate::policy::kdl;
use crate::source::Diagnostic;
use crate::workspace::check::{Unit, fix};

/// Each one costs a review of its own.
const MAX_SINGLE_REPAIRS: usize = 5;

pub fn repairs(
    documents: &Documents,
    reviews: &Reviews,
    asked: &lsp::CodeActionParams,
) -> Option<Vec<lsp::CodeAction>> {
    let document = documents.get(&asked.text_document.uri)?;
    let users: Vec<&Reviewed> = reviews.with(&document.path).collect();
    let kinds = asked.context.only.as_deref().unwrap_or(&[CodeActionKind::QuickFix]);
    let mut actions = Vec::new();
    if kinds.contains(&CodeActionKind::QuickFix) {
        actions.extend(single_repairs(documents, document, &users, asked.range));
    }
    if kinds.contains(&CodeActionKind::SourceFixAll) || kinds.contains(&CodeActionKind::Source) {
        actions.extend(all_repairs(documents, document, &users));
    }
    Some(actions)
}

/// `None` while the text has a syntax error, since its layout would be a guess.
pub fn format(document: &Document) -> Option<Vec<TextEdit>> {
    let mut faults = Vec::new();
    if document.syntax != Some(Syntax::Kdl) {
        return None;
    }
    kdl::parse(&document.source, &mut faults);
    if faults.is_empty() { Some(rewriting(document, kdl::format(&document.source.text))) } else { None }
}

/// Those for the findings on the lines of `range`.
fn single_repairs(
    documents: &Documents,
    document: &Document,
    users: &[&Reviewed],
    range: lsp::Range,
) -> Vec<lsp::CodeAction> {
    let (lines, draft) = (Lines::of(&document.source.text), documents.draft());
    let is_asked = |finding: &&Diagnostic| {
        let place = lines.range(finding.span.start..finding.span.end);
        place.start.line <= range.end.line
            && range.start.line <= place.end.line
            && is_same_file(Path::new(&finding.span.source.name), &document.path)
    };
    let is_safe = |finding: &&Diagnostic| {
        users.iter().all(|Reviewed { unit, review, .. }| {
            fix::safe_repairs(unit, &draft, review, std::slice::from_ref(*finding)).is_ok_and(|safe| !safe.is_empty())
        })
    };
    let mut seen = BTreeSet::new();
    let findings = users.iter().flat_map(|user| &user.review.findings).filter(|finding| finding.fix.is_some());
    let asked = findings.filter(is_asked).filter(|finding| seen.insert((finding.span.start, finding.code)));
    asked.take(MAX_SINGLE_REPAIRS).filter(is_safe).filter_map(|finding| repair_of(documents, finding)).collect()
}

fn repair_of(documents: &Documents, finding: &Diagnostic) -> Option<lsp::CodeAction> {
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for edit in &finding.fix.as_ref()?.edits {
        let lsp::Location { uri, range } = documents.location(&edit.span)?;
        changes.entry(uri).or_default().push(TextEdit { range, new_text: edit.replacement.clone() });
    }
    let title = format!("Repair {}: {}", finding.code, finding.help.as_ref().unwrap_or(&finding.message));
    Some(action(title, CodeActionKind::QuickFix, changes))
}

fn all_repairs(documents: &Documents, document: &Document, users: &[&Reviewed]) -> Option<lsp::CodeAction> {
    let inputs = users.iter().flat_map(|user| user.unit.inputs.iter().cloned()).collect();
    let (draft, _) = fix::repaired(&Unit { inputs, focus: Some(document.path.clone()) }, documents.draft()).ok()?;
    let edits = rewriting(document, String::from_utf8(draft.read(&document.path).ok()?).ok()?);
    if edits.is_empty() {
        return None;
    }
    let title = "Make every safe repair in this file".into();
    Some(action(title, CodeActionKind::SourceFixAll, [(document.uri.clone(), edits)].into()))
}

fn action(title: String, kind: CodeActionKind, changes: HashMap<lsp::Uri, Vec<TextEdit>>) -> lsp::CodeAction {
    let edit = lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() };
    lsp::CodeAction { title, kind: Some(kind), edit: Some(edit), is_preferred: Some(true), ..Default::default() }
}

fn rewriting(document: &Document, new_text: String) -> Vec<TextEdit> {
    let (old, new_text) = (document.with_mark(&document.source.text), document.with_mark(&new_text));
    if old == new_text { Vec::new() } else { vec![TextEdit { range: Lines::of(&old).range(0..old.len()), new_text }] }
}
