//! What is in the managed folder now, and which of it pepc wrote.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::root::Root;
use super::{access, built, stamp};
use crate::client::Platform;
use crate::host::transaction::FILE_MODE;
use crate::host::{Failure, Shown, files};
use crate::table::LocalHook;
use crate::{lower, pep};

const LOCK_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Wrote,
    Unchanged,
    /// A file that pepc did not write, or a copy of one.
    Kept,
    /// A folder that some users could not enter.
    Opened,
    Removed,
    /// From its `.before-pepc` copy.
    Restored,
}

pub struct PresentFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// For a copy. Its owner may have kept it private for a reason.
    pub mode: u32,
}

pub struct PresentSettings {
    pub file: PresentFile,
    pub hook: Option<LocalHook>,
    /// The installed table, if its digest proves that pepc wrote these settings.
    pub own_table: Option<PathBuf>,
}

impl PresentFile {
    pub fn read(root: &Root, place: &str) -> Result<Option<Self>, Failure> {
        let path = root.locate(place).map_err(Failure::io("find", Path::new(place)))?.path;
        let bytes = match files::read(plain_file(&path)?) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            read => read.map_err(Failure::io("read", &path))?,
        };
        Ok(Some(Self { mode: access::mode(&path).map_or(FILE_MODE, |mode| mode & 0o755), path, bytes }))
    }
}

impl PresentSettings {
    pub fn read(root: &Root, platform: Platform) -> Result<Option<Self>, Failure> {
        let place = platform.in_settings_folder(Platform::SETTINGS_FILE);
        let Some(file) = PresentFile::read(root, &place)? else { return Ok(None) };
        let settings = built::parse_settings(&file.path, &file.bytes).unwrap_or_default();
        let own_table = || {
            let place = built::table_place(platform, &settings);
            let table = pep::load_table(plain_file(&root.locate(&place).ok()?.path).ok()?).ok()?;
            if built::in_step(&settings, &table) { root.entry(&place).ok() } else { None }
        };
        Ok(Some(Self { own_table: own_table(), hook: LocalHook::find(&settings), file }))
    }

    pub fn is_own(&self) -> bool {
        self.own_table.is_some() || stamp::is_on(&self.file.path, &self.file.bytes)
    }
}

pub fn manifest(root: &Root, platform: Platform) -> Option<lower::Manifest> {
    let file = PresentFile::read(root, &platform.in_settings_folder(lower::MANIFEST)).ok()??;
    built::parse_manifest(&file.bytes)
}

/// The place of each file that the manifest lists and nobody has edited, and then the manifest's own.
pub fn own_files(root: &Root, platform: Platform) -> Vec<String> {
    let read = |name: &str| PresentFile::read(root, &platform.in_settings_folder(name)).ok().flatten();
    let Some(manifest) = manifest(root, platform) else { return Vec::new() };
    let unedited =
        manifest.iter().filter(|(name, sum)| read(name).is_some_and(|it| lower::checksum(&it.bytes) == **sum));
    let names = unedited.map(|(name, _)| name.as_str()).chain([lower::MANIFEST]);
    names.map(|name| platform.in_settings_folder(name)).collect()
}

/// The files that the manifest lists and someone has edited, each with the copies of what it once replaced.
pub fn edited_files(root: &Root, platform: Platform) -> Vec<PathBuf> {
    let listed = manifest(root, platform).unwrap_or_default();
    let (own, existing) =
        (own_files(root, platform), |place: String| root.entry(&place).ok().filter(|path| path.is_file()));
    let edited = listed.keys().map(|name| platform.in_settings_folder(name)).filter(|place| !own.contains(place));
    let with_copies = |place: String| {
        existing(place.clone()).into_iter().chain(copy_places(&place).map_while(existing)).collect::<Vec<_>>()
    };
    edited.flat_map(with_copies).collect()
}

/// Where copies of the file at `place` go, in order.
pub fn copy_places(place: &str) -> impl Iterator<Item = String> {
    let numbered = (2_usize..).map(move |number| format!("{place}.before-pepc.{number}"));
    std::iter::once(format!("{place}.before-pepc")).chain(numbered)
}

/// Removes one of pepc's files, or puts the latest copy of someone else's back in its place.
pub fn withdraw(root: &Root, place: &str) -> Result<(Change, PathBuf), Failure> {
    let path = root.entry(place).map_err(Failure::io("find", Path::new(place)))?;
    let copies = copy_places(place).map_while(|copy| root.entry(&copy).ok().filter(|copy| copy.is_file()));
    // An edited copy of pepc's own settings would bring the hook back.
    let has_hook = |copy: &Path| {
        let settings = files::read(copy).ok().and_then(|bytes| built::parse_settings(copy, &bytes).ok());
        settings.is_some_and(|settings| LocalHook::find(&settings).is_some())
    };
    let change = match copies.filter(|copy| !has_hook(copy)).last() {
        Some(copy) => fs::rename(copy, &path).map(|()| Change::Restored),
        None => fs::remove_file(&path).map(|()| Change::Removed),
    };
    Ok((change.map_err(Failure::io("remove", &path))?, path))
}

/// Removes the latest copy of the file at `place` if a kill came before that file was replaced.
pub fn drop_needless_copy(root: &Root, place: &str) -> Option<(Change, PathBuf)> {
    let read = |place: &str| PresentFile::read(root, place).ok().flatten();
    let copy = copy_places(place).map_while(|copy| read(&copy)).last()?;
    let is_removed = copy.bytes == read(place)?.bytes && fs::remove_file(&copy.path).is_ok();
    if is_removed { Some((Change::Removed, copy.path)) } else { None }
}

/// Removes what a killed install left staged beside these places.
pub fn sweep(root: &Root, places: impl IntoIterator<Item = String>) {
    for path in places.into_iter().filter_map(|place| root.entry(&place).ok()) {
        files::sweep(path.parent().unwrap_or(&path));
    }
}

/// Keeps two installs from mixing their files. Any user can hold this lock, so it is never waited for long.
pub fn lock(root: &Root) -> Option<File> {
    let (folder, deadline) = (File::open(root.folder()).ok()?, Instant::now() + LOCK_WAIT);
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    Some(folder)
}

/// Reading a pipe would hang, and a folder is not pepc's to remove.
pub fn plain_file(path: &Path) -> Result<&Path, Failure> {
    if path.exists() && !path.is_file() {
        return Err(Failure::Usage(format!("{} is in the way, and is not a file\nMove it aside.", path.shown())));
    }
    Ok(path)
}
