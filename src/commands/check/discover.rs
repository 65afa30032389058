//! From the paths on the command line to the units to check.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::unit::{Kind, Unit, is_same_file};
use crate::client::Platform;
use crate::client::settings::{Scope, field_at};
use crate::host::repo::{self, Repo};
use crate::host::settings::{self, CLIENT_FOLDER, is_named};
use crate::host::{Failure, files};
use crate::source::json;

/// Folders of other people's files and of build products.
const SKIPPED: [&str; 3] = [".git", "node_modules", "target"];

type Found = Result<Unit, Failure>;

/// Each unit once, or why a path gives none.
pub fn units(paths: &[PathBuf], scope: Option<Scope>) -> Vec<Found> {
    if paths.is_empty() {
        return vec![Repo::current().and_then(whole_repo)];
    }
    let mut found: Vec<Found> = (paths.iter())
        .flat_map(|path| if path.is_dir() { in_folder(path, scope) } else { vec![named(path, scope)] })
        .collect();
    let mut seen = BTreeSet::new();
    found.retain(|unit| unit.as_ref().map_or(true, |unit| seen.insert((unit.paths.clone(), unit.focus.clone()))));
    found
}

fn named(path: &Path, scope: Option<Scope>) -> Found {
    fs::metadata(path).map_err(Failure::io("read", path))?;
    if repo::is_kdl(path) { policy_file(path) } else { settings_at(path, scope) }
}

/// A settings file, or a folder of drop-ins.
fn settings_at(path: &Path, scope: Option<Scope>) -> Found {
    let paths = settings::group_of(path)?;
    let is_drop_in = paths.len() > 1 && !path.is_dir() && !is_named(path, Platform::SETTINGS_FILE);
    Ok(Unit {
        kind: Kind::Settings(scope.unwrap_or_else(|| settings::scope_of(path))),
        paths,
        focus: is_drop_in.then(|| path.into()),
        config: Repo::config_for(path)?,
    })
}

/// A profile stands for itself. A part means something only in the profiles that use it.
fn policy_file(path: &Path) -> Found {
    let folder = path.parent().unwrap_or(Path::new(""));
    let repo = Repo::around(folder)?;
    let real = |folder: &Path| fs::canonicalize(folder.join(".")).ok();
    let holds_as_part = |repo: &Repo| {
        real(folder).zip(real(&repo.policies())).is_some_and(|(own, top)| own != top && own.starts_with(top))
    };
    match repo {
        Some(repo) if holds_as_part(&repo) => Ok(Unit { focus: Some(path.into()), ..whole_repo(repo)? }),
        _ => {
            let config = repo.map(|repo| repo.config).unwrap_or_default();
            Ok(Unit { kind: Kind::Profiles, paths: vec![path.into()], focus: None, config })
        }
    }
}

fn whole_repo(repo: Repo) -> Found {
    Ok(Unit { kind: Kind::Profiles, paths: repo.profiles()?, focus: None, config: repo.config })
}

fn in_folder(folder: &Path, scope: Option<Scope>) -> Vec<Found> {
    let mut found = if folder.extension().is_some_and(|extension| extension == "d") {
        vec![settings_at(folder, scope)]
    } else {
        search(folder, scope)
    };
    found.retain(|unit| !unit.as_ref().is_ok_and(|unit| unit.paths.is_empty()));
    if found.is_empty() {
        found.push(Err(Failure::Usage(format!(
            "nothing to check in {}: it has no policy repo, managed-settings.json or .claude/settings.json\n\
             Name a file to check it whatever it is called.",
            folder.display()
        ))));
    }
    found
}

/// Repos, and files that the client reads by name, at any depth. At the top also any other policy or settings file.
fn search(top: &Path, scope: Option<Scope>) -> Vec<Found> {
    let mut search = Search { scope, found: Vec::new(), covered: Vec::new(), top_is_repo: false };
    let mut entries = WalkDir::new(top).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Err(error) => search.found.push(Err(Failure::Usage(format!("cannot search a folder: {error}")))),
            Ok(entry) if entry.depth() > 0 && !entry.path().is_dir() => search.file(&entry),
            Ok(entry) => {
                if search.folder(&entry).is_break() && entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            }
        }
    }
    search.found
}

struct Search {
    scope: Option<Scope>,
    found: Vec<Found>,
    /// The sources and the output of the repos found so far.
    covered: Vec<PathBuf>,
    top_is_repo: bool,
}

impl Search {
    fn file(&mut self, entry: &DirEntry) {
        let path = as_typed(entry);
        let is_wanted = entry.file_name() == Platform::SETTINGS_FILE
            || (entry.depth() == 1 && repo::is_profile_name(path) && !self.top_is_repo)
            || (entry.depth() == 1 && looks_like_settings(path));
        if is_wanted {
            self.found.push(named(path, self.scope));
        }
    }

    /// Breaks if there is no more to find inside it. A link to a folder is looked at, but never entered.
    fn folder(&mut self, entry: &DirEntry) -> ControlFlow<()> {
        let path = as_typed(entry);
        if entry.depth() > 0 && self.is_skipped(path) {
            return ControlFlow::Break(());
        }
        if is_named(path, Platform::DROP_IN_FOLDER) {
            self.found.push(settings_at(path, self.scope));
            return ControlFlow::Break(());
        }
        if is_named(path, CLIENT_FOLDER) {
            let files = ["settings.json", "settings.local.json"].map(|name| path.join(name));
            self.found.extend(files.iter().filter(|file| file.is_file()).map(|file| named(file, self.scope)));
        }
        match Repo::at(path) {
            // A pepc.toml with no policies beside it is there to set levels for settings files.
            Ok(Some(repo)) if repo.policies().exists() => {
                self.top_is_repo |= entry.depth() == 0;
                self.covered.extend([repo.policies(), repo.out()]);
                self.found.push(whole_repo(repo));
            }
            Ok(_) => {}
            Err(failure) => self.found.push(Err(failure)),
        }
        ControlFlow::Continue(())
    }

    fn is_skipped(&self, folder: &Path) -> bool {
        let is_it = |other: &PathBuf| other.file_name() == folder.file_name() && is_same_file(other, folder);
        SKIPPED.iter().any(|name| folder.ends_with(name)) || self.covered.iter().rev().any(is_it)
    }
}

/// Without a leading `./`, which code scanning and annotations would not match with the checkout's files.
fn as_typed(entry: &DirEntry) -> &Path {
    entry.path().strip_prefix(".").unwrap_or(entry.path())
}

/// Tells settings under any name from the `package.json` beside them.
fn looks_like_settings(path: &Path) -> bool {
    if !settings::is_drop_in(path) || !path.is_file() {
        return false;
    }
    let Ok(source) = files::read_source(path) else { return false };
    let Some(document) = json::parse(&source).0 else { return source.text.contains("\"permissions\"") };
    let keys = || document.members().iter().map(|member| member.key.as_str()).filter(|key| *key != "$schema");
    let has_rules = ["allow", "ask", "deny"].iter().any(|list| document.at(&["permissions", list]).is_some());
    has_rules || keys().filter(|key| field_at(&[key]).is_some()).count() * 2 > keys().count()
}
