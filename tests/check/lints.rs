//! The lints' documentation is true.

use pepc::lint::{self, Example, Lint};
use pepc::report::lints::{in_order, parts};
use pepc::source::Code;
use strum::VariantArray;

use crate::findings;
use crate::support::{Scratch, assert_generated};

#[test]
fn every_code_has_one_lint() {
    let mut documented: Vec<Code> = lint::all().map(|lint| lint.code).collect();
    documented.sort();
    assert_eq!(documented, Code::VARIANTS);
}

#[test]
fn each_bad_example_fires_and_each_good_one_does_not() {
    let codes = |example: &Example| -> Vec<String> {
        let (path, text) = match example {
            Example::Json(text) => ("example.json", text),
            Example::Kdl(text) => ("example.kdl", text),
        };
        let scratch = Scratch::new();
        scratch.write(path, text);
        if let Some(config) = text.lines().find_map(|line| line.strip_prefix("// pepc.toml: ")) {
            scratch.write("pepc.toml", config);
        }
        findings(&scratch, &[path]).iter().map(|finding| finding["code"].as_str().unwrap().into()).collect()
    };
    for lint in lint::all() {
        let (code, bad, good) = (lint.code.to_string(), codes(&lint.bad), codes(&lint.good));
        assert!(bad.contains(&code), "{code}: the bad example gives {bad:?}");
        assert!(!good.contains(&code) && !good.contains(&"syntax".into()), "{code}: the good example gives {good:?}");
    }
}

#[test]
fn the_manual_is_fresh() {
    assert_generated("docs/lints.md", &markdown());
}

#[test]
fn lints_lists_all_and_explains_one() {
    let scratch = Scratch::new();
    let list = scratch.pepc(&["lints"]).exits(0).stdout;
    assert!(lint::all().all(|lint| list.contains(&lint.code.to_string())), "{list}");
    insta::assert_snapshot!(scratch.pepc(&["lints", "sandbox-fails-open"]));
    assert!(scratch.pepc(&["lints", "dead-macher"]).exits(2).stderr.contains("Did you mean `dead-matcher`?"));
}

#[test]
fn the_settings_schema_agrees_with_the_catalog() {
    let schema = jsonschema::validator_for(&pepc::client::settings::json_schema()).unwrap();
    for (text, is_valid) in [
        (r#"{"env": {"A": 1}, "cleanupPeriodDays": 7, "newerSetting": true}"#, true),
        (r#"{"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "https://example.com"}]}]}}"#, true),
        (r#"{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}"#, false),
        (r#"{"hooks": {"Stopped": []}}"#, false),
        (r#"{"cleanupPeriodDays": 0}"#, false),
        (r#"{"requiredMinimumVersion": "2.1"}"#, false),
    ] {
        assert_eq!(schema.is_valid(&serde_json::from_str(text).unwrap()), is_valid, "{text}");
        let scratch = Scratch::new();
        scratch.write("s.json", text);
        let faults = findings(&scratch, &["s.json"]);
        assert_eq!(
            !faults.iter().any(|f| f["code"] == "wrong-type" || f["code"] == "unknown-event"),
            is_valid,
            "{text}"
        );
    }
}

const INTRODUCTION: &str = "\
# Lints

<!-- Generated from src/lint by `PEPC_UPDATE=1 cargo test`. -->

A lint is one kind of fault that `pepc check` looks for. It reads Claude Code's settings JSON, and policies, which are
pepc's own `.kdl` files. On this page, \"the client\" is Claude Code. `pepc lints NAME` prints one section.

An error fails `pepc check` and `pepc build`. With `check --strict`, a warning does too. To accept a finding:

| Where | Write |
|---|---|
| On one node of a policy | `ignore=\"lint-name\"` |
| In a whole profile | `ignore \"lint-name\" reason=\"…\"` |
| In a repo, JSON files included | `lint-name = \"off\"` (or `\"note\"`, `\"warning\"`, `\"error\"`) under `[lints]` in `pepc.toml` |

";

fn markdown() -> String {
    let lints = in_order();
    let row = |lint: &&Lint| {
        format!("| [`{0}`](#{0}) | {1} | {2} |\n", lint.code, lint.code.severity(), lint.summary.replace('|', "\\|"))
    };
    let fenced = |example| {
        let (language, text) = parts(example);
        format!("```{language}\n{text}\n```")
    };
    let section = |lint: &&'static Lint| {
        let (bad, good) = (fenced(&lint.bad), fenced(&lint.good));
        format!("\n## {}\n\nFaulty:\n\n{bad}\n\nCorrected:\n\n{good}\n\n{}\n", lint.code, lint.explanation.trim())
    };
    let (rows, sections): (String, String) = (lints.iter().map(row).collect(), lints.iter().map(section).collect());
    format!("{INTRODUCTION}| Lint | Level | Finds |\n|---|---|---|\n{rows}{sections}")
}
