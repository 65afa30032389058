//! The model of the client's own rules: its predictions, `pepc explain` and the lints on spelling.

mod explain;
#[cfg(target_os = "linux")]
mod parser;
mod powershell;
mod predictions;
mod spellings;
#[path = "../support/mod.rs"]
mod support;

use serde::de::DeserializeOwned;

fn fixture<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text = std::fs::read_to_string(support::project_path(&format!("tests/fixtures/native/{name}"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
