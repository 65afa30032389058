//! `pepc report`, `suggest` and `show`, and what `pepc.toml` requires.

mod census;
mod diff;
mod governance;
mod policy_tests;
mod suggest;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::{Run, Scratch};

fn call(tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": "/repo", "session_id": "s", "tool_name": tool, "tool_input": input})
}

fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

/// Puts each event to the built hook, which logs it under `state/`.
fn through_the_hook(scratch: &Scratch, events: &[Value]) {
    for event in events {
        let mut hook = scratch.command(&["hook", "--table", "out/default/linux/pep-table.json"]);
        Run::of(hook.env(support::STATE_VARIABLE, scratch.path("state")), event.to_string()).exits(0);
    }
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}
