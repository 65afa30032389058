//! `pepc check` and `pepc lints`.

mod cases;
mod catalog;
mod discovery;
mod fix;
mod formats;
mod lints;
mod project;
mod secrecy;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Scratch;

/// The findings of `pepc check` with these arguments.
fn findings(scratch: &Scratch, arguments: &[&str]) -> Vec<Value> {
    let run = scratch.pepc(&[&["check", "--format", "json"], arguments].concat());
    run.json()["diagnostics"].as_array().unwrap().clone()
}

/// The same, each as "file code".
fn places(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let place =
        |finding: &Value| format!("{} {}", finding["file"].as_str().unwrap(), finding["code"].as_str().unwrap());
    findings(scratch, arguments).iter().map(place).collect()
}
