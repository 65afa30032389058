//! The manual's transcripts, run in order in one scratch folder for each page.
//!
//! A fenced block whose info string has a second word (```` ```kdl policies/a.kdl ````) is written to
//! that file. In a `console` block each `$` line is run, and the lines under it are its output.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{PEPC, Run, Scratch, assert_generated, project_path};

/// Runs a page's transcripts, and gives the page with `shown` of each run under its command.
pub fn rerun(scratch: &Scratch, page: &str, shown: impl Fn(Run) -> String) -> String {
    let mut blocks: Vec<String> = page.split("```").map(String::from).collect();
    for block in blocks.iter_mut().skip(1).step_by(2) {
        let Some((info, body)) = block.split_once('\n') else { continue };
        if let Some((_, file)) = info.split_once(' ') {
            scratch.write(file, body);
        } else if info == "console" {
            let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
            let runs: String = commands.map(|line| format!("$ {line}\n{}", shown(run(scratch, line)))).collect();
            *block = format!("console\n{runs}");
        }
    }
    blocks.join("```")
}

fn run(scratch: &Scratch, line: &str) -> Run {
    let path = format!("{}:{}", Path::new(PEPC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(scratch.path("")).env_clear();
    shell.env("PATH", path).env("HOME", scratch.path("home")).env("EMAIL", "dev@example.com");
    shell.env("GIT_AUTHOR_NAME", "Dev").env("GIT_COMMITTER_NAME", "Dev");
    Run::of(&mut shell, "")
}

fn replay(page: &str) -> Scratch {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(project_path(page)).unwrap();
    let output = |run: Run| run.stdout.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    assert_generated(page, &rerun(&scratch, &text, output));
    scratch
}

#[test]
fn the_readme() {
    replay("README.md");
}

#[test]
fn every_page_with_a_transcript() {
    let mut replayed = 0;
    for entry in std::fs::read_dir(project_path("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        if std::fs::read_to_string(project_path(&page)).unwrap().contains("```console") {
            replay(&page);
            replayed += 1;
        }
    }
    assert!(replayed > 0);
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
