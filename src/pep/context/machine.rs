//! The facts of this machine, for conditions. Each is read from files or the environment when it is asked for.

use std::path::Path;
use std::{env, fs};

use super::files::read;
use super::links::is_remote;
use super::repository::Checkout;
use crate::client::Query;
use crate::pep::account;

/// The most names that are taken from a folder.
const MAX_ENTRIES: usize = 10_000;

/// As [`crate::client::CallContext::facts`].
pub fn answer(query: Query<'_>, home: fn() -> Option<String>) -> Option<Vec<String>> {
    let in_checkout = |folder, read: &dyn Fn(Checkout<'_>) -> Option<Vec<String>>| {
        Checkout::holding(Path::new(folder)).map_or(Some(Vec::new()), read)
    };
    let if_so = |is_so: bool, name: &str| Some(if is_so { vec![name.to_owned()] } else { Vec::new() });
    match query {
        Query::Checkout { folder }
        | Query::Branch { folder }
        | Query::BranchNamed { folder, .. }
        | Query::Remotes { folder }
        | Query::Tracked { folder }
        | Query::Entries { folder }
        | Query::Exists { path: folder }
            if is_remote(folder) =>
        {
            None
        }
        Query::KubeContext { files } if files.iter().any(|file| is_remote(file)) => None,
        Query::Checkout { folder } => {
            in_checkout(folder, &|checkout| Some(vec![checkout.root.to_string_lossy().into_owned()]))
        }
        Query::Branch { folder } => in_checkout(folder, &|checkout| checkout.branch()),
        Query::BranchNamed { folder, name } => in_checkout(folder, &|checkout| if_so(checkout.has_branch(name), name)),
        Query::Remotes { folder } => in_checkout(folder, &|checkout| checkout.remotes(home().as_deref())),
        Query::Tracked { folder } => in_checkout(folder, &|checkout| checkout.tracked()),
        Query::Exists { path } => match fs::exists(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => if_so(false, path),
            found => if_so(found.ok()?, path),
        },
        Query::Entries { folder } => {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
            let names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            Some(names).filter(|names| names.len() < MAX_ENTRIES)
        }
        Query::Variable { name } => {
            Some(env::var_os(name).iter().map(|value| value.to_string_lossy().into_owned()).collect())
        }
        Query::KubeContext { files } => kube_context(files),
        Query::User => Some(vec![account::name()?]),
        // Only an event has these.
        Query::Agent | Query::Mode => Some(Vec::new()),
    }
}

/// The first file that sets one decides.
fn kube_context(files: &[String]) -> Option<Vec<String>> {
    for file in files.iter().filter(|file| *file != "/dev/null").map(Path::new).filter(|file| file.exists()) {
        let text = read(file)?;
        let text = text.trim_start_matches('\u{feff}');
        let context = match serde_json::from_str::<serde_json::Value>(text) {
            Ok(json) => json.get("current-context").and_then(|name| name.as_str()).map(str::to_owned),
            Err(_) => text.lines().find_map(current_context),
        };
        match context {
            Some(context) if context.is_empty() => {}
            Some(context) => return Some(vec![context]),
            // YAML has more ways to say it than are read here.
            None if text.contains("current-context") => return None,
            None => {}
        }
    }
    Some(Vec::new())
}

fn current_context(line: &str) -> Option<String> {
    let value = line.strip_prefix("current-context:")?;
    let value = value.split_once(" #").map_or(value, |(value, _)| value).trim();
    match value {
        "null" | "~" => Some(String::new()),
        // The value may be on the next line, or elsewhere.
        _ if value.is_empty() || value.starts_with(['|', '>', '*', '&']) => None,
        _ => Some(value.trim_matches(['"', '\'']).to_owned()),
    }
}
