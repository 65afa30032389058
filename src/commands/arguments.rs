//! Arguments that several commands take.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::host::files::Disk;
use crate::source::printable;
use crate::workspace::repo::Repo;

/// A path, or the name of one of this repo's profiles: `sre` for `policies/sre.kdl`.
pub fn path_or_profile() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(resolve)
}

fn resolve(argument: PathBuf) -> Result<PathBuf, String> {
    // A colon marks a pack or a git ref.
    if argument.exists() || argument.to_string_lossy().contains([':', '.', '/', '\\', '*']) {
        return Ok(argument);
    }
    let Ok(profiles) = Repo::current().and_then(|repo| repo.profiles(&Disk)) else { return Ok(argument) };
    if let Some(path) = profiles.iter().find(|path| path.file_stem() == Some(argument.as_os_str())) {
        return Ok(path.clone());
    }
    let names: Vec<_> = profiles.iter().filter_map(|path| Some(path.file_stem()?.to_string_lossy())).collect();
    Err(format!("no file or profile has that name. The profiles are {}.", printable(&names.join(", "))))
}
