//! The files that `file` adds to the managed folder.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::policy::Policy;

/// Lists them, so that `install`, `doctor` and `uninstall` know which files are pepc's.
pub const MANIFEST: &str = "pepc-files.json";

/// Each file's name, and its [`checksum`].
pub type Manifest = BTreeMap<String, String>;

/// The name and bytes of each, and of their manifest if there are any. A name may hold `/`.
pub fn managed_files(policy: &Policy) -> Vec<(String, Vec<u8>)> {
    let mut files: Vec<_> = policy.files.iter().map(|file| (file.name.value.clone(), file.bytes.to_vec())).collect();
    if !files.is_empty() {
        let manifest: serde_json::Value = files.iter().map(|(name, bytes)| (name, checksum(bytes))).collect();
        files.push((MANIFEST.into(), format!("{manifest:#}\n").into()));
    }
    files
}

pub fn checksum(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}
