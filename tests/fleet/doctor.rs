use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{chown, symlink};

use serde_json::Value;

use crate::support::{PEPC, Scratch};
use crate::{BINARY, BUILT, POLICY, SETTINGS, TABLE, chmod, installed, listing, put, rebuild};

const DROP_IN: &str = "root/etc/claude-code/managed-settings.d/50-team.json";
const PROFILE: &str = "root/Library/Managed Preferences/com.anthropic.claudecode.plist";

fn examine(scratch: &Scratch, options: &[&str]) -> Value {
    let run = scratch.pepc(&[&["doctor", "--root", "root", "--format", "json"], options].concat());
    let report = run.json();
    let is_healthy = codes(&report).is_empty();
    assert_eq!((run.code, &report["healthy"]), (i32::from(!is_healthy), &is_healthy.into()), "{run}");
    report
}

/// In the order of their names, once each, between spaces.
fn codes(report: &Value) -> String {
    let codes = report["faults"].as_array().unwrap().iter().map(|fault| fault["code"].as_str().unwrap());
    codes.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

fn edit(scratch: &Scratch, path: &str, from: &str, to: &str) {
    assert!(scratch.read(path).contains(from), "{path} has no {from}");
    put(scratch, path, scratch.read(path).replace(from, to));
}

fn script(scratch: &Scratch, path: &str, body: &str) {
    put(scratch, path, format!("#!/bin/sh\n{body}\n"));
    chmod(scratch, path, 0o755);
}

fn client(scratch: &Scratch, version: &str) {
    script(scratch, "root/usr/local/bin/claude", &format!("echo '{version} (Claude Code)'"));
}

type Change = fn(&Scratch);

/// A change to a healthy machine, and the faults that it causes. Near misses cause none.
#[rustfmt::skip]
const CASES: &[(&str, Change, &str)] = &[
    ("no settings", |s| fs::remove_file(s.path(SETTINGS)).unwrap(), "no-policy"),
    ("only control keys", |s| put(s, SETTINGS, r#"{"managedSourcesBehavior": "merge"}"#), "no-policy"),
    ("empty settings", |s| put(s, SETTINGS, ""), "empty-file no-policy"),
    ("blank settings", |s| put(s, SETTINGS, "\u{feff}\r\n"), "empty-file no-policy"),
    ("a trailing comma", |s| put(s, SETTINGS, r#"{"model": "opus",}"#), "invalid-file no-policy"),
    ("a BOM and CRLF", |s| put(s, SETTINGS, format!("\u{feff}{}", s.read(SETTINGS).replace('\n', "\r\n"))), ""),
    ("private settings", |s| chmod(s, SETTINGS, 0o600), "unreadable-file"),
    ("a private folder", |s| chmod(s, "root/etc/claude-code", 0o750), "unreadable-file"),
    ("a private root", |s| chmod(s, "root", 0o700), ""),
    ("read-only settings", |s| chmod(s, SETTINGS, 0o444), ""),
    ("writable settings", |s| chmod(s, SETTINGS, 0o666), "user-writable"),
    ("a group-writable table", |s| chmod(s, TABLE, 0o664), "user-writable"),
    ("a writable folder on the way", |s| chmod(s, "root/opt", 0o777), "user-writable"),
    ("a sticky folder on the way", |s| chmod(s, "root/opt", 0o1777), ""),
    ("a sticky settings folder", |s| chmod(s, "root/etc/claude-code", 0o1777), "user-writable"),
    ("a writable drop-in folder", |s| {
        put(s, DROP_IN, "{}");
        chmod(s, "root/etc/claude-code/managed-settings.d", 0o1777);
    }, "user-writable"),
    ("settings linked out of the root", |s| {
        fs::remove_file(s.path(SETTINGS)).unwrap();
        symlink(s.path("out/default/linux/managed-settings.json"), s.path(SETTINGS)).unwrap();
    }, "no-policy unreadable-file"),
    ("settings linked within the root", |s| {
        fs::rename(s.path(SETTINGS), s.path("root/etc/real.json")).unwrap();
        symlink("/etc/real.json", s.path(SETTINGS)).unwrap();
    }, ""),
    ("a drop-in that turns hooks off", |s| put(s, DROP_IN, r#"{"disableAllHooks": true}"#), "hooks-disabled weakening-drop-in"),
    ("a drop-in that lifts a lock", |s| put(s, DROP_IN, r#"{"allowManagedHooksOnly": false}"#), "weakening-drop-in"),
    ("a drop-in that allows", |s| put(s, DROP_IN, r#"{"permissions": {"allow": ["Bash(npm *)"]}}"#), "weakening-drop-in"),
    ("a drop-in that allows what is denied", |s| put(s, DROP_IN, r#"{"permissions": {"allow": ["Bash(curl a)"]}}"#), ""),
    ("a drop-in that denies", |s| put(s, DROP_IN, r#"{"permissions": {"deny": ["Bash(nc *)"]}}"#), ""),
    ("a file that the client ignores", |s| put(s, &format!("{DROP_IN}.off"), r#"{"disableAllHooks": true}"#), ""),
    ("an empty drop-in", |s| put(s, DROP_IN, ""), "empty-file"),
    ("a drop-in that is not JSON", |s| put(s, DROP_IN, "{"), "invalid-file"),
    ("edited settings", |s| edit(s, SETTINGS, "curl", "wget"), "table-out-of-step"),
    ("an edited table", |s| edit(s, TABLE, "curl *", "wget *"), "table-out-of-step"),
    ("settings without the hook", |s| put(s, SETTINGS, r#"{"model": "opus"}"#), "table-out-of-step"),
    ("no table", |s| fs::remove_file(s.path(TABLE)).unwrap(), "missing-table"),
    ("an empty table", |s| put(s, TABLE, ""), "empty-file"),
    ("a cut table", |s| put(s, TABLE, &s.read(TABLE)[..40]), "invalid-file"),
    ("a newer table", |s| put(s, TABLE, r#"{"version": 99}"#), "table-version"),
    ("no binary", |s| fs::remove_file(s.path(BINARY)).unwrap(), "missing-binary"),
    ("a binary that cannot run", |s| chmod(s, BINARY, 0o644), "canary-failed unreadable-file"),
    ("a hook that passes all", |s| script(s, BINARY, "echo {}"), "canary-failed"),
    ("a hook that fails", |s| script(s, BINARY, "exit 1"), "canary-failed"),
    ("a hook that hangs", |s| script(s, BINARY, "exec sleep 60"), "canary-failed"),
    ("a hook that cannot load the table", |s| script(s, BINARY, &format!("exec '{PEPC}' hook --table /dev/null")), "canary-failed"),
    ("the measured client", |s| client(s, "2.1.358"), ""),
    ("a client below the floor", |s| client(s, "2.1.357"), "client-too-old"),
    ("a client past the event table", |s| client(s, "2.1.1000"), "client-too-new"),
];

#[test]
fn each_fault_is_caught_and_each_near_miss_is_not() {
    let scratch = Scratch::built(POLICY);
    for (name, change, expected) in CASES {
        scratch.pepc(&["install", BUILT, "--root", "root"]).exits(0);
        change(&scratch);
        let report = examine(&scratch, &[]);
        assert_eq!(codes(&report), *expected, "{name}: {report:#}");
        fs::remove_dir_all(scratch.path("root")).unwrap();
    }
}

#[test]
fn people_get_the_facts_then_each_fault_with_its_next_step() {
    let scratch = installed(POLICY);
    client(&scratch, "2.1.358");
    let healthy = scratch.pepc(&["doctor", "--root", "root", "--against", BUILT]);
    put(&scratch, DROP_IN, r#"{"allowManagedHooksOnly": false}"#);
    chmod(&scratch, TABLE, 0o666);
    let faulty = scratch.pepc(&["doctor", "--root", "root"]);
    insta::with_settings!({ filters => vec![("sha256:[0-9a-f]+", "sha256:…"), (r"at \S+/root/", "at /")] }, {
        insta::assert_snapshot!(format!("{healthy}\n{faulty}"));
    });
}

#[test]
fn drift_is_a_difference_from_the_named_build() {
    let scratch = installed(POLICY);
    assert_eq!(codes(&examine(&scratch, &["--against", BUILT])), "");
    // The first change reaches only the table.
    for policy in [POLICY.replace("pull request", "review"), POLICY.replace("curl", "wget")] {
        rebuild(&scratch, &policy);
        assert_eq!(codes(&examine(&scratch, &["--against", BUILT])), "drift");
        assert_eq!(codes(&examine(&scratch, &[])), "");
    }
    scratch.pepc(&["doctor", "--root", "root", "--against", "out/default/macos"]).exits(2);
    scratch.pepc(&["doctor", "--root", "nowhere"]).exits(2);
}

#[test]
fn a_profile_shadows_the_file_which_is_a_fault_only_if_they_differ() {
    let scratch = Scratch::built(POLICY);
    crate::install_foreign(&scratch, "macos", "root").exits(0);
    let announcement = "<key>companyAnnouncements</key><array><string>Hello</string></array>";
    let merging = format!("{announcement}<key>managedSourcesBehavior</key><string>merge</string>");
    let plist = |members: &str| format!("<plist version=\"1.0\"><dict>{members}</dict></plist>");
    for (profile, standings, faults) in [
        (scratch.read("out/default/macos/managed-settings.plist"), ["wins", "shadowed"], ""),
        (plist(announcement), ["wins", "shadowed"], "shadowed-source table-out-of-step"),
        (plist(&merging), ["wins", "merged"], ""),
        (plist(""), ["no-policy", "wins"], ""),
        ("<plist".into(), ["no-policy", "wins"], "invalid-file"),
    ] {
        put(&scratch, PROFILE, &profile);
        let report = examine(&scratch, &[]);
        let found: Vec<&Value> = report["sources"].as_array().unwrap().iter().map(|it| &it["standing"]).collect();
        assert_eq!(found, standings, "{profile}");
        assert_eq!(codes(&report), faults, "{report:#}");
    }
}

#[test]
fn every_kind_of_policy_has_a_canary_that_leaves_no_trace() {
    for (policy, call, answer) in [
        (POLICY, "Bash `git push --force`", "rule `force-push`"),
        ("deny { read \"~/.ssh\" }\naudit path=\"LOG\"", "Read `~/.ssh`", "denied it"),
        ("allow { run \"git status\" }", "PepcDoctorCanary", "by default"),
        ("pep default=client\ndeny mode=monitor { run \"nc *\" }", "an unknown event", "denied it"),
        ("pep mode=monitor\ndeny { run \"nc *\" }", "Bash `nc`", "monitor mode"),
    ] {
        let scratch = Scratch::new();
        rebuild(&scratch, &policy.replace("LOG", scratch.path("audit.jsonl").to_str().unwrap()));
        scratch.pepc(&["install", BUILT, "--root", "root"]).exits(0);
        let before = listing(&scratch, "");
        let canary = &examine(&scratch, &[])["canary"];
        assert!(canary["passed"] == true && canary["call"] == call, "{canary}");
        assert!(canary["answer"].as_str().unwrap().contains(answer), "{canary}");
        assert_eq!(listing(&scratch, ""), before);
    }
}

#[test]
fn a_hook_that_users_can_change_is_never_run() {
    let scratch = installed(POLICY);
    script(&scratch, BINARY, &format!("touch '{}'", scratch.path("ran").display()));
    chmod(&scratch, BINARY, 0o777);
    assert_eq!(codes(&examine(&scratch, &[])), "user-writable");
    // Only root can give a file away.
    chmod(&scratch, BINARY, 0o755);
    if chown(scratch.path(BINARY), Some(4242), None).is_ok() {
        assert_eq!(codes(&examine(&scratch, &[])), "user-writable");
    }
    assert!(!scratch.path("ran").exists());
}

#[test]
fn under_a_root_a_client_outside_it_counts_only_when_named() {
    let scratch = installed(POLICY);
    script(&scratch, "bin/claude", "echo '2.1.100 (Claude Code)'");
    let mut command = scratch.command(&["doctor", "--root", "root", "--format", "json"]);
    let report = crate::support::Run::of(command.env("PATH", scratch.path("bin")), "").exits(0).json();
    assert!(report["client"].is_null() && report["unseen"].to_string().contains("--client"));
    assert_eq!(codes(&examine(&scratch, &["--client", "bin/claude"])), "client-too-old");
    scratch.pepc(&["doctor", "--root", "root", "--client", "bin/none"]).exits(2);
}
