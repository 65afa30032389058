//! The lints' own documentation, for `pepc lints`.

use super::style::STRONG;
use crate::lint::{self, Example, Lint};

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

/// The example's language and text.
pub fn parts(example: &Example) -> (&'static str, &'static str) {
    match example {
        Example::Json(text) => ("json", text.trim()),
        Example::Kdl(text) => ("kdl", text.trim()),
    }
}
