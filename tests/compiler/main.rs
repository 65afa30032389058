//! The language, `build`, `init`, `fmt` and `import`.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod build;
mod conditions;
mod errors;
mod finals;
mod format;
mod generated;
mod import;
mod inheritance;
mod limits;
mod links;
mod lowering;
mod own_hook;
mod recovery;
mod released;
mod rollout;
mod soundness;
mod transcripts;

use serde_json::Value;
use support::Scratch;

fn settings(scratch: &Scratch, platform: &str) -> Value {
    scratch.read_json(&format!("out/default/{platform}/managed-settings.json"))
}

/// Every file under a folder, by relative path.
fn tree(folder: &std::path::Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &std::path::Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|entry| (name(entry.path()), std::fs::read(entry.path()).unwrap())).collect()
}

/// The lints that refuse to build the repo, in order of place.
fn errors(scratch: &Scratch) -> Vec<String> {
    let report = scratch.pepc(&["check", "--format", "json"]).json();
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}
