//! The files that hold one policy, and the policy that they give.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use jiff::civil::Date;

use super::repo::{self, Repo};
use crate::client::settings::{Scope, voided_by};
use crate::client::{self, Platform};
use crate::compile::config::Config;
use crate::compile::{self, Build, Reader};
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::files::{self, FileTree};
use crate::host::settings::{self, Settings, is_named};
use crate::host::{Failure, Shown};
use crate::lint::missing_required_part;
use crate::lower;
use crate::pep::TableError;
use crate::policy::{self, Policy, packs};
use crate::source::{Diagnostic, Node, Source};
use crate::table::{self, Table};

#[derive(Clone)]
pub enum Input {
    Profile(Profile),
    Settings(SettingsFiles),
}

/// A KDL file or a `std:` pack, with the configuration that governs it.
#[derive(Clone)]
pub struct Profile {
    pub path: PathBuf,
    pub config: Config,
}

/// What the client reads together: one settings file, or managed settings with their drop-ins and their table.
#[derive(Clone)]
pub struct SettingsFiles {
    /// In the order of merging.
    pub paths: Vec<PathBuf>,
    pub scope: Scope,
    pub table: Option<PathBuf>,
}

/// What is in force for one profile on one platform. A bare settings file has neither name.
pub struct LoadedPolicy {
    pub profile: Option<String>,
    pub platform: Option<Platform>,
    pub effective: EffectivePolicy,
    pub authored: Authored,
    /// The other files for the managed folder, by name.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// The setting for whose wrong value the client skips this whole project or user file.
    pub voided_by: Option<String>,
}

/// A policy as its author wrote it.
pub enum Authored {
    Kdl(Box<Policy>, Config),
    /// `None` for a table with no settings beside it.
    Json(Option<Node>),
}

impl Input {
    /// What a file, a pack or a folder of drop-ins holds.
    pub fn at(tree: &dyn FileTree, path: &Path) -> Result<Self, Failure> {
        if repo::is_kdl(path) || pack_name(path).is_some() {
            return Profile::at(tree, path).map(Self::Profile);
        }
        let is_table = is_named(path, table::FILE_NAME);
        let base = path.with_file_name(Platform::SETTINGS_FILE);
        let paths = match is_table {
            true if tree.exists(&base) => settings::group_of(tree, &base)?,
            true => Vec::new(),
            false => settings::group_of(tree, path)?,
        };
        let managed = paths.first().filter(|first| is_named(first, Platform::SETTINGS_FILE));
        let beside = managed.map(|base| base.with_file_name(table::FILE_NAME)).filter(|table| tree.exists(table));
        let table = if is_table { Some(path.into()) } else { beside };
        Ok(Self::Settings(SettingsFiles { paths, scope: settings::scope_of(path), table }))
    }

    /// Its first file. `None` for a folder of drop-ins that has none.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Profile(profile) => Some(&profile.path),
            Self::Settings(files) => files.paths.first().or(files.table.as_ref()).map(PathBuf::as_path),
        }
    }

    /// One policy for each platform of a profile, or one for settings. It fails only where they have no meaning.
    pub fn load(&self, read: Reader<'_>) -> Result<Vec<LoadedPolicy>, Failure> {
        match self {
            Self::Profile(profile) => {
                Ok(profile.translate(read)?.into_iter().map(|build| profile.policy(build)).collect())
            }
            Self::Settings(files) => {
                let settings = Settings::read(&files.paths, read)?;
                let is_lone_table = files.paths.is_empty() && files.table.is_some();
                let merged = if is_lone_table { None } else { Some(settings.merged()?) };
                Ok(vec![files.policy(merged, read)?])
            }
        }
    }
}

impl Profile {
    pub fn at(tree: &dyn FileTree, path: &Path) -> Result<Self, Failure> {
        let config = if pack_name(path).is_some() { Config::default() } else { Repo::config_for(tree, path)? };
        Ok(Self { path: path.into(), config })
    }

    pub fn is_pack(&self) -> bool {
        pack_name(&self.path).is_some()
    }

    /// See [`compile::translate`].
    pub fn translate(&self, read: Reader<'_>) -> Result<Vec<Build>, Failure> {
        Ok(compile::translate(&self.source(read)?, &self.config, read)?)
    }

