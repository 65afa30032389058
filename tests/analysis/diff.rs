//! What `pepc diff` finds, and how it says it.

use serde_json::{Value, json};

use crate::support::{Scratch, project_path};

/// A text is a policy, and an object is the `permissions` of a settings file.
fn write_side(scratch: &Scratch, stem: &str, side: &Value) -> String {
    let (name, text) = match side.as_str() {
        Some(policy) => (format!("{stem}.kdl"), policy.to_owned()),
        None => (format!("{stem}.json"), json!({ "permissions": side }).to_string()),
    };
    scratch.write(&name, text);
    name
}

pub fn directions(report: &Value) -> Vec<&str> {
    let changes = report["changes"].as_array().unwrap();
    let mut directions: Vec<&str> = changes.iter().map(|change| change["direction"].as_str().unwrap()).collect();
    directions.dedup();
    directions
}

fn settings_diff(old: Value, new: Value, options: &[&str]) -> crate::support::Run {
    let scratch = Scratch::new();
    scratch.write("old.json", old.to_string()).write("new.json", new.to_string());
    scratch.pepc(&[&["diff", "old.json", "new.json"], options].concat())
}

#[test]
fn each_case_has_its_directions_and_the_opposite_ones_in_reverse() {
    let scratch = Scratch::new();
    scratch.write("part.kdl", r#"deny "inherited" { run "a *" }"#);
    let mut wrong = Vec::new();
    for line in include_str!("../fixtures/analysis/diffs.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (old, new) = (write_side(&scratch, "old", &case["old"]), write_side(&scratch, "new", &case["new"]));
        let expected: Vec<&str> = case["is"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let reversed = match expected[..] {
            ["widen"] => vec!["narrow"],
            ["narrow"] => vec!["widen"],
            _ => expected.clone(),
        };
        for (from, to, expected) in [(&old, &new, expected), (&new, &old, reversed)] {
            let run = scratch.pepc(&["diff", from, to, "--format", "json", "--fail-on", "widen"]);
            let trips_gate = expected.contains(&"widen") || expected.contains(&"unknown");
            if directions(&run.json()) != expected || run.code != i32::from(trips_gate) {
                wrong.push(format!("{line}\n{}", scratch.pepc(&["diff", from, to])));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each folder holds an `old.kdl` and a `new.kdl`.
fn folder_cases(kind: &str) -> impl Iterator<Item = ([String; 2], crate::support::Run)> {
    std::fs::read_dir(project_path("tests/fixtures/analysis").join(kind)).unwrap().map(|case| {
        let sides = ["old.kdl", "new.kdl"].map(|name| case.as_ref().unwrap().path().join(name).display().to_string());
        let run = Scratch::new().pepc(&["diff", &sides[0], &sides[1], "--fail-on", "widen", "--format", "json"]);
        (sides, run)
    })
}

#[test]
fn a_widening_that_hides_behind_other_rules_has_an_example_that_explain_bears_out() {
    for (sides, run) in folder_cases("widenings") {
        let report = run.exits(1).json();
        let change = &report["changes"][0];
        assert_eq!(change["direction"], "widen", "{sides:?}");
        let mut event = change["witness"].clone();
        event["hook_event_name"] = "PreToolUse".into();
        event["cwd"] = "/repo".into();
        for (side, expected) in sides.iter().zip([&change["from"], &change["to"]]) {
            let scratch = Scratch::new();
            scratch.write("event.json", event.to_string());
            let explained = scratch.pepc(&["explain", side, "--events", "event.json", "--format", "json"]).json();
            assert_eq!(&explained["verdict"], expected, "{side}: {change}");
        }
    }
}

#[test]
fn a_changed_condition_is_shown_with_the_facts_that_it_needs() {
    let policy = |blocks: &str| format!("pep default=client\ndeny \"main\" {{ run \"git commit *\"; {blocks} }}");
    let scratch = Scratch::new();
    scratch.write("old.kdl", policy(r#"when { branch "main" "release/*" }"#));
    scratch.write("new.kdl", policy(r#"when { branch "main" }; unless { env "CI" "true" }"#));
    insta::assert_snapshot!(scratch.pepc(&["diff", "old.kdl", "new.kdl"]).exits(0));
    let report = scratch.pepc(&["diff", "old.kdl", "new.kdl", "--format", "json"]).json();
    assert_eq!(report["changes"][0]["given"], json!(["branch=release/x"]));
}

#[test]
fn a_log_that_goes_to_a_device_is_a_widening() {
    let scratch = Scratch::new();
    scratch.write("old.kdl", "").write("new.kdl", r#"audit path="/dev/null""#);
    assert_eq!(directions(&scratch.pepc(&["diff", "old.kdl", "new.kdl", "--format", "json"]).json()), ["widen"]);
}

#[test]
fn a_tighter_exception_only_narrows() {
    for (sides, run) in folder_cases("not-widenings") {
        assert_eq!(directions(&run.exits(0).json()), ["narrow"], "{sides:?}");
    }
}

fn reviewed_change() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "old/p.kdl",
        r#"settings { availableModels "sonnet"; allowManagedHooksOnly #true }
allow "work" { run "git *" "npm test"; read "./**"; fetch "docs.rs" }
deny "force-push" { run "git push *" { with "--force" "-f" } }
deny "keys" { read "*.pem" }"#,
    );
    scratch.write(
        "new/p.kdl",
        r#"settings { availableModels "sonnet" "opus"; theme "dark" }
allow "work" { run "git *" "npm *"; edit "./Makefile"; read "./**"; fetch "*.github.com"; mcp "github" "get_*" }
ask "force-push" { run "git push *" { with "--force" "-f" } }
platform "windows" { deny "keys" { read "*.pem" } }"#,
    );
    scratch
}

#[test]
fn every_format_leads_with_what_is_loosened() {
    let scratch = reviewed_change();
    insta::assert_snapshot!("human", scratch.pepc(&["diff", "old/p.kdl", "new/p.kdl"]).exits(0));
    insta::assert_snapshot!("markdown", scratch.pepc(&["diff", "old/p.kdl", "new/p.kdl", "--format", "markdown"]));
    let old = json!({ "permissions": { "deny": ["Bash(git push *)"] }, "allowManagedHooksOnly": true });
    insta::assert_snapshot!("json", settings_diff(old, json!({}), &["--format", "json", "--text"]));
}

#[test]
fn the_change_gate_trips_on_a_narrowing_but_not_on_a_respelling() {
    let deny = |rules: &[&str]| json!({ "permissions": { "deny": rules } });
    settings_diff(deny(&[]), deny(&["Bash(a *)"]), &["--fail-on", "change"]).exits(1);
    let same = settings_diff(deny(&["Bash(a:*)"]), deny(&["Bash(a *)"]), &["--fail-on", "change"]).exits(0);
    assert!(same.stdout.contains("no change in behaviour"), "{same}");
}

#[test]
fn hooks_are_compared_by_what_they_guard() {
    let hooks = |matcher: &str, failure: &str| {
        let handler = json!({ "type": "command", "command": "/opt/guard", "onFailure": failure });
        json!({ "hooks": { "PreToolUse": [{ "matcher": matcher, "hooks": [handler] }] } })
    };
    for (old, new, expected) in [
        (hooks("Bash|Edit", "block"), hooks("Edit|Bash", "block"), &[][..]),
        (hooks("Bash|Edit", "block"), hooks("Bash", "block"), &["widen"]),
        (hooks("", "block"), hooks("*", "continue"), &["widen"]),
        (hooks("", "block"), json!({}), &["widen"]),
        (json!({}), hooks("", "block"), &["unknown"]),
    ] {
        assert_eq!(directions(&settings_diff(old, new, &["--format", "json"]).json()), expected);
    }
}

#[test]
fn a_list_is_compared_by_what_its_entries_do() {
    let domains = |list: &[&str]| json!({ "sandbox": { "network": { "allowedDomains": list } } });
    let locked = |list: &[&str]| json!({ "strictPluginOnlyCustomization": list });
    for (old, new, expected) in [
        (domains(&["*.a.com"]), domains(&["*.a.com", "b.a.com"]), &[][..]),
        (domains(&["*.a.com"]), domains(&["*.a.com", "a.com"]), &["widen"]),
        (domains(&["b.a.com"]), domains(&["*.a.com"]), &["widen"]),
        (locked(&["hooks", "skills"]), locked(&["hooks"]), &["widen"]),
        (json!({ "forceLoginOrgUUID": ["a", "b"] }), json!({ "forceLoginOrgUUID": ["a"] }), &["narrow"]),
    ] {
        assert_eq!(directions(&settings_diff(old, new, &["--format", "json"]).json()), expected);
    }
}

#[test]
fn a_witness_is_the_plainest_call_that_a_tool_would_take() {
    let witness = |old: &[&str], new: &[&str]| {
        let [old, new] = [old, new].map(|rules| json!({ "permissions": { "deny": rules } }));
        settings_diff(old, new, &["--format", "json"]).json()["changes"][0]["witness"].clone()
    };
    assert_eq!(witness(&["Read(.env*)"], &["Read(.env*)", "Read(!.env.example)"])["tool_name"], "Read");
    let notebook = witness(&["Read(/keys/**)", "Edit(/keys/**)"], &["Read(/keys/**)"]);
    assert!(notebook["tool_input"]["notebook_path"].as_str().unwrap().ends_with(".ipynb"), "{notebook}");
}

#[test]
fn a_rule_is_reported_once_and_with_its_options_in_full() {
    let scratch = Scratch::new();
    let rules = r#"deny { run "git reset *" { with "--hard" }; run "git push *" { with "+*" } }
deny { read ".env.*"; except { read ".env.sample" } }"#;
    scratch.write("old.kdl", format!("pep default=client\n{rules}")).write("new.kdl", "pep default=client");
    let report = scratch.pepc(&["diff", "old.kdl", "new.kdl", "--format", "json"]).json();
    let (on_calls, others): (Vec<_>, Vec<_>) =
        report["changes"].as_array().unwrap().iter().partition(|change| change["witness"].is_object());
    // With no deny on reading, a prompt has nothing to be blocked for.
    assert!(matches!(others[..], [only] if only.to_string().contains("UserPromptSubmit")), "{others:?}");
    let inputs = on_calls.iter().map(|change| &change["witness"]["tool_input"]);
    let shown: Vec<_> =
        inputs.map(|input| input["command"].as_str().or(input["file_path"].as_str()).unwrap()).collect();
    assert_eq!(shown, ["git reset --hard", "git push origin +main", "/repo/.env.txt"]);
}

#[test]
fn a_rule_too_intricate_to_read_is_never_no_change() {
    let negated = |last: usize| {
        let rules = (0..101).map(|n| format!("Read(a{n}*)")).chain((0..last).map(|n| format!("Read(!a{n}b)")));
        json!({ "permissions": { "deny": rules.collect::<Vec<_>>() } })
    };
    let starry = json!({ "permissions": { "deny": [format!("Bash({})", "a*".repeat(101))] } });
    for (old, new) in [(starry, json!({})), (negated(100), negated(101))] {
        settings_diff(old, new, &["--fail-on", "widen"]).exits(1);
    }
}

#[test]
fn markdown_keeps_policy_text_inert_and_fits_a_comment() {
    let mut allow = vec!["Bash(echo '</details><img src=x> `a` @team | [x](y)')".to_owned()];
    allow.extend((0..700).map(|n| format!("Bash(some-long-program-name-{n} *)")));
    let run =
        settings_diff(json!({}), json!({ "permissions": { "allow": allow } }), &["--format", "markdown", "--text"]);
    assert!(run.stdout.len() < 65_000 && run.stdout.contains("do not fit a comment"));
    assert!(run.stdout.contains("&#60;img") && !run.stdout.contains("<img") && !run.stdout.contains("@team"));
    assert_eq!(run.stdout.matches("<details>").count(), run.stdout.matches("</details>").count());
}

#[test]
fn no_format_shows_a_credential_or_a_control_character() {
    let new = json!({ "env": { "DEPLOY_TOKEN": "hunter2hunter2", "A\u{1b}[2J": "1" } });
    for format in ["human", "markdown", "json"] {
        let run = settings_diff(json!({}), new.clone(), &["--format", format, "--text"]).exits(0);
        assert!(
            run.stdout.contains("DEPLOY_TOKEN") && !run.stdout.contains("hunter2") && !run.stdout.contains('\u{1b}'),
            "{run}"
        );
    }
}
