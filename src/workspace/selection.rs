//! What an argument names: one policy or many, on disk or at a git ref.

use std::path::{Path, PathBuf};
use std::{fs, io};

use strum::VariantArray;

use super::input::{Input, LoadedPolicy, Profile};
use super::repo::{self, Repo};
use crate::client::Platform;
use crate::host::files::{Disk, FileTree};
use crate::host::git::Snapshot;
use crate::host::settings::is_drop_in_folder;
use crate::host::{Failure, Shown};

pub struct Selection {
    /// As the user named it.
    pub name: String,
    pub tree: Box<dyn FileTree>,
    pub inputs: Vec<Input>,
    pub extent: Extent,
}

/// How much was asked about. Within that, a profile or a platform that is not there does not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    OnePlatform,
    OneProfile,
    EveryProfile,
}

impl Selection {
    /// `argument` is a path, a pack, or REF:PATH.
    pub fn open(argument: &Path) -> Result<Self, Failure> {
        let name = argument.to_string_lossy();
        let is_path = argument.is_absolute() || argument.exists();
        match name.split_once(':') {
            Some((reference, path)) if !is_path && reference != "std" => {
                let snapshot = snapshot(reference, Path::new(""))?;
                if !snapshot.exists(Path::new(path)) {
                    return Err(Failure::Usage(format!("{reference} has no file or policy repo at {path}")));
                }
                Self::at(&name, snapshot, Path::new(path))
            }
            _ => Self::at(&name, Box::new(Disk), argument),
        }
    }

    /// Every profile of the repo around the current folder.
    pub fn work_tree() -> Result<Self, Failure> {
        let inputs = profiles_of(&Disk, &Repo::current()?)?;
        Ok(Self { name: "the work tree".into(), tree: Box::new(Disk), inputs, extent: Extent::EveryProfile })
    }

    /// The file or repo that `counterpart` names, or else the current repo, as a git ref has it. What the ref does
    /// not have yet is empty.
    pub fn at_ref(reference: &str, counterpart: Option<&Path>) -> Result<Self, Failure> {
        let (path, folder) = match counterpart {
            Some(file) if file.is_file() => (file.into(), file.parent().unwrap_or(file).into()),
            Some(root) if root.is_dir() && Repo::at(&Disk, root)?.is_some() => (root.into(), root.into()),
            _ => {
                // A ref that git does not know is the likelier mistake.
                let repo = Repo::current().or_else(|no_repo| snapshot(reference, Path::new("")).and(Err(no_repo)))?;
                (repo.root.clone(), repo.root)
            }
        };
        let is_repo = path == folder;
        // From inside a repository a ref is its own, also for a path in one of its submodules.
        let here = Snapshot::of(reference, Path::new("")).ok().filter(|here| here.tracks(&path));
        let tree = here.map_or_else(|| snapshot(reference, &folder), |here| Ok(Box::new(here)))?;
        // The way there may be a link that the ref does not have.
        let path = if tree.tracks(&path) { path } else { fs::canonicalize(&path).unwrap_or(path) };
        let has_it = match is_repo {
            true => Repo::at(&*tree, &path)?.is_some_and(|repo| repo.has_profiles(&*tree)),
            false => tree.exists(&path),
        };
        if !has_it {
            return Ok(Self { name: reference.into(), tree, inputs: Vec::new(), extent: Extent::EveryProfile });
        }
        Self::at(reference, tree, &path)
    }

    fn at(name: &str, tree: Box<dyn FileTree>, path: &Path) -> Result<Self, Failure> {
        let (inputs, extent) = contents(&*tree, path)?;
        Ok(Self { name: name.into(), tree, inputs, extent })
    }

    /// The one policy that it names: settings, or a profile on `platform`.
    pub fn only_policy(mut self, platform: Platform) -> Result<LoadedPolicy, Failure> {
        match (&mut self.inputs[..], self.extent) {
            ([Input::Settings(_)], Extent::OnePlatform) => {}
            ([Input::Profile(profile)], Extent::OneProfile) => profile.config.platforms = vec![platform],
            (inputs, _) => {
                let choice = |input: &Input| match input {
                    Input::Profile(profile) => Some(format!("\n  {}", profile.path.shown())),
                    Input::Settings(_) => Some(format!("\n  {}", input.path()?.parent()?.shown())),
                };
                let choices: String = inputs.iter().filter_map(choice).collect();
                return Err(Failure::Usage(format!("{} is a folder of policies. Name one:{choices}", self.name)));
            }
        }
        Ok(self.load()?.remove(0))
    }

    pub fn load(&self) -> Result<Vec<LoadedPolicy>, Failure> {
        let mut policies = Vec::new();
        for input in &self.inputs {
            policies.extend(input.load(&|path| self.tree.read(path))?);
        }
        Ok(policies)
    }
}

fn snapshot(reference: &str, folder: &Path) -> Result<Box<Snapshot>, Failure> {
    let unknown = |error: io::Error| {
        Failure::Usage(format!(
            "{reference} is not a file or a folder, and cannot be read as a git ref: {error}\n\
             Name both sides, as in `pepc diff old.json new.json`, or commit the policy first."
        ))
    };
    Ok(Box::new(Snapshot::of(reference, folder).map_err(unknown)?))
}

fn contents(tree: &dyn FileTree, path: &Path) -> Result<(Vec<Input>, Extent), Failure> {
    if !tree.is_folder(path) || is_drop_in_folder(path) {
        let input = Input::at(tree, path)?;
        let extent = if matches!(input, Input::Profile(_)) { Extent::OneProfile } else { Extent::OnePlatform };
        return Ok((vec![input], extent));
    }
    if let Some(repo) = Repo::at(tree, path)?.filter(|repo| tree.exists(&repo.policies())) {
        return Ok((profiles_of(tree, &repo)?, Extent::EveryProfile));
    }
    let managed = [Platform::SETTINGS_FILE, Platform::DROP_IN_FOLDER].map(|name| path.join(name));
    if let Some(managed) = managed.iter().find(|managed| tree.exists(managed)) {
        return contents(tree, managed);
    }
    let (mut files, mut extent) = (built_platforms(tree, path), Extent::OneProfile);
    if files.is_empty() {
        for entry in tree.list(path).map_err(Failure::io("read", path))? {
            files.extend(if repo::is_profile_name(&entry) { vec![entry] } else { built_platforms(tree, &entry) });
        }
        extent = Extent::EveryProfile;
    }
    if files.is_empty() {
        return Err(Failure::Usage(format!(
            "{} is neither a policy repo nor a built folder\n\
             Name a folder with policies/*.kdl, one that `pepc build` wrote, or a .kdl or .json file.",
            path.shown()
        )));
    }
    Ok((files.iter().map(|file| Input::at(tree, file)).collect::<Result<_, _>>()?, extent))
}

pub fn profiles_of(tree: &dyn FileTree, repo: &Repo) -> Result<Vec<Input>, Failure> {
    let profile = |path| Input::Profile(Profile { path, config: repo.config.clone() });
    Ok(repo.profiles(tree)?.into_iter().map(profile).collect())
}

/// The settings files in `out/<profile>/`.
fn built_platforms(tree: &dyn FileTree, folder: &Path) -> Vec<PathBuf> {
    let file = |platform: &Platform| folder.join(platform.to_string()).join(Platform::SETTINGS_FILE);
    Platform::VARIANTS.iter().map(file).filter(|file| tree.exists(file)).collect()
}
