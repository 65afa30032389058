//! One profile's files for one platform.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::client::{Platform, is_managed_name};
use crate::compile::Build;
use crate::host::settings::Settings;
use crate::host::{Failure, Shown, files};
use crate::lower::{self, mdm};
use crate::pep::TableError;
use crate::table::{self, LocalHook, Table};

/// A repo holds its builds at `out/<profile>/<platform>/`.
const SEARCH_DEPTH: usize = 4;
const MOST_SUGGESTIONS: usize = 12;

/// Nothing here is checked: a trial must be able to show what a client makes of broken files.
pub struct Built {
    pub settings: Vec<u8>,
    pub table: Option<Vec<u8>>,
}

impl Built {
    pub fn of(build: &Build) -> Self {
        let table = build.table.as_ref().map(|table| table.to_json().into_bytes());
        Self { settings: lower::settings_text(&build.settings).into_bytes(), table }
    }

    /// Reads `out/<profile>/<platform>/`. For a folder above that, the error lists those to pick from.
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let read = |name: &str| {
            let path = folder.join(name);
            match files::read(&path) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
                result => result.map(Some).map_err(Failure::io("read", &path)),
            }
        };
        let settings = read(Platform::SETTINGS_FILE)?.ok_or_else(|| not_built(folder))?;
        Ok(Self { settings, table: read(table::FILE_NAME)? })
    }

    /// The native rules alone. The hook answers first, so it would hide a client that no longer obeys them.
    /// `None` where there are no hooks to take out.
    pub fn without_hooks(&self) -> Option<Self> {
        let mut settings = parse_settings(Path::new(""), &self.settings).ok()?;
        settings.as_object_mut()?.remove("hooks")?;
        Some(Self { settings: settings.to_string().into_bytes(), table: None })
    }
}

/// A built folder whose files parse and belong together.
pub struct Checked {
    pub bytes: Built,
    pub platform: Platform,
    pub settings: Value,
    pub table: Option<Table>,
    /// The name and bytes of each file from a `file` node, and then of their manifest.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Checked {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let bytes = Built::read(folder)?;
        let settings = parse_settings(&folder.join(Platform::SETTINGS_FILE), &bytes.settings)?;
        let table_path = folder.join(table::FILE_NAME);
        let table = bytes.table.as_deref().map(Table::from_json).transpose();
        let table = table.map_err(|cause| TableError::Invalid { path: table_path.clone(), cause })?;
        let fault = match &table {
            Some(table) if !in_step(&settings, table) => "was not built with the settings beside it, or one was edited",
            None if LocalHook::find(&settings).is_some() => "is missing, and the settings' hook needs it",
            _ => {
                let platform = table.as_ref().map_or_else(|| platform_of(folder), |table| table.platform);
                return Ok(Self { bytes, platform, settings, table, files: managed_files(folder)? });
            }
        };
        Err(Failure::Usage(format!("{} {fault}\nRun `pepc build`, and ship the whole folder.", table_path.shown())))
    }
}

fn managed_files(folder: &Path) -> Result<Vec<(String, Vec<u8>)>, Failure> {
    let list = folder.join(lower::MANIFEST);
    if !list.exists() {
        return Ok(Vec::new());
    }
    let edited = |path: &Path| {
        Failure::Usage(format!("{} is not as it was built\nRun `pepc build`, and ship the whole folder.", path.shown()))
    };
    let listed = files::read(&list).map_err(Failure::io("read", &list))?;
    let mut managed = Vec::new();
    for (name, checksum) in parse_manifest(&listed).ok_or_else(|| edited(&list))? {
        let path = folder.join(&name);
        let bytes = files::read(&path).ok().filter(|bytes| lower::checksum(bytes) == checksum);
        managed.push((name, bytes.ok_or_else(|| edited(&path))?));
    }
    managed.push((lower::MANIFEST.into(), listed));
    Ok(managed)
}

/// `None` also where a name leads out of the folder.
pub fn parse_manifest(bytes: &[u8]) -> Option<lower::Manifest> {
    let manifest: lower::Manifest = serde_json::from_slice(bytes).ok()?;
    if manifest.keys().all(|name| is_managed_name(name)) { Some(manifest) } else { None }
}

/// `path` only names the file in findings.
pub fn parse_settings(path: &Path, bytes: &[u8]) -> Result<Value, Failure> {
    Ok(Settings::read(&[path.into()], &|_| Ok(bytes.into()))?.merged()?.to_json())
}

/// Whether the two came from one build, and neither was edited since.
pub fn in_step(settings: &Value, table: &Table) -> bool {
    lower::digest(settings, table) == table.digest
}

/// Where the table goes: to the hook's `--table`, or with no local hook, beside the settings.
pub fn table_place(platform: Platform, settings: &Value) -> String {
    LocalHook::find(settings).map_or_else(|| platform.in_settings_folder(table::FILE_NAME), |hook| hook.table)
}

/// With no table to say so, the folder's other files do, or else its name.
fn platform_of(folder: &Path) -> Platform {
    let holds = |names: [&str; 2]| names.iter().any(|name| folder.join(name).exists());
    if holds([mdm::MOBILECONFIG, mdm::PLIST]) {
        return Platform::Macos;
    }
    if holds([mdm::REG, mdm::INSTALL_SCRIPT]) {
        return Platform::Windows;
    }
    let named = folder.canonicalize().ok().and_then(|real| real.file_name()?.to_str()?.parse().ok());
    named.unwrap_or(Platform::Linux)
}

fn not_built(folder: &Path) -> Failure {
    let entries = WalkDir::new(folder).max_depth(SEARCH_DEPTH).sort_by_file_name().into_iter().flatten();
    let settings = entries.filter(|entry| entry.file_name() == Platform::SETTINGS_FILE);
    let mut choices: Vec<PathBuf> = settings.filter_map(|entry| Some(entry.path().parent()?.into())).collect();
    choices.sort_by_key(|choice| !choice.ends_with(Platform::HOST.to_string()));
    let listed = choices.iter().take(MOST_SUGGESTIONS).map(|choice| format!("\n  {}", choice.shown()));
    let next = if choices.is_empty() {
        format!("Run `pepc build`, then name a folder such as out/default/{}.", Platform::HOST)
    } else {
        format!("Pick one:{}", listed.collect::<String>())
    };
    let fault = match folder.try_exists() {
        Ok(false) => "does not exist".into(),
        _ => format!("is not one profile's folder for one platform, which holds a {}", Platform::SETTINGS_FILE),
    };
    Failure::Usage(format!("{} {fault}\n{next}", folder.shown()))
}
