//! What is judged as a whole: one settings file with its drop-ins, or the profiles of one repo.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::client::settings::{Scope, merge};
use crate::compile::{self, Reader};
use crate::host::files::{self, Disk, is_same_file};
use crate::host::settings::{IGNORE_FILE, MCP_FILE, Settings, is_named};
use crate::host::{self, Failure};
use crate::lint::{self, Subject};
use crate::source::{Code, Diagnostic, json};
use crate::workspace::input::{Input, LoadedPolicy, Profile, SettingsFiles};
use crate::workspace::repo::Repo;

pub struct Unit {
    pub inputs: Vec<Input>,
    /// A drop-in or a part that was named on its own. Only its findings are wanted.
    pub focus: Option<PathBuf>,
}

#[derive(Default)]
pub struct Review {
    pub files: BTreeSet<PathBuf>,
    pub findings: Vec<Diagnostic>,
    /// What would be in force, as far as the files have a meaning.
    pub policies: Vec<LoadedPolicy>,
}

impl Unit {
    /// Overrides what the paths of settings files show.
    pub fn set_scope(&mut self, scope: Option<Scope>) {
        for input in &mut self.inputs {
            if let (Input::Settings(files), Some(scope)) = (input, scope) {
                files.scope = scope;
            }
        }
    }

    pub fn review(&self, read: Reader<'_>) -> Result<Review, Failure> {
        let mut whole = Review::default();
        for input in &self.inputs {
            let review = review(input, read)?;
            if self.focus.as_ref().is_none_or(|focus| review.files.iter().any(|file| is_same_file(file, focus))) {
                whole.files.extend(review.files);
                whole.findings.extend(review.findings);
                whole.policies.extend(review.policies);
            }
        }
        if let Some(focus) = &self.focus {
            let is_unused_part = whole.files.is_empty();
            if is_unused_part {
                whole = review(&Input::Profile(Profile::at(&Disk, focus)?), read)?;
                whole.findings.retain(|finding| !needs_the_whole(finding));
            }
            keep_those_about(focus, &mut whole.findings);
            whole.files = [focus.clone()].into();
        }
        whole.findings = compile::distinct(whole.findings);
        Ok(whole)
    }
}

fn review(input: &Input, read: Reader<'_>) -> Result<Review, Failure> {
    match input {
        Input::Settings(files) => match &files.paths[..] {
            [only] if is_named(only, MCP_FILE) || is_named(only, IGNORE_FILE) => review_other(only, read),
            _ => review_settings(files, read),
        },
        Input::Profile(profile) => {
            let files = RefCell::new(BTreeSet::new());
            let recording = |path: &Path| read(path).inspect(|_| drop(files.borrow_mut().replace(path.to_path_buf())));
            let (builds, findings) = profile.check(&recording, Some(host::today()))?;
            let policies = builds.into_iter().map(|build| profile.policy(build)).collect();
            Ok(Review { files: files.into_inner(), findings, policies })
        }
    }
}

fn review_settings(files: &SettingsFiles, read: Reader<'_>) -> Result<Review, Failure> {
    let settings = Settings::read(&files.paths, read)?;
    let mut findings = settings.findings.clone();
    let is_skipped = files.scope != Scope::Managed && !findings.is_empty();
    if let Some(merged) = &merge(&settings.documents) {
        let mut subject = Subject::of_settings(merged, &settings.documents, files.scope);
        subject.platform = files.place_in_output().map(|(_, platform)| platform);
        findings.extend(lint::run(&subject));
    }
    if settings.documents.len() < files.paths.len() {
        findings.retain(|finding| !needs_the_whole(finding));
    }
    if let Some(first) = files.paths.first() {
        Repo::config_for(&Disk, first)?.apply_levels(&mut findings);
    }
    // The client skips a project or user file that it cannot parse, so mending one brings its grants to life.
    let policy = files.policy(if is_skipped { None } else { settings.merged_despite_faults() }, read)?;
    let named = if files.paths.is_empty() { files.table.as_slice() } else { &files.paths };
    Ok(Review { files: named.iter().cloned().collect(), findings, policies: vec![policy] })
}

/// A file that lies among settings, and holds none.
fn review_other(path: &Path, read: Reader<'_>) -> Result<Review, Failure> {
    let source = files::read_source(path, read)?;
    let mut findings = if is_named(path, IGNORE_FILE) {
        lint::claudeignore(&source)
    } else {
        let (document, faults) = json::parse(&source);
        faults.into_iter().chain(document.iter().flat_map(lint::managed_mcp)).collect()
    };
    Repo::config_for(&Disk, path)?.apply_levels(&mut findings);
    Ok(Review { files: [path.into()].into(), findings, policies: Vec::new() })
}

fn keep_those_about(file: &Path, findings: &mut Vec<Diagnostic>) {
    let mut names: BTreeSet<String> =
        findings.iter().flat_map(lint::places).map(|span| span.source.name.clone()).collect();
    names.retain(|name| is_same_file(Path::new(name), file));
    // Another file that has no meaning keeps lints from running, which must not look like a pass.
    findings.retain(|finding| {
        let stops_lints = !finding.code.is_ignorable() && finding.code != Code::MissingRequiredPart;
        stops_lints || lint::places(finding).any(|span| names.contains(&span.source.name))
    });
}

/// Whether the finding is about something missing, which a file that is not in view may well supply.
fn needs_the_whole(finding: &Diagnostic) -> bool {
    use Code::{BypassAvailable, HookFailsOpen, MissingManagedHooksOnly, SandboxFailsOpen};
    matches!(
        finding.code,
        Code::MissingRequiredPart
            | Code::WeakLock
            | MissingManagedHooksOnly
            | HookFailsOpen
            | BypassAvailable
            | SandboxFailsOpen
    )
}
