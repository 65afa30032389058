use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{PEPC, Run, Scratch};
use crate::{BINARY, BUILT, POLICY, SETTINGS, TABLE, chmod, installed, listing, put, rebuild};

fn install(scratch: &Scratch, folder: &str) -> Run {
    scratch.pepc(&["install", folder, "--root", "root"])
}

/// Runs the install after `setup`, a shell command that changes the process's limits.
fn install_after(scratch: &Scratch, setup: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" install {BUILT} --root root"), PEPC]);
    Run::of(shell.current_dir(scratch.path("")), "")
}

fn copies(scratch: &Scratch) -> Vec<String> {
    let names = listing(scratch, "root").into_keys().filter(|name| name.contains("before-pepc"));
    names.map(|name| scratch.read(&format!("root/{name}"))).collect()
}

#[test]
fn everything_is_readable_by_all_whatever_the_umask() {
    let scratch = Scratch::built(POLICY);
    let run = install_after(&scratch, "umask 077").exits(0);
    let order: Vec<&str> = run.stdout.lines().take(3).filter_map(|line| line.rsplit('/').next()).collect();
    assert_eq!(order, ["pepc", "pep-table.json", "managed-settings.json"]);

    let modes = listing(&scratch, "root").into_iter().map(|(name, (mode, _))| format!("{mode:o} {name}\n"));
    insta::assert_snapshot!(modes.collect::<String>(), @r"
    755 etc
    755 etc/claude-code
    644 etc/claude-code/managed-settings.json
    644 etc/claude-code/pep-table.json
    755 opt
    755 opt/pepc
    755 opt/pepc/bin
    755 opt/pepc/bin/pepc
    ");
    assert!(fs::read(scratch.path(BINARY)).unwrap() == fs::read(PEPC).unwrap());
    assert_eq!(scratch.read(SETTINGS), scratch.read(&format!("{BUILT}/managed-settings.json")));
    assert_eq!(scratch.read(TABLE), scratch.read(&format!("{BUILT}/pep-table.json")));
}

#[test]
fn installing_again_touches_nothing_but_repairs_modes() {
    let scratch = installed(POLICY);
    let before = listing(&scratch, "root");
    install(&scratch, BUILT).exits(0);
    assert_eq!(listing(&scratch, "root"), before);

    for (path, mode) in [(SETTINGS, 0o666), (BINARY, 0o700), ("root/etc/claude-code", 0o700), ("root/opt/pepc", 0o750)]
    {
        chmod(&scratch, path, mode);
    }
    install(&scratch, BUILT).exits(0);
    let modes = |listed: std::collections::BTreeMap<_, (u32, _)>| listed.into_values().map(|(mode, _)| mode).collect();
    let (after, before): (Vec<u32>, Vec<u32>) = (modes(listing(&scratch, "root")), modes(before));
    assert_eq!(after, before);
}

#[test]
fn only_settings_that_pepc_did_not_write_are_kept_and_no_copy_is_lost() {
    let scratch = Scratch::built(POLICY);
    put(&scratch, SETTINGS, "first");
    chmod(&scratch, SETTINGS, 0o600);
    install(&scratch, BUILT).exits(0);
    assert_eq!(listing(&scratch, "root")["etc/claude-code/managed-settings.json.before-pepc"].0, 0o600);

    rebuild(&scratch, &format!("{POLICY}deny {{ run \"wget *\" }}"));
    install(&scratch, BUILT).exits(0);
    assert_eq!(copies(&scratch), ["first"]);

    let edited = scratch.read(SETTINGS).replace("wget", "nc");
    for theirs in [&edited, "first"] {
        put(&scratch, SETTINGS, theirs);
        install(&scratch, BUILT).exits(0);
        assert_eq!(copies(&scratch), ["first", &edited]);
    }
}

#[test]
fn its_own_settings_are_known_without_their_table() {
    let scratch = installed("pep #false\ndeny { fetch \"a.com\" }");
    for policy in ["pep #false", POLICY, "pep default=ask"] {
        rebuild(&scratch, policy);
        // As a kill between the table and the settings leaves it.
        if policy == "pep default=ask" {
            put(&scratch, TABLE, scratch.read(&format!("{BUILT}/pep-table.json")));
        }
        install(&scratch, BUILT).exits(0);
        assert_eq!(copies(&scratch), [""; 0], "{policy}");
    }
}

#[test]
fn what_a_kill_left_staged_goes_even_where_nothing_is_written() {
    for next in [POLICY, "pep #false"] {
        let scratch = installed(POLICY);
        for folder in ["etc/claude-code", "opt/pepc/bin"] {
            put(&scratch, &format!("root/{folder}/.pepc-staged-abc"), "half");
        }
        rebuild(&scratch, next);
        install(&scratch, BUILT).exits(0);
        assert!(listing(&scratch, "root").keys().all(|name| !name.contains("staged")), "{next}");
    }
}

#[test]
fn the_paths_come_from_the_settings_and_a_table_left_unused_goes() {
    let scratch = installed(POLICY);
    scratch.write("pepc.toml", "[install.linux]\nbinary = '/usr/local/bin/pepc'\ntable = '/srv/a b/table.json'");
    scratch.pepc(&["build"]).exits(0);
    install(&scratch, BUILT).exits(0);
    assert!(scratch.path("root/usr/local/bin/pepc").exists() && scratch.path("root/srv/a b/table.json").exists());
    assert!(!scratch.path(TABLE).exists() && copies(&scratch).is_empty());
    scratch.pepc(&["doctor", "--root", "root"]).exits(0);
}

#[test]
fn with_no_hook_only_the_settings_are_installed() {
    let scratch = installed("pep #false\nallow { run \"git status\" }");
    let names: Vec<String> = listing(&scratch, "root").into_keys().collect();
    assert_eq!(names, ["etc", "etc/claude-code", "etc/claude-code/managed-settings.json"]);
}

#[test]
fn the_installed_hook_is_out_of_the_loaders_reach() {
    let scratch = Scratch::built(POLICY);
    scratch.pepc(&["install", "out/default/linux", "--root", "root"]).exits(0);
    let loader_says = |program: &std::path::Path| {
        let mut command = std::process::Command::new(program);
        crate::support::Run::of(command.arg("--version").env("LD_PRELOAD", scratch.path("absent.so")), "").stderr
    };
    assert!(loader_says("/bin/ls".as_ref()).contains("LD_PRELOAD"));
    assert_eq!(loader_says(&scratch.path("root/opt/pepc/bin/pepc")), "");

    let refusal = scratch.pepc(&["install", "out/default/linux", "--root", "root", "--binary", "/bin/ls"]).exits(2);
    assert!(refusal.stderr.contains("dynamically linked"), "{refusal}");
    std::fs::copy("/bin/ls", scratch.path("root/opt/pepc/bin/pepc")).unwrap();
    assert!(scratch.pepc(&["doctor", "--root", "root"]).exits(1).stdout.contains("dynamically linked"));
}

#[test]
fn any_platform_can_be_laid_out_under_a_root() {
    let scratch = Scratch::built(POLICY);
    for (platform, binary, folder) in [
        ("macos", "opt/pepc/bin/pepc", "Library/Application Support/ClaudeCode"),
        ("windows", "Program Files/pepc/pepc.exe", "Program Files/ClaudeCode"),
    ] {
        let built = format!("out/default/{platform}");
        assert!(scratch.pepc(&["install", &built, "--root", platform]).exits(2).stderr.contains("--binary"));
        assert!(!scratch.path(platform).exists());
        crate::install_foreign(&scratch, platform, platform).exits(0);
        let files = listing(&scratch, platform).into_iter().filter(|(_, (_, file))| file.is_some());
        let mut expected =
            [binary.into(), format!("{folder}/managed-settings.json"), format!("{folder}/pep-table.json")];
        expected.sort();
        assert_eq!(files.map(|(name, _)| name).collect::<Vec<_>>(), expected);
        scratch.pepc(&["doctor", "--root", platform, "--against", &built]).exits(0);
        scratch.write(&format!("{platform}/{binary}"), b"\x7fELF");
        assert!(scratch.pepc(&["doctor", "--root", platform]).exits(1).stdout.contains("wrong-binary"));
    }
}

#[test]
fn a_step_that_cannot_be_done_changes_nothing() {
    type Spoil = fn(&Scratch);
    let cases: [(&str, Spoil, &str); 8] = [
        ("out", |_| {}, "Pick one:\n  out/default/"),
        ("nowhere", |_| {}, "does not exist"),
        (BUILT, |s| fs::remove_file(s.path("out/default/linux/pep-table.json")).unwrap(), "is missing"),
        (
            BUILT,
            |s| put(s, "out/default/linux/pep-table.json", s.read("out/default/macos/pep-table.json")),
            "not built with",
        ),
        (BUILT, |s| put(s, "out/default/linux/pep-table.json", "{"), "cut short"),
        (BUILT, |s| fs::create_dir(s.path(TABLE)).unwrap(), "is in the way"),
        (BUILT, |s| put(s, "root/opt", "a file"), "Nothing was changed"),
        (BUILT, |s| chmod(s, "root/etc", 0o700), "some users cannot enter"),
    ];
    for (folder, spoil, expected) in cases {
        let scratch = Scratch::built(POLICY);
        put(&scratch, SETTINGS, "theirs");
        spoil(&scratch);
        let before = listing(&scratch, "root");
        let run = install(&scratch, folder).exits(2);
        assert!(run.stderr.contains(expected), "{expected}: {run}");
        assert_eq!(listing(&scratch, "root"), before, "{expected}");
    }
}

#[test]
fn a_console_build_is_not_for_a_machine() {
    let scratch = Scratch::with_policy("pep #false\nallow { run \"git status\" }");
    scratch.write("pepc.toml", "platforms = ['console']").pepc(&["build"]).exits(0);
    assert!(install(&scratch, "out/default/console").exits(2).stderr.contains("admin console"));
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_old_policy_working() {
    let scratch = installed(POLICY);
    rebuild(&scratch, "deny { run \"wget *\" }");
    fs::remove_file(scratch.path(BINARY)).unwrap();
    let before = listing(&scratch, "root");

    // Past the limit on file size a write fails; unless the signal is ignored, it also kills.
    install_after(&scratch, "trap '' XFSZ; ulimit -f 1000").exits(2);
    assert_eq!(listing(&scratch, "root"), before);
    install_after(&scratch, "ulimit -c 0; ulimit -f 1000").exits(-1);
    assert!(before.iter().all(|(name, entry)| listing(&scratch, "root")[name] == *entry));

    install(&scratch, BUILT).exits(0);
    assert_eq!(listing(&scratch, "root").len(), before.len() + 1);
}

/// With no `--root`, so in a sandbox with an empty root of its own.
#[test]
#[ignore = "needs bubblewrap"]
fn on_a_machine_only_its_own_platform_installs_and_a_full_disk_changes_nothing() {
    let scratch = Scratch::built(POLICY);
    let on_machine = |opt_bytes: &str, script: &str| {
        let mut bwrap = Command::new("bwrap");
        bwrap.args([
            "--unshare-all",
            "--unshare-user",
            "--uid",
            "0",
            "--clearenv",
            "--setenv",
            "PATH",
            "/usr/bin:/bin",
        ]);
        for folder in ["/usr", "/bin", "/lib", "/lib64"] {
            bwrap.args(["--ro-bind-try", folder, folder]);
        }
        bwrap.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--size", opt_bytes, "--tmpfs", "/opt"]);
        bwrap.args(["--ro-bind", PEPC, "/pepc", "--ro-bind"]).arg(scratch.path("out/default"));
        Run::of(bwrap.args(["/built", "sh", "-c", script]), "")
    };
    let (roomy, full) = ("1000000000", "100000");
    on_machine(roomy, "/pepc install /built/linux && /opt/pepc/bin/pepc doctor --against /built/linux").exits(0);
    assert!(on_machine(roomy, "/pepc install /built/macos").exits(2).stderr.contains("built for macos"));
    let run = on_machine(full, "/pepc install /built/linux; find /opt /etc");
    assert!(run.stderr.contains("No space left") && run.stdout == "/opt\n", "{run}");
}

#[test]
fn a_link_does_not_lead_out_of_the_root() {
    let scratch = Scratch::built(POLICY);
    put(&scratch, "outside/claude-code/managed-settings.json", "untouched");
    fs::create_dir(scratch.path("root")).unwrap();
    symlink(scratch.path("outside"), scratch.path("root/etc")).unwrap();
    symlink("../outside", scratch.path("root/opt")).unwrap();
    let before = listing(&scratch, "outside");
    install(&scratch, BUILT).exits(0);
    assert_eq!(listing(&scratch, "outside"), before);
    assert!(scratch.path("root/outside/pepc/bin/pepc").exists());
}

#[test]
fn a_binary_that_is_cut_short_is_refused() {
    let scratch = Scratch::built(POLICY);
    for length in [40, 100_000] {
        scratch.write("half", &fs::read(PEPC).unwrap()[..length]);
        let run = scratch.pepc(&["install", BUILT, "--root", "root", "--binary", "half"]).exits(2);
        assert!(run.stderr.contains("cut short") && !scratch.path("root").exists(), "{run}");
    }
}

#[test]
fn uninstall_removes_what_a_kill_left_staged() {
    let scratch = installed(POLICY);
    put(&scratch, "root/etc/claude-code/hooks/.pepc-staged-abc", "half");
    scratch.pepc(&["uninstall", "--root", "root"]).exits(0);
    assert!(listing(&scratch, "root").keys().all(|name| !name.contains("staged")));
}
