//! Puts one built folder in force: the binary, then the table, then the settings.
//!
//! In that order every state on the way works, so a kill does no harm: the settings never name a hook
//! that is not there.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::built::{self, Checked};
use super::root::{self, Root};
use super::{access, stamp};
use crate::client::Platform;
use crate::host::transaction::{FILE_MODE, Transaction};
use crate::host::{Failure, files};

use crate::pep;
use crate::table::LocalHook;

const BINARY_MODE: u32 = 0o755;
const COPY_SUFFIX: &str = ".before-pepc";
const LOCK_WAIT: Duration = Duration::from_secs(10);

pub struct Installed {
    pub platform: Platform,
    pub profile: Option<String>,
    pub changes: Vec<(Change, PathBuf)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Wrote,
    Unchanged,
    /// A copy of settings that pepc did not write.
    Kept,
    /// A folder that some users could not enter.
    Opened,
    /// The table of the policy that was replaced.
    Removed,
}

pub fn run(folder: &Path, root: &Root) -> Result<Installed, Failure> {
    let build = Checked::read(folder)?;
    check_platform(folder, build.platform, root)?;
    let _lock = lock(root);
    let mut plan = Plan { root, platform: build.platform, transaction: Transaction::new(), changes: Vec::new() };

    let settings_place = build.platform.in_settings_folder(Platform::SETTINGS_FILE);
    let previous = plan.previous(&settings_place)?;
    // A killed install, perhaps of another build, may have staged files where this one writes none.
    let earlier = previous.as_ref().and_then(|previous| previous.hook.clone());
    let hooks = [Some(LocalHook::standard(build.platform)), LocalHook::find(&build.settings), earlier];
    for place in hooks.into_iter().flatten().flat_map(|hook| [hook.binary, hook.table]) {
        if let Ok(path) = root.entry(&place)
            && let Some(folder) = path.parent()
        {
            files::sweep(folder);
        }
    }
    match &previous {
        // Once the table is replaced, it no longer proves who wrote them.
        Some(previous) if previous.own_table.is_some() => drop(stamp::put_on(&previous.path, &previous.bytes)),
        Some(previous) if previous.bytes != build.bytes.settings && !stamp::is_on(&previous.path, &previous.bytes) => {
            plan.keep_copy(&settings_place, previous)?;
        }
        Some(_) | None => {}
    }
    if let Some(hook) = LocalHook::find(&build.settings) {
        let running = std::env::current_exe().map_err(Failure::io("find", Path::new("the running pepc")))?;
        plan.write(&hook.binary, &fs::read(&running).map_err(Failure::io("read", &running))?, BINARY_MODE)?;
    }
    if let Some(table) = &build.bytes.table {
        plan.write(&built::table_place(build.platform, &build.settings), table, FILE_MODE)?;
    }
    plan.write(&settings_place, &build.bytes.settings, FILE_MODE)?;
    let mut changes = plan.commit()?;
    let _ = root.entry(&settings_place).and_then(|path| stamp::put_on(&path, &build.bytes.settings));

    let old_table = previous.and_then(|previous| previous.own_table);
    if let Some(unused) = old_table.filter(|old| changes.iter().all(|(_, path)| path != old))
        && fs::remove_file(&unused).is_ok()
    {
        changes.push((Change::Removed, unused));
    }
    Ok(Installed { platform: build.platform, profile: build.table.map(|table| table.profile), changes })
}

fn check_platform(folder: &Path, platform: Platform, root: &Root) -> Result<(), Failure> {
    let (shown, host) = (folder.display(), Platform::HOST);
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

/// Keeps two installs from mixing their files. Any user can hold this lock, so it is never waited for long.
fn lock(root: &Root) -> Option<File> {
    let (folder, deadline) = (File::open(root.folder()).ok()?, Instant::now() + LOCK_WAIT);
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    Some(folder)
}

/// The settings file that is about to be replaced.
struct Previous {
    path: PathBuf,
    hook: Option<LocalHook>,
    bytes: Vec<u8>,
    mode: u32,
    /// The installed table, if its digest proves that pepc wrote these settings.
    own_table: Option<PathBuf>,
}

struct Plan<'a> {
    root: &'a Root,
    platform: Platform,
    transaction: Transaction,
    changes: Vec<(Change, PathBuf)>,
}

impl Plan<'_> {
    fn previous(&self, place: &str) -> Result<Option<Previous>, Failure> {
        let path = self.root.locate(place).map_err(Failure::io("find", Path::new(place)))?.path;
        let bytes = match files::read(plain_file(&path)?) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            read => read.map_err(Failure::io("keep a copy of", &path))?,
        };
        let settings = built::parse_settings(&path, &bytes).unwrap_or_default();
        let own_table = || {
            let place = built::table_place(self.platform, &settings);
            let table = pep::load_table(plain_file(&self.root.locate(&place).ok()?.path).ok()?).ok()?;
            if built::in_step(&settings, &table) { self.root.entry(&place).ok() } else { None }
        };
        // Its owner may have kept it private for a reason.
        let mode = access::mode(&path).map_or(FILE_MODE, |mode| mode & FILE_MODE);
        Ok(Some(Previous { own_table: own_table(), hook: LocalHook::find(&settings), path, bytes, mode }))
    }

    /// Takes the first free name, unless an earlier copy already holds these bytes.
    fn keep_copy(&mut self, place: &str, previous: &Previous) -> Result<(), Failure> {
        for number in 1.. {
            let name =
                if number == 1 { format!("{place}{COPY_SUFFIX}") } else { format!("{place}{COPY_SUFFIX}.{number}") };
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
            let is_pepcs =
                folder.strip_prefix(self.root.folder()).is_ok_and(|inner| inner.iter().any(|name| name == "pepc"));
            if !is_pepcs && settings_folder.as_ref().is_none_or(|settings| settings.path != folder) {
                return Err(Failure::Usage(format!(
                    "some users cannot enter {}, so their clients could not read {}\n\
                     Open it with `chmod a+x`, or move the file with `[install.{}]` in pepc.toml.",
                    folder.display(),
                    file.display(),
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

/// Reading a pipe would hang, and a folder is not pepc's to remove.
fn plain_file(path: &Path) -> Result<&Path, Failure> {
    if path.exists() && !path.is_file() {
        return Err(Failure::Usage(format!("{} is in the way, and is not a file\nMove it aside.", path.display())));
    }
    Ok(path)
}
