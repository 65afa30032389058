//! Which files a path stands for, and how the result decides the exit code.

use crate::places;
use crate::support::{LOCKS, Run, Scratch};

const LOCKED: &str = r#"{"allowManagedHooksOnly": true, "permissions": {"disableBypassPermissionsMode": "disable"}}"#;
const HOOKED: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/opt/notify"}]}]}}"#;
const MISSPELT: &str = r#"{"modle": "opus"}"#;

#[test]
fn drop_ins_are_judged_as_merged_however_they_are_named() {
    let scratch = Scratch::new();
    scratch.write("etc/managed-settings.json", HOOKED).write("etc/managed-settings.d/10-locks.json", LOCKED);
    scratch.write("etc/managed-settings.d/.hidden.json", "{").write("etc/managed-settings.d/notes.txt", "{");
    let spellings = ["etc", "etc/managed-settings.json", "etc/managed-settings.d", "."];
    for path in spellings {
        assert_eq!(scratch.pepc(&["check", "--strict", path]).exits(0).stdout, "Checked 2 files: no findings.\n");
    }
    scratch.write("etc/managed-settings.d/20-team.json", r#"{"allowManagedHooksOnly": false}"#);
    for path in spellings.into_iter().chain(["etc/managed-settings.d/20-team.json"]) {
        assert_eq!(
            places(&scratch, &[path]),
            ["etc/managed-settings.d/20-team.json missing-managed-hooks-only"],
            "{path}"
        );
    }
    assert_eq!(places(&scratch, &["etc/managed-settings.d/10-locks.json"]), [""; 0]);
}

#[test]
fn a_broken_drop_in_does_not_make_its_locks_look_missing() {
    let scratch = Scratch::new();
    scratch.write("managed-settings.json", HOOKED).write("managed-settings.d/locks.json", &LOCKED[..30]);
    assert_eq!(places(&scratch, &["managed-settings.json"]), ["managed-settings.d/locks.json syntax"]);
}

#[test]
fn the_scope_comes_from_the_path_unless_it_is_given() {
    let scratch = Scratch::new();
    let lock = r#"{"allowManagedHooksOnly": true}"#;
    scratch.write("app/.claude/settings.json", lock).write("home/.claude/settings.json", lock).write("s.json", lock);
    let says = |arguments: &[&str], words: &str| {
        let run = scratch.pepc(&[&["check"], arguments].concat());
        assert!(run.stdout.contains(words), "{run}");
    };
    says(&["app/.claude/settings.json"], "in project settings");
    says(&["home/.claude/settings.json"], "in user settings");
    says(&["s.json"], "bypass-available");
    says(&["s.json", "--scope", "user"], "in user settings");
    let from_inside =
        Run::of(scratch.command(&["check", "settings.json"]).current_dir(scratch.path("app/.claude")), "");
    assert!(from_inside.stdout.contains("in project settings"), "{from_inside}");
}

#[test]
fn a_tree_gives_its_repos_and_settings_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.write("fleet/policies/dev.kdl", format!("settings {{ modle \"opus\" }}\n{LOCKS}"));
    for checked in ["app/.claude/settings.json", "app/.claude/settings.local.json"] {
        scratch.write(checked, MISSPELT);
    }
    for skipped in
        ["fleet/out/dev/linux/managed-settings.json", "app/node_modules/x/.claude/settings.json", "app/a.json"]
    {
        scratch.write(skipped, MISSPELT);
    }
    scratch.write("package.json", r#"{"name": "app"}"#).write("app/config.kdl", "theme dark");
    let expected = ["app/.claude/settings.json", "app/.claude/settings.local.json", "fleet/policies/dev.kdl"];
    assert_eq!(places(&scratch, &["."]), expected.map(|file| format!("{file} unknown-setting")));
}

#[test]
fn a_named_folder_gives_the_settings_in_it_whatever_they_are_called() {
    let scratch = Scratch::new();
    scratch.write("team/a.json", LOCKED).write("team/b.json", HOOKED).write("team/package.json", r#"{"name": "x"}"#);
    assert_eq!(places(&scratch, &["team"]), ["team/b.json bypass-available", "team/b.json missing-managed-hooks-only"]);
}

#[test]
fn a_part_is_checked_through_the_profiles_that_use_it() {
    let scratch = Scratch::with_policy("use \"./parts/used.kdl\"\nsettings { verbos #true }");
    scratch.write("policies/parts/used.kdl", "settings { modle \"opus\" }");
    scratch.write("policies/parts/unused.kdl", "settings { langauge \"en\" }");
    for part in ["policies/parts/used.kdl", "policies/parts/unused.kdl"] {
        assert_eq!(places(&scratch, &[part]), [format!("{part} unknown-setting")]);
    }
    assert_eq!(
        places(&scratch, &[]),
        ["policies/default.kdl unknown-setting", "policies/parts/used.kdl unknown-setting"]
    );
}

#[test]
fn what_pepc_builds_passes_its_own_check() {
    let scratch = Scratch::built("allow { run \"git status\" }");
    assert_eq!(places(&scratch, &["out"]), [""; 0]);
}

#[test]
fn levels_and_strict_decide_the_exit_code() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", MISSPELT);
    scratch.pepc(&["check", "."]).exits(0);
    scratch.pepc(&["check", ".", "--strict"]).exits(1);
    scratch.write("pepc.toml", "[lints]\nunknown-setting = \"error\"\n").pepc(&["check", "."]).exits(1);
    scratch.write("pepc.toml", "[lints]\nunknown-setting = \"off\"\n").pepc(&["check", ".", "--strict"]).exits(0);
    scratch.write("pepc.toml", "[lints]\nsyntax = \"off\"\n").write(".claude/settings.json", "");
    scratch.pepc(&["check", "."]).exits(1);
}

#[test]
fn a_path_with_nothing_to_check_is_no_pass_and_hides_no_other() {
    let scratch = Scratch::new();
    scratch.write("empty/README", "").write("s.json", MISSPELT);
    assert!(scratch.pepc(&["check"]).exits(2).stderr.contains("no policy repo here"));
    assert!(scratch.pepc(&["check", "empty"]).exits(2).stderr.contains("nothing to check in empty"));
    let run = scratch.pepc(&["check", "missing.json", "s.json"]).exits(2);
    assert!(run.stderr.contains("cannot read missing.json") && run.stdout.contains("unknown-setting"), "{run}");
}

#[test]
fn encodings_that_the_client_reads_give_the_same_findings() {
    let text = "{\n  \"language\": \"français\", \"modle\": 1\n}\n";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let scratch = Scratch::new();
    let check = |bytes: &[u8]| crate::findings(scratch.write("s.json", bytes), &["s.json", "--scope", "user"]);
    let plain = check(text.as_bytes());
    assert_eq!((&plain[0]["line"], &plain[0]["column"]), (&2.into(), &27.into()));
    assert_eq!(check(format!("\u{feff}{text}").as_bytes()), plain);
    assert_eq!(check(text.replace('\n', "\r\n").as_bytes()), plain);
    assert_eq!(check(&utf16(u16::to_le_bytes)), plain);
    assert_eq!(check(&utf16(u16::to_be_bytes))[0]["code"], "syntax");
    assert_eq!(check(&utf16(u16::to_le_bytes)[2..])[0]["code"], "syntax");
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let limit = pepc::source::json::MAX_DEPTH;
    for (depth, code) in [(limit, "unknown-setting"), (limit + 1, "syntax"), (100_000, "syntax")] {
        let scratch = Scratch::new();
        scratch.write("s.json", format!("{{\"x\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1)));
        assert_eq!(places(&scratch, &["s.json", "--scope", "user"]), [format!("s.json {code}")]);
    }
}

#[test]
fn diff_reads_files_as_the_client_loads_them() {
    let scratch = Scratch::new();
    let denying = |days| format!(r#"{{"cleanupPeriodDays": {days}, "permissions": {{"deny": ["WebSearch"]}}}}"#);
    scratch.write("old/.claude/settings.json", denying("30")).write("new/.claude/settings.json", denying("\"30\""));
    let changes = scratch.pepc(&["diff", "old/.claude/settings.json", "new/.claude/settings.json", "--format", "json"]);
    let frees_search = |change: &serde_json::Value| change["witness"]["tool_name"] == "WebSearch";
    assert!(changes.json()["changes"].as_array().unwrap().iter().any(frees_search), "{changes}");

    for (side, rule) in [("old", "Bash(curl *"), ("new", "Bash(curl *)")] {
        let base = format!(r#"{{"permissions": {{"allow": ["Bash(make *)"], "deny": ["{rule}"]}}}}"#);
        scratch.write(&format!("{side}/managed-settings.json"), base);
        scratch.write(&format!("{side}/managed-settings.d/a.json"), r#"{"permissions": {"deny": ["WebSearch"]}}"#);
    }
    scratch.pepc(&["diff", "old/managed-settings.json", "new/managed-settings.json", "--fail-on", "widen"]).exits(1);
}

#[test]
fn a_wildcard_that_the_shell_left_alone_is_expanded() {
    let scratch = Scratch::new();
    scratch.write("a/s.json", MISSPELT).write("b/s.json", MISSPELT).write("b/.hidden.json", MISSPELT);
    assert_eq!(
        places(&scratch, &["*/*.json", "--scope", "user"]),
        ["a/s.json unknown-setting", "b/s.json unknown-setting"]
    );
    assert!(scratch.pepc(&["check", "*.kdl"]).exits(2).stderr.contains("cannot read *.kdl"));
}
