//! What an argument of `pepc diff` names, read and compiled.

use std::path::{Path, PathBuf};
use std::{fs, io};

use strum::VariantArray;

use crate::client::Platform;
use crate::compile::config::{self, Config};
use crate::compile::{self, Reader};
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::git::Snapshot;
use crate::host::parallel::side_by_side;
use crate::host::repo::{self, Repo};
use crate::host::settings::{self, Settings};
use crate::host::{Failure, files, terminal};
use crate::source::{Source, printable};
use crate::{pep, table};

pub struct Side {
    pub name: String,
    pub units: Vec<Unit>,
    /// Whether a profile that it lacks does not exist, rather than was not asked about.
    pub has_every_profile: bool,
    pub has_every_platform: bool,
}

/// What is in force for one profile on one platform. A bare settings file has neither.
pub struct Unit {
    pub profile: Option<String>,
    pub platform: Option<Platform>,
    pub regime: EffectivePolicy,
}

/// What a git ref is read for: the thing that the other side names.
enum Counterpart<'a> {
    File(&'a Path),
    Repo(PathBuf),
}

pub fn load(old: Option<&Path>, new: Option<&Path>) -> Result<(Side, Side), Failure> {
    let counterpart = |other: Option<_>| match other {
        Some(path) if Path::is_file(path) => Ok(Counterpart::File(path)),
        Some(path) if path.is_dir() && Repo::at(path)?.is_some() => Ok(Counterpart::Repo(path.into())),
        _ => Repo::current().map(|repo| Counterpart::Repo(repo.root)),
    };
    let side = |argument: &Path, other| match argument.exists() {
        true => on_disk(argument),
        false => in_git(&argument.to_string_lossy(), &|| counterpart(other)),
    };
    let jobs = [(old, new, true), (new, old, false)];
    let mut sides = side_by_side(&jobs, |job| match *job {
        (Some(argument), other, _) => side(argument, other),
        (None, _, true) => {
            let root = Repo::current()?.root;
            in_git("HEAD", &|| Ok(Counterpart::Repo(root.clone())))
        }
        (None, _, false) => Ok(Side::whole("the work tree", of_repo(&Repo::current()?)?)),
    });
    Ok((sides.remove(0)?, sides.remove(0)?))
}

impl Side {
    fn whole(name: &str, units: Vec<Unit>) -> Self {
        Self { name: name.into(), units, has_every_profile: true, has_every_platform: true }
    }

    fn one_profile(name: &str, units: Vec<Unit>) -> Self {
        Self { has_every_profile: false, ..Self::whole(name, units) }
    }

    fn one_unit(name: &str, unit: Unit) -> Self {
        Self { has_every_platform: false, ..Self::one_profile(name, vec![unit]) }
    }
}

fn on_disk(path: &Path) -> Result<Side, Failure> {
    let name = path.to_string_lossy();
    if repo::is_kdl(path) && !path.is_dir() {
        return Ok(Side::one_profile(&name, of_profile(path, &Repo::config_for(path)?, &files::read)?));
    }
    if !path.is_dir() || settings::is_named(path, Platform::DROP_IN_FOLDER) {
        return Ok(Side::one_unit(&name, of_settings(path)?));
    }
    if let Some(repo) = Repo::at(path)? {
        return Ok(Side::whole(&name, of_repo(&repo)?));
    }
    if path.join(Platform::SETTINGS_FILE).exists() {
        return Ok(Side::one_unit(&name, of_settings(&path.join(Platform::SETTINGS_FILE))?));
    }
    let platforms = of_built_profile(path)?;
    if !platforms.is_empty() {
        return Ok(Side::one_profile(&name, platforms));
    }
    let entries =
        fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(Failure::io("read", path))?;
    let mut inside: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    inside.sort();
    let mut units = Vec::new();
    for entry in &inside {
        if repo::is_profile_name(entry) {
            units.extend(of_profile(entry, &Repo::config_for(entry)?, &files::read)?);
        } else {
            units.extend(of_built_profile(entry)?);
        }
    }
    if units.is_empty() {
        return Err(Failure::Usage(format!(
            "{name} is neither a policy repo nor a built folder\n\
             Name a folder with policies/*.kdl, one that `pepc build` wrote, or a .kdl or .json file."
        )));
    }
    Ok(Side::whole(&name, units))
}

fn of_repo(repo: &Repo) -> Result<Vec<Unit>, Failure> {
    of_profiles(&repo.profiles()?, &repo.config, &files::read)
}

fn of_profiles(paths: &[PathBuf], config: &Config, read: Reader<'_>) -> Result<Vec<Unit>, Failure> {
    let profiles = paths.iter().map(|path| of_profile(path, config, read)).collect::<Result<Vec<_>, _>>()?;
    Ok(profiles.into_iter().flatten().collect())
}

fn of_profile(path: &Path, config: &Config, read: Reader<'_>) -> Result<Vec<Unit>, Failure> {
    let source = Source::decode(path.to_string_lossy(), &read(path).map_err(Failure::io("read", path))?)?;
    let units = compile::translate(&source, config, read)?.into_iter().map(|build| Unit {
        profile: Some(build.policy.profile),
        platform: Some(build.policy.platform),
        regime: EffectivePolicy::compiled(build.settings, build.table),
    });
    Ok(units.collect())
}

