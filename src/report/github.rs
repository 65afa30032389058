//! Findings as GitHub Actions workflow commands, which show as annotations on a pull request.

use super::findings::{Finding, Findings};
use crate::source::{Severity, printable};

pub fn github(findings: &Findings) -> String {
    findings.diagnostics.iter().map(annotation).collect()
}

fn annotation(finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = &finding.place;
    let mut properties = format!("file={},line={},endLine={}", property(&place.file), place.line, place.end_line);
    // GitHub takes columns only for an annotation on one line, and counts the last one in.
    if place.line == place.end_line {
        properties += &format!(",col={},endColumn={}", place.column, place.column.max(place.end_column - 1));
    }
    let mut lines = vec![finding.message.clone()];
    let related = finding.related.iter();
    lines.extend(
        related.map(|other| format!("{}:{}: {}", printable(&other.place.file), other.place.line, other.message)),
    );
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    format!("::{command} {properties},title={}::{}\n", finding.code, data(&lines.join("\n")))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    printable(&data(text)).replace(':', "%3A").replace(',', "%2C")
}