    /// See [`compile::check`].
    pub fn check(&self, read: Reader<'_>, today: Option<Date>) -> Result<(Vec<Build>, Vec<Diagnostic>), Failure> {
        match self.source(read) {
            Ok(source) => {
                let (builds, mut findings) = compile::check(&source, &self.config, read, today);
                for part in &self.config.require {
                    let without = builds.iter().find(|build| !self.uses(&build.policy, part));
                    findings.extend(without.map(|build| missing_required_part::finding(&build.policy, part)));
                }
                Ok((builds, findings))
            }
            Err(Failure::Findings(undecodable)) => Ok((Vec::new(), undecodable)),
            Err(unreadable) => Err(unreadable),
        }
    }

    /// `part` is as `require` names it.
    fn uses(&self, policy: &Policy, part: &str) -> bool {
        let path = self.config.root.join(part);
        let is_it = |name: &String| {
            if part.starts_with(packs::PREFIX) { name == part } else { files::is_same_file(name.as_ref(), &path) }
        };
        policy.sources.iter().any(is_it)
    }

    /// `build` is one of this profile's.
    pub fn policy(&self, Build { policy, settings, table }: Build) -> LoadedPolicy {
        LoadedPolicy {
            profile: Some(policy.profile.clone()),
            platform: Some(policy.platform),
            effective: EffectivePolicy::compiled(settings, table),
            files: policy.files.iter().map(|file| (file.name.value.clone(), file.bytes.clone())).collect(),
            authored: Authored::Kdl(policy.into(), self.config.clone()),
            voided_by: None,
        }
    }

    fn source(&self, read: Reader<'_>) -> Result<Arc<Source>, Failure> {
        let Some(name) = pack_name(&self.path) else { return files::read_source(&self.path, read) };
        policy::pack(name).ok_or_else(|| {
            let all = packs::names().collect::<Vec<_>>().join(", ");
            Failure::Usage(format!("there is no pack {}\nThe packs are {all}.", self.path.shown()))
        })
    }
}

fn pack_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(packs::PREFIX)
}

impl SettingsFiles {
    /// `merged` is what the client makes of the settings files.
    pub fn policy(&self, merged: Option<Node>, read: Reader<'_>) -> Result<LoadedPolicy, Failure> {
        let load = |path: &PathBuf| {
            let bytes = read(path).map_err(|cause| TableError::Unreadable { path: path.clone(), cause })?;
            Table::from_json(&bytes).map_err(|cause| TableError::Invalid { path: path.clone(), cause })
        };
        let table = self.table.as_ref().map(load).transpose()?;
        let voided_by = merged.as_ref().and_then(|merged| voided_by(merged, self.scope));
        let in_force = match &merged {
            Some(merged) if voided_by.is_none() => merged.to_json(),
            _ => serde_json::json!({}),
        };
        let (profile, platform) = self.place_in_output().unzip();
        Ok(LoadedPolicy {
            profile: profile.or(table.as_ref().map(|table| table.profile.clone())),
            platform: table.as_ref().map(|table| table.platform).or(platform),
            effective: EffectivePolicy::new(in_force, self.scope, table),
            authored: Authored::Json(merged),
            files: self.shipped_files(read)?,
            voided_by,
        })
    }

    /// What a build's manifest lists beside its settings.
    fn shipped_files(&self, read: Reader<'_>) -> Result<BTreeMap<String, Arc<[u8]>>, Failure> {
        let Some(base) = self.paths.first().filter(|first| is_named(first, Platform::SETTINGS_FILE)) else {
            return Ok(BTreeMap::new());
        };
        let path = base.with_file_name(lower::MANIFEST);
        let manifest = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            bytes => serde_json::from_slice::<lower::Manifest>(&bytes.map_err(Failure::io("read", &path))?),
        };
        let manifest = manifest.map_err(|cause| Failure::io("read", &path)(cause.into()))?;
        let file = |name: String| {
            let path = base.with_file_name(&name);
            Ok((name, read(&path).map_err(Failure::io("read", &path))?.into()))
        };
        manifest.into_keys().filter(|name| client::is_managed_name(name)).map(file).collect()
    }

    /// The names in a path such as `out/<profile>/<platform>/managed-settings.json`.
    pub fn place_in_output(&self) -> Option<(String, Platform)> {
        let base = self.paths.first().filter(|first| is_named(first, Platform::SETTINGS_FILE))?;
        let real = fs::canonicalize(base).unwrap_or_else(|_| base.clone());
        let mut folders = real.iter().rev().skip(1).map(|name| name.to_string_lossy());
        let platform = folders.next()?.parse().ok()?;
        Some((folders.next()?.into_owned(), platform))
    }
}

impl LoadedPolicy {
    pub fn kdl(&self) -> Option<&Policy> {
        match &self.authored {
            Authored::Kdl(policy, _) => Some(policy),
            Authored::Json(_) => None,
        }
    }
}
