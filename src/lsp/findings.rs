//! Findings and failed tests as the editor shows them.

use std::collections::BTreeMap;

use gen_lsp_types::{self as lsp, DiagnosticSeverity, Uri};

use super::documents::Documents;
use super::lines::Lines;
use super::reviews::{FailedTest, Reviews};
use crate::policy;
use crate::report::secrecy::Secrets;
use crate::source::{Diagnostic, Label, Severity, Span};
use crate::{compile, lint};

/// Remembers what the editor shows for each file, by its URI.
#[derive(Default)]
pub struct Publisher(BTreeMap<String, Shown>);

#[derive(Default, PartialEq)]
struct Shown {
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
}

impl Publisher {
    /// One message for each file whose text or findings have changed.
    pub fn news(&mut self, documents: &Documents, reviews: &Reviews) -> Vec<lsp::PublishDiagnosticsParams> {
        let mut files: BTreeMap<String, Shown> = self.0.keys().map(|uri| (uri.clone(), Shown::default())).collect();
        for document in documents.all() {
            files.entry(document.uri.0.clone()).or_default().version = Some(document.version);
        }
        let findings = lint::one_for_each_rule(compile::distinct(reviews.findings().cloned().collect()));
        let mut placer = Placer { documents, files: BTreeMap::new() };
        let secrets = Secrets::around(&findings);
        let mut placed: Vec<_> = findings.iter().filter_map(|it| placer.finding(it, &secrets, reviews)).collect();
        // Failed tests may point into older text, so they come after the lines of the current one are known.
        for reviewed in reviews.all() {
            placed.extend(reviewed.failed_tests.iter().filter_map(|test| placer.failed_test(test)));
        }
        for (uri, diagnostic) in placed {
            files.entry(uri.0).or_default().diagnostics.push(diagnostic);
        }

        let changed = files.iter().filter(|(uri, shown)| self.0.get(*uri) != Some(shown));
        let news = changed.map(|(uri, shown)| lsp::PublishDiagnosticsParams {
            uri: uri.as_str().into(),
            version: shown.version,
            diagnostics: shown.diagnostics.clone(),
        });
        let news = news.collect();
        files.retain(|_, shown| *shown != Shown::default());
        self.0 = files;
        news
    }
}

/// Finds each file's URI and lines once, however many findings it has.
struct Placer<'a> {
    documents: &'a Documents,
    files: BTreeMap<&'a str, Option<(Uri, Lines<'a>)>>,
}

impl<'a> Placer<'a> {
    fn finding(
        &mut self,
        finding: &'a Diagnostic,
        secrets: &Secrets<'_>,
        reviews: &'a Reviews,
    ) -> Option<(Uri, lsp::Diagnostic)> {
        let profile = || {
            let policies = reviews.all().flat_map(|reviewed| &reviewed.review.policies).filter_map(|it| it.kdl());
            policies.filter(|policy| policy.sources.contains(&finding.span.source.name)).map(|it| &it.origin).next()
        };
        // Nobody can edit a pack, so what is wrong there is shown in the user's own files.
        let place =
            lint::places(finding).find(|span| !policy::is_pack(&span.source)).or_else(profile).unwrap_or(&finding.span);
        let lsp::Location { uri, range } = self.location(place)?;
        let help = finding.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let related = |Label { span, text }: &'a Label| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(span)?,
                message: secrets.conceal(finding, text),
            })
        };
        let related: Vec<_> = finding.related.iter().filter_map(related).collect();
        let severity = match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        };
        let message = secrets.conceal(finding, &format!("{}{help}", finding.message));
        let diagnostic = diagnostic(range, severity, finding.code.into(), message);
        Some((uri, lsp::Diagnostic { related_information: Some(related), ..diagnostic }))
    }

    fn failed_test(&mut self, test: &'a FailedTest) -> Option<(Uri, lsp::Diagnostic)> {
        let place = if policy::is_pack(&test.expectation.source) { &test.profile } else { &test.expectation };
        let lsp::Location { uri, range } = self.location(place)?;
        Some((uri, diagnostic(range, DiagnosticSeverity::Error, "test", test.message.clone())))
    }

    fn location(&mut self, span: &'a Span) -> Option<lsp::Location> {
        let Span { source, start, end } = span;
        let open = || Some((self.documents.uri(&source.name)?, Lines::of(&source.text)));
        let (uri, lines) = self.files.entry(&source.name).or_insert_with(open).as_ref()?;
        Some(lsp::Location { uri: uri.clone(), range: lines.range(*start..*end) })
    }
}

fn diagnostic(range: lsp::Range, severity: DiagnosticSeverity, code: &str, message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: Some(lsp::Code::String(code.into())),
        source: Some("pepc".into()),
        message: lsp::Message::String(message),
        ..Default::default()
    }
}
