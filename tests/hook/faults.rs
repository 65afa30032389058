//! Whatever goes wrong, a tool call is stopped in its event's form, and a Stop never is.

use std::process::Stdio;

use pepc::client::events::{EVENTS, Tier};
use pepc::client::wire::MAX_INPUT_BYTES;
use serde_json::json;

use crate::support::{Run, Scratch};
use crate::{POLICY, TABLE, answer, bash, edit_table, event, hook, hook_command, permission};

#[track_caller]
fn assert_unavailable(run: Run, cause: &str) {
    let answer = run.exits(2).json();
    let reason = answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert_eq!(permission(&answer), "deny");
    assert!(reason.contains("policy unavailable") && reason.contains(cause), "expected `{cause}`: {reason}");
}

fn nested(name: &str, depth: usize) -> String {
    let deep = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    format!(r#"{{"deep":{deep},{}"#, &event(name, json!({})).to_string()[1..])
}

#[test]
fn unreadable_input_is_denied() {
    let repo = Scratch::built(POLICY);
    let good = bash("git status").to_string();
    let with = |fields| event("PreToolUse", fields).to_string().into_bytes();
    for (input, cause) in [
        (Vec::new(), "not valid JSON"),
        (good[..good.len() - 1].into(), "not valid JSON"),
        (good.repeat(2).into(), "not valid JSON"),
        (b"[]".into(), "not a JSON object"),
        (b"{}".into(), "hook_event_name"),
        (with(json!({ "hook_event_name": 7 })), "hook_event_name"),
        (with(json!({ "tool_name": null })), "tool_name"),
        (with(json!({ "tool_input": "git status" })), "tool_input"),
        (with(json!({ "tool_input": {} })), "command"),
        (good.replace("status", r"status \ud83d").into(), "surrogate"),
        (good.replace("status", "\0").bytes().map(|byte| if byte == 0 { 0xff } else { byte }).collect(), "UTF-8"),
        (nested("PreToolUse", 100_000).into(), "recursion limit"),
    ] {
        for registered in [None, Some("PreToolUse")] {
            assert_unavailable(Run::of(&mut hook_command(&repo, registered), &input), cause);
        }
    }
}

#[test]
fn input_just_inside_the_limits_is_read() {
    let repo = Scratch::built("pep default=client");
    let pair = bash("echo X").to_string().replace('X', r"\ud83d\ude00 \\ud83d");
    for input in [nested("PreToolUse", 120), pair] {
        assert_eq!(Run::of(&mut hook_command(&repo, None), input).exits(0).json(), json!({}));
    }
}

#[test]
fn oversized_input_is_denied() {
    let mut input = bash("git status").to_string().into_bytes();
    input.resize(MAX_INPUT_BYTES + 1, b' ');
    assert_unavailable(Run::of(&mut hook_command(&Scratch::built(POLICY), None), input), "larger than the limit");
}

#[test]
fn a_bad_table_is_denied_with_its_cause() {
    let repo = Scratch::built(POLICY);
    let good = repo.read(TABLE);
    assert_eq!(answer(&repo, &bash("git status")), json!({}));
    for (table, cause) in [
        ("", "cut short"),
        (&good[..good.len() / 2], "cut short"),
        (&good[..good.trim_end().len() - 1], "cut short"),
        ("{}", "not a decision table"),
        (&good.replace(r#""deny""#, r#""forbid""#), "not a decision table"),
        (r#"{"shape":"new","version":99}"#, "newer"),
    ] {
        assert_unavailable(hook(repo.write(TABLE, table), &bash("git status")), cause);
    }
    edit_table(repo.write(TABLE, &good), |table| table["version"] = json!(99));
    assert_unavailable(hook(&repo, &bash("git status")), "newer");
    std::fs::remove_file(repo.path(TABLE)).unwrap();
    assert_unavailable(hook(&repo, &bash("git status")), "cannot read the table");
}

#[test]
fn each_event_meets_a_fault_in_its_own_way() {
    let (sound, no_table) = (Scratch::built(POLICY), Scratch::new());
    for known in &EVENTS {
        let name = known.name;
        let whole = event(name, json!({})).to_string();
        for run in [
            Run::of(&mut hook_command(&no_table, None), &whole),
            Run::of(&mut hook_command(&sound, Some(name)), "{oops"),
            Run::of(&mut hook_command(&sound, None), &whole[..whole.len() - 1]),
            Run::of(&mut hook_command(&sound, None), nested(name, 1000)),
            Run::of(&mut sound.command(&["hook", "--tabel", TABLE, "--event", name]), &whole),
            Run::of(&mut sound.command(&["hook"]), &whole),
        ] {
            assert!(run.stderr.contains("policy unavailable"), "{name}: {run}");
            let answer = run.json();
            let specific = &answer["hookSpecificOutput"];
            match (name, known.tier) {
                ("PermissionRequest", _) => {
                    assert_eq!((run.code, &specific["decision"]["behavior"]), (0, &json!("deny")))
                }
                (_, Tier::ToolGate) => assert_eq!((run.code, permission(&answer)), (2, "deny")),
                (_, Tier::OutputGate) => assert!(run.code == 1 && !specific["updatedToolOutput"].is_null(), "{run}"),
                _ => assert_eq!((run.code, &answer), (1, &json!({})), "{name}"),
            }
            assert!(specific.is_null() || specific["hookEventName"] == name);
        }
    }
}

#[test]
fn a_fault_withholds_output_only_where_the_policy_guards_it() {
    let repo = Scratch::built("pep default=client");
    assert_eq!(Run::of(&mut hook_command(&repo, Some("PostToolUse")), "{oops").exits(1).json(), json!({}));
}

#[test]
fn input_that_never_ends_meets_the_deadline_and_is_logged() {
    let repo = Scratch::built(POLICY);
    let [call, stop] = ["PreToolUse", "Stop"].map(|name| {
        let mut command = hook_command(&repo, Some(name));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        (child.stdin.take(), child)
    });
    let [call, stop] = [call, stop].map(|(_still_open, child)| {
        let output = child.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Run { code: output.status.code().unwrap(), stdout, stderr: String::new() }
    });
    assert_unavailable(call, "deadline");
    assert_eq!(stop.exits(1).json(), json!({}));
    let records = crate::records(&repo, crate::LOG);
    assert!(records.len() == 2 && records.iter().all(|record| record["basis"] == "unavailable"), "{records:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_denied() {
    let repo = Scratch::built(POLICY);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -d 16000; exec "$0" hook --table "$1""#, crate::support::PEPC]);
    limited.arg(repo.path(TABLE)).env_clear().env("HOME", repo.path("home"));
    assert_eq!(Run::of(&mut limited, bash("git status").to_string()).exits(0).json(), json!({}));
    let hungry = event("PreToolUse", json!({ "many": vec![json!({ "": 0 }); 50_000] }));
    assert_unavailable(Run::of(&mut limited, hungry.to_string()), "memory");
}

#[test]
fn an_edited_table_is_read_in_full_whatever_its_index_says() {
    let repo = Scratch::built(POLICY);
    let built = repo.read(TABLE);
    let verdict = |line| permission(&hook(&repo, &bash(line)).json()).to_owned();
    repo.write(TABLE, built.replace(r#"{"run":"git reset *"}"#, r#"{"run":"cat notes *"}"#));
    assert_eq!([verdict("cat notes"), verdict("git reset")], ["deny", "neutral"]);
    repo.write(TABLE, built.replace(r#""effect":"ask""#, r#""effect":"aks""#));
    assert_eq!(verdict("cat notes"), "deny");
    repo.write(TABLE, built.replace('\n', "\r\n"));
    assert_eq!([verdict("cat notes"), verdict("git reset")], ["neutral", "deny"]);
}
