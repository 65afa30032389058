//! The manual's transcripts, run in order in one scratch folder for each page.
//!
//! A fenced block whose info string has a second word (```` ```kdl policies/a.kdl ````) is written to
//! that file. In a `console` block each `$` line is run, and the lines under it are its output.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{PEPC, Run, Scratch, assert_generated, project_path};

fn replay(page: &str) -> Scratch {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(project_path(page)).unwrap();
    let blocks = text.split("```").enumerate().map(|(index, block)| {
        let Some((info, body)) = block.split_once('\n').filter(|_| index % 2 == 1) else { return block.to_owned() };
        if let Some((_, file)) = info.split_once(' ') {
            scratch.write(file, body);
        }
        if info != "console" {
            return block.to_owned();
        }
        let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
        commands
            .fold("console\n".to_owned(), |shown, command| format!("{shown}$ {command}\n{}", output(&scratch, command)))
    });
    assert_generated(page, &blocks.collect::<Vec<_>>().join("```"));
    scratch
}

fn output(scratch: &Scratch, line: &str) -> String {
    let path = format!("{}:{}", Path::new(PEPC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(scratch.path("")).env_clear();
    shell.env("PATH", path).env("HOME", scratch.path("home")).env("EMAIL", "dev@example.com");
    shell.env("GIT_AUTHOR_NAME", "Dev").env("GIT_COMMITTER_NAME", "Dev");
    Run::of(&mut shell, "").stdout.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

#[test]
fn the_readme() {
    replay("README.md");
}

#[test]
fn getting_started() {
    replay("docs/getting-started.md");
}

#[test]
fn tightening() {
    replay("docs/tightening.md");
}

/// The guide's profile while it has a shadow, and at the end.
#[test]
#[ignore = "needs bubblewrap, and a client's path in PEPC_TEST_CLIENT"]
fn no_step_of_tightening_lifts_a_deny_on_the_real_client() {
    let scratch = replay("docs/tightening.md");
    let client = std::env::var("PEPC_TEST_CLIENT").unwrap();
    scratch.pepc(&["test", "--client", &client]).exits(0);
    let page = std::fs::read_to_string(project_path("docs/tightening.md")).unwrap();
    let shadowing = page.split("```kdl policies/default.kdl").nth(1).unwrap().split("```").next().unwrap();
    scratch.write("policies/default.kdl", shadowing).pepc(&["test", "--client", &client]).exits(0);
}
