//! What the hook learns from the machine: links, homes and the project root.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Run, Scratch};
use crate::{event, hook_command, permission};

const POLICY: &str = r#"
pep default=client
deny "vault" { read "~/vault"; }
deny "lock" { edit "./locked"; }
"#;

fn verdict(repo: &Scratch, path: &str, environment: &[(&str, &str)]) -> String {
    let input = json!({ "file_path": repo.path(path), "content": "" });
    let write = event("PreToolUse", json!({ "cwd": repo.path("work"), "tool_name": "Write", "tool_input": input }));
    let mut command = hook_command(repo, None);
    command.envs(environment.iter().map(|(name, folder)| (name, repo.path(folder))));
    permission(&Run::of(&mut command, write.to_string()).exits(0).json()).to_owned()
}

#[test]
fn links_are_followed_even_to_files_that_do_not_exist() {
    let repo = Scratch::built(POLICY);
    repo.write("home/vault/key", "").write("home/open/file", "").write("work/file", "");
    for (link, target) in
        [("folder", "../home/vault"), ("dangling", "folder/new"), ("open", "../home/open"), ("circle", "circle")]
    {
        symlink(target, repo.path("work").join(link)).unwrap();
    }
    for (path, expected) in [
        ("work/folder/key", "deny"),
        ("work/folder/not/yet", "deny"),
        ("work/dangling", "deny"),
        ("work/open/../vault/key", "deny"),
        ("work/missing/../folder/key", "deny"),
        ("work/open/file", "neutral"),
        ("work/circle/file", "neutral"),
    ] {
        assert_eq!(verdict(&repo, path, &[]), expected, "{path}");
    }
}

#[test]
fn a_home_that_is_a_link_is_covered_at_both_ends() {
    let repo = Scratch::built(POLICY);
    repo.write("disk/vault/key", "");
    symlink("disk", repo.path("linked")).unwrap();
    assert_eq!(verdict(&repo, "disk/vault/key", &[("HOME", "linked")]), "deny");
    assert_eq!(verdict(&repo, "disk/vault/key", &[]), "neutral");
}

#[test]
fn the_account_s_home_is_covered_whatever_home_says() {
    let account = std::process::Command::new("bash").args(["-c", "printf %s ~"]).env_remove("HOME").output().unwrap();
    let account = String::from_utf8(account.stdout).unwrap();
    assert_eq!(verdict(&Scratch::built(POLICY), &format!("{account}/vault/key"), &[]), "deny");
}

#[test]
fn the_project_root_is_the_client_s_variable_or_else_the_event_s_folder() {
    let repo = Scratch::built(POLICY);
    assert_eq!(verdict(&repo, "work/locked", &[]), "deny");
    assert_eq!(verdict(&repo, "work/locked", &[("CLAUDE_PROJECT_DIR", "other")]), "neutral");
    assert_eq!(verdict(&repo, "other/locked", &[("CLAUDE_PROJECT_DIR", "other")]), "deny");
}
