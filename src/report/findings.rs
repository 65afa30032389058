//! Findings for programs: what `pepc check --format json` prints, and the other formats start from.

use schemars::JsonSchema;
use serde::Serialize;

use super::secrecy::Secrets;
use crate::source::{Code, Diagnostic, Severity, Span, printable};

/// The output of `pepc check --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Findings {
    /// By file, then by position.
    pub diagnostics: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// What is wrong, and what happens because of it.
    pub message: String,
    #[serde(flatten)]
    pub place: Location,
    /// What to do next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Other places that take part.
    pub related: Vec<Related>,
    /// Whether `--fix` has a repair to try.
    pub fixable: bool,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Serialize, JsonSchema)]
pub struct Location {
    /// A path, or `std:name` for a pack.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// The column after the last character.
    pub end_column: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Related {
    pub message: String,
    #[serde(flatten)]
    pub place: Location,
}

impl Findings {
    pub fn new(diagnostics: &[Diagnostic]) -> Self {
        let secrets = Secrets::around(diagnostics);
        Self { diagnostics: diagnostics.iter().map(|diagnostic| Finding::new(diagnostic, &secrets)).collect() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("findings are plain data") + "\n"
    }
}

impl Finding {
    fn new(diagnostic: &Diagnostic, secrets: &Secrets<'_>) -> Self {
        let words = |text: &str| printable(&secrets.conceal(diagnostic, text)).into_owned();
        let related = diagnostic.related.iter();
        Self {
            code: diagnostic.code,
            severity: diagnostic.severity,
            message: words(&diagnostic.message),
            place: Location::of(&diagnostic.span),
            help: diagnostic.help.as_deref().map(words),
            related: related
                .map(|label| Related { message: words(&label.text), place: Location::of(&label.span) })
                .collect(),
            fixable: diagnostic.fix.is_some(),
        }
    }
}

impl Location {
    fn of(span: &Span) -> Self {
        let ((line, column), (end_line, end_column)) = (span.position(), span.source.position(span.end));
        Self { file: span.source.name.clone(), line, column, end_line, end_column }
    }
}
