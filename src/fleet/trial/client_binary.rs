//! From the path that a user gives to the client's native binary.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::fleet::programs;
use crate::host::Failure;

const NPM_SCOPE: &str = "node_modules/@anthropic-ai";
const NPM_PACKAGE: &str = "claude-code";
/// From `node_modules/@anthropic-ai/claude-code/bin/claude.exe` up to the folder that holds `node_modules`.
const LAUNCHER_DEPTH: usize = 6;

/// The sandbox has no shell or Node to run a launcher script, so a package manager's launcher is
/// traced to the binary that was installed with it.
pub fn find(given: &Path) -> Result<PathBuf, Failure> {
    let is_bare_name = given.components().count() == 1 && !given.exists();
    let on_path = if is_bare_name { given.to_str().and_then(programs::on_path) } else { None };
    let path = on_path.unwrap_or_else(|| given.into());
    let path = fs::canonicalize(path).map_err(Failure::io("find the client", given))?;
    if is_native(&path) {
        return Ok(path);
    }
    let is_launcher = path.file_stem().is_some_and(|name| name == "claude");
    let packaged = if is_launcher { path.ancestors().take(LAUNCHER_DEPTH).find_map(packaged_binary) } else { None };
    packaged.ok_or_else(|| {
        Failure::Usage(format!(
            "{} is neither a Linux binary nor the launcher of an npm install of Claude Code\n\
             Install one with `npm install --prefix client @anthropic-ai/claude-code@VERSION`, \
             and pass client/node_modules/.bin/claude.",
            given.display()
        ))
    })
}

/// npm puts the binary's package beside the launcher's, or inside it when global; pnpm beside its real folder.
fn packaged_binary(folder: &Path) -> Option<PathBuf> {
    let package = fs::canonicalize(folder.join(NPM_SCOPE).join(NPM_PACKAGE)).ok()?;
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let scopes = [package.join(NPM_SCOPE), package.parent()?.into()];
    let candidates = scopes.iter().flat_map(|scope| {
        ["", "-musl"].map(|libc| scope.join(format!("{NPM_PACKAGE}-linux-{processor}{libc}")).join("claude"))
    });
    candidates.into_iter().find(|candidate| is_native(candidate))
}

fn is_native(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}
