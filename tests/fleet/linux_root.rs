//! A Linux machine in a scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::support::{self, Scratch};

pub const BUILT: &str = "out/default/linux";
pub const SETTINGS: &str = "root/etc/claude-code/managed-settings.json";
pub const TABLE: &str = "root/etc/claude-code/pep-table.json";
pub const BINARY: &str = "root/opt/pepc/bin/pepc";

/// A repo built from `policy`, with its Linux build installed under `root/`.
pub fn installed(policy: &str) -> Scratch {
    let scratch = Scratch::built(policy);
    scratch.pepc(&["install", BUILT, "--root", "root"]).exits(0);
    scratch
}

/// Installs another system's build, with a file that starts as that system's programs do.
pub fn install_foreign(scratch: &Scratch, platform: &str, root: &str) -> support::Run {
    scratch.write("foreign-pepc", if platform == "macos" { b"\xcf\xfa\xed\xfe" } else { b"MZ\x90\0" });
    scratch.pepc(&["install", &format!("out/default/{platform}"), "--root", root, "--binary", "foreign-pepc"])
}

pub fn rebuild(scratch: &Scratch, policy: &str) {
    scratch.write("policies/default.kdl", format!("{policy}\n{}", support::LOCKS));
    scratch.pepc(&["build"]).exits(0);
}

pub fn chmod(scratch: &Scratch, path: &str, mode: u32) {
    fs::set_permissions(scratch.path(path), fs::Permissions::from_mode(mode)).unwrap();
}

/// Writes a file that only its owner can change, in folders of the same kind, whatever the umask.
pub fn put(scratch: &Scratch, path: &str, contents: impl AsRef<[u8]>) {
    scratch.write(path, contents);
    chmod(scratch, path, 0o644);
    for (end, _) in path.match_indices('/') {
        chmod(scratch, &path[..end], 0o755);
    }
}

/// The mode and, for a file, the inode and size of everything under `folder`.
pub fn listing(scratch: &Scratch, folder: &str) -> BTreeMap<String, (u32, Option<(u64, u64)>)> {
    let entries = walkdir::WalkDir::new(scratch.path(folder)).min_depth(1).into_iter().map(Result::unwrap);
    entries
        .map(|entry| {
            let (name, metadata) =
                (entry.path().strip_prefix(scratch.path(folder)).unwrap(), entry.path().symlink_metadata().unwrap());
            let identity = metadata.is_file().then(|| (metadata.ino(), metadata.len()));
            (name.to_str().unwrap().to_owned(), (metadata.mode() & 0o777, identity))
        })
        .collect()
}
