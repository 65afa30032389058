//! The lints' own documentation, for `pepc lints` and for docs/lints.md.

use super::style::STRONG;
use crate::lint::{self, Example, Lint};

const INTRODUCTION: &str = "\
# Lints

<!-- Generated from src/lint by `PEPC_UPDATE=1 cargo test`. -->

`pepc check` runs every lint, on policies and on settings JSON, and `pepc lints NAME` prints one of the
sections below. Tests run each example: the faulty form is reported and the corrected one is not.

Errors fail `pepc check` and `pepc build`; with `check --strict`, warnings do too. To accept a finding:

| Where | Write |
|---|---|
| On one node of a policy | `ignore=\"lint-name\"` |
| In a whole profile | `ignore \"lint-name\" reason=\"…\"` |
| In a repo, JSON files included | `lint-name = \"off\"` (or `\"note\"`, `\"warning\"`, `\"error\"`) under `[lints]` in `pepc.toml` |

";

pub fn in_order() -> Vec<&'static Lint> {
    let mut lints: Vec<_> = lint::all().collect();
    lints.sort_by_key(|lint| lint.code);
    lints
}

/// One line for each lint.
pub fn list() -> String {
    let lints = in_order();
    let width = lints.iter().map(|lint| lint.code.to_string().len()).max().unwrap_or(0);
    let line = |lint: &&Lint| {
        format!("{STRONG}{:width$}{STRONG:#}  {:7}  {}\n", lint.code, lint.code.severity(), lint.summary)
    };
    lints.iter().map(line).collect::<String>() + "\n`pepc lints NAME` explains one, with examples.\n"
}

pub fn page(lint: &Lint) -> String {
    let indented = |example| parts(example).1.lines().map(|line| format!("    {line}\n")).collect::<String>();
    format!(
        "{STRONG}{}{STRONG:#} ({}): {}\n\n{}\n\n{STRONG}Faulty{STRONG:#}\n{}\n{STRONG}Corrected{STRONG:#}\n{}",
        lint.code,
        lint.code.severity(),
        lint.summary,
        lint.explanation.trim(),
        indented(&lint.bad),
        indented(&lint.good),
    )
}

pub fn markdown() -> String {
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

/// The example's language and text.
fn parts(example: &Example) -> (&'static str, &'static str) {
    match example {
        Example::Json(text) => ("json", text.trim()),
        Example::Kdl(text) => ("kdl", text.trim()),
    }
}
