use serde_json::{Value, json};

use crate::settings;
use crate::support::Scratch;

/// Imports, builds, and asserts that every platform gets the same settings back.
fn round_trip(original: &Value, platforms: &[&str]) -> String {
    let scratch = Scratch::new();
    let policy = scratch.write("in.json", format!("{original:#}")).pepc(&["import", "in.json"]).exits(0).stdout;
    scratch.write("policies/default.kdl", &policy).write("pepc.toml", format!("platforms = {platforms:?}"));
    assert_eq!(scratch.pepc(&["build"]).code, 0, "{policy}");
    scratch.pepc(&["check", "--strict"]).exits(0);
    scratch.pepc(&["fmt", "--check"]).exits(0);
    for platform in platforms {
        assert_eq!(&settings(&scratch, platform), original, "{platform}: {policy}");
    }
    policy
}

#[test]
fn plain_targets_where_the_meaning_is_the_same_and_faults_marked() {
    let original = json!({
        "disableBypassPermissionsMode": "disable",
        "availableModels": ["sonnet"],
        "env": { "OTEL_LOG_USER_PROMPTS": "1" },
        "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "C:\\guard \"x\"" }] }] },
        "permissions": {
            "allow": ["Bash(git *)", "Bash(npm test:*)", "Edit(/src/**)", "Read(//**/docs)", "WebFetch(domain:docs.rs)", "mcp__github__get_*", "WebSearch", "Bash(aws s3 ls)"],
            "ask": [],
            "deny": ["Bash(aws *)", "Read(/etc/passwd)", "Read(//**/.env)", "Read(.key*)", "Read(!.key.pub)", "Write(~/.ssh/**)", "Bash(curl *", "mcp__db"],
        },
    });
    insta::assert_snapshot!(round_trip(&original, &["linux", "macos", "windows"]));
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    const TEXTS: &[&str] = &[
        "",
        "-",
        "a b",
        "true",
        "final",
        "platform",
        "ignore",
        "\"#",
        "\\",
        "\n\u{202e}",
        "é",
        "1.2.3",
        "//x",
        "availableModels",
        "permissions",
        "deny",
        "env",
    ];
    let text = |random: &mut fastrand::Rng| TEXTS[random.usize(..TEXTS.len())].to_owned();
    match random.u8(if depth == 3 {
        6..7
    } else if depth == 0 {
        0..5
    } else {
        0..8
    }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.choice([json!(-3), json!(0.5), json!(1e40), json!(u64::MAX)]).unwrap(),
        3 | 4 => text(random).into(),
        5 => (0..random.usize(..3)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..2 * depth + 1)).map(|_| (text(random), random_value(random, depth - 1))).collect(),
    }
}

#[test]
fn any_json_object_survives() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        round_trip(&random_value(&mut random, 3), &["linux"]);
    }
}

#[test]
fn a_file_that_the_client_refuses_is_not_imported() {
    let run = Scratch::new().write("in.json", "{\"model\": \"a\",}").pepc(&["import", "in.json"]).exits(1);
    assert!(run.stdout.is_empty() && run.stderr.contains("comma"), "{run}");
}

/// Imports, builds for every system, and asserts that `diff` finds no change.
fn assert_keeps_meaning(scratch: &Scratch, path: &str) -> String {
    let policy = scratch.pepc(&["import", path]).exits(0).stdout;
    scratch.write("policies/default.kdl", &policy).pepc(&["build"]).exits(0);
    scratch.pepc(&["fmt", "--check"]).exits(0);
    scratch.pepc(&["diff", path, "policies/default.kdl", "--fail-on", "change"]).exits(0);
    policy
}

#[test]
fn managed_settings_come_with_their_drop_ins() {
    let scratch = Scratch::new();
    scratch.write("etc/managed-settings.json", r#"{"permissions": {"allow": ["Bash(git *)"]}, "model": "a"}"#);
    scratch.write("etc/managed-settings.d/10.json", r#"{"permissions": {"deny": ["Bash(git push *)"]}, "model": "b"}"#);
    for path in ["etc/managed-settings.json", "etc/managed-settings.d", "etc"] {
        assert!(assert_keeps_meaning(&scratch, path).contains("git push *"), "{path}");
    }
}

#[test]
fn a_users_paths_keep_their_anchor() {
    let scratch = Scratch::new();
    let user = json!({
        "permissions": {"deny": ["Read(/projects/**)", "Read(//etc/x)"], "allow": ["Edit(/plans/**)"]},
        "sandbox": {"filesystem": {"denyRead": ["./keys", "/srv"]}},
    });
    let policy = assert_keeps_meaning(
        scratch.write("home/.claude/settings.json", user.to_string()),
        "home/.claude/settings.json",
    );
    assert!(policy.contains("~/.claude/projects/**") && policy.contains("~/.claude/keys"), "{policy}");
    assert_eq!(
        scratch.write("copy.json", user.to_string()).pepc(&["import", "copy.json", "--scope", "user"]).stdout,
        policy
    );
}

#[test]
fn null_keeps_its_meaning_where_a_property_list_cannot_hold_it() {
    for original in [
        json!({"sandbox": {"network": {"httpProxyPort": null}}}),
        json!({"allowedMcpServers": null, "env": {"A": null}, "model": "opus", "modle": null}),
        json!({"permissions": {"defaultMode": null, "deny": ["WebSearch"]}}),
    ] {
        assert_keeps_meaning(Scratch::new().write("in.json", original.to_string()), "in.json");
    }
}

#[test]
fn a_null_in_a_list_is_left_out_on_macos() {
    let scratch = Scratch::new();
    let policy = scratch.write("in.json", r#"{"x": [null, 1.5]}"#).pepc(&["import", "in.json"]).exits(0).stdout;
    scratch.write("policies/default.kdl", policy).pepc(&["build"]).exits(0);
    assert_eq!(
        [settings(&scratch, "linux"), settings(&scratch, "macos")],
        [json!({"x": [null, 1.5]}), json!({"x": [1.5]})]
    );
}

#[test]
fn a_file_that_the_client_skips_is_not_brought_to_life() {
    let skipped = r#"{"cleanupPeriodDays": "30", "permissions": {"allow": ["Bash"]}}"#;
    let run =
        Scratch::new().write(".claude/settings.json", skipped).pepc(&["import", ".claude/settings.json"]).exits(1);
    assert!(run.stdout.is_empty() && run.stderr.contains("cleanupPeriodDays"), "{run}");
}
