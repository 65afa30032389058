//! Puts one built folder in force: the binary, then the table, any other files, and last the settings.
//!
//! In that order every state on the way works, so a kill does no harm: the settings never name a hook
//! that is not there.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::built::{self, Checked};
use super::present::{self, Change, PresentFile, PresentSettings, plain_file};
use super::root::{self, Root};
use super::{access, executable, stamp};
use crate::client::Platform;
use crate::host::transaction::{FILE_MODE, Transaction};
use crate::host::{Failure, Shown, files};
use crate::lower;
use crate::table::LocalHook;

const PROGRAM_MODE: u32 = 0o755;

pub struct Installed {
    pub platform: Platform,
    pub profile: Option<String>,
    pub changes: Vec<(Change, PathBuf)>,
}

/// `binary` is the pepc to install as the hook, in place of the running one.
pub fn run(folder: &Path, root: &Root, binary: Option<&Path>) -> Result<Installed, Failure> {
    let build = Checked::read(folder)?;
    let platform = build.platform;
    check_platform(folder, platform, root)?;
    let _lock = present::lock(root);
    let previous = PresentSettings::read(root, platform)?;
    let earlier_files = present::own_files(root, platform);
    let hook = LocalHook::find(&build.settings);
    let files = build.files.iter().map(|(name, bytes)| (platform.in_settings_folder(name), bytes));

    // A killed install, perhaps of another build, may have staged files where this one writes none.
    let hooks = [Some(LocalHook::standard(platform)), hook.clone(), previous.as_ref().and_then(|it| it.hook.clone())];
    present::sweep(root, hooks.into_iter().flatten().flat_map(|hook| [hook.binary, hook.table]));
    present::sweep(root, files.clone().map(|(place, _)| place).chain(earlier_files.clone()));

    let mut plan = Plan { root, platform, transaction: Transaction::new(), changes: Vec::new() };
    plan.list_new_files(&build.files)?;
    let settings_place = platform.in_settings_folder(Platform::SETTINGS_FILE);
    match &previous {
        // Once the table is replaced, it no longer proves who wrote them.
        Some(own) if own.is_own() => drop(stamp::put_on(&own.file.path, &own.file.bytes)),
        Some(foreign) if foreign.file.bytes != build.bytes.settings => {
            plan.keep_copy(&settings_place, &foreign.file)?
        }
        Some(_) | None => {}
    }
    if let Some(hook) = hook {
        plan.write(&hook.binary, &read_binary(binary, platform)?, PROGRAM_MODE)?;
    }
    if let Some(table) = &build.bytes.table {
        plan.write(&built::table_place(platform, &build.settings), table, FILE_MODE)?;
    }

    let dropped: Vec<_> =
        earlier_files.iter().filter(|earlier| files.clone().all(|(place, _)| place != **earlier)).collect();
    // The old manifest stays until the dropped files are gone, so that after a kill the next install finds them.
    let manifest_place = platform.in_settings_folder(lower::MANIFEST);
    let (late, early): (Vec<_>, Vec<_>) = files.partition(|(place, _)| *place == manifest_place && !dropped.is_empty());
    for (place, bytes) in early {
        if !earlier_files.contains(&place)
            && let Some(foreign) = PresentFile::read(root, &place)?.filter(|found| found.bytes != *bytes)
        {
            plan.keep_copy(&place, &foreign)?;
        }
        plan.write(&place, bytes, if bytes.starts_with(b"#!") { PROGRAM_MODE } else { FILE_MODE })?;
    }
    plan.write(&settings_place, &build.bytes.settings, FILE_MODE)?;
    let mut changes = plan.commit()?;
    let _ = root.entry(&settings_place).and_then(|path| stamp::put_on(&path, &build.bytes.settings));

    // The new policy is in force, so what cannot be cleared away is no failure.
    changes.extend(dropped.iter().filter_map(|place| present::withdraw(root, place).ok()));
    for (place, bytes) in late {
        let mut plan = Plan { root, platform, transaction: Transaction::new(), changes: Vec::new() };
        changes.extend(plan.write(&place, bytes, FILE_MODE).and_then(|()| plan.commit()).unwrap_or_default());
    }
    let old_table = previous.and_then(|previous| previous.own_table);
    if let Some(unused) = old_table.filter(|old| changes.iter().all(|(_, path)| path != old))
        && fs::remove_file(&unused).is_ok()
    {
        changes.push((Change::Removed, unused));
    }
    Ok(Installed { platform, profile: build.table.map(|table| table.profile), changes })
}

/// Another system's binary would refuse every tool call there.
fn read_binary(named: Option<&Path>, platform: Platform) -> Result<Vec<u8>, Failure> {
    let path = match named {
        Some(path) => path.to_owned(),
        None => std::env::current_exe().map_err(Failure::io("find", Path::new("the running pepc")))?,
    };
    let bytes = fs::read(plain_file(&path)?).map_err(Failure::io("read", &path))?;
    let what = match executable::platform_of(&path) {
        Some(Platform::Linux) if platform == Platform::Linux && executable::is_dynamic(&path) => {
            return Err(Failure::Usage(format!(
                "{} is dynamically linked, so any user's LD_PRELOAD could take over the hook\n\
                 Use a release's binary, or install glibc's static library and build pepc again.",
                path.shown()
            )));
        }
        Some(_) if executable::is_cut_short(&bytes) => "cut short".into(),
        Some(system) if system == platform => return Ok(bytes),
        Some(system) => format!("a {system} program"),
        None => "not a compiled program".into(),
    };
    Err(Failure::Usage(format!(
        "{} is {what}, and this build is for {platform}\nName a pepc for {platform} with `--binary FILE`.",
        path.shown()
    )))
}

