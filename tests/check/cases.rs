//! Files on which a lint must speak, and near misses on which it must not. The cases are model-labelled.

use serde::Deserialize;
use serde_json::Value;

use crate::findings;
use crate::support::{Scratch, project_path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    finds: Option<String>,
    silent: Option<String>,
    settings: Option<Value>,
    text: Option<String>,
    kdl: Option<String>,
    /// Where the file lies, which gives its scope.
    path: Option<String>,
    severity: Option<String>,
    /// Words that the message or the help must hold.
    says: Option<String>,
}

#[test]
fn every_lint_on_managed_settings() {
    run_cases("tests/fixtures/check/lints.jsonl");
}

#[test]
fn setting_and_hook_lints_in_every_scope_and_in_policies() {
    run_cases("tests/fixtures/check/settings-lints.jsonl");
}

#[test]
fn faults_of_the_kinds_that_people_report() {
    run_cases("tests/fixtures/check/reported.jsonl");
}

fn run_cases(fixture: &str) {
    let lines = std::fs::read_to_string(project_path(fixture)).unwrap();
    let failures: Vec<String> = lines.lines().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

fn failure(line: &str) -> Option<String> {
    let case: Case = serde_json::from_str(line).unwrap();
    let path = case.path.as_deref().unwrap_or(if case.kdl.is_some() { "case.kdl" } else { "case.json" });
    let scratch = Scratch::new();
    scratch.write(path, case.kdl.or(case.text).unwrap_or_else(|| format!("{:#}", case.settings.unwrap())));
    let all = findings(&scratch, &[path]);
    let is_as_described = |finding: &Value| {
        let words = format!("{} {}", finding["message"].as_str().unwrap(), finding["help"].as_str().unwrap_or(""));
        case.severity.as_ref().is_none_or(|severity| finding["severity"] == **severity)
            && case.says.as_ref().is_none_or(|wanted| words.contains(wanted))
    };
    let passes = match (&case.finds, &case.silent) {
        (Some(code), None) => all.iter().any(|finding| finding["code"] == **code && is_as_described(finding)),
        // A file that does not parse would be silent for the wrong reason.
        (None, Some(code)) => all.iter().all(|finding| finding["code"] != **code && finding["code"] != "syntax"),
        _ => panic!("a case needs `finds` or `silent`: {line}"),
    };
    let seen: Vec<String> = all.iter().map(|finding| format!("{} {}", finding["code"], finding["message"])).collect();
    (!passes).then(|| format!("{line}\n    {}", seen.join("\n    ")))
}
