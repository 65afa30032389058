use std::fs;

use crate::support::{LOCKS, Scratch};
use crate::tree;

const POLICY: &str = r#"
allow "git" { run "git *" }
pass "make" { run "make *" }
ask "deploys" reason="Déployer needs a yes." { run "kubectl apply *" }
deny "force-push" { run "git push *" { with "--force" } }
deny "aws-writes" { run "aws *"; except { run "aws s3 ls *" } }
deny "keys" { read "*.key"; except { read "test.key" } }
deny "trial" mode=monitor { run "scp *" }
on "SessionStart" {
    context """
        Two
        lines.
        """
}
"#;

#[test]
fn the_summary_says_who_enforces_each_rule_and_what_is_open() {
    insta::assert_snapshot!(Scratch::with_policy(POLICY).pepc(&["build", "--verbose"]));
}

#[test]
fn a_build_says_which_profiles_changed_and_names_each_opening_once() {
    let scratch = Scratch::new();
    scratch.write("policies/parts/base.kdl", format!("{POLICY}{LOCKS}"));
    for profile in ["data", "old", "web"] {
        scratch.write(&format!("policies/{profile}.kdl"), r#"use "./parts/base.kdl""#);
    }
    scratch.pepc(&["build"]).exits(0);
    fs::remove_file(scratch.path("policies/old.kdl")).unwrap();
    scratch.write("policies/web.kdl", r#"use "./parts/base.kdl"; waive "deploys" reason="x""#);
    scratch
        .write("policies/sre.kdl", r#"use "./parts/base.kdl"; on "PostToolUse" { redact "key" regex="sk-[a-z]{9}" }"#);
    insta::assert_snapshot!(scratch.pepc(&["build"]));
}

#[test]
fn a_profile_can_be_named_without_its_path() {
    let scratch = Scratch::with_policy(r#"deny "uploads" { run "scp *" }"#);
    let explained = scratch.pepc(&["explain", "--run", "scp a b:"]).exits(0);
    assert!(explained.stdout.starts_with("deny") && explained.stderr.contains("default.kdl"), "{explained}");

    scratch.write("policies/sre.kdl", LOCKS);
    assert!(scratch.pepc(&["explain", "--run", "scp a b:"]).exits(2).stderr.contains("sre.kdl"));
    for command in [&["build"][..], &["test"], &["show"], &["explain", "--run", "scp a b:"]] {
        let run = |profile| scratch.pepc(&[command, &[profile]].concat());
        run("sre").exits(0);
        assert_eq!(run("sre").stdout, run("policies/sre.kdl").stdout, "{command:?}");
        assert!(run("sree").exits(2).stderr.contains("The profiles are default, sre."), "{command:?}");
    }
}

#[test]
fn a_new_repo_builds_with_no_finding() {
    let scratch = Scratch::new();
    insta::assert_snapshot!(scratch.pepc(&["init", "my repo"]));
    for args in [&["build"][..], &["check", "--strict"], &["test"], &["fmt", "--check"], &["build", "--check"]] {
        let run =
            crate::support::Run::of(scratch.command(args).current_dir(scratch.path("my repo/policies")), "").exits(0);
        assert_eq!(run.stderr, "", "{args:?}");
    }
    let before = tree(&scratch.path("my repo"));
    scratch.pepc(&["init", "my repo"]).exits(2);
    assert_eq!(tree(&scratch.path("my repo")), before);
}

#[test]
fn the_bytes_depend_on_nothing_but_the_meaning() {
    let text = format!("{POLICY}{LOCKS}");
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
    let expected = tree(&Scratch::built(POLICY).path("out"));
    let spellings = [
        text.clone().into_bytes(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        format!("\n\n// A comment.\n/* Another. */\n{}", text.replace("    ", "\t")).into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for (index, spelling) in spellings.iter().enumerate() {
        let scratch = Scratch::new();
        scratch.write("policies/default.kdl", spelling);
        crate::support::Run::of(scratch.command(&["build"]).env("TZ", "Asia/Tokyo").env("LC_ALL", "tr_TR.UTF-8"), "")
            .exits(0);
        assert!(tree(&scratch.path("out")) == expected, "spelling {index}");
    }
}

#[test]
fn a_failed_build_leaves_the_old_output_whole() {
    let scratch = Scratch::built(POLICY);
    let before = tree(&scratch.path("out"));
    scratch.write("policies/default.kdl", LOCKS);
    for broken in [r#"deny { run "a:*" }"#, r#"test "t" { allow { run "make" } }"#] {
        scratch.write("policies/other.kdl", format!("{broken}\n{LOCKS}")).pepc(&["build"]).exits(1);
        assert!(tree(&scratch.path("out")) == before, "{broken}");
    }
    // The last folder cannot be made, after the first profile has been staged.
    scratch.write("policies/other.kdl", LOCKS).write("out/other", "in the way");
    scratch.pepc(&["build"]).exits(2);
    fs::remove_file(scratch.path("out/other")).unwrap();
    assert!(tree(&scratch.path("out")) == before);
}

#[test]
fn a_build_removes_only_what_a_build_made() {
    let scratch = Scratch::with_policy("");
    scratch.write("policies/old.kdl", LOCKS).pepc(&["build"]).exits(0);
    scratch
        .write("out/old/linux/notes.txt", "mine")
        .write("out/hand/linux/managed-settings.json", "{}")
        .write("keep.txt", "mine");
    scratch
        .write("out/.pepc-manifest", scratch.read("out/.pepc-manifest") + "../keep.txt\nold/linux/../../../keep.txt\n");
    fs::remove_file(scratch.path("policies/old.kdl")).unwrap();

    scratch.pepc(&["build", "policies/default.kdl"]).exits(0);
    assert!(scratch.path("out/old/linux/pep-table.json").exists(), "one profile's build leaves the others");
    assert!(scratch.pepc(&["build", "--check"]).exits(1).stdout.contains("no longer built: old/linux/pep-table.json"));

    scratch.pepc(&["build"]).exits(0);
    let others: Vec<String> =
        tree(&scratch.path("out")).into_keys().filter(|name| !name.starts_with("default/")).collect();
    assert_eq!(others, [".pepc-manifest", "hand/linux/managed-settings.json", "old/linux/notes.txt"]);
    assert!(scratch.path("keep.txt").exists() && !scratch.path("out/old/macos").exists());
}

#[test]
fn check_finds_stale_output_and_writes_nothing() {
    let scratch = Scratch::built(POLICY);
    scratch.pepc(&["build", "--check"]).exits(0);
    scratch.write("out/default/linux/pep-table.json", "{}");
    insta::assert_snapshot!(scratch.pepc(&["build", "--check"]));
    assert_eq!(scratch.read("out/default/linux/pep-table.json"), "{}");
}

#[test]
fn the_config_moves_the_folders_and_picks_the_platforms() {
    let scratch = Scratch::new();
    scratch
        .write("pepc.toml", "policies = \"src\"\nout = \"dist\"\nplatforms = [\"linux\"]")
        .write("src/é team.kdl", LOCKS);
    scratch.pepc(&["build"]).exits(0);
    let names: Vec<String> = tree(&scratch.path("dist")).into_keys().collect();
    assert_eq!(names, [".pepc-manifest", "é team/linux/managed-settings.json", "é team/linux/pep-table.json"]);
}

#[test]
fn a_wrong_call_is_exit_2() {
    let scratch = Scratch::new();
    scratch.write("a.json", "{}");
    let runs = [&["build"][..], &["build", "gone.kdl"], &["build", "a.json"], &["build", "x/a.kdl", "y/A.kdl"]]
        .map(|args| scratch.pepc(args).exits(2).stderr);
    insta::assert_snapshot!(runs.concat());
}

#[test]
fn the_summary_names_what_a_mention_can_still_read() {
    let cases = [
        (r#"deny "r" { read "./plan" }"#, false),
        (r#"ask "r" { read "./plan" }"#, true),
        (r#"pep #false; ask "r" { read "./plan" }"#, true),
        (r#"platform "windows" { ask "r" { read "./plan" } }"#, true),
        (r#"ask "r" { read "./plan" }; waive "r" reason="x""#, false),
    ];
    for (policy, is_open) in cases {
        let scratch = Scratch::with_policy(policy);
        let details = scratch.pepc(&["build", "--verbose"]).exits(0).stdout;
        assert_eq!(details.contains("r: an @file mention"), is_open, "{policy}");
        assert_eq!(scratch.pepc(&["build"]).exits(0).stdout.contains("an @file mention"), is_open, "{policy}");
    }
}

#[test]
fn completions_offer_only_the_public_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Scratch::new().pepc(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("doctor") && script.contains("against") && !script.contains("trial"), "{shell}");
    }
}

#[test]
fn a_build_with_nothing_to_write_still_clears_what_a_killed_one_left() {
    let scratch = Scratch::built("");
    let whole = crate::tree(&scratch.path("out"));
    scratch.write("out/default/linux/.pepc-staged-abc", "half").pepc(&["build"]).exits(0);
    assert!(crate::tree(&scratch.path("out")) == whole);
}
