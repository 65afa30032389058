//! Redacting and withholding a tool's output.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};
use crate::{KEY, POLICY, answer, event, hook_command};

const GONE: &str = "[REDACTED:aws-keys]";

fn rewritten(repo: &Scratch, tool: &str, response: &Value) -> Value {
    let mut answer = answer(repo, &event("PostToolUse", json!({ "tool_name": tool, "tool_response": response })));
    answer["hookSpecificOutput"]["updatedToolOutput"].take()
}

#[test]
fn each_shape_keeps_everything_but_the_secret() {
    let repo = Scratch::built(POLICY);
    let shapes = |s: &str| {
        let file = json!({ "filePath": "/repo/a", "content": format!("é {s}\n"), "numLines": 2, "startLine": 1 });
        [
            ("Bash", json!({ "stdout": format!("{s}{s}"), "stderr": s, "interrupted": false })),
            ("Read", json!({ "type": "text", "file": file })),
            ("Grep", json!({ "mode": "content", "filenames": [s], "content": format!("1:{s}") })),
            ("mcp__s__t", json!([{ "type": "text", "text": s }, { "type": "image", "data": KEY }])),
            ("mcp__s__t", json!(format!(r#"{{"key":"{s}"}}"#))),
            ("mcp__s__t", json!({ "type": s, "data": s, "by_key": { s: 1 } })),
        ]
    };
    for ((tool, response), (_, expected)) in shapes(KEY).iter().zip(shapes(GONE)) {
        assert_eq!(rewritten(&repo, tool, response), expected);
    }
    for (tool, response) in shapes("AKIA-not-a-key") {
        assert_eq!(
            answer(&repo, &event("PostToolUse", json!({ "tool_name": tool, "tool_response": response }))),
            json!({})
        );
    }
}

#[test]
fn a_failed_call_is_rewritten_in_its_tool_s_shape() {
    let (repo, error, clean) = (Scratch::built(POLICY), json!(format!("Error: {KEY}")), format!("Error: {GONE}"));
    assert_eq!(rewritten(&repo, "Bash", &error), json!({ "stdout": clean, "stderr": "", "interrupted": false }));
    assert_eq!(rewritten(&repo, "Read", &error)["file"]["content"], clean);
    assert_eq!(rewritten(&repo, "mcp__s__t", &error), clean);
}

#[test]
fn overlapping_matches_leave_nothing_whatever_the_order() {
    let rules = [r#"redact "a" regex="abc|t""#, r#"redact "b" regex="bcde|z*""#];
    for [first, second] in [rules, [rules[1], rules[0]]] {
        let repo = Scratch::built(&format!("on \"PostToolUse\" {{\n{first}\n{second}\n}}"));
        let expected = json!([{ "type": "text", "text": "1 [REDACTED:a] [REDACTED:b] 2" }]);
        assert_eq!(rewritten(&repo, "mcp__s__t", &json!([{ "type": "text", "text": "1 abcde bcde 2" }])), expected);
    }
}

#[test]
fn output_cut_inside_a_character_is_still_redacted() {
    let output = event("PostToolUse", json!({ "tool_name": "mcp__s__t", "tool_response": format!("{KEY} CUT") }));
    let input = output.to_string().replace("CUT", r"\ude00 \ud83d\ude00 \ud83d");
    let answer = Run::of(&mut hook_command(&Scratch::built(POLICY), None), input).exits(0).json();
    assert_eq!(answer["hookSpecificOutput"]["updatedToolOutput"], format!("{GONE} \u{fffd} 😀 \u{fffd}"));
}

#[test]
fn a_deny_withholds_all_of_the_output() {
    let repo = Scratch::built(r#"on "PostToolUse" { deny "pem" { field "tool_response" regex="BEGIN RSA"; }; }"#);
    let reason = "Denied by policy rule `pem`.";
    let pem = json!({ "file": { "content": "BEGIN RSA\nsecret" } });
    assert_eq!(rewritten(&repo, "Bash", &pem), json!({ "stdout": reason, "stderr": "", "interrupted": false }));
    assert_eq!(rewritten(&repo, "Read", &pem)["file"]["content"], reason);
    assert_eq!(rewritten(&repo, "mcp__s__t", &pem), reason);
}
