//! Checks, tests and lowers profiles to the files of an output folder.

use std::path::PathBuf;

use super::input::Profile;
pub use super::output::{Files, Plan};
use super::{repo, tests};
use crate::compile::{self, Build};
use crate::host::files::{self, Disk};
use crate::host::{Failure, Shown};
use crate::lint;
use crate::parallel::side_by_side;
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Compiled {
    /// For each profile, a build for each platform.
    pub profiles: Vec<Vec<Build>>,
    pub files: Files,
    pub findings: Vec<Diagnostic>,
    /// The tests that fail, for a terminal. They run only if no finding is an error.
    pub failed_tests: String,
}

pub fn compile_all(paths: &[PathBuf]) -> Result<Compiled, Failure> {
    check_names(paths)?;
    let mut compiled = Compiled::default();
    for checked in side_by_side(paths, |path| Profile::at(&Disk, path)?.check(&files::read, None)) {
        let (builds, findings) = checked?;
        compiled.findings.extend(findings);
        for build in &builds {
            let place = |name| format!("{}/{}/{name}", build.policy.profile, build.policy.platform);
            match build.files() {
                Ok(files) => compiled.files.extend(files.into_iter().map(|(name, bytes)| (place(name), bytes))),
                Err(finding) => compiled.findings.push(finding),
            }
        }
        compiled.profiles.push(builds);
    }
    compiled.findings = lint::one_for_each_rule(compile::distinct(compiled.findings));
    if !compiled.findings.iter().any(Diagnostic::is_error) {
        compiled.failed_tests = side_by_side(&compiled.profiles, |builds| tests::failures(builds)).concat();
    }
    Ok(compiled)
}

/// A profile's name is its folder, on file systems that ignore case too.
fn check_names(paths: &[PathBuf]) -> Result<(), Failure> {
    let name = |path: &PathBuf| path.file_stem().map(|stem| stem.to_string_lossy().to_lowercase());
    for (index, path) in paths.iter().enumerate() {
        let shown = path.shown();
        if !repo::is_profile_name(path) {
            let advice =
                "Name a .kdl file whose name does not start with a dot; `pepc import` makes one from settings JSON.";
            return Err(Failure::Usage(format!("{shown} is not a profile\n{advice}")));
        }
        if name(path).is_some_and(|name| name.contains(char::is_control)) {
            return Err(Failure::Usage(format!("the name of {path:?} holds a control character: rename the file")));
        }
        if let Some(twin) = paths[..index].iter().find(|earlier| name(earlier) == name(path)) {
            return Err(Failure::Usage(format!(
                "{} and {shown} would share an output folder: rename one",
                twin.shown()
            )));
        }
    }
    Ok(())
}
