//! Finding a policy repo and its profiles.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::compile::config::{self, Config};
use crate::host::files::{self, Disk, FileTree};
use crate::host::{Failure, Shown};

pub struct Repo {
    /// As the user would type it: empty for the current folder.
    pub root: PathBuf,
    pub config: Config,
}

impl Repo {
    /// The repo around the current folder.
    pub fn current() -> Result<Self, Failure> {
        Self::around(&Disk, Path::new(""))?.ok_or_else(|| {
            Failure::Usage(
                "no policy repo here: neither this folder nor one above it has a pepc.toml or policies/*.kdl\n\
                 Name a file, or start a repo with `pepc init`."
                    .into(),
            )
        })
    }

    /// The configuration that governs a file: its repo's, or the default.
    pub fn config_for(tree: &dyn FileTree, file: &Path) -> Result<Config, Failure> {
        Ok(Self::around(tree, file.parent().unwrap_or(file))?.map(|repo| repo.config).unwrap_or_default())
    }

    /// The nearest repo at or above `folder`.
    pub fn around(tree: &dyn FileTree, folder: &Path) -> Result<Option<Self>, Failure> {
        let real = fs::canonicalize(folder.join(".")).or_else(|_| std::path::absolute(folder));
        let depth = real.map_or(0, |real| real.ancestors().count());
        let mut root = folder.to_path_buf();
        for _ in 0..depth {
            if let Some(repo) = Self::at(tree, &root)? {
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
    pub fn at(tree: &dyn FileTree, root: &Path) -> Result<Option<Self>, Failure> {
        let root = root.strip_prefix(".").unwrap_or(root);
        let (config_path, mut repo) = (root.join(config::FILE_NAME), Self::unconfigured(root));
        if tree.exists(&config_path) {
            let source = files::read_source(&config_path, &|path| tree.read(path))?;
            // The change that moves a repo to a new release must still be comparable with its base.
            if let (false, Some(wanted)) = (tree.is_history(), config::unmet_version(&source)) {
                let (file, own) = (config_path.shown(), env!("CARGO_PKG_VERSION"));
                let message = format!(
                    "{file} has required-version = \"{wanted}\", and this is pepc {own}\nInstall a release that fits."
                );
                return Err(Failure::Usage(message));
            }
            repo.config = Config { root: root.into(), ..Config::parse(&source)? };
        } else if !repo.has_profiles(tree) {
            return Ok(None);
        }
        Ok(Some(repo))
    }

    pub fn unconfigured(root: &Path) -> Self {
        Self { root: root.into(), config: Config::default() }
    }

    /// A folder that git cannot list may have some.
    pub fn has_profiles(&self, tree: &dyn FileTree) -> bool {
        let folder = self.policies();
        let is_unreadable =
            || tree.exists(&folder) && tree.list(&folder).is_err_and(|it| it.kind() == io::ErrorKind::Other);
        self.profiles(tree).is_ok() || is_unreadable()
    }

    pub fn policies(&self) -> PathBuf {
        self.root.join(&self.config.policies)
    }

    pub fn out(&self) -> PathBuf {
        self.root.join(&self.config.out)
    }

    /// Every `*.kdl` directly in the policies folder, by name. Having none is a failure.
    pub fn profiles(&self, tree: &dyn FileTree) -> Result<Vec<PathBuf>, Failure> {
        let folder = self.policies();
        let unreadable = |error| {
            let advice = format!("Profiles go in the folder that `policies` names in {}.", config::FILE_NAME);
            Failure::Usage(format!("cannot read {}: {error}\n{advice}", folder.shown()))
        };
        let mut profiles = tree.list(&folder).map_err(unreadable)?;
        profiles.retain(|path| is_profile_name(path) && !tree.is_folder(path));
        if profiles.is_empty() {
            return Err(Failure::Usage(format!("{} has no profile: add one, such as default.kdl", folder.shown())));
        }
        Ok(profiles)
    }
}

pub fn is_kdl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("kdl"))
}

pub fn is_profile_name(path: &Path) -> bool {
    is_kdl(path) && !files::is_hidden(path)
}
