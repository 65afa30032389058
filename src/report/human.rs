//! Findings for a terminal.

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic};
use rustc_hash::FxHashMap;

use super::excerpt::{self, Excerpts};
use super::secrecy::Secrets;
use super::style::FAINT;
use crate::source::{Diagnostic, Severity, Span, printable};

/// From this many findings of one kind in a file, only the first is drawn and the rest are listed.
const MIN_GROUP: usize = 4;
/// The most findings of one kind that are listed. The other formats give the rest.
const MAX_LISTED: usize = 200;
/// The most related places that one finding shows.
const MAX_RELATED: usize = 6;

/// For a terminal, with ANSI colour that the output stream strips where it is not wanted.
pub fn human(diagnostics: &[Diagnostic]) -> String {
    let secrets = Secrets::around(diagnostics);
    let painter = GraphicalReportHandler::new_themed(GraphicalTheme::unicode())
        .with_links(false)
        .with_context_lines(0)
        .with_wrap_lines(false);
    let mut text = String::new();
    for group in groups(diagnostics) {
        let (drawn, listed) = group.split_at(if group.len() < MIN_GROUP { group.len() } else { 1 });
        for diagnostic in drawn {
            let mut drawing = String::new();
            painter.render_report(&mut drawing, &*picture(diagnostic, &secrets)).expect("a String takes any text");
            // miette sets the code apart with an empty line, which would read as the end of a finding.
            text += &drawing.replacen("\n\n", "\n", 1);
            if !listed.is_empty() {
                text += &format!("  and {} more like it:\n", listed.len());
                text.extend(listed.iter().take(MAX_LISTED).map(|diagnostic| one_line(diagnostic, &secrets)));
            }
            if listed.len() > MAX_LISTED {
                text += &format!("    … and {}, which `pepc check --format json` lists\n", listed.len() - MAX_LISTED);
            }
            text.push('\n');
        }
    }
    text
}

/// Findings that differ only in what they quote, errors first, and then in the order of each group's first.
fn groups(diagnostics: &[Diagnostic]) -> Vec<Vec<&Diagnostic>> {
    let mut groups: Vec<Vec<&Diagnostic>> = Vec::new();
    let mut index_of = FxHashMap::default();
    for diagnostic in diagnostics {
        let wording: String = diagnostic.message.split('`').step_by(2).collect();
        let kind = (&diagnostic.span.source.name, diagnostic.code, diagnostic.severity, wording);
        let index = *index_of.entry(kind).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(diagnostic),
            None => groups.push(vec![diagnostic]),
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group[0].severity));
    groups
}

fn one_line(diagnostic: &Diagnostic, secrets: &Secrets<'_>) -> String {
    let place = |span: &Span| {
        let (line, column) = span.position();
        format!("{FAINT}{}:{line}:{column}{FAINT:#} {}", printable(&span.source.name), excerpt::quote(span, secrets))
    };
    let sequel = match (diagnostic.fix.as_ref().map(|fix| &fix.edits[..]), diagnostic.related.first()) {
        (Some([edit]), _) if !edit.replacement.trim().is_empty() => {
            format!(" → {}", printable(&secrets.conceal(diagnostic, &edit.replacement)))
        }
        (_, Some(related)) => format!(", see {}", place(&related.span)),
        _ => String::new(),
    };
    format!("    {}{sequel}\n", place(&diagnostic.span))
}

/// One finding as miette draws it.
fn picture(diagnostic: &Diagnostic, secrets: &Secrets<'_>) -> miette::Report {
    let words = |text: &str| printable(&secrets.conceal(diagnostic, text)).into_owned();
    let mut excerpts = Excerpts::default();
    let primary = excerpts.mark(&diagnostic.span, secrets);
    let mut labels = vec![LabeledSpan::new_primary_with_span(diagnostic.label.as_deref().map(words), primary)];
    for related in diagnostic.related.iter().take(MAX_RELATED) {
        labels.push(LabeledSpan::new_with_span(Some(words(&related.text)), excerpts.mark(&related.span, secrets)));
    }
    let mut message = words(&diagnostic.message);
    if diagnostic.related.len() > MAX_RELATED {
        message += &format!(" (showing {MAX_RELATED} of {} related places)", diagnostic.related.len());
    }
    let picture = MietteDiagnostic {
        code: Some(format!("{}[{}]", diagnostic.severity, diagnostic.code)),
        severity: Some(match diagnostic.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        }),
        message,
        help: diagnostic.help.as_deref().map(words),
        labels: Some(labels),
        url: None,
    };
    miette::Report::new(picture).with_source_code(excerpts)
}
