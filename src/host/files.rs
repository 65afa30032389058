//! Bounded reads and all-or-nothing writes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use super::Failure;
use crate::pattern::name;
use crate::policy::Reader;
use crate::source::Source;

/// The largest policy, settings file, config or table.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Where files are read from: the disk, or a git ref. Paths are written as for the disk.
pub trait FileTree: Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// What is directly in `folder`, in the order of the names' bytes.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
    fn exists(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;

    /// Whether it shows the files of some other time.
    fn is_history(&self) -> bool {
        false
    }

    /// The files that were asked of a git ref, and read from the disk since they lie outside its repository.
    fn unversioned(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

pub struct Disk;

impl FileTree for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(folder.join("."))?.map(|entry| Ok(folder.join(entry?.file_name())));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.join(".").is_dir()
    }
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_file(File::open(path)?)
}

fn read_file(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64).and(Ok(bytes))
}

/// The same for as long as the process lives. Mapping a file takes a quarter of the time of reading it.
pub fn read_for_good(path: &Path) -> io::Result<&'static [u8]> {
    let file = File::open(path)?;
    // Windows would not let a mapped file be replaced.
    #[cfg(unix)]
    // SAFETY: pepc replaces files whole. If another program cuts this one short, the fault ends the process.
    if let Ok(mapped) = unsafe { memmap2::MmapOptions::new().map_copy_read_only(&file) }
        && !mapped.is_empty()
    {
        check_size(mapped.len() as u64)?;
        return Ok(Box::leak(Box::new(mapped)));
    }
    Ok(read_file(file)?.leak())
}

/// What standard input holds if `paths` is `-`, and the name that it goes by: `name`, or one that fits its language.
pub fn piped(paths: &[PathBuf], name: Option<PathBuf>) -> Result<Option<(PathBuf, Vec<u8>)>, Failure> {
    match (paths, paths.iter().any(|path| path == Path::new("-"))) {
        ([_], true) => {}
        (_, false) if name.is_none() => return Ok(None),
        _ => return Err(Failure::Usage("to read standard input, name `-` and no other path".into())),
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    read.and_then(|length| check_size(length as u64)).map_err(Failure::io("read", Path::new("standard input")))?;
    // No KDL document starts with a brace.
    let is_json = bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{');
    Ok(Some((name.unwrap_or(if is_json { "stdin.json" } else { "stdin.kdl" }.into()), bytes)))
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

pub fn read_source(path: &Path, read: Reader<'_>) -> Result<Arc<Source>, Failure> {
    let bytes = read(path).map_err(Failure::io("read", path))?;
    Ok(Source::decode(path.to_string_lossy(), &bytes)?)
}

/// Each `*` in a path that does not exist stands for the names that fit, since Windows shells leave that to the program.
/// A path that nothing fits stays as it is.
pub fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    let fold = |name: &OsStr| {
        if cfg!(windows) { name.to_string_lossy().to_lowercase() } else { name.to_string_lossy().into_owned() }
    };
    let step = |found: Vec<PathBuf>, part: Component<'_>| {
        let pattern = fold(part.as_os_str());
        if !pattern.contains('*') {
            return found.iter().map(|folder| folder.join(part)).collect();
        }
        let fits =
            |path: &PathBuf| !is_hidden(path) && name::matches(&pattern, &fold(path.file_name().unwrap_or_default()));
        found.iter().flat_map(|folder| Disk.list(folder).unwrap_or_default()).filter(fits).collect()
    };
    let expand = |path: &PathBuf| {
        let mut found = if path.exists() { Vec::new() } else { path.components().fold(vec![PathBuf::new()], step) };
        found.retain(|path| path.exists());
        if found.is_empty() { vec![path.clone()] } else { found }
    };
    paths.iter().flat_map(expand).collect()
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Such as an editor's lock, or one of macOS's `._` companions.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Replaces a user's file whole or not at all, through any symlink and keeping its permissions and owner.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let staged = stage(&path, bytes, 0o600)?;
    let original = fs::metadata(&path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        // Only root may give a file away. For anyone else it becomes their own, as with any editor.
        let _ = chown(&staged, Some(original.uid()), Some(original.gid()));
    }
    fs::set_permissions(&staged, original.permissions())?;
    Ok(staged.persist(path)?)
}

/// Writes `bytes` to a hidden file beside `path`, with exactly the Unix `mode`. `persist` then moves
/// it into place in one step; dropping it removes it.
pub fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().prefix(STAGED_PREFIX).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    set_mode(file.path(), mode)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Removes what a killed run left staged in `folder`.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder.join(".")).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(STAGED_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The same in the folders in which [`rewrite`] would stage these files.
pub fn sweep_beside<'a>(files: impl IntoIterator<Item = &'a PathBuf>) {
    let folder_of = |file| Some(fs::canonicalize(file).ok()?.parent()?.to_path_buf());
    files.into_iter().filter_map(folder_of).collect::<BTreeSet<_>>().iter().for_each(|folder| sweep(folder));
}

/// Starts the name of every file that is not yet in place.
const STAGED_PREFIX: &str = ".pepc-staged-";

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// Windows files inherit their folder's access list.
#[cfg(not(unix))]
pub fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}
