//! Findings as SARIF 2.1.0.

use std::path::{MAIN_SEPARATOR, Path};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::findings::{Finding, Findings, Location};
use super::lints;
use crate::lint::Lint;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'static str,
    #[serde(serialize_with = "one_at_a_time")]
    results: &'a [Finding],
}

pub fn sarif(findings: &Findings) -> String {
    let tool = json!({"driver": {
        "name": "pepc",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": lints::in_order().into_iter().map(rule).collect::<Value>(),
    }});
    let run = Run { tool, column_kind: "unicodeCodePoints", results: &findings.diagnostics };
    let log = Log { schema: SCHEMA, version: "2.1.0", runs: [run] };
    serde_json::to_string_pretty(&log).expect("findings are plain data") + "\n"
}

/// As a `Value`, a result takes ten times the memory of its text.
fn one_at_a_time<S: Serializer>(findings: &&[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(result))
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

fn location(place: &Location) -> Value {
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
