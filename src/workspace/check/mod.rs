//! Finds what to check, repairs it if asked, and lints it.

mod discover;
pub mod fix;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::input::{Input, SettingsFiles};
use super::project::{self, Layers, Project};
use super::repo::Repo;
use crate::client::Platform;
pub use discover::holds_settings;
pub use unit::{Review, Unit};

use crate::client::settings::Scope;
use crate::host::Failure;
use crate::host::files::{self, Disk};
use crate::source::Diagnostic;
use crate::{compile, lint};

#[derive(Default)]
pub struct CheckResult {
    pub files: usize,
    pub findings: Vec<Diagnostic>,
    pub repaired: Vec<Diagnostic>,
    /// Why some path could not be checked. The others still are.
    pub obstacles: Vec<String>,
}

pub fn run(paths: &[PathBuf], scope: Option<Scope>, layers: &Layers, repairs: bool) -> CheckResult {
    let mut result = CheckResult::default();
    // How many files of each project were checked, by its `.claude` folder.
    let mut projects: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for unit in discover::units(&files::expand_wildcards(paths), scope) {
        let review = unit.and_then(|unit| {
            if let [input @ Input::Settings(SettingsFiles { scope: Scope::Project, .. })] = &unit.inputs[..]
                && let Some(folder) = input.path().and_then(project::client_folder)
            {
                *projects.entry(folder).or_default() += 1;
            }
            if repairs {
                result.repaired.extend(fix::repair(&unit)?);
            }
            unit.review(&files::read)
        });
        result.add(review);
    }
    for (folder, _) in projects.iter().filter(|(_, files)| **files > 1 || layers.are_wanted()) {
        result.add(Project::load(folder, layers, Platform::HOST).and_then(|project| {
            let mut findings = project.findings();
            Repo::config_for(&Disk, folder)?.apply_levels(&mut findings);
            Ok(Review { findings, ..Review::default() })
        }));
    }
    result.tidied()
}

/// Checks `bytes` as if they were in the file at `path`.
pub fn of_text(path: &Path, bytes: &[u8], scope: Option<Scope>) -> CheckResult {
    let read = |wanted: &Path| if files::is_same_file(wanted, path) { Ok(bytes.to_vec()) } else { files::read(wanted) };
    let mut result = CheckResult::default();
    result.add(discover::unit_of(path).and_then(|mut unit| {
        unit.set_scope(scope);
        unit.review(&read)
    }));
    result.tidied()
}

impl CheckResult {
    fn add(&mut self, review: Result<Review, Failure>) {
        match review {
            Ok(review) => {
                self.files += review.files.len();
                self.findings.extend(review.findings);
            }
            Err(Failure::Findings(findings)) => self.findings.extend(findings),
            Err(Failure::Usage(obstacle)) => self.obstacles.push(obstacle),
        }
    }

    fn tidied(self) -> Self {
        Self { findings: lint::one_for_each_rule(compile::distinct(self.findings)), ..self }
    }
}
