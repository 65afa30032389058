//! `pepc check --fix`.

use crate::support::{LOCKS, Scratch};

/// The file after `--fix`, which a second run must leave alone.
fn fixed(path: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let scratch = Scratch::new();
    let run = || {
        scratch.pepc(&["check", "--fix", path]);
        std::fs::read(scratch.path(path)).unwrap()
    };
    scratch.write(path, contents);
    let once = run();
    assert_eq!(once, run());
    once
}

#[track_caller]
fn assert_fixes(path: &str, before: &str, after: &str) {
    assert_eq!(String::from_utf8(fixed(path, before)).unwrap(), after);
}

const FAULTY: &str = "{\n\t\"permissions\": {  // team\n\t\t\"Deny\": [\"Read(./my\\u00a0notes/**)\",],\n\t\t\"disableBypassPermissionsMode\": true }\n}";
const MENDED: &str = "{\n\t\"permissions\": {  // team\n\t\t\"deny\": [\"Read(./my\\u00a0notes/**)\", \"Read(./my notes/**)\"],\n\t\t\"disableBypassPermissionsMode\": \"disable\" }\n}";

#[test]
fn it_says_what_it_changed_and_what_starts_to_be_enforced() {
    let scratch = Scratch::new();
    scratch.write("s.json", FAULTY.replace("// team", ""));
    insta::assert_snapshot!(scratch.pepc(&["check", "--fix", "s.json"]));
}

#[test]
fn it_keeps_comments_layout_line_ends_and_encoding() {
    assert_fixes("s.json", FAULTY, MENDED);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_fixes("s.json", &windows(FAULTY), &windows(MENDED));
    let utf16 = |text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(fixed("s.json", utf16(FAULTY)), utf16(MENDED));
}

#[test]
fn it_mends_a_policy_in_kdl_spelling() {
    let policy =
        |key, value| format!("settings {{\n  {key} #true // why\n  /* x */ disableWorkflows {value}\n}}\n{LOCKS}");
    assert_fixes("p.kdl", &policy("disableRemotecontrol", "\"true\""), &policy("disableRemoteControl", "#true"));
}

