//! Calls with the answers that they must get, from `tests/fixtures/matching`. They are model-labelled.
//!
//! A `.cases` file is a policy, a line `---`, and one case a line: the answer, then a Bash command, or `@Tool`
//! and its input as JSON, or `@PowerShell` and a command. A line that starts with `|` continues the one before.

use std::fs;

use serde_json::{Value, json};

use crate::hook::{Hook, bash};
use crate::support::project_path;

pub fn fixture(name: &str) -> String {
    fs::read_to_string(project_path("tests/fixtures/matching").join(name)).unwrap()
}

fn check_jsonl(name: &str) {
    let lines = fixture(&format!("{name}.jsonl"));
    let cases = lines.lines().map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        (case["expect"].as_str().unwrap().to_owned(), case["command"].as_str().map_or(case.clone(), bash))
    });
    Hook::new(&fixture(&format!("{name}.kdl"))).expect(cases);
}

pub fn parse_cases(lines: &str) -> Vec<(String, Value)> {
    let lines = lines.replace("\n|", "\0");
    let cases = lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (expected, subject) = line.split_once(' ').unwrap();
        let subject = subject.trim_start().replace('\0', "\n");
        let call = match subject.strip_prefix('@').and_then(|call| call.split_once(' ')) {
            Some((tool, input)) => {
                let input = serde_json::from_str(input).unwrap_or_else(|_| json!({ "command": input }));
                json!({ "tool_name": tool, "tool_input": input })
            }
            None => bash(&subject),
        };
        (expected.to_owned(), call)
    });
    cases.collect()
}

fn check(name: &str, adjust: impl FnOnce(&mut Hook)) {
    let text = fixture(&format!("{name}.cases"));
    let (policy, lines) = text.split_once("\n---\n").unwrap();
    let mut hook = Hook::new(policy);
    adjust(&mut hook);
    hook.expect(parse_cases(lines));
}

#[test]
fn shell_lines() {
    check_jsonl("shell-lines");
}

#[test]
fn reported_calls() {
    check_jsonl("reported-calls");
}

#[test]
fn commands_are_found_however_they_are_run() {
    check("commands", |_| {});
}

#[test]
fn pip3_is_pip() {
    Hook::new("pep default=client\ndeny { run \"pip install *\" }")
        .expect(parse_cases("deny pip3 -q install x\npass pip3 list"));
}

#[test]
fn conditions_and_exceptions() {
    check("conditions", |_| {});
}

#[test]
fn paths_and_hosts() {
    check("paths", |_| {});
}

#[test]
fn grants_under_a_default_of_deny() {
    check("grants", |_| {});
}

#[test]
fn windows_paths_and_powershell() {
    check("windows", |hook| hook.project = r"C:\work".into());
}

#[test]
fn programs_take_what_their_manuals_say() {
    check("manuals", |_| {});
}

#[test]
fn worktrees_resources_and_subagents() {
    check("reach", |_| {});
}

#[test]
fn a_redirection_gets_the_default_that_write_gets() {
    let answers = |policy: &str| {
        let hook = Hook::new(policy);
        ["echo changed > a.txt", "echo changed > \"$f\"", "echo changed > \"out/$f\""].map(|line| hook.run(line))
    };
    assert_eq!(answers("pep default=deny\nallow { read \"./**\"; }"), ["deny", "deny", "deny"]);
    assert_eq!(answers("pep default=deny\nallow { edit \"./out/**\"; }"), ["deny", "deny", "ask"]);
    assert_eq!(answers("pep default=deny\nallow { edit \"./**\"; }"), ["pass", "ask", "ask"]);
    assert_eq!(answers("pep default=deny\npass { tool \"Write\"; }"), ["pass", "pass", "pass"]);
    assert_eq!(answers("pep default=ask"), ["ask", "ask", "ask"]);
    assert_eq!(answers("pep default=client"), ["pass", "pass", "pass"]);
}

#[test]
fn removal() {
    check("removal", |_| {});
}

#[test]
fn hosts_in_commands() {
    check("hosts", |_| {});
}

#[test]
fn macos_paths_and_zsh() {
    check("macos", |hook| hook.platform = "macos");
}

#[test]
fn the_hook_holds_the_case_that_the_client_ignores_in_powershell() {
    for rest in ["", "pass { run \"git *\"; }"] {
        let hook = Hook::new(&format!("pep default=client\nallow {{ run \"git branch -d *\"; }}\n{rest}"));
        let cases = [("pass", "GIT branch -d x"), ("ask", "git branch -D x"), ("pass", "git branch -m x")];
        hook.expect(cases.map(|(expected, line)| {
            (expected.into(), json!({ "tool_name": "PowerShell", "tool_input": { "command": line } }))
        }));
        assert_eq!(hook.run("git branch -D x"), "pass");
    }
}
