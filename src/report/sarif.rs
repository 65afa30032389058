//! Findings as SARIF 2.1.0.

use std::path::{MAIN_SEPARATOR, Path};

use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::findings::{Finding, Findings, Place};
use super::lints;
use crate::lint::Lint;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn sarif(findings: &Findings) -> String {
    let lints = lints::in_order();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "pepc",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": lints.iter().copied().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.diagnostics.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.code,
        "shortDescription": message(lint.summary),
        "fullDescription": message(&lint.explanation.split("\n\n").next().unwrap_or_default().replace('\n', " ")),
        "help": message(lint.explanation),
        "defaultConfiguration": {"level": lint.code.severity()},
    })
}

fn result(finding: &Finding) -> Value {
    let help = finding.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        json!({"id": id, "message": message(&related.message), "physicalLocation": location(&related.place)})
    });
    json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": message(&format!("{}{help}", finding.message)),
        "locations": [{"physicalLocation": location(&finding.place)}],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// A single brace would start a placeholder, and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn location(place: &Place) -> Value {
    json!({
        "artifactLocation": {"uri": uri(&place.file)},
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        },
    })
}

/// A relative path stays relative, which is how code scanning finds the file in a checkout.
fn uri(file: &str) -> String {
    let encode =
        |segment: &str| form_urlencoded::byte_serialize(segment.as_bytes()).collect::<String>().replace('+', "%20");
    match Url::from_file_path(Path::new(file)) {
        Ok(absolute) => absolute.into(),
        Err(()) => file.split(['/', MAIN_SEPARATOR]).filter(|s| *s != ".").map(encode).collect::<Vec<_>>().join("/"),
    }
}
