//! The enforcement point through the binary: `pepc hook` and `pepc serve`.

#[path = "../support/mod.rs"]
mod support;

mod audit;
#[cfg(unix)]
mod context;
mod events;
mod faults;
#[cfg(unix)]
mod http;
mod manual;
mod output;
mod refusals;
mod rollout;
#[cfg(unix)]
mod serve;

use std::process::Command;

use serde_json::{Value, json};
use support::{Run, Scratch};

const TABLE: &str = "out/default/linux/pep-table.json";
const LOG: &str = "home/.local/state/pepc/audit.jsonl";
const KEY: &str = "AKIAIOSFODNN7EXAMPLE";

const POLICY: &str = r#"
pep default=deny
allow { run "git *" "cat *"; read "./**"; }
ask "pushes" reason="A person confirms." { run "git push *"; }
deny "resets" reason="Work would be lost." { run "git reset *"; }
on "PostToolUse" { redact "aws-keys" regex="AKIA[0-9A-Z]{16}"; }
"#;

fn hook_command(repo: &Scratch, registered: Option<&str>) -> Command {
    let mut command = repo.command(&["hook", "--table", TABLE]);
    command.args(registered.into_iter().flat_map(|event| ["--event", event]));
    command
}

fn hook(repo: &Scratch, event: &Value) -> Run {
    Run::of(&mut hook_command(repo, None), event.to_string())
}

#[track_caller]
fn answer(repo: &Scratch, event: &Value) -> Value {
    hook(repo, event).exits(0).json()
}

/// An event as the client sent it, with some fields replaced.
fn event(name: &str, fields: Value) -> Value {
    let captured = std::fs::read(support::project_path(&format!("tests/fixtures/events/{name}.json")));
    let mut event = captured.map_or(json!({ "hook_event_name": name }), |json| serde_json::from_slice(&json).unwrap());
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

fn bash(command: &str) -> Value {
    event("PreToolUse", json!({ "tool_input": { "command": command } }))
}

/// `deny`, `ask`, or `neutral` for exactly `{}`.
#[track_caller]
fn permission(answer: &Value) -> &str {
    let decision = answer["hookSpecificOutput"]["permissionDecision"].as_str();
    decision.or((answer == &json!({})).then_some("neutral")).unwrap_or_else(|| panic!("{answer}"))
}

fn records(repo: &Scratch, log: &str) -> Vec<Value> {
    repo.read(log).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn edit_table(repo: &Scratch, edit: impl FnOnce(&mut Value)) {
    let mut table = repo.read_json(TABLE);
    edit(&mut table);
    repo.write(TABLE, table.to_string());
}
