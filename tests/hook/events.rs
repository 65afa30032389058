//! Each event's answer, and the rules under `on`.

use std::fmt::Write;

use pepc::client::events::{EVENTS, Tier};
use serde_json::json;

use crate::support::{Run, Scratch};
use crate::{KEY, POLICY, answer, bash, edit_table, event, hook_command, permission};

fn answers_to_every_event(repo: &Scratch) -> String {
    let mut all = String::new();
    for name in EVENTS.iter().map(|event| event.name).chain(["SomethingNew"]) {
        writeln!(all, "{name} {}", answer(repo, &event(name, json!({})))).unwrap();
    }
    all
}

#[test]
fn with_no_matching_rule_only_the_shut_gates_deny() {
    insta::assert_snapshot!(answers_to_every_event(&Scratch::built("pep default=deny")));
}

#[test]
fn each_gate_denies_in_its_own_form_and_nothing_else_ever_does() {
    let repo = Scratch::built("pep default=client");
    let deny = json!([{ "id": "shut", "effect": "deny", "reason": "Not here.", "targets": [] }]);
    edit_table(&repo, |table| {
        table["events"] = EVENTS.iter().map(|event| json!({ "event": event.name, "rules": deny })).collect();
    });
    insta::assert_snapshot!(answers_to_every_event(&repo));
}

#[test]
fn context_goes_only_where_it_is_harmless() {
    let repo = Scratch::built("pep default=client");
    edit_table(&repo, |table| {
        table["events"] = EVENTS.iter().map(|event| json!({ "event": event.name, "context": ["A.", "B."] })).collect();
    });
    for known in &EVENTS {
        let specific = json!({ "hookEventName": known.name, "additionalContext": "A.\nB." });
        let expected = if known.takes_context { json!({ "hookSpecificOutput": specific }) } else { json!({}) };
        assert_eq!(answer(&repo, &event(known.name, json!({}))), expected);
        assert!(!(known.takes_context && known.tier == Tier::Inverted), "context would keep the agent going");
    }
}

#[test]
fn tool_gates_deny_and_ask_but_never_allow() {
    let repo = Scratch::built(POLICY);
    let mut all = String::new();
    for name in ["PreToolUse", "PreSkillShellCommand", "PermissionRequest"] {
        for command in ["git status", "git push", "git reset --hard", "make"] {
            let call = event(name, json!({ "tool_input": { "command": command } }));
            writeln!(all, "{name} `{command}` {}", answer(&repo, &call)).unwrap();
        }
    }
    insta::assert_snapshot!(all);
}

#[test]
fn new_fields_new_values_and_other_encodings_change_nothing() {
    let repo = Scratch::built(POLICY);
    for (command, expected) in [("git status", "neutral"), ("git reset", "deny")] {
        let input = json!({ "command": command, "new": [1.5, null] });
        let strange = json!({ "tool_input": input, "permission_mode": 7, "tool_use_id": {}, "new": { "a": [] } });
        let text = format!("\u{feff}{:#}\n\n", event("PreToolUse", strange)).replace('\n', "\r\n");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into_bytes(), utf16] {
            assert_eq!(permission(&Run::of(&mut hook_command(&repo, None), bytes).exits(0).json()), expected);
        }
    }
}

#[test]
fn every_spelling_of_the_command_line_works() {
    let repo = Scratch::built(POLICY);
    let joined = format!("--table={}", crate::TABLE);
    for arguments in [&["hook", &joined][..], &["hook", "--event", "PreToolUse", "--table", crate::TABLE]] {
        let run = Run::of(&mut repo.command(arguments), bash("git push").to_string()).exits(0);
        assert_eq!(permission(&run.json()), "ask");
    }
    assert!(repo.pepc(&["hook", "--help"]).exits(0).stdout.contains("Examples:"));
}

