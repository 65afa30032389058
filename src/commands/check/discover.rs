//! From the paths on the command line to the units to check.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::unit::{Kind, Unit, is_same_file};
use crate::client::Platform;
use crate::client::settings::{Scope, field_at};
use crate::compile::config;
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
    let mut found = Vec::new();
    let mut covered: Vec<PathBuf> = Vec::new();
    let mut is_repo = false;
    let mut entries = WalkDir::new(top).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                found.push(Err(Failure::Usage(format!("cannot search a folder: {error}"))));
                continue;
            }
        };
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if entry.depth() > 0 && !entry.file_type().is_dir() {
            let is_loose =
                entry.depth() == 1 && ((repo::is_profile_name(path) && !is_repo) || looks_like_settings(path));
            if is_loose || (entry.file_name() == Platform::SETTINGS_FILE) {
                found.push(named(path, scope));
            }
        } else if is_skipped(&entry, &covered) {
            entries.skip_current_dir();
            continue;
        } else if let Some(repo) = Repo::at(path).transpose() {
            is_repo |= entry.depth() == 0;
            covered.extend(repo.iter().flat_map(|repo| [repo.policies(), repo.out()]));
            // A pepc.toml may be there only to set levels for settings files.
            let has_policies = |repo: &Repo| repo.policies().exists() || !path.join(config::FILE_NAME).exists();
            found.extend(
                repo.map(|repo| has_policies(&repo).then_some(repo)).transpose().map(|r| r.and_then(whole_repo)),
            );
        }
        // These two may be links to folders, which the walk does not enter.
        if is_named(path, CLIENT_FOLDER) {
            let files = ["settings.json", "settings.local.json"].map(|name| path.join(name));
            found.extend(files.iter().filter(|file| file.exists()).map(|file| named(file, scope)));
        } else if is_named(path, Platform::DROP_IN_FOLDER) && entry.path().is_dir() {
            found.push(settings_at(path, scope));
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        }
    }
    found
}

fn is_skipped(folder: &DirEntry, covered: &[PathBuf]) -> bool {
    let is_covered =
        |other: &PathBuf| other.file_name() == Some(folder.file_name()) && is_same_file(other, folder.path());
    folder.depth() > 0
        && (SKIPPED.iter().any(|name| folder.file_name() == *name) || covered.iter().rev().any(is_covered))
}

/// Tells settings under any name from the `package.json` beside them.
fn looks_like_settings(path: &Path) -> bool {
    let Some(Ok(source)) =
        settings::is_drop_in(path).then(|| path.is_file()).filter(|is| *is).map(|_| files::read_source(path))
    else {
        return false;
    };
    let Some(document) = json::parse(&source).0 else { return source.text.contains("\"permissions\"") };
    let keys = || document.members().iter().map(|member| member.key.as_str()).filter(|key| *key != "$schema");
    let has_rules = ["allow", "ask", "deny"].iter().any(|list| document.at(&["permissions", list]).is_some());
    has_rules || keys().filter(|key| field_at(&[key]).is_some()).count() * 2 > keys().count()
}
