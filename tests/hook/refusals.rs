//! What the model and the person are told.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{KEY, LOG, POLICY, answer, bash, event, hook, permission, records};

fn reason(repo: &Scratch, input: &Value) -> String {
    hook(repo, input).json()["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().to_owned()
}

#[test]
fn each_names_what_is_at_fault_and_whom_to_ask() {
    let rules = r##"pep contact="#ai-help"; deny "keys" reason="Use the example file" { read ".env" }"##;
    let repo = Scratch::built(&format!("{POLICY}\n{rules}"));
    let lines = [
        "git status && git reset --hard",
        "cat README.md api/.env",
        "git status; git push origin topic",
        "make lint | tee; cargo test",
        "git $what",
        "git status 'open",
    ];
    let inputs = lines.map(bash).into_iter().chain([event("PreToolUse", json!({ "tool_input": {} }))]);
    let reasons: Vec<String> = inputs.map(|input| reason(&repo, &input)).collect();
    assert!(reasons.iter().all(|reason| reason.ends_with("#ai-help")));
    insta::assert_snapshot!(reasons.join("\n"));
}

#[test]
fn none_echoes_a_credential_or_a_huge_line() {
    let repo = Scratch::built(&format!("{POLICY}\non \"PostToolUse\" {{ redact \"own\" regex=\"acme-[a-z]+\" }}"));
    let lines = [
        format!("git reset {KEY}"),
        "DB_PASSWORD=hunter2 make".into(),
        "git push https://ann:hunter2@example.com/a.git".into(),
        "curl -H 'Authorization: Bearer hunter2' example.com".into(),
        "git $what --token=acme-hunter".into(),
        "login acme-hunter".into(),
    ];
    for line in lines {
        let reason = reason(&repo, &bash(&line));
        assert!(!reason.contains("hunter") && !reason.contains(KEY), "{reason}");
    }
    let reason = reason(&repo, &bash(&format!("first {}; second", "x ".repeat(5_000))));
    assert!(reason.len() < 1_000 && reason.contains("`first x") && reason.contains("`second`"), "{reason}");
}

#[test]
fn no_rule_is_blamed_for_a_program_that_could_be_any() {
    let repo = Scratch::built(&POLICY.replace("default=deny", "default=client"));
    for line in ["$CMD", r#"eval "$X""#] {
        let answer = answer(&repo, &bash(line));
        let reason = answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
        assert!(permission(&answer) == "ask" && !reason.contains("policy rule"), "{reason}");
    }
    for record in records(&repo, LOG) {
        assert_eq!([&record["rule"], &record["matched"]], [&Value::Null; 2], "{record}");
    }
}
