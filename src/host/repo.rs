//! Finding a policy repo and its profiles.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Failure, files};
use crate::compile::config::{self, Config};

pub struct Repo {
    /// As the user would type it: empty for the current folder.
    pub root: PathBuf,
    pub config: Config,
}

impl Repo {
    /// The repo around the current folder.
    pub fn current() -> Result<Self, Failure> {
        Self::around(Path::new(""))?.ok_or_else(|| {
            Failure::Usage(
                "no policy repo here: neither this folder nor one above it has a pepc.toml or policies/*.kdl\n\
                 Name a file, or start a repo with `pepc init`."
                    .into(),
            )
        })
    }

    /// The configuration that governs a file or folder: its repo's, or the default.
    pub fn config_for(path: &Path) -> Result<Config, Failure> {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        Ok(Self::around(folder)?.map(|repo| repo.config).unwrap_or_default())
    }

    /// The nearest repo at or above `folder`.
    pub fn around(folder: &Path) -> Result<Option<Self>, Failure> {
        let depth = fs::canonicalize(folder.join(".")).map_or(0, |real| real.ancestors().count());
        let mut root = folder.to_path_buf();
        for _ in 0..depth {
            if let Some(repo) = Self::at(&root)? {
                return Ok(Some(repo));
            }
            if matches!(root.components().next_back(), Some(Component::Normal(_))) {
                root.pop();
            } else {
                root.push("..");
            }
        }
        Ok(None)
    }

    /// The repo whose top is exactly `root`.
    pub fn at(root: &Path) -> Result<Option<Self>, Failure> {
        let config_path = root.join(config::FILE_NAME);
        if config_path.exists() {
            let config = Config::parse(&files::read_source(&config_path)?)?;
            return Ok(Some(Self { root: root.into(), config }));
        }
        let repo = Self { root: root.into(), config: Config::default() };
        Ok(repo.profiles().is_ok().then_some(repo))
    }

    pub fn policies(&self) -> PathBuf {
        self.root.join(&self.config.policies)
    }

    pub fn out(&self) -> PathBuf {
        self.root.join(&self.config.out)
    }

    /// Every `*.kdl` directly in the policies folder, by name. Having none is a failure.
    pub fn profiles(&self) -> Result<Vec<PathBuf>, Failure> {
        let folder = self.policies();
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let unreadable = |error| {
            let advice = format!("Profiles go in the folder that `policies` names in {}.", config::FILE_NAME);
            Failure::Usage(format!("cannot read {}: {error}\n{advice}", folder.display()))
        };
        let paths = entries.map_err(unreadable)?.into_iter().map(|entry| entry.path());
        let mut profiles: Vec<PathBuf> = paths.filter(|path| is_profile_name(path) && !path.is_dir()).collect();
        profiles.sort();
        if profiles.is_empty() {
            return Err(Failure::Usage(format!("{} has no profile: add one, such as default.kdl", folder.display())));
        }
        Ok(profiles)
    }
}

pub fn is_kdl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("kdl"))
}

/// Hidden files are editors' locks and macOS's `._` companions, not profiles.
pub fn is_profile_name(path: &Path) -> bool {
    is_kdl(path) && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
