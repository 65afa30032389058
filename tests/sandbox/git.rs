//! The hook keeps git from committing the deletion of what the sandbox hides. The repositories are real git's.
#![cfg(unix)]

use std::process::Command;

use serde_json::json;

use crate::support::{Run, Scratch};

const POLICY: &str = r#"
pep default=client
sandbox
deny "vault" { read "./config/secrets/**" "~/.vault/**" }
deny "fixtures" { read "./data/**"; except { read "./data/public/**" } }
deny "dotenv" { read ".env" }
"#;

fn git(scratch: &Scratch, folder: &str, line: &str) {
    let mut command = Command::new("git");
    command.args(line.split(' ')).current_dir(scratch.path(folder)).env("HOME", scratch.path("home"));
    assert!(command.output().unwrap().status.success(), "git {line}");
}

/// A checkout in `folder` that has these files, and tracks them.
fn track(scratch: &Scratch, folder: &str, init: &str, files: &[&str]) {
    for file in files.iter().chain(&["README.md", "src/main.rs", "z/last.rs"]) {
        scratch.write(&format!("{folder}/{file}"), "text");
    }
    git(scratch, folder, init);
    git(scratch, folder, "add .");
}

fn is_refused(scratch: &Scratch, folder: &str, line: &str) -> bool {
    let table = scratch.path("out/default/linux/pep-table.json");
    let event = json!({
        "hook_event_name": "PreToolUse",
        "cwd": scratch.path(folder),
        "tool_name": "Bash",
        "tool_input": { "command": line },
    });
    let answer = Run::of(&mut scratch.command(&["hook", "--table", table.to_str().unwrap()]), event.to_string()).stdout;
    assert!(answer.trim() == "{}" || answer.contains("would record it as deleted"), "{line}: {answer}");
    answer.contains(r#""deny""#)
}

#[test]
fn commands_that_stage_every_change_are_refused() {
    let scratch = Scratch::built(POLICY);
    track(&scratch, "repo", "init", &["config/secrets/prod/key"]);
    for line in [
        "git commit -a",
        "git commit -am wip",
        "git commit -m wip .",
        "cd src && git commit --all -m wip",
        "git add -u",
        "git add -A && git commit -m wip",
        "git add .",
        "git add config",
        "git add config/",
        "git stash",
        "git stash -u",
        "git stash push -m wip",
    ] {
        assert!(is_refused(&scratch, "repo", line), "{line}");
    }
    for line in ["git add src/main.rs && git commit -m wip", "git commit --amend", "git stash list", "git status"] {
        assert!(!is_refused(&scratch, "repo", line), "{line}");
    }
}

#[test]
fn only_a_tracked_file_in_a_hidden_folder_counts() {
    let scratch = Scratch::built(POLICY);
    let cases = [
        ("api/.env/prod", true),
        ("data/private/a.csv", true),
        ("data/public/a.csv", false),
        ("config/app.toml", false),
        ("docs/config/secrets/a.md", false),
    ];
    for (number, (file, is_hidden)) in cases.into_iter().enumerate() {
        let repo = format!("repo{number}");
        track(&scratch, &repo, "init", &[file]);
        scratch.write(&format!("{repo}/config/secrets/prod/untracked"), "text");
        assert_eq!(is_refused(&scratch, &repo, "git commit -a"), is_hidden, "{file}");
    }
    scratch.write("plain/a", "");
    assert!(!is_refused(&scratch, "plain", "git commit -a"));
    track(&scratch, "home", "init", &[".vault/prod/key"]);
    assert!(is_refused(&scratch, "home", "git commit -a"));
}

#[test]
fn every_form_of_the_index_is_read() {
    let scratch = Scratch::built(POLICY);
    let long_name = format!("a/{}", "n".repeat(200));
    let forms = [
        ("init", "update-index --index-version 2"),
        ("init", "update-index --skip-worktree README.md"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --split-index"),
        ("init --object-format=sha256", "update-index --index-version 4"),
    ];
    for (number, (init, change)) in forms.into_iter().enumerate() {
        for (file, is_hidden) in [("config/secrets/prod/key", true), ("config/settings/prod/key", false)] {
            let repo = format!("repo{number}{is_hidden}");
            track(&scratch, &repo, init, &[&long_name, "config/seal", file]);
            git(&scratch, &repo, change);
            assert_eq!(is_refused(&scratch, &repo, "git commit -a"), is_hidden, "{init}, {change}");
        }
    }
    git(&scratch, "repo0true", "update-index --skip-worktree config/secrets/prod/key");
    assert!(!is_refused(&scratch, "repo0true", "git commit -a"));
}

#[test]
fn without_a_local_hook_build_names_the_gap() {
    for (pep, is_open) in [("", false), ("pep #false", true)] {
        let built = Scratch::with_policy(&format!("{pep}\nsandbox\ndeny {{ read \"./secrets/**\" }}")).pepc(&["build"]);
        assert_eq!(built.exits(0).to_string().contains("with no local hook"), is_open);
    }
}
