//! From the paths on the command line to the units to check.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::unit::Unit;
use crate::client::Platform;
use crate::client::settings::{Scope, field_at};
use crate::host::files::{self, Disk, is_same_file};
use crate::host::settings::{self, CLIENT_FOLDER, IGNORE_FILE, MCP_FILE, PROJECT_FILES, is_named};
use crate::host::{Failure, Shown};
use crate::source::{Source, json};
use crate::workspace::input::Input;
use crate::workspace::repo::{self, Repo};
use crate::workspace::selection::profiles_of;

/// Folders of other people's files and of build products.
const SKIPPED: [&str; 3] = [".git", "node_modules", "target"];

type Found = Result<Unit, Failure>;

/// Each unit once, or why a path gives none. `scope` overrides what the paths of settings files show.
pub fn units(paths: &[PathBuf], scope: Option<Scope>) -> Vec<Found> {
    if paths.is_empty() {
        return match Repo::current() {
            Err(Failure::Usage(_))
                if Path::new(CLIENT_FOLDER).is_dir() && matches!(Repo::around(&Disk, "".as_ref()), Ok(None)) =>
            {
                let present = [CLIENT_FOLDER, IGNORE_FILE].into_iter().map(PathBuf::from).filter(|path| path.exists());
                units(&Vec::from_iter(present), scope)
            }
            repo => vec![repo.and_then(|repo| whole_repo(&repo))],
        };
    }
    let mut found: Vec<Found> =
        paths.iter().flat_map(|path| if path.is_dir() { in_folder(path) } else { vec![named(path)] }).collect();
    let mut seen = BTreeSet::new();
    found.retain(|unit| {
        let Ok(unit) = unit else { return true };
        seen.insert((
            unit.inputs.iter().map(|input| input.path().map(PathBuf::from)).collect::<Vec<_>>(),
            unit.focus.clone(),
        ))
    });
    found.iter_mut().flatten().for_each(|unit| unit.set_scope(scope));
    found
}

fn named(path: &Path) -> Found {
    fs::metadata(path).map_err(Failure::io("read", path))?;
    unit_of(path)
}

/// For a file, which need not be saved yet, or a folder of drop-ins. A part means something only in the profiles that
/// use it.
pub fn unit_of(path: &Path) -> Found {
    let (input, folder) = (Input::at(&Disk, path)?, path.parent().unwrap_or(Path::new("")));
    let real = |folder: &Path| fs::canonicalize(folder.join(".")).ok();
    let holds_as_part = |repo: &Repo| {
        real(folder).zip(real(&repo.policies())).is_some_and(|(own, top)| own != top && own.starts_with(top))
    };
    match &input {
        Input::Profile(_) if let Some(repo) = Repo::around(&Disk, folder)?.filter(holds_as_part) => {
            Ok(Unit { focus: Some(path.into()), ..whole_repo(&repo)? })
        }
        Input::Settings(files) if files.paths.len() > 1 && is_named(folder, Platform::DROP_IN_FOLDER) => {
            Ok(Unit { inputs: vec![input], focus: Some(path.into()) })
        }
        _ => Ok(Unit { inputs: vec![input], focus: None }),
    }
}

fn whole_repo(repo: &Repo) -> Found {
    Ok(Unit { inputs: profiles_of(&Disk, repo)?, focus: None })
}

fn in_folder(folder: &Path) -> Vec<Found> {
    let mut found = if settings::is_drop_in_folder(folder) { vec![named(folder)] } else { search(folder) };
    found.retain(|unit| !unit.as_ref().is_ok_and(|unit| unit.inputs.iter().all(|input| input.path().is_none())));
    if found.is_empty() {
        found.push(Err(Failure::Usage(format!(
            "nothing to check in {}: it has no policy repo, managed-settings.json or .claude/settings.json\n\
             Name a file to check it whatever it is called.",
            folder.shown()
        ))));
    }
    found
}

/// Repos, and files that the client reads by name, at any depth. At the top also any other policy or settings file.
fn search(top: &Path) -> Vec<Found> {
    let mut search = Search::default();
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

#[derive(Default)]
struct Search {
    found: Vec<Found>,
    /// The sources and the output of the repos found so far.
    covered: Vec<PathBuf>,
    top_is_repo: bool,
}

impl Search {
    fn file(&mut self, entry: &DirEntry) {
        let path = as_typed(entry);
        let is_wanted = [Platform::SETTINGS_FILE, MCP_FILE, IGNORE_FILE].iter().any(|name| entry.file_name() == *name)
            || (entry.depth() == 1 && repo::is_profile_name(path) && !self.top_is_repo)
            || (entry.depth() == 1 && looks_like_settings(path));
        if is_wanted {
            self.found.push(named(path));
        }
    }

    /// Breaks if there is no more to find inside it. A link to a folder is looked at, but never entered.
    fn folder(&mut self, entry: &DirEntry) -> ControlFlow<()> {
        let path = as_typed(entry);
        if entry.depth() > 0 && self.is_skipped(path) {
            return ControlFlow::Break(());
        }
        if is_named(path, Platform::DROP_IN_FOLDER) {
            self.found.push(named(path));
            return ControlFlow::Break(());
        }
        if is_named(path, CLIENT_FOLDER) {
            let files = PROJECT_FILES.map(|name| path.join(name));
            self.found.extend(files.iter().filter(|file| file.is_file()).map(|file| named(file)));
        }
        match Repo::at(&Disk, path) {
            // A pepc.toml with no policies beside it is there to set levels for settings files.
            Ok(Some(repo)) if repo.policies().exists() => {
                self.top_is_repo |= entry.depth() == 0;
                self.covered.extend([repo.policies(), repo.out()]);
                self.found.push(whole_repo(&repo));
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
    files::read_source(path, &files::read).is_ok_and(|source| holds_settings(&source))
}

pub fn holds_settings(source: &Arc<Source>) -> bool {
    let Some(document) = json::parse(source).0 else { return source.text.contains("\"permissions\"") };
    let keys = || document.members().iter().map(|member| member.key.as_str()).filter(|key| *key != "$schema");
    let has_rules = ["allow", "ask", "deny"].iter().any(|list| document.at(&["permissions", list]).is_some());
    has_rules || keys().filter(|key| field_at(&[key]).is_some()).count() * 2 > keys().count()
}