/// `out/<profile>/`.
fn of_built_profile(folder: &Path) -> Result<Vec<Unit>, Failure> {
    let files =
        Platform::VARIANTS.iter().map(|platform| folder.join(platform.to_string()).join(Platform::SETTINGS_FILE));
    files.filter(|file| file.exists()).map(|file| of_settings(&file)).collect()
}

/// Managed settings come with their drop-ins, and with the table beside them.
fn of_settings(path: &Path) -> Result<Unit, Failure> {
    let settings = Settings::load(path)?.in_force(settings::scope_of(path))?;
    let is_built = settings::is_named(path, Platform::SETTINGS_FILE);
    let table_path = Some(path.with_file_name(table::FILE_NAME)).filter(|table| is_built && table.exists());
    let table = table_path.map(|path| pep::load_table(&path)).transpose()?;

    let folder = fs::canonicalize(path).ok().filter(|_| is_built);
    let name_above =
        |levels| Some(folder.as_ref()?.ancestors().nth(levels)?.file_name()?.to_string_lossy().into_owned());
    let platform = name_above(1).and_then(|name| name.parse().ok());
    Ok(Unit {
        profile: platform.and(name_above(2)).or_else(|| Some(table.as_ref()?.profile.clone())),
        platform: table.as_ref().map(|table| table.platform).or(platform),
        regime: EffectivePolicy::new(settings, settings::scope_of(path), table),
    })
}

/// `argument` is REF or REF:PATH. What a bare ref does not have yet is an empty side.
fn in_git<'a>(argument: &str, counterpart: &dyn Fn() -> Result<Counterpart<'a>, Failure>) -> Result<Side, Failure> {
    let unknown = |error: io::Error| {
        Failure::Usage(format!(
            "{argument} is not a file or a folder, and cannot be read as a git ref: {error}\n\
             Name both sides, as in `pepc diff old.json new.json`, or commit the policy first."
        ))
    };
    let open = |reference, folder: &Path| Snapshot::of(reference, folder).map_err(unknown);
    let side = match argument.split_once(':') {
        Some((reference, path)) => {
            let (snapshot, path) = (open(reference, Path::new(""))?, Path::new(path));
            let is_file = snapshot.read(path).is_ok();
            let side =
                if is_file { file_in_git(argument, &snapshot, path) } else { repo_in_git(argument, &snapshot, path) };
            if side.as_ref().is_ok_and(|side| side.units.is_empty()) {
                return Err(Failure::Usage(format!("{reference} has no file or policy repo at {}", path.display())));
            }
            side
        }
        None => match counterpart().map_err(|failure| open(argument, Path::new("")).err().unwrap_or(failure))? {
            Counterpart::File(path) => file_in_git(argument, &open(argument, path.parent().unwrap_or(path))?, path),
            Counterpart::Repo(root) => repo_in_git(argument, &open(argument, &root)?, &root),
        },
    };
    if matches!(side, Err(Failure::Findings(_))) {
        terminal::warn(&format!("These files are as {} has them:\n", printable(argument)));
    }
    side
}

fn file_in_git(name: &str, snapshot: &Snapshot, path: &Path) -> Result<Side, Failure> {
    let read = |path: &Path| snapshot.read(path);
    if read(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Ok(Side::whole(name, Vec::new()));
    }
    if repo::is_kdl(path) {
        let root = Repo::around(path.parent().unwrap_or(path))?.map(|repo| repo.root);
        let config = root.map(|root| config_in_git(snapshot, &root)).transpose()?.unwrap_or_default();
        return Ok(Side::one_profile(name, of_profile(path, &config, &read)?));
    }
    let mut group = vec![path.to_path_buf()];
    if settings::is_named(path, Platform::SETTINGS_FILE) {
        let drop_ins =
            snapshot.files_in(&path.with_file_name(Platform::DROP_IN_FOLDER)).map_err(Failure::io("read", path))?;
        group.extend(drop_ins.into_iter().filter(|file| settings::is_drop_in(file)));
    }
    let table_path = path.with_file_name(table::FILE_NAME);
    let table = read(&table_path).ok().filter(|_| settings::is_named(path, Platform::SETTINGS_FILE));
    let table = table.map(|bytes| table::Table::from_json(&bytes)).transpose();
    let table = table.map_err(|fault| Failure::Usage(format!("{} in {name}: {fault}", table_path.display())))?;
    let scope = settings::scope_of(path);
    let regime = EffectivePolicy::new(Settings::read(&group, &read)?.in_force(scope)?, scope, table);
    Ok(Side::one_unit(name, Unit { profile: None, platform: None, regime }))
}

fn repo_in_git(name: &str, snapshot: &Snapshot, root: &Path) -> Result<Side, Failure> {
    let config = config_in_git(snapshot, root)?;
    let folder = root.join(&config.policies);
    let mut profiles = snapshot.files_in(&folder).map_err(Failure::io("read", &folder))?;
    profiles.retain(|path| repo::is_profile_name(path));
    Ok(Side::whole(name, of_profiles(&profiles, &config, &|path| snapshot.read(path))?))
}

fn config_in_git(snapshot: &Snapshot, root: &Path) -> Result<Config, Failure> {
    let path = root.join(config::FILE_NAME);
    match snapshot.read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Config::default()),
        bytes => {
            Ok(Config::parse(&Source::decode(path.to_string_lossy(), &bytes.map_err(Failure::io("read", &path))?)?)?)
        }
    }
}
