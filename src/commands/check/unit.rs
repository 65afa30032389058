//! What is judged as a whole: one settings file with its drop-ins, or the profiles of one repo.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::client::settings::{Scope, merge};
use crate::compile::config::Config;
use crate::compile::{self, Reader};
use crate::host::settings::Settings;
use crate::host::{self, Failure};
use crate::lint::{self, Subject};
use crate::source::{Code, Diagnostic, Node, Source};

pub struct Unit {
    pub kind: Kind,
    /// The settings files in the order of merging, or the profiles.
    pub paths: Vec<PathBuf>,
    /// A drop-in or a part that was named on its own. Only its findings are wanted.
    pub focus: Option<PathBuf>,
    pub config: Config,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Settings(Scope),
    Profiles,
}

#[derive(Default)]
pub struct Review {
    pub files: usize,
    pub findings: Vec<Diagnostic>,
    /// The documents that the client would get: one for each file, or for each profile and platform.
    pub results: Vec<serde_json::Value>,
}

impl Unit {
    pub fn review(&self, read: Reader<'_>) -> Result<Review, Failure> {
        let mut review = match self.kind {
            Kind::Settings(scope) => self.review_settings(scope, read)?,
            Kind::Profiles => self.review_profiles(read)?,
        };
        review.findings = compile::distinct(review.findings);
        if let Some(focus) = &self.focus {
            keep_those_about(focus, &mut review.findings);
            review.files = 1;
        }
        Ok(review)
    }

    fn review_settings(&self, scope: Scope, read: Reader<'_>) -> Result<Review, Failure> {
        let Settings { documents, mut findings } = Settings::read(&self.paths, read)?;
        if let Some(settings) = &merge(&documents) {
            findings.extend(lint::run(&Subject::of_settings(settings, &documents, scope)));
        }
        if documents.len() < self.paths.len() {
            findings.retain(|finding| !needs_the_whole(finding));
        }
        self.config.apply_levels(&mut findings);
        Ok(Review { files: self.paths.len(), findings, results: documents.iter().map(Node::to_json).collect() })
    }

    fn review_profiles(&self, read: Reader<'_>) -> Result<Review, Failure> {
        let mut review = Review::default();
        let mut all_files = BTreeSet::new();
        for path in &self.paths {
            let (profile, files) = self.review_profile(path, read)?;
            if self.focus.as_ref().is_none_or(|part| files.iter().any(|file| is_same_file(file, part))) {
                review.findings.extend(profile.findings);
                review.results.extend(profile.results);
                all_files.extend(files);
            }
        }
        review.files = all_files.len();
        if let Some(unused_part) = self.focus.as_ref().filter(|_| all_files.is_empty()) {
            review = self.review_profile(unused_part, read)?.0;
            review.findings.retain(|finding| !needs_the_whole(finding));
        }
        Ok(review)
    }

    /// Also gives the files that the profile is made of.
    fn review_profile(&self, path: &Path, read: Reader<'_>) -> Result<(Review, Vec<PathBuf>), Failure> {
        let files = RefCell::new(Vec::new());
        let recording = |path: &Path| read(path).inspect(|_| files.borrow_mut().push(path.to_path_buf()));
        let bytes = recording(path).map_err(Failure::io("read", path))?;
        let (builds, findings) = match Source::decode(path.to_string_lossy(), &bytes) {
            Ok(source) => compile::check(&source, &self.config, &recording, Some(host::today())),
            Err(undecodable) => (Vec::new(), vec![undecodable]),
        };
        let results = builds.into_iter().map(|build| build.settings).collect();
        Ok((Review { files: 1, findings, results }, files.into_inner()))
    }
}

fn keep_those_about(file: &Path, findings: &mut Vec<Diagnostic>) {
    let mut names: BTreeSet<String> =
        findings.iter().flat_map(lint::places).map(|span| span.source.name.clone()).collect();
    names.retain(|name| is_same_file(Path::new(name), file));
    // Another file that has no meaning keeps lints from running, which must not look like a pass.
    findings.retain(|finding| {
        !finding.code.is_ignorable() || lint::places(finding).any(|span| names.contains(&span.source.name))
    });
}

/// Whether the finding is about something missing, which a file that is not in view may well supply.
fn needs_the_whole(finding: &Diagnostic) -> bool {
    use Code::{BypassAvailable, HookFailsOpen, MissingManagedHooksOnly, SandboxFailsOpen};
    matches!(finding.code, MissingManagedHooksOnly | HookFailsOpen | BypassAvailable | SandboxFailsOpen)
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
