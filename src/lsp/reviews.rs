//! The latest review of each open settings file, and of every profile in a repo that has a file open.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::documents::{Document, Documents};
use crate::host::Failure;
use crate::host::files::{Disk, is_same_file};
use crate::lint::Syntax;
use crate::policy::Policy;
use crate::source::{Code, Diagnostic, Span};
use crate::workspace::check::fix::Draft;
use crate::workspace::check::{Review, Unit};
use crate::workspace::input::{Input, LoadedPolicy};
use crate::workspace::repo::Repo;
use crate::workspace::selection::profiles_of;
use crate::workspace::tests;

#[derive(Default)]
pub struct Reviews {
    /// By the unit's first file.
    reviewed: BTreeMap<PathBuf, Reviewed>,
    /// What keeps an open file from being reviewed at all, such as a fault in the configuration.
    obstacles: Vec<Diagnostic>,
}

pub struct Reviewed {
    pub unit: Unit,
    pub review: Review,
    /// They stay through an edit until the tests have run again, so that they do not flicker.
    pub failed_tests: Vec<FailedTest>,
    is_tested: bool,
    /// What each file held, if it could be read. `None` once the review has expired.
    basis: Option<BTreeMap<PathBuf, Option<Vec<u8>>>>,
}

pub struct FailedTest {
    pub expectation: Span,
    /// The start of the profile in which it fails.
    pub profile: Span,
    pub message: String,
}

impl Reviews {
    /// Reviews again whatever rests on a file that has changed, in the editor or on the disk.
    pub fn refresh(&mut self, documents: &Documents) {
        let (mut earlier, draft) = (std::mem::take(self).reviewed, documents.draft());
        for document in documents.all() {
            match self.cover(document, &draft, &mut earlier) {
                Ok(()) => {}
                Err(Failure::Findings(findings)) => self.obstacles.extend(findings),
                Err(Failure::Usage(why)) => {
                    self.obstacles.push(Diagnostic::new(Code::Syntax, document.source.span(0..0), why));
                }
            }
        }
    }

    pub fn expire(&mut self) {
        self.reviewed.values_mut().for_each(|reviewed| reviewed.basis = None);
    }

    pub fn run_tests(&mut self, documents: &Documents) {
        let draft = documents.draft();
        for reviewed in self.reviewed.values_mut().filter(|reviewed| !reviewed.is_tested) {
            reviewed.failed_tests.clear();
            // The next edit waits for this, so a profile is not built again for nothing.
            if reviewed.review.policies.iter().filter_map(LoadedPolicy::kdl).any(|policy| !policy.tests.is_empty()) {
                reviewed.failed_tests.extend(reviewed.unit.inputs.iter().flat_map(|input| failed_tests(input, &draft)));
            }
            reviewed.is_tested = true;
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Reviewed> {
        self.reviewed.values()
    }

    pub fn findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.all().flat_map(|reviewed| &reviewed.review.findings).chain(&self.obstacles)
    }

    /// Those in which `file` takes part.
    pub fn with(&self, file: &Path) -> impl Iterator<Item = &Reviewed> {
        self.all().filter(|reviewed| reviewed.review.files.iter().any(|read| is_same_file(read, file)))
    }

    pub fn policies_with(&self, file: &Path) -> impl Iterator<Item = &Policy> {
        self.with(file).flat_map(|reviewed| &reviewed.review.policies).filter_map(LoadedPolicy::kdl)
    }

    fn cover(
        &mut self,
        document: &Document,
        draft: &Draft,
        earlier: &mut BTreeMap<PathBuf, Reviewed>,
    ) -> Result<(), Failure> {
        let (path, folder) = (&document.path, document.path.parent().unwrap_or(&document.path));
        let mut is_part = false;
        if document.syntax == Some(Syntax::Kdl)
            && let Some(repo) = Repo::around(&Disk, folder)?
        {
            is_part = folder.starts_with(repo.policies()) && folder != repo.policies();
            // A repo's first profile may not be saved yet.
            for profile in profiles_of(&Disk, &repo).unwrap_or_default() {
                self.add(Unit { inputs: vec![profile], focus: None }, draft, earlier)?;
            }
        }
        if self.with(path).next().is_some() {
            Ok(())
        } else if is_part {
            self.add(Unit { inputs: Vec::new(), focus: Some(path.clone()) }, draft, earlier)
        } else {
            self.add(Unit { inputs: vec![Input::at(&Disk, path)?], focus: None }, draft, earlier)
        }
    }

    fn add(&mut self, unit: Unit, draft: &Draft, earlier: &mut BTreeMap<PathBuf, Reviewed>) -> Result<(), Failure> {
        let first_file = unit.inputs.first().and_then(Input::path).or(unit.focus.as_deref());
        let Some(key) = first_file.filter(|file| !self.reviewed.contains_key(*file)).map(PathBuf::from) else {
            return Ok(());
        };
        let reviewed = match earlier.remove(&key) {
            Some(reviewed) if reviewed.is_current(draft) => reviewed,
            stale => {
                let mut failed_tests = stale.map(|stale| stale.failed_tests).unwrap_or_default();
                failed_tests.retain(|test| test.is_in_place(draft));
                Reviewed { failed_tests, ..Reviewed::of(unit, draft)? }
            }
        };
        self.reviewed.insert(key, reviewed);
        Ok(())
    }
}

impl FailedTest {
    /// Whether its text is still on the same line. A pack, which is no file, cannot change.
    fn is_in_place(&self, draft: &Draft) -> bool {
        let Ok(bytes) = draft.read(Path::new(&self.expectation.source.name)) else { return true };
        let (text, (line, _)) = (String::from_utf8_lossy(&bytes), self.expectation.position());
        text.lines().nth(line - 1).is_some_and(|line| line.contains(self.expectation.text()))
    }
}

impl Reviewed {
    fn of(unit: Unit, draft: &Draft) -> Result<Self, Failure> {
        let basis = RefCell::new(BTreeMap::new());
        let review = unit.review(&|path| {
            let bytes = draft.read(path);
            basis.borrow_mut().insert(path.into(), bytes.as_ref().ok().cloned());
            bytes
        })?;
        Ok(Self { unit, review, failed_tests: Vec::new(), is_tested: false, basis: Some(basis.into_inner()) })
    }

    fn is_current(&self, draft: &Draft) -> bool {
        self.basis.as_ref().is_some_and(|basis| basis.iter().all(|(path, bytes)| draft.read(path).ok() == *bytes))
    }
}

/// None while the profile has no meaning: its findings say why.
fn failed_tests(input: &Input, draft: &Draft) -> Vec<FailedTest> {
    let Input::Profile(profile) = input else { return Vec::new() };
    let builds = profile.translate(&|path| draft.read(path)).unwrap_or_default();
    let Some(policy) = builds.first().map(|build| &build.policy) else { return Vec::new() };
    let failures = tests::results(&builds).into_iter().filter(|result| !result.holds());
    // The first line of a failure gives its place, which the editor shows by itself.
    failures
        .map(|result| FailedTest {
            expectation: result.expectation.subject.span.clone(),
            profile: policy.origin.clone(),
            message: format!(
                "{:?} fails in {}: {}",
                result.test.name.value,
                policy.profile,
                result.failure()[1..].join("\n")
            ),
        })
        .collect()
}
