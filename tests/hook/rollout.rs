//! Shadows, waivers for some users or to a time, and conditions under `on`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{LOG, answer, bash, edit_table, event, permission, records};

/// `scp` is denied for good, and the shadow denies all but `git`.
pub fn shadowed() -> Scratch {
    let today = r#"pep default=client; deny "uploads" final=#true { run "scp *" }; shadow "./next/strict.kdl""#;
    let repo = Scratch::with_policy(today);
    repo.write("policies/next/strict.kdl", r#"use "../default.kdl"; pep default=deny; allow "git" { run "git *" }"#);
    repo.pepc(&["build"]).exits(0);
    repo
}

#[test]
fn a_shadow_is_logged_and_changes_no_verdict() {
    let repo = shadowed();
    let answers = ["git status", "cargo test", "scp a b:"].map(|line| answer(&repo, &bash(line)));
    assert_eq!(answers.each_ref().map(permission), ["neutral", "neutral", "deny"]);
    let brief = |it: &Value| {
        json!([it["shadow"]["profile"], it["shadow"]["verdict"], it["shadow"]["rule"], it["shadow"]["unmatched"]])
    };
    assert_eq!(
        records(&repo, LOG).iter().map(brief).collect::<Value>(),
        json!([
            ["strict", "allow", "git", null],
            ["strict", "deny", null, [{ "kind": "run", "name": "cargo test" }]],
            ["strict", "deny", "uploads", null],
        ])
    );
}

/// A shadow that cannot be read, and one that would take many seconds.
pub fn spoil_shadow(repo: &Scratch, is_slow: bool) {
    let field = |n| json!({ "field": { "name": "tool_name", "regex": format!(r"\w{{150}}|\d{{{n}}}") } });
    let rule = json!({ "id": "slow", "effect": "deny", "targets": (1..3_000).map(field).collect::<Value>() });
    edit_table(repo, |table| {
        table["shadow"]["events"] =
            if is_slow { json!([{ "event": "PreToolUse", "rules": [rule] }]) } else { json!(7) };
    });
}

#[test]
fn a_broken_or_slow_shadow_costs_only_its_own_verdict() {
    for is_slow in [false, true] {
        let repo = shadowed();
        spoil_shadow(&repo, is_slow);
        let answers = ["cargo test", "scp a b:"].map(|line| answer(&repo, &bash(line)));
        assert_eq!(answers.each_ref().map(permission), ["neutral", "deny"]);
        let brief = |record: &Value| json!([record["verdict"], record["programs"], record["shadow"]["basis"]]);
        assert_eq!(
            records(&repo, LOG).iter().map(brief).collect::<Value>(),
            json!([["default", ["cargo"], "unavailable"], ["deny", ["scp"], "unavailable"]])
        );
    }
}

#[test]
fn a_waiver_lifts_its_rule_only_for_its_users_and_until_its_time() {
    let judged = |waiver: &str| {
        let repo = Scratch::built(&format!("pep default=client\ndeny \"r\" {{ run \"scp *\" }}\n{waiver}"));
        let verdict = permission(&answer(&repo, &bash("scp a b:"))).to_owned();
        (verdict, records(&repo, LOG).remove(0))
    };
    let me = judged("").1["user"].as_str().unwrap().to_owned();
    let in_minutes = |minutes| format!("until=\"{}\"", Timestamp::now() + SignedDuration::from_mins(minutes));
    let only = |user: &str| format!("{{ when {{ user \"someone\" \"{user}\" }} }}");
    for (rest, is_lifted) in [
        (in_minutes(10), true),
        (in_minutes(-1), false),
        (only(&me), true),
        (only("someone-else"), false),
        (format!("{} {}", in_minutes(10), only("someone-else")), false),
        (format!("{} {}", in_minutes(-1), only(&me)), false),
    ] {
        let (verdict, record) = judged(&format!("waive \"r\" reason=\"x\" {rest}"));
        let expected = if is_lifted { ("neutral", json!(["r"])) } else { ("deny", Value::Null) };
        assert_eq!((verdict.as_str(), record["waived"].clone()), expected, "{rest}");
    }
}

#[test]
fn a_rule_under_an_event_has_conditions_too() {
    let repo = Scratch::built(
        r#"on "UserPromptSubmit" { deny { when { mode "plan" } } }
        on "PreCompact" { deny { field "trigger" regex="auto"; unless { agent "*" } } }"#,
    );
    for (name, fields, is_denied) in [
        ("UserPromptSubmit", json!({ "permission_mode": "plan" }), true),
        ("UserPromptSubmit", json!({ "permission_mode": "default" }), false),
        ("PreCompact", json!({ "trigger": "auto" }), true),
        ("PreCompact", json!({ "trigger": "auto", "agent_type": "Explore" }), false),
    ] {
        assert_eq!(answer(&repo, &event(name, fields.clone()))["decision"] == "block", is_denied, "{fields}");
    }
}