fn check_platform(folder: &Path, platform: Platform, root: &Root) -> Result<(), Failure> {
    let (shown, host) = (folder.shown(), Platform::HOST);
    Err(Failure::Usage(match platform {
        Platform::Console => format!(
            "{shown} was built for the admin console, not for a machine\n\
             Paste its {} into the console, or install the profile's `{host}` folder.",
            Platform::SETTINGS_FILE
        ),
        _ if root.is_host() && platform != host => format!(
            "{shown} was built for {platform}, and this machine runs {host}\n\
             Install the profile's `{host}` folder, or lay this one out for a package with `--root DIR`."
        ),
        _ => return Ok(()),
    }))
}

struct Plan<'a> {
    root: &'a Root,
    platform: Platform,
    transaction: Transaction,
    changes: Vec<(Change, PathBuf)>,
}

impl Plan<'_> {
    /// Takes the first free name, unless an earlier copy already holds these bytes.
    fn keep_copy(&mut self, place: &str, previous: &PresentFile) -> Result<(), Failure> {
        for name in present::copy_places(place) {
            let path = self.root.entry(&name).map_err(Failure::io("find", Path::new(&name)))?;
            if path.symlink_metadata().is_err() {
                self.transaction.write(&path, &previous.bytes, previous.mode)?;
            } else if !holds(&path, &previous.bytes) {
                continue;
            }
            self.changes.push((Change::Kept, path));
            break;
        }
        Ok(())
    }

    /// Adds them to the manifest before they are written, so that after a kill they are known to be pepc's.
    fn list_new_files(&mut self, files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
        let mut manifest = present::manifest(self.root, self.platform).unwrap_or_default();
        let listed = manifest.len();
        for (name, bytes) in files.iter().filter(|(name, _)| name != lower::MANIFEST) {
            manifest.entry(name.clone()).or_insert_with(|| lower::checksum(bytes));
        }
        if manifest.len() == listed {
            return Ok(());
        }
        let place = self.platform.in_settings_folder(lower::MANIFEST);
        let path = self.root.entry(&place).map_err(Failure::io("find", Path::new(&place)))?;
        self.transaction.write(plain_file(&path)?, format!("{:#}\n", json!(manifest)).as_bytes(), FILE_MODE)
    }

    fn write(&mut self, place: &str, bytes: &[u8], mode: u32) -> Result<(), Failure> {
        if !root::is_absolute_on(self.platform, place) {
            return Err(Failure::Usage(format!(
                "the settings name {place}, which is not an absolute path on {}\n\
                 Correct `[install.{0}]` in pepc.toml, and build again.",
                self.platform
            )));
        }
        let path = self.root.entry(place).map_err(Failure::io("find", Path::new(place)))?;
        self.open_folders(&path)?;
        let is_sound = access::mode(&path).is_none_or(|actual| actual == mode)
            && access::writer(&path, self.root.folder(), false).is_none();
        if is_sound && holds(&path, bytes) {
            self.changes.push((Change::Unchanged, path));
            return Ok(());
        }
        self.transaction.write(plain_file(&path)?, bytes, mode)?;
        self.changes.push((Change::Wrote, path));
        Ok(())
    }

    /// A closed folder of pepc's or the client's is opened. Any other is its owner's to decide on.
    fn open_folders(&mut self, file: &Path) -> Result<(), Failure> {
        let settings_folder = self.root.locate(self.platform.settings_folder().unwrap_or_default()).ok();
        for folder in file.ancestors().skip(1).take_while(|folder| *folder != self.root.folder()) {
            let change = (Change::Opened, folder.to_path_buf());
            if !folder.is_dir() || access::open_to_all(folder, access::ENTER) || self.changes.contains(&change) {
                continue;
            }
            if !self.root.is_pepcs(folder) && settings_folder.as_ref().is_none_or(|settings| settings.path != folder) {
                return Err(Failure::Usage(format!(
                    "some users cannot enter {}, so their clients could not read {}\n\
                     Open it with `chmod a+x`, or move the file with `[install.{}]` in pepc.toml.",
                    folder.shown(),
                    file.shown(),
                    self.platform
                )));
            }
            self.changes.push(change);
        }
        Ok(())
    }

    /// Folders open first, so that the settings never name a hook that users cannot reach.
    fn commit(self) -> Result<Vec<(Change, PathBuf)>, Failure> {
        let closed = self.changes.iter().filter(|(change, _)| *change == Change::Opened);
        let closed: Vec<(&Path, u32)> =
            closed.filter_map(|(_, folder)| Some((folder.as_path(), access::mode(folder)?))).collect();
        let open = |&(folder, mode): &(&Path, u32)| {
            files::set_mode(folder, mode | access::RUN).map_err(Failure::io("open up", folder))
        };
        if let Err(failure) = closed.iter().try_for_each(open).and_then(|()| self.transaction.commit()) {
            for (folder, mode) in closed {
                // Best effort: the first failure is the one to report.
                let _ = files::set_mode(folder, mode);
            }
            return Err(failure);
        }
        Ok(self.changes)
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_alike = path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64);
    is_alike && fs::read(path).is_ok_and(|found| found == bytes)
}
