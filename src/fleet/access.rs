//! Who can read and change a file, and whether it is safe to run.

use std::path::Path;

pub use system::{command_for, mode, writer};

/// The bits that let everyone read a file, pass through a folder, or do both: list a folder or run a file.
pub const READ: u32 = 0o044;
pub const ENTER: u32 = 0o011;
pub const RUN: u32 = READ | ENTER;

pub fn open_to_all(path: &Path, bits: u32) -> bool {
    mode(path).is_none_or(|mode| mode & bits == bits)
}

#[cfg(unix)]
mod system {
    use std::collections::BTreeSet;
    use std::fs::{self, Metadata};
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    const WRITE: u32 = 0o022;
    const STICKY: u32 = 0o1000;
    const NO_GROUP: u32 = 65534;

    /// The permission bits, if the path can be examined.
    pub fn mode(path: &Path) -> Option<u32> {
        Some(path.metadata().ok()?.mode() & 0o7777)
    }

    /// Who can change `path`, other than root and the owner of `root`. In a sticky folder others can add
    /// entries but not replace one, which is harmless where the folder is only passed through.
    pub fn writer(path: &Path, root: &Path, is_passed_through: bool) -> Option<String> {
        let (metadata, owner) = (path.metadata().ok()?, root.metadata().ok()?.uid());
        if ![0, owner].contains(&metadata.uid()) {
            return Some(format!("it belongs to user {}", metadata.uid()));
        }
        is_shared(&metadata, is_passed_through).then(|| format!("its mode is {:o}", metadata.mode() & 0o7777))
    }

    /// Root never runs what a user can change: a program that one user controls runs as that user.
    pub fn command_for(program: &Path) -> Result<Command, String> {
        let program = fs::canonicalize(program).map_err(|error| error.to_string())?;
        let mut command = Command::new(&program);
        if !nix::unistd::geteuid().is_root() {
            return Ok(command);
        }
        let mut users = BTreeSet::new();
        for path in program.ancestors() {
            let metadata = path.metadata().map_err(|error| error.to_string())?;
            users.extend(Some(metadata.uid()).filter(|&user| user != 0));
            if is_shared(&metadata, path != program) || users.len() > 1 {
                return Err(format!("more than one user can change {}, so root does not run it", path.display()));
            }
        }
        if let Some(&user) = users.first() {
            command.uid(user).gid(NO_GROUP).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        }
        Ok(command)
    }

    fn is_shared(metadata: &Metadata, is_passed_through: bool) -> bool {
        metadata.mode() & WRITE != 0 && !(is_passed_through && metadata.mode() & STICKY != 0)
    }
}

/// Access lists are not read.
#[cfg(not(unix))]
mod system {
    use std::fs;
    use std::path::Path;
    use std::process::Command;

    pub fn mode(_path: &Path) -> Option<u32> {
        None
    }

    pub fn writer(_path: &Path, _root: &Path, _is_passed_through: bool) -> Option<String> {
        None
    }

    /// By default only administrators write to Program Files, and only they and this user to this profile.
    pub fn command_for(program: &Path) -> Result<Command, String> {
        let real = fs::canonicalize(program).map_err(|error| error.to_string())?;
        let folders = ["ProgramFiles", "USERPROFILE"].map(|name| fs::canonicalize(std::env::var_os(name)?).ok());
        if !folders.iter().flatten().any(|folder| real.starts_with(folder)) {
            return Err("it is outside Program Files and your own profile, where others may change it".into());
        }
        Ok(Command::new(program))
    }
}
