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