#[test]
fn it_drops_a_repeated_key_only_if_nothing_is_lost() {
    assert_fixes("s.json", "{\"model\": \"a\",\n \"model\": \"a\"}", "{\"model\": \"a\"}");
    assert_fixes("s.json", r#"{"model": "a", "model": "b"}"#, r#"{"model": "a", "model": "b"}"#);
}

#[test]
fn it_moves_a_lock_to_where_the_client_reads_it() {
    let lock = r#""disableBypassPermissionsMode": "disable""#;
    let moved = format!("{{\n  \"permissions\": {{\n    {lock},\n    \"deny\": []\n  }}\n}}");
    assert_fixes("s.json", &format!("{{\n  {lock},\n  \"permissions\": {{\n    \"deny\": []\n  }}\n}}"), &moved);
    assert_fixes("s.json", &format!("{{\n  \"permissions\": {{\n    \"deny\": []\n  }},\n  {lock}\n}}"), &moved);
}

#[test]
fn it_narrows_an_allow_but_never_widens_one() {
    let scratch = Scratch::new();
    let allow = |rule| serde_json::json!({"permissions": {"allow": [rule]}}).to_string();
    let widens = |old, new| {
        scratch.write("old.json", allow(old)).write("new.json", allow(new));
        scratch.pepc(&["diff", "old.json", "new.json", "--fail-on", "widen"]).code == 1
    };
    assert!(!widens("Bash(ls*)", "Bash(ls *)"));
    assert!(widens("Bash(ls *)", "Bash(ls*)"));
    assert!(widens("Read(/etc/x)", "Read(//etc/x)"));
    assert!(widens("Write(./src/**)", "Edit(./src/**)"));
}

#[test]
fn it_never_grants_more_or_adds_the_hook_lock() {
    for (path, text) in [
        ("s.json", r#"{"permissions": {"alow": ["Bash"]}}"#),
        ("s.json", r#"{"permissions": {"allow": ["Bash(git\u00a0push *)"]}}"#),
        ("s.json", r#"{"permissions": {"allow": ["Bash(git:* push)", "Bash(curl *", "bash(rm *)", "Write(./**)"]}}"#),
        ("s.json", r#"{"allow": ["Bash"], "permissions": {"deny": []}}"#),
        ("s.json", r#"{"enableAllProjectMcpServer": true, "allowManagedHookOnly": true}"#),
        ("s.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}}"#),
        // The client withholds the allows for as long as no deny is valid.
        ("s.json", r#"{"permissions": {"allow": ["Bash"], "deny": ["Bash(curl *)\u200b"]}}"#),
        // The client skips these files, allows and all.
        (".claude/settings.json", r#"{"disableAllHooks": true,}"#),
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash",]}}"#),
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash"], "disableBypassPermissionsMode": true}}"#),
    ] {
        assert_fixes(path, text, text);
    }
}

#[test]
fn an_unsafe_repair_does_not_hold_back_the_others() {
    let text = |flag| {
        format!(
            r#"{{"disableWorkflows": {flag}, "permissions": {{"allow": ["Bash"], "deny": ["Bash(curl *)\u200b"]}}}}"#
        )
    };
    assert_fixes("s.json", &text("\"true\""), &text("true"));
}

#[test]
fn machine_formats_stay_clean_and_report_what_is_left() {
    let scratch = Scratch::new();
    scratch.write("s.json", FAULTY);
    let run = scratch.pepc(&["check", "--fix", "--format", "json", "s.json"]).exits(1);
    assert!(run.stderr.contains("fixed[wrong-type]"), "{run}");
    assert!(run.json()["diagnostics"].as_array().unwrap().iter().all(|finding| finding["fixable"] == false), "{run}");
}

#[test]
fn a_skipped_project_file_is_not_mended_if_that_would_grant_by_a_setting() {
    let bypassing = r#"{"permissions": {"defaultMode": "bypassPermissions",}}"#;
    assert_fixes(".claude/settings.json", bypassing, bypassing);
    assert_fixes(".claude/settings.json", r#"{"model": "opus",}"#, r#"{"model": "opus"}"#);
}

#[test]
fn a_drop_in_that_denies_does_not_hide_that_a_repair_revives_the_allows() {
    let withheld = r#"{"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(curl *)\u200b"]}}"#;
    let scratch = Scratch::new();
    scratch.write("managed-settings.json", withheld);
    scratch.write("managed-settings.d/a.json", r#"{"permissions": {"deny": ["WebSearch"]}}"#);
    scratch.pepc(&["check", "--fix", "."]).exits(1);
    assert_eq!(scratch.read("managed-settings.json"), withheld);
}

/// The verdicts on `calls` before and after `--fix`, in which `diff` must find no widening.
fn verdicts_around_fix(path: &str, text: &str, calls: &[[&str; 2]]) -> Vec<[String; 2]> {
    let scratch = Scratch::new();
    let original = format!("old/{path}");
    scratch.write(path, text).write(&original, text).write("etc/prod.yaml", "replicas: 3");
    scratch.pepc(&["check", "--fix", path]);
    scratch.pepc(&["diff", &original, path, "--fail-on", "widen"]).exits(0);
    let verdict = |file: &str, [option, value]: &[&str; 2]| {
        scratch.pepc(&["explain", file, option, value, "--format", "json"]).json()["verdict"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    calls.iter().map(|call| [verdict(&original, call), verdict(path, call)]).collect()
}

#[test]
fn it_never_lifts_a_working_deny() {
    let deny = |rule: &str| serde_json::json!({"permissions": {"deny": [rule]}}).to_string();
    let policy = |path: &str| format!("pep default=client\ndeny {{ read \"./{path}/**\" }}\n{LOCKS}");
    for (file, text, denied) in [
        (".claude/settings.json", deny("Read(/etc/prod.yaml)"), "etc/prod.yaml"),
        ("s.json", deny("Read(./{a,b}/**)"), "{a,b}/x"),
        ("s.json", deny("Read(./Shot 9.41\u{202f}AM.png)"), "Shot 9.41\u{202f}AM.png"),
        ("p.kdl", policy("人事\u{3000}２０２６"), "人事\u{3000}２０２６/x"),
        ("p.kdl", policy("2023–2024"), "2023–2024/x"),
        ("p.kdl", policy("my\u{a0}notes"), "my\u{a0}notes/x"),
    ] {
        assert_eq!(verdicts_around_fix(file, &text, &[["--read", denied]]), [["deny", "deny"]], "{text}");
    }
    let both = verdicts_around_fix("p.kdl", &policy("my\u{a0}notes"), &[["--read", "my notes/x"]]);
    assert_eq!(both, [["default", "deny"]]);
}

#[test]
fn it_never_makes_a_dead_deny_stop_an_allowed_call() {
    for permissions in [
        r#"{"allow": ["Bash(git push -u origin HEAD)"], "deny": ["Bash(git push * :*)"]}"#,
        r#"{"allow": ["Bash(git push -u origin HEAD)"], "deny": ["Bash(git\u00a0push *)"]}"#,
        r#"{"allow": ["Bash(git push -u origin HEAD)"], "Deny": ["Bash(git push *)"]}"#,
    ] {
        let text = format!(r#"{{"permissions": {permissions}}}"#);
        assert_eq!(verdicts_around_fix("s.json", &text, &[["--run", "git push -u origin HEAD"]]), [["allow", "allow"]]);
    }
}

#[test]
fn nor_one_that_an_allow_has_behind_a_wrapper() {
    for line in ["nohup make test", "timeout 60 make test", "nice make test"] {
        let text =
            format!(r#"{{"permissions": {{"allow": ["Bash({line})"], "deny": ["Bash(rm *)", "bash(make *)"]}}}}"#);
        assert_eq!(verdicts_around_fix("s.json", &text, &[["--run", line]]), [["allow", "allow"]], "{line}");
    }
    let policy = "pep #false\nallow { run \"nohup make *\"; }\ndeny { run \"make:*\"; }\n";
    assert_eq!(fixed("p.kdl", policy), policy.as_bytes());
}

#[test]
fn it_leaves_no_duplicates() {
    for rules in
        [["Write(./a/**)", "Edit(./a/**)"], ["bash(curl *)", "Bash(curl *)"], ["Bash(a\u{a0}b)", "Bash(a\u{202f}b)"]]
    {
        let after = fixed("s.json", serde_json::json!({"permissions": {"deny": rules}}).to_string());
        let after: serde_json::Value = serde_json::from_slice(&after).unwrap();
        let list = after["permissions"]["deny"].as_array().unwrap();
        assert_eq!(list.iter().collect::<std::collections::HashSet<_>>().len(), list.len(), "{after}");
    }
}

#[test]
fn it_removes_what_a_killed_run_left_staged() {
    let scratch = Scratch::new();
    scratch.write("app/s.json", "{}").write("app/.pepc-staged-Ab12Cd", "{").pepc(&["check", "--fix", "app/s.json"]);
    assert!(!scratch.path("app/.pepc-staged-Ab12Cd").exists());
}