#[test]
fn rules_under_on_match_fields_and_calls() {
    let repo = Scratch::built(
        r#"
        pep default=client
        on "UserPromptSubmit" {
            deny "keys" { field "prompt" regex="AKIA[0-9A-Z]{16}"; except { field "prompt" regex="^drill:"; }; }
            deny "watched" mode=monitor { field "prompt" regex="hello"; }
        }
        on "PreModelSwitch" { deny "large" { field "context_tokens" regex="^[0-9]{6,}$"; }; }
        on "PostToolBatch" { deny "make" { field "tool_calls.tool_input.command" regex="^make"; }; }
        on "PostToolUse" { deny "env" { run "printenv *"; }; }
        on "PostToolUse" { deny "pem" { field "tool_response" regex="BEGIN"; except { run "git log *"; }; }; }
        on "PreToolUse" { deny "unboxed" { field "tool_input.dangerouslyDisableSandbox" regex="true"; }; }
        "#,
    );
    let batch = |command| json!({ "tool_calls": [{}, { "tool_input": { "command": command } }] });
    let pem = |command| json!({ "tool_input": { "command": command }, "tool_response": "BEGIN" });
    let unboxed = |off| json!({ "tool_input": { "command": "ls", "dangerouslyDisableSandbox": off } });
    for (name, fields, rule) in [
        ("UserPromptSubmit", json!({ "prompt": format!("use\n{KEY}") }), Some("keys")),
        ("UserPromptSubmit", json!({ "prompt": format!("drill: {KEY}") }), None),
        ("UserPromptSubmit", json!({ "prompt": "hello AKIA123", "other": KEY }), None),
        ("PreModelSwitch", json!({ "context_tokens": 100_000 }), Some("large")),
        ("PreModelSwitch", json!({ "context_tokens": 99_999 }), None),
        ("PostToolBatch", batch("make all"), Some("make")),
        ("PostToolBatch", batch("cmake"), None),
        ("PostToolUse", json!({ "tool_input": { "command": "sudo printenv" } }), Some("env")),
        ("PostToolUse", json!({ "tool_input": { "command": "echo printenv" } }), None),
        ("PostToolUse", pem("git log; cat key"), Some("pem")),
        ("PostToolUse", pem("git log -p"), None),
        ("PreToolUse", unboxed(true), Some("unboxed")),
        ("PreToolUse", unboxed(false), None),
    ] {
        let answer = answer(&repo, &event(name, fields.clone())).to_string();
        let expected = rule.map_or(answer == "{}", |rule| answer.contains(&format!("rule `{rule}`")));
        assert!(expected, "{name} {fields}: {answer}");
    }
}

#[test]
fn an_allow_opens_config_changes_and_a_deny_still_beats_it() {
    let repo = Scratch::built(
        r#"
        on "ConfigChange" {
            allow { field "source" regex="^(user|local)_settings$"; }
            deny "shared" { field "file_path" regex="^/shared/"; }
        }
        "#,
    );
    for (source, path, decision) in [
        ("user_settings", "/home/dev/x", json!(null)),
        ("user_settings", "/shared/x", json!("block")),
        ("project_settings", "/repo/x", json!("block")),
    ] {
        let change = event("ConfigChange", json!({ "source": source, "file_path": path }));
        assert_eq!(answer(&repo, &change)["decision"], decision, "{source} {path}");
    }
}

#[test]
fn a_waiver_lifts_a_rule_or_a_redaction_until_its_day_is_past() {
    let repo = Scratch::built(&format!(r#"{POLICY} on "PreCompact" {{ deny "never"; }}"#));
    for (until, lifted) in [("9999-01-01", true), ("2020-01-01", false)] {
        edit_table(&repo, |table| {
            for policy in table["events"].as_array_mut().unwrap() {
                let list = if policy["event"] == "PreCompact" { "rules" } else { "redactions" };
                policy[list][0]["waiver"] = json!({ "reason": "A trial.", "until": until });
            }
        });
        for input in [event("PreCompact", json!({})), event("PostToolUse", json!({ "tool_response": KEY }))] {
            assert_eq!(answer(&repo, &input) == json!({}), lifted, "{until} {input}");
        }
    }
}

#[test]
fn a_monitored_policy_does_nothing_at_all() {
    let repo = Scratch::built(&POLICY.replace("default=deny", "mode=monitor"));
    assert!(answers_to_every_event(&repo).lines().all(|line| line.ends_with(" {}")));
    assert_eq!(answer(&repo, &bash("git reset")), json!({}));
    assert_eq!(answer(&repo, &event("PostToolUse", json!({ "tool_response": KEY }))), json!({}));
    assert_eq!(Run::of(&mut hook_command(&repo, Some("PreToolUse")), "{oops").exits(0).json(), json!({}));
}
