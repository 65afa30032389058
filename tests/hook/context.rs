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

#[test]
fn a_link_in_a_rule_s_own_path_is_followed_and_its_exceptions_with_it() {
    // Enough rules that the home folder is listed, and not searched name by name.
    let others: String = (0..40).map(|n| format!("\"~/absent-{n}/x\" ")).collect();
    let repo = Scratch::built(&format!(
        r#"pep default=client
        deny "a-others" {{ read {others}; }}
        deny "cloud" {{ read "~/.{{aws,azure}}/**" "~/.config/tool/*.key" "./locked"; except {{ read "~/.aws/config"; }}; }}"#
    ));
    repo.write("dotfiles/aws/key", "").write("home/file", "").write("work/file", "");
    for (link, target) in
        [("home/.aws", "dotfiles/aws"), ("home/.config", "dotfiles/config"), ("work/locked", "dotfiles/lock")]
    {
        symlink(repo.path(target), repo.path(link)).unwrap();
    }
    for (path, expected) in [
        ("dotfiles/aws/key", "deny"),
        ("dotfiles/config/tool/a.key", "deny"),
        ("dotfiles/lock", "deny"),
        ("dotfiles/config/tool/a.toml", "neutral"),
        ("dotfiles/aws/config", "neutral"),
        ("home/.aws/config", "neutral"),
        ("dotfiles/vimrc", "neutral"),
    ] {
        assert_eq!(verdict(&repo, path, &[]), expected, "{path}");
    }
}

#[test]
fn a_listed_home_hides_no_link() {
    let starts = ["A-absent/x", "B-absent/x", "Keys", "My Keys/id", "a-file", "real/deep/link", "é/x"];
    let rules = starts.map(|start| format!("deny {{ read \"~/{start}\"; }}\n")).concat();
    let repo = Scratch::built(&format!("pep default=client\n{rules}"));
    repo.write("home/real/deep/file", "").write("far/file", "").write("work/file", "");
    for (link, target, denied) in [
        ("Keys", "far/1", "far/1"),
        ("My Keys", "far/2", "far/2/id"),
        ("a-file", "far/file", "far/file"),
        ("real/deep/link", "far/3", "far/3/new"),
        ("é", "far/4", "far/4/x"),
    ] {
        assert_eq!(verdict(&repo, denied, &[]), "neutral", "{link}");
        symlink(repo.path(target), repo.path("home").join(link)).unwrap();
        assert_eq!(verdict(&repo, denied, &[]), "deny", "{link}");
    }
    assert_eq!(verdict(&repo, "far/2/other", &[]), "neutral");
}

#[test]
fn the_project_is_also_each_of_its_git_worktrees() {
    let repo = Scratch::built(POLICY);
    repo.write("work/app/file", "");
    let git = |line: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' '));
        assert!(git.current_dir(repo.path("work")).env("HOME", repo.path("home")).output().unwrap().status.success());
    };
    ["init", "add .", "commit -m first", "worktree add ../one", "worktree add ../two"].into_iter().for_each(git);
    // Only one side says that these are worktrees.
    repo.write("work/.git/worktrees/stale/gitdir", repo.path("stale/.git").to_str().unwrap()).write("stale/file", "");
    repo.write("claims/.git", format!("gitdir: {}", repo.path("work/.git/worktrees/one").display()));
    for (project, path, expected) in [
        ("work", "one/locked", "deny"),
        ("one", "work/locked", "deny"),
        ("one", "two/locked", "deny"),
        ("work/app", "one/app/locked", "deny"),
        ("gone/.claude/worktrees/a", "gone/locked", "deny"),
        ("work/app", "one/locked", "neutral"),
        ("work", "one/app/locked", "neutral"),
        ("work", "stale/locked", "neutral"),
        ("claims", "work/locked", "neutral"),
    ] {
        assert_eq!(verdict(&repo, path, &[("CLAUDE_PROJECT_DIR", project)]), expected, "{path} from {project}");
    }
}
