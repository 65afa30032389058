//! Settings JSON on disk: which files the client reads together, and as whose.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Failure;
use super::files::{self, FileTree};
use crate::client::rules::withholds_allow;
use crate::client::settings::{Scope, merge};
use crate::client::{Effect, Platform};
use crate::policy::Reader;
use crate::source::{Diagnostic, Node, Source, Value, json};

/// The folder of project and user settings.
pub const CLIENT_FOLDER: &str = ".claude";
/// The managed list of MCP servers, beside the settings.
pub const MCP_FILE: &str = "managed-mcp.json";
/// People take it for one of the client's files.
pub const IGNORE_FILE: &str = ".claudeignore";

/// In that folder: the shared file, and the one that stays on a machine.
pub const PROJECT_FILES: [&str; 2] = ["settings.json", "settings.local.json"];

/// One settings file, or a managed file with its drop-ins.
pub struct Settings {
    /// Each file that could be parsed, in the order of merging.
    pub documents: Vec<Node>,
    /// The `syntax` findings of all the files.
    pub findings: Vec<Diagnostic>,
}

impl Settings {
    pub fn read(paths: &[PathBuf], read: Reader<'_>) -> Result<Self, Failure> {
        let mut settings = Self { documents: Vec::new(), findings: Vec::new() };
        for path in paths {
            let bytes = read(path).map_err(Failure::io("read", path))?;
            let (document, findings) = match Source::decode(path.to_string_lossy(), &bytes) {
                Ok(source) => json::parse(&source),
                Err(undecodable) => (None, vec![undecodable]),
            };
            settings.documents.extend(document);
            settings.findings.extend(findings);
        }
        Ok(settings)
    }

    /// What the client makes of the files. It fails if one is faulty, or if there is none.
    pub fn merged(self) -> Result<Node, Failure> {
        if !self.findings.is_empty() {
            return Err(self.findings.into());
        }
        self.merged_despite_faults().ok_or_else(|| Failure::Usage("the folder of drop-ins holds no *.json file".into()))
    }

    /// What the client would make of them, if it overlooked their syntax.
    pub fn merged_despite_faults(mut self) -> Option<Node> {
        if self.documents.len() <= 1 {
            return self.documents.pop();
        }
        self.documents.iter_mut().for_each(drop_withheld);
        merge(&self.documents)
    }
}

/// Among drop-ins, a list with no valid rule costs only its own file's allows.
fn drop_withheld(document: &mut Node) {
    while let Some(unread) = withholds_allow(&document.to_json(), Scope::Managed)
        && let Some(Node { value: Value::Object(lists), .. }) = document.get_mut("permissions")
    {
        lists.retain(|list| ![Effect::Allow.into(), unread.into()].contains(&list.key.as_str()));
    }
}

/// The files that the client merges with `path`, in its order. For `managed-settings.json`, its
/// `managed-settings.d` or a file in there, they are the base file and all the drop-ins. Any other
/// file stands alone, and any other folder is taken for one of drop-ins.
pub fn group_of(tree: &dyn FileTree, path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let parent = path.parent().unwrap_or(Path::new(""));
    let (base, folder) = if is_named(path, Platform::SETTINGS_FILE) {
        (Some(path.to_path_buf()), parent.join(Platform::DROP_IN_FOLDER))
    } else if tree.is_folder(path) {
        (base_beside(tree, path), path.to_path_buf())
    } else if is_drop_in(path) && tree.exists(path) && is_named(parent, Platform::DROP_IN_FOLDER) {
        (base_beside(tree, parent), parent.to_path_buf())
    } else {
        return Ok(vec![path.into()]);
    };
    let listed = if tree.is_folder(&folder) { tree.list(&folder) } else { Ok(Vec::new()) };
    let listed = listed.map_err(Failure::io("read", &folder))?.into_iter();
    Ok(base.into_iter().chain(listed.filter(|path| is_drop_in(path) && !tree.is_folder(path))).collect())
}

/// Whose settings the file is, going by its path alone.
pub fn scope_of(path: &Path) -> Scope {
    let path = absolute(path);
    let folder = path.parent().unwrap_or(&path);
    if is_named(&path, Platform::SETTINGS_FILE) {
        Scope::Managed
    } else if is_named(folder, CLIENT_FOLDER)
        && is_named(&path, "settings.json")
        && folder.parent().is_some_and(is_home)
    {
        Scope::User
    } else if is_named(folder, CLIENT_FOLDER) || is_named(&path, "settings.local.json") {
        Scope::Project
    } else {
        Scope::Managed
    }
}

/// Whether the client would read a file of this name in a folder of drop-ins.
pub fn is_drop_in(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json") && !files::is_hidden(path)
}

pub fn is_drop_in_folder(folder: &Path) -> bool {
    folder.extension().is_some_and(|extension| extension == "d") || is_named(folder, Platform::DROP_IN_FOLDER)
}

/// Whether `path` leads to something called `name`, even if it is spelt `.` or is empty.
pub fn is_named(path: &Path, name: &str) -> bool {
    match path.file_name() {
        Some(own) => own == name,
        None => fs::canonicalize(path.join(".")).is_ok_and(|real| real.ends_with(name)),
    }
}

fn base_beside(tree: &dyn FileTree, folder: &Path) -> Option<PathBuf> {
    let base = match folder.file_name() {
        Some(_) => folder.with_file_name(Platform::SETTINGS_FILE),
        None => folder.join("..").join(Platform::SETTINGS_FILE),
    };
    if is_named(folder, Platform::DROP_IN_FOLDER) && tree.exists(&base) { Some(base) } else { None }
}

pub fn user_file() -> Option<PathBuf> {
    Some(home()?.join(CLIENT_FOLDER).join(PROJECT_FILES[0]))
}

fn home() -> Option<PathBuf> {
    env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(PathBuf::from)
}

/// The user's own home, or a folder where systems keep other people's.
fn is_home(folder: &Path) -> bool {
    home().is_some_and(|home| fs::canonicalize(home).is_ok_and(|home| home == folder))
        || folder.parent().is_some_and(|homes| ["/home", "/Users"].iter().any(|known| homes == Path::new(known)))
}

/// With its folder's `.`, `..` and links resolved. A linked file keeps its own name and place.
fn absolute(path: &Path) -> PathBuf {
    let resolve = |path: &Path| Some(fs::canonicalize(path.parent()?.join(".")).ok()?.join(path.file_name()?));
    let folder = path.parent().filter(|folder| folder.ends_with(CLIENT_FOLDER));
    let resolved = match folder {
        Some(folder) => resolve(folder).zip(path.file_name()).map(|(folder, name)| folder.join(name)),
        None => resolve(path),
    };
    resolved.unwrap_or_else(|| path.into())
}
