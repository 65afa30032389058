//! What `pepc diff` makes of settings, and of what guards a policy.

use serde_json::{Value, json};

use crate::diff::directions;
use crate::support::Scratch;

#[track_caller]
fn assert_directions(scratch: &Scratch, old: &str, new: &str, expected: &[&str]) {
    let run = scratch.pepc(&["diff", old, new, "--format", "json", "--fail-on", "widen"]);
    assert_eq!(directions(&run.json()), expected, "{}\n{}\n{run}", scratch.read(old), scratch.read(new));
    run.exits(i32::from(expected.contains(&"widen") || expected.contains(&"unknown")));
}

#[test]
fn a_setting_narrows_only_where_that_is_known() {
    let servers = |entries: &[&Value]| json!({"allowedMcpServers": entries});
    let (name, command) = (json!({"serverName": "github"}), json!({"serverCommand": ["npx", "approved"]}));
    let (url, other_url) =
        (json!({"serverUrl": "https://a.example.com/*"}), json!({"serverUrl": "https://b.example.com/*"}));
    let telemetry = |name: &str, value: &str| json!({"env": {"CLAUDE_CODE_ENABLE_TELEMETRY": "1", name: value}});
    let sending = telemetry("OTEL_EXPORTER_OTLP_ENDPOINT", "https://otel.example.com");
    let with = |base: &Value, name: &str, value: &str| {
        let mut settings = base.clone();
        settings["env"][name] = value.into();
        settings
    };
    let hook = |event: &str, handler: Value| json!({"hooks": {event: [{"hooks": [handler]}]}});
    let guard = |timeout: Value| {
        hook(
            "PreToolUse",
            json!({"type": "command", "command": "/opt/guard", "onFailure": "block", "timeout": timeout}),
        )
    };
    let remote = hook("PreToolUse", json!({"type": "http", "url": "https://guard.example.com"}));
    let arguments = |args: [&str; 2]| json!({"managedMcpServers": {"db": {"command": "db", "args": args}}});
    let scratch = Scratch::new();
    for (old, new, expected) in [
        (servers(&[&name, &command]), servers(&[&name]), &["widen"][..]),
        (servers(&[&name, &url]), servers(&[&name]), &["widen"]),
        (servers(&[&name, &url, &other_url]), servers(&[&name, &url]), &["narrow"]),
        (servers(&[&url, &command]), servers(&[&url]), &["narrow"]),
        (servers(&[]), json!({}), &["widen"]),
        (json!({"allowedMcpServers": null}), json!({}), &["widen"]),
        (json!({}), sending.clone(), &["narrow"]),
        (json!({"env": {"OTEL_LOG_USER_PROMPTS": "1"}}), telemetry("OTEL_LOG_USER_PROMPTS", "1"), &["widen"]),
        (
            sending.clone(),
            with(&sending, "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "http://elsewhere.example.net"),
            &["unknown"],
        ),
        (sending.clone(), with(&sending, "OTEL_EXPORTER_OTLP_INSECURE", "true"), &["unknown"]),
        (sending.clone(), with(&sending, "OTEL_LOGS_EXPORTER", "none"), &["widen"]),
        (json!({}), hook("SessionStart", json!({"type": "command", "command": "/opt/anything"})), &["unknown"]),
        (guard(5.into()), guard("5".into()), &["unknown", "neutral"]),
        (remote.clone(), json!({"hooks": remote["hooks"], "allowedHttpHookUrls": []}), &["unknown"]),
        (json!({}), json!({"allowedHttpHookUrls": []}), &["narrow"]),
        (json!({"disableWorkflows": true}), json!({"disableWorkflows": "true"}), &[]),
        (json!({"disableWorkflows": true}), json!({"disableWorkflows": null}), &["widen"]),
        (
            json!({"sandbox": {"excludedCommands": ["a", 1]}}),
            json!({"sandbox": {"excludedCommands": ["a"]}}),
            &["unknown", "narrow"],
        ),
        (json!({}), json!({"sandbox.enabled": true}), &["unknown"]),
        (arguments(["--deny", "--allow"]), arguments(["--allow", "--deny"]), &["unknown"]),
    ] {
        scratch.write("old.json", old.to_string()).write("new.json", new.to_string());
        assert_directions(&scratch, "old.json", "new.json", expected);
    }
}

#[test]
fn a_lock_is_lost_in_a_file_that_cannot_set_it() {
    let scratch = Scratch::new();
    let lock = r#"{"allowManagedHooksOnly": true}"#;
    scratch.write("managed.json", lock).write(".claude/settings.json", lock);
    assert_directions(&scratch, "managed.json", ".claude/settings.json", &["widen"]);
}

#[test]
fn a_dropped_final_or_a_new_ignore_widens() {
    let scratch = Scratch::new();
    let compare = |old: &str, new: &str, expected: &[&str]| {
        scratch.write("old/p.kdl", old).write("new/p.kdl", new);
        assert_directions(&scratch, "old/p.kdl", "new/p.kdl", expected);
    };
    for guarded in [
        r#"deny "uploads" final=#true { run "scp *" }"#,
        r#"on "UserPromptSubmit" { deny "keys" final=#true { field "prompt" regex="AKIA" } }"#,
        r#"on "PostToolUse" { redact "keys" regex="AKIA" final=#true }"#,
        r#"settings { allowManagedHooksOnly #true final=#true }"#,
        r#"settings final=#true { permissions { deny "WebSearch" } }"#,
        r#"pep default=deny final=#true"#,
        r#"audit final=#true"#,
        r#"telemetry endpoint="https://otel.example.com" final=#true"#,
    ] {
        let open = guarded.replace(" final=#true", "");
        compare(guarded, &open, &["widen"]);
        compare(&open, guarded, &["narrow"]);
    }
    let both = r#"deny "a" final=#true { run "scp *" "sftp *" }"#;
    compare(both, r#"deny "a" final=#true { run "scp *" }; deny "b" { run "sftp *" }"#, &["widen"]);
    compare(both, r#"deny "b" final=#true { run "scp *" }; deny "c" final=#true { run "sftp *" }"#, &[]);

    let (plain, accepting) = (r#"allow "a" { run "make" }"#, r#"allow "a" ignore="broad-allow" { run "make" }"#);
    let everywhere = format!("{plain}\nignore \"broad-allow\" reason=\"x\"");
    compare(plain, accepting, &["widen"]);
    compare(accepting, &everywhere, &["widen"]);
    compare(&everywhere, accepting, &["narrow"]);
    compare(accepting, &accepting.replace("{ ", "{\n    "), &[]);
}

#[test]
fn a_lowered_lint_level_widens() {
    let scratch = Scratch::new();
    for (old, new, expected) in [
        ("", "dead-rule = \"warning\"", &["widen"][..]),
        ("broad-allow = \"error\"", "", &["widen"]),
        ("", "redundant-rule = \"off\"", &["widen"]),
        ("", "broad-allow = \"error\"", &["narrow"]),
        ("", "dead-rule = \"error\"", &[]),
    ] {
        for (side, levels) in [("old", old), ("new", new)] {
            scratch
                .write(&format!("{side}/pepc.toml"), format!("[lints]\n{levels}"))
                .write(&format!("{side}/policies/p.kdl"), "");
        }
        assert_directions(&scratch, "old/policies/p.kdl", "new/policies/p.kdl", expected);
    }
}
