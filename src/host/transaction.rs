//! Writes several files, all or none.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Failure, files};

pub const FILE_MODE: u32 = 0o644;
const FOLDER_MODE: u32 = 0o755;

/// Everything is staged beside its place first, so a full disk or a refusal changes nothing, and
/// a kill leaves each file whole. Dropping it without a commit removes every trace.
#[derive(Default)]
pub struct Transaction {
    steps: Vec<Step>,
    created_folders: Vec<PathBuf>,
}

struct Step {
    path: PathBuf,
    new: TempPath,
    old: Option<TempPath>,
}

impl Transaction {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8], mode: u32) -> Result<(), Failure> {
        self.stage(path, bytes, mode).map_err(Failure::io("write", path))
    }

    /// Moves the files into place in the order given, and moves the old ones back if one fails.
    pub fn commit(mut self) -> Result<(), Failure> {
        let mut done: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
        for Step { path, new, old } in std::mem::take(&mut self.steps) {
            if let Err(refusal) = replace(new, &path) {
                for (path, old) in done.into_iter().rev() {
                    // Best effort: the first failure is the one to report.
                    let _ = old.map_or_else(|| fs::remove_file(&path), |old| Ok(old.persist(&path)?));
                }
                return Err(Failure::io("replace", &path)(refusal));
            }
            done.push((path, old));
        }
        self.created_folders.clear();
        Ok(())
    }

    fn stage(&mut self, path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        self.create_folder(folder)?;
        if !self.steps.iter().any(|step| step.path.parent() == path.parent()) {
            files::sweep(folder);
        }
        let old = match fs::read(path) {
            Ok(old_bytes) => {
                let old = files::stage(path, &old_bytes, mode)?;
                fs::set_permissions(&old, fs::metadata(path)?.permissions())?;
                Some(old)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        self.steps.push(Step { path: path.into(), new: files::stage(path, bytes, mode)?, old });
        Ok(())
    }

    fn create_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = folder.ancestors().take_while(|above| !above.join(".").exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.created_folders.push(folder.into());
            files::set_mode(folder, FOLDER_MODE)?;
        }
        Ok(())
    }
}

/// Syncs the folder, so that the order of the steps survives a power cut.
#[cfg(unix)]
fn replace(new: TempPath, path: &Path) -> io::Result<()> {
    new.persist(path)?;
    // Some network file systems cannot sync a folder, and the file is in place by now.
    let _ = fs::File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A running program cannot be replaced, but it can be moved aside for a later sweep.
#[cfg(not(unix))]
fn replace(new: TempPath, path: &Path) -> io::Result<()> {
    let Err(refusal) = new.persist(path) else { return Ok(()) };
    let aside = refusal.path.with_extension("old");
    fs::rename(path, &aside).map_err(|_| refusal.error)?;
    refusal.path.persist(path).map_err(|second| fs::rename(&aside, path).err().unwrap_or(second.error))
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.steps.clear();
        for folder in self.created_folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
