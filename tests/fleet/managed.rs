//! The rest of the managed folder: `file`, `uninstall` and `doctor --against out`.

use std::fs;
use std::process::Command;

use crate::support::{PEPC, Run, Scratch};
use crate::{BINARY, BUILT, POLICY, SETTINGS, TABLE, installed, listing, put, rebuild};

const FILES: &str = r#"file "CLAUDE.md" from="./parts/memory.md"; file "hooks/a.sh" from="./parts/a.sh""#;
const MEMORY: &str = "root/etc/claude-code/CLAUDE.md";

fn with_files() -> Scratch {
    let scratch = Scratch::with_policy(&format!("{POLICY}{FILES}"));
    scratch.write("policies/parts/memory.md", "Be careful.").write("policies/parts/a.sh", "#!/bin/sh\n");
    scratch.pepc(&["build"]).exits(0);
    scratch
}

fn on_root(scratch: &Scratch, arguments: &[&str]) -> Run {
    scratch.pepc(&[arguments, &["--root", "root"]].concat())
}

fn faults(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let report = on_root(scratch, &[&["doctor", "--format", "json"], options].concat()).json();
    report["faults"].as_array().unwrap().iter().map(|fault| fault["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn files_are_installed_examined_and_withdrawn() {
    let scratch = with_files();
    put(&scratch, MEMORY, "theirs");
    on_root(&scratch, &["install", BUILT]).exits(0);
    assert_eq!(scratch.read(MEMORY), "Be careful.");
    assert_eq!(listing(&scratch, "root")["etc/claude-code/hooks/a.sh"].0, 0o755);
    assert_eq!(faults(&scratch, &["--against", BUILT]), [""; 0]);

    put(&scratch, MEMORY, "edited");
    fs::remove_file(scratch.path("root/etc/claude-code/hooks/a.sh")).unwrap();
    assert_eq!(faults(&scratch, &[]), ["drift", "missing-file"]);
    put(&scratch, MEMORY, "Be careful.");

    rebuild(&scratch, POLICY);
    assert_eq!(faults(&scratch, &["--against", BUILT]), ["drift", "drift"]);
    on_root(&scratch, &["install", BUILT]).exits(0);
    assert_eq!((scratch.read(MEMORY).as_str(), faults(&scratch, &[]).len()), ("theirs", 0));
}

#[test]
fn a_built_file_that_was_edited_is_not_installed() {
    let scratch = with_files();
    scratch.write(&format!("{BUILT}/CLAUDE.md"), "edited");
    assert!(on_root(&scratch, &["install", BUILT]).exits(2).stderr.contains("CLAUDE.md is not as it was built"));
}

#[test]
fn uninstall_leaves_the_machine_as_it_was() {
    for theirs in [&[][..], &[SETTINGS, MEMORY]] {
        let scratch = with_files();
        for path in theirs.iter().chain(&["root/etc/hosts", "root/opt/other"]) {
            put(&scratch, path, "{}");
        }
        let state =
            || Vec::from_iter(listing(&scratch, "root").into_iter().map(|(name, it)| (name, it.1.map(|it| it.1))));
        let before = state();
        on_root(&scratch, &["install", BUILT]).exits(0);
        on_root(&scratch, &["uninstall"]).exits(0);
        assert_eq!(state(), before);
        assert!(on_root(&scratch, &["uninstall"]).exits(0).stdout.contains("Nothing of pepc's"));
        assert_eq!(state(), before);
    }
}

#[test]
#[ignore = "needs strace"]
fn uninstall_undoes_a_first_install_wherever_it_was_killed() {
    for step in 1.. {
        let scratch = with_files();
        put(&scratch, SETTINGS, "{}");
        put(&scratch, MEMORY, "theirs");
        let mut strace = Command::new("strace");
        strace.args(["-o", "/dev/null", "-e", &format!("inject=/^rename:signal=KILL:when={step}"), PEPC]);
        let install = strace.args(["install", BUILT, "--root", "root"]).current_dir(scratch.path("")).output().unwrap();
        on_root(&scratch, &["uninstall"]).exits(0);
        let files = listing(&scratch, "root").into_iter().filter(|(_, (_, file))| file.is_some());
        let left: Vec<_> = files.map(|(name, _)| scratch.read(&format!("root/{name}"))).collect();
        assert_eq!(left, ["theirs", "{}"], "killed at rename {step}");
        if install.status.success() {
            return assert!(step > 5, "it was hardly killed");
        }
    }
}

#[test]
fn uninstall_never_strands_a_hook_or_removes_an_edit() {
    let scratch = installed(POLICY);
    let settings = scratch.read(SETTINGS);
    put(&scratch, SETTINGS, settings.replace("curl", "wget"));
    let before = listing(&scratch, "root");
    assert!(on_root(&scratch, &["uninstall"]).exits(2).stderr.contains("has been edited"));
    assert_eq!(listing(&scratch, "root"), before);

    put(&scratch, SETTINGS, &settings);
    put(&scratch, "root/etc/claude-code/managed-settings.d/a.json", &settings);
    assert!(on_root(&scratch, &["uninstall"]).exits(1).stdout.contains("a.json still runs the hook"));
    assert!(scratch.path(BINARY).exists() && scratch.path(TABLE).exists());
}

#[test]
fn against_all_builds_doctor_picks_the_machine_s_profile() {
    for policy in [POLICY, "pep #false"] {
        let scratch = installed(policy);
        scratch.write("policies/another.kdl", crate::support::LOCKS).pepc(&["build"]).exits(0);
        assert_eq!(faults(&scratch, &["--against", "out"]), [""; 0]);
        rebuild(&scratch, &format!("{policy}\ndeny {{ fetch \"a.com\" }}"));
        assert_eq!(faults(&scratch, &["--against", "out"])[0], "drift");
    }
}

#[test]
fn a_script_that_cannot_be_run_is_a_fault_and_an_edited_file_is_said_to_stay() {
    let scratch = with_files();
    put(&scratch, MEMORY, "theirs");
    on_root(&scratch, &["install", BUILT]).exits(0);
    pepc::host::files::set_mode(&scratch.path("root/etc/claude-code/hooks/a.sh"), 0o644).unwrap();
    assert_eq!(faults(&scratch, &[]), ["unreadable-file"]);

    put(&scratch, MEMORY, "edited");
    let told = on_root(&scratch, &["uninstall"]).exits(0).stdout;
    assert_eq!(told.lines().filter(|line| line.contains("kept") && line.contains("CLAUDE.md")).count(), 2, "{told}");
    assert_eq!(scratch.read(MEMORY), "edited");
}
