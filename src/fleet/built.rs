//! One profile's files for one platform, as bytes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::client::Platform;
use crate::compile::Build;
use crate::host::{Failure, files};
use crate::table;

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
        let table = build.table.as_ref().and_then(|table| serde_json::to_vec(table).ok());
        Self { settings: build.settings.to_string().into_bytes(), table }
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
}

fn not_built(folder: &Path) -> Failure {
    let entries = WalkDir::new(folder).max_depth(SEARCH_DEPTH).sort_by_file_name().into_iter().flatten();
    let settings = entries.filter(|entry| entry.file_name() == Platform::SETTINGS_FILE);
    let mut choices: Vec<PathBuf> = settings.filter_map(|entry| Some(entry.path().parent()?.into())).collect();
    choices.sort_by_key(|choice| !choice.ends_with(Platform::HOST.to_string()));
    let listed = choices.iter().take(MOST_SUGGESTIONS).map(|choice| format!("\n  {}", choice.display()));
    let next = if choices.is_empty() {
        format!("Run `pepc build`, then name a folder such as out/default/{}.", Platform::HOST)
    } else {
        format!("Pick one:{}", listed.collect::<String>())
    };
    let fault = match folder.try_exists() {
        Ok(false) => "does not exist".into(),
        _ => format!("is not one profile's folder for one platform, which holds a {}", Platform::SETTINGS_FILE),
    };
    Failure::Usage(format!("{} {fault}\n{next}", folder.display()))
}
