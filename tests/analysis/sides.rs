//! What the sides of `pepc diff` can be.

use std::process::Command;

use serde_json::{Value, json};

use crate::diff::directions;
use crate::support::{LOCKS, Run, Scratch};

const STRICT: &str = r#"allow { run "git *" }; deny "push" { run "git push *" }"#;
const LOOSE: &str = r#"allow { run "git *" }"#;

fn git(scratch: &Scratch, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.current_dir(scratch.path("")).env("HOME", scratch.path("home")).env("GIT_CONFIG_NOSYSTEM", "1");
    Run::of(command.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(arguments), "").exits(0);
}

fn commit(scratch: &Scratch) {
    git(scratch, &["init", "-q"]);
    git(scratch, &["add", "-A"]);
    git(scratch, &["commit", "-qm", "Policy", "--allow-empty"]);
}

fn diff(scratch: &Scratch, sides: &[&str]) -> Value {
    scratch.pepc(&[&["diff", "--format", "json"], sides].concat()).exits(0).json()
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_ref_is_read_with_its_own_parts() {
    let scratch = Scratch::with_policy(r#"use "./parts/git.kdl""#);
    commit(scratch.write("policies/parts/git.kdl", STRICT));
    assert_eq!(diff(&scratch, &[])["changes"], json!([]));
    scratch.write("policies/parts/git.kdl", LOOSE);
    for sides in [&[][..], &["HEAD"], &["HEAD", "."], &["HEAD", "policies/default.kdl"], &["HEAD:policies/default.kdl"]]
    {
        assert_eq!(directions(&diff(&scratch, sides)), ["widen"], "{sides:?}");
    }
    let mut from_below = scratch.command(&["diff", "--fail-on", "widen"]);
    Run::of(from_below.current_dir(scratch.path("policies/parts")), "").exits(1);
    commit(&scratch);
    assert_eq!(directions(&diff(&scratch, &["HEAD", "HEAD~1"])), ["narrow"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_repo_may_lie_in_a_folder_that_the_ref_does_not_have_yet() {
    let scratch = Scratch::new();
    commit(&scratch);
    scratch.write("fleet/policies/dev.kdl", STRICT);
    let report = diff(&scratch, &["HEAD", "fleet"]);
    assert!(report["changes"].as_array().unwrap().iter().any(|it| it["topic"] == "profile" && it["subject"] == "dev"));
    commit(&scratch);
    assert_eq!(diff(&scratch, &["HEAD", "fleet"])["changes"], json!([]));
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_change_is_said_once_for_the_profiles_that_share_it() {
    let scratch = Scratch::new();
    for profile in ["a", "b", "c"] {
        scratch.write(&format!("policies/{profile}.kdl"), STRICT);
    }
    commit(&scratch);
    scratch.write("policies/a.kdl", LOOSE).write("policies/b.kdl", LOOSE);
    let report = diff(&scratch, &[]);
    assert_eq!(report["changes"].as_array().unwrap().len(), 1, "{report}");
    assert_eq!(
        report["changes"][0]["applies_to"][1],
        json!({ "profile": "b", "platforms": ["linux", "macos", "windows"] })
    );
    commit(&scratch);
    std::fs::remove_file(scratch.path("policies/c.kdl")).unwrap();
    assert_eq!(diff(&scratch, &[])["changes"][0]["subject"], "c");
}

#[test]
fn built_folders_compare_at_every_depth() {
    let scratch = Scratch::built(STRICT);
    let sides = ["out", "out/default", "out/default/windows", "out/default/linux/managed-settings.json"];
    for side in sides {
        assert_eq!(diff(&scratch, &[side])["changes"], json!([]), "{side}");
    }
    scratch.write("policies/default.kdl", format!("{LOOSE}\n{LOCKS}"));
    for side in sides {
        assert_eq!(directions(&diff(&scratch, &[side])), ["widen"], "{side}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_settings_file_needs_no_repo_to_be_compared_with_its_last_commit() {
    let scratch = Scratch::new();
    commit(scratch.write(".claude/settings.json", r#"{ "permissions": { "ask": ["WebSearch"] } }"#));
    scratch.write(".claude/settings.json", "{}");
    assert_eq!(directions(&diff(&scratch, &["HEAD", ".claude/settings.json"])), ["widen"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_side_that_cannot_be_read_is_never_no_change() {
    let scratch = Scratch::with_policy(STRICT);
    assert!(scratch.pepc(&["diff"]).exits(2).stderr.contains("not a git repository"));
    commit(&scratch);
    assert!(scratch.pepc(&["diff", "no-such-branch"]).exits(2).stderr.contains("no-such-branch is not a file"));
    scratch.pepc(&["diff", "HEAD:nothing.json"]).exits(2);
    scratch.write("empty/readme", "").pepc(&["diff", "empty"]).exits(2);
    scratch.write("broken.json", "{").pepc(&["diff", "broken.json"]).exits(1);
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_path_names_the_same_policy_to_every_command() {
    let scratch = Scratch::built(STRICT);
    commit(&scratch);
    scratch.write("alone/pep-table.json", scratch.read("out/default/linux/pep-table.json"));
    let built = ["out/default/linux/pep-table.json", "HEAD:out/default/linux/pep-table.json", "HEAD:out/default/linux"];
    for path in built.into_iter().chain(["HEAD:policies/default.kdl"]) {
        assert_eq!(diff(&scratch, &[path, "policies/default.kdl"])["changes"], json!([]), "{path}");
        let told = scratch.pepc(&["explain", path, "--run", "git -C . push", "--format", "json"]).exits(0).json();
        assert_eq!(told["rule"], "push", "{path}");
    }
    scratch.pepc(&["test", "HEAD:policies"]).exits(0);
    for table in [built[0], "alone/pep-table.json"] {
        scratch.pepc(&["check", "--strict", table]).exits(0);
    }
    scratch.write("policies/default.kdl", format!("{LOOSE}\n{LOCKS}")).pepc(&["build"]).exits(0);
    scratch.write("later/pep-table.json", scratch.read(built[0]));
    let report = diff(&scratch, &["alone/pep-table.json", "later/pep-table.json"]);
    assert_eq!((directions(&report), &report["changes"][0]["from"]), (vec!["widen"], &json!("deny")));
}

#[test]
#[cfg_attr(windows, ignore = "needs git")]
fn a_ref_is_read_through_its_submodules() {
    for (place, file) in [("policies/parts", "git.kdl"), ("policies", "default.kdl")] {
        let (upstream, scratch) = (Scratch::new(), Scratch::new());
        commit(upstream.write(file, STRICT));
        if place == "policies/parts" {
            scratch.write("policies/default.kdl", r#"use "./parts/git.kdl""#);
        }
        commit(&scratch);
        git(
            &scratch,
            &["-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream.path("").to_str().unwrap(), place],
        );
        commit(&scratch);
        assert_eq!(diff(&scratch, &[])["changes"], json!([]));

        scratch.write(&format!("{place}/{file}"), LOOSE);
        git(&scratch, &["-C", place, "commit", "-qam", "Loosen"]);
        for sides in [&[][..], &["HEAD", "policies/default.kdl"], &["HEAD:policies/default.kdl"]] {
            assert_eq!(directions(&diff(&scratch, sides)), ["widen"], "{place}: {sides:?}");
        }
        std::fs::remove_file(scratch.path(place).join(".git")).unwrap();
        assert!(Run::of(&mut scratch.command(&["diff"]), "").stderr.contains("git submodule update"), "{place}");
    }
}

#[cfg(unix)]
#[test]
fn a_ref_is_read_through_linked_folders() {
    use std::os::unix::fs::symlink;
    let (scratch, outside) = (Scratch::new(), Scratch::new());
    scratch.write("fleet/profiles/default.kdl", r#"use "./parts/git.kdl""#).write("shared/git.kdl", STRICT);
    symlink("fleet/profiles", scratch.path("policies")).unwrap();
    symlink(scratch.path("shared"), scratch.path("fleet/profiles/parts")).unwrap();
    commit(&scratch);
    symlink(scratch.path("fleet/profiles"), outside.path("link")).unwrap();
    symlink("fleet/profiles", scratch.path("untracked")).unwrap();
    scratch.write("shared/git.kdl", LOOSE);
    let from_outside = outside.path("link/default.kdl");
    for sides in [&[][..], &["HEAD", from_outside.to_str().unwrap()], &["HEAD", "untracked/default.kdl"]] {
        assert_eq!(directions(&diff(&scratch, sides)), ["widen"], "{sides:?}");
    }

    std::fs::remove_file(scratch.path("fleet/profiles/parts")).unwrap();
    symlink(outside.write("parts/git.kdl", STRICT).path("parts"), scratch.path("fleet/profiles/parts")).unwrap();
    commit(&scratch);
    assert_eq!(directions(&diff(&scratch, &[])), ["unknown"]);
}
