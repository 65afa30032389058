//! Finds what to check, repairs it if asked, and lints it.

mod discover;
mod fix;
mod unit;

use std::path::PathBuf;

use crate::client::settings::Scope;
use crate::compile;
use crate::host::{Failure, files};
use crate::source::Diagnostic;

#[derive(Default)]
pub struct CheckResult {
    pub files: usize,
    pub findings: Vec<Diagnostic>,
    pub repaired: Vec<Diagnostic>,
    /// Why some path could not be checked. The others still are.
    pub obstacles: Vec<String>,
}

pub fn run(paths: &[PathBuf], scope: Option<Scope>, repairs: bool) -> CheckResult {
    let mut result = CheckResult::default();
    for unit in discover::units(&files::expand_wildcards(paths), scope) {
        let review = unit.and_then(|unit| {
            if repairs {
                result.repaired.extend(fix::repair(&unit)?);
            }
            unit.review(&files::read)
        });
        match review {
            Ok(review) => {
                result.files += review.files.len();
                result.findings.extend(review.findings);
            }
            Err(Failure::Findings(findings)) => result.findings.extend(findings),
            Err(Failure::Usage(obstacle)) => result.obstacles.push(obstacle),
        }
    }
    CheckResult { findings: compile::distinct(result.findings), ..result }
}
