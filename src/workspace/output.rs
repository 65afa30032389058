//! The output folder, and the record of which files in it a build made.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use crate::client::Platform;
use crate::host::transaction::{FILE_MODE, Transaction};
use crate::host::{Failure, files};
use crate::report::build::Outcome;

const MANIFEST: &str = ".pepc-manifest";
const MANIFEST_HEADER: &str = "# The files that `pepc build` made. It removes no others.\n";

/// The bytes of each file, by `<profile>/<platform>/<name>`.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What it takes to bring an output folder up to date.
pub struct Plan<'a> {
    folder: &'a Path,
    files: &'a Files,
    /// Missing or different.
    pub writes: Vec<(&'a str, &'a [u8])>,
    /// Made by an earlier build, and no longer wanted.
    pub removals: Vec<String>,
    recorded: BTreeSet<String>,
    to_record: BTreeSet<String>,
}

impl<'a> Plan<'a> {
    /// Unless `files` is the whole repo, other profiles' files are left alone.
    pub fn new(folder: &'a Path, files: &'a Files, is_whole_repo: bool) -> Result<Self, Failure> {
        let recorded = read_manifest(folder)?;
        let profiles: BTreeSet<_> = files.keys().map(|name| profile_of(name)).collect();
        let is_unwanted =
            |name: &&String| !files.contains_key(*name) && (is_whole_repo || profiles.contains(&profile_of(name)));
        let (unwanted, kept): (Vec<&String>, Vec<&String>) = recorded.iter().partition(is_unwanted);
        let is_current = |name: &str, bytes: &[u8]| fs::read(folder.join(name)).is_ok_and(|stored| stored == bytes);
        Ok(Self {
            folder,
            files,
            writes: files
                .iter()
                .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
                .filter(|(name, bytes)| !is_current(name, bytes))
                .collect(),
            removals: unwanted.into_iter().filter(|name| folder.join(name).is_file()).cloned().collect(),
            to_record: kept.into_iter().chain(files.keys()).cloned().collect(),
            recorded,
        })
    }

    /// What it does to each profile that is built or removed.
    pub fn outcomes(&self) -> BTreeMap<String, Outcome> {
        let known: BTreeSet<&str> = self.recorded.iter().map(|name| profile_of(name)).collect();
        let built: BTreeSet<&str> = self.files.keys().map(|name| profile_of(name)).collect();
        let touched = self.writes.iter().map(|(name, _)| *name).chain(self.removals.iter().map(String::as_str));
        let touched: BTreeSet<&str> = touched.map(profile_of).collect();
        let outcome = |profile: &str| {
            if !touched.contains(profile) {
                Outcome::Unchanged
            } else if !built.contains(profile) {
                Outcome::Removed
            } else if known.contains(profile) {
                Outcome::Changed
            } else {
                Outcome::New
            }
        };
        built.union(&touched).map(|profile| (profile.to_string(), outcome(profile))).collect()
    }

    pub fn apply(&self) -> Result<(), Failure> {
        // The record goes first and forgets last, so that a kill never orphans a file.
        let during: BTreeSet<String> = self.to_record.iter().chain(&self.removals).cloned().collect();
        let mut transaction = Transaction::new();
        for name in &during {
            files::sweep(self.folder.join(name).parent().unwrap_or(self.folder));
        }
        files::sweep(self.folder);
        if during != self.recorded {
            self.record(&mut transaction, &during)?;
        }
        for (name, bytes) in &self.writes {
            transaction.write(&self.folder.join(name), bytes, FILE_MODE)?;
        }
        transaction.commit()?;
        if self.removals.is_empty() {
            return Ok(());
        }
        for path in self.removals.iter().map(|name| self.folder.join(name)) {
            fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
            // The folders around it go too, unless something else is in them.
            let _ = path.ancestors().skip(1).take_while(|above| *above != self.folder).try_for_each(fs::remove_dir);
        }
        let mut transaction = Transaction::new();
        self.record(&mut transaction, &self.to_record)?;
        transaction.commit()
    }

    fn record(&self, transaction: &mut Transaction, names: &BTreeSet<String>) -> Result<(), Failure> {
        let text = names.iter().fold(MANIFEST_HEADER.to_owned(), |text, name| text + name + "\n");
        transaction.write(&self.folder.join(MANIFEST), text.as_bytes(), FILE_MODE)
    }
}

fn profile_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(profile, _)| profile)
}

fn read_manifest(folder: &Path) -> Result<BTreeSet<String>, Failure> {
    let path = folder.join(MANIFEST);
    if !path.exists() {
        return Ok(BTreeSet::new());
    }
    // The record is committed with the output, so an edit to it must not reach other files.
    let is_ours = |name: &&str| match Path::new(name).components().collect::<Vec<_>>()[..] {
        [Component::Normal(_), Component::Normal(platform), ref rest @ ..] if !rest.is_empty() => {
            platform.to_string_lossy().parse::<Platform>().is_ok()
                && rest.iter().all(|part| matches!(part, Component::Normal(_)))
                && !folder.join(name).ancestors().take(rest.len() + 2).any(Path::is_symlink)
        }
        _ => false,
    };
    Ok(files::read_source(&path, &files::read)?.text.lines().filter(is_ours).map(str::to_owned).collect())
}
