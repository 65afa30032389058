//! Redacting and withholding a tool's output.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};
use crate::{KEY, LOG, POLICY, answer, bash, event, hook_command, permission, records};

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
fn a_group_named_secret_is_all_that_is_replaced() {
    let repo = Scratch::built(r##"on "PostToolUse" { redact "p" regex=#"://(\w+):(?<secret>\w*)@|token-\d+"# }"##);
    let output = json!("db://ann:hunter2@host db://bob:@host token-7");
    assert_eq!(rewritten(&repo, "mcp__s__t", &output), "db://ann:[REDACTED:p]@host db://bob:@host [REDACTED:p]");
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

const REDACTING: &str = r#"pep default=client; on "PostToolUse" { redact "aws-keys" regex="AKIA[0-9A-Z]{16}" }"#;

#[test]
fn a_marker_is_never_written_in_a_secret_s_place() {
    let repo = Scratch::built(REDACTING);
    let call = |tool: &str, input: Value| event("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
    let write = |content: &str| call("Write", json!({ "file_path": "/repo/a", "content": content }));
    let edit =
        |old: &str, new: &str| call("Edit", json!({ "file_path": "/repo/a", "old_string": old, "new_string": new }));
    let writes = [
        write(&format!("key={GONE}\n")),
        edit("key=", &format!("key={GONE}")),
        edit(GONE, &format!("{GONE} {GONE}")),
        call("NotebookEdit", json!({ "notebook_path": "/repo/a.ipynb", "new_source": GONE })),
        bash(&format!("cat > a <<'EOF'\nkey={GONE}\nEOF")),
        bash(&format!("echo 'key={GONE}' | tee -a a")),
        bash(&format!("sed -i 's/key=.*/key={GONE}/' a")),
    ];
    for input in &writes {
        let answer = answer(&repo, input);
        assert!(permission(&answer) == "deny" && answer.to_string().contains("would be lost"), "{input}");
    }
    assert_eq!(records(&repo, LOG)[0]["rule"], "aws-keys");
    let others = [
        write("[REDACTED] and [REDACTED:other]"),
        edit(&format!("a {GONE}"), &format!("b {GONE}")),
        edit(GONE, "os.environ['KEY']"),
        bash(&format!("grep -rF '{GONE}' . 2>/dev/null")),
        bash(&format!("git commit -m 'Explain {GONE}'")),
    ];
    for input in &others {
        assert_eq!(answer(&repo, input), json!({}), "{input}");
    }
    assert_eq!(answer(&Scratch::built(&REDACTING.replace("regex=", "mode=monitor regex=")), &writes[0]), json!({}));
}

#[test]
fn the_client_s_copy_of_a_file_is_expired_before_it_can_differ() {
    let moves_time = |repo: &Scratch, tool: &str, input: &Value, response: &str| {
        let time = || repo.path("a.txt").metadata().unwrap().modified().unwrap();
        let before = time();
        let calls = json!([{ "tool_name": tool, "tool_input": input, "tool_response": response }]);
        assert_eq!(
            answer(repo, &event("PostToolBatch", json!({ "cwd": repo.path(""), "tool_calls": calls }))),
            json!({})
        );
        assert_eq!(repo.read("a.txt"), KEY);
        time() > before
    };
    let (repo, plain) = (Scratch::built(REDACTING), Scratch::built("pep default=client"));
    let (file, cat) = (json!({ "file_path": "a.txt" }), json!({ "command": "cat 'a.txt'" }));
    assert!(moves_time(repo.write("a.txt", KEY), "Edit", &file, "Updated."));
    assert!(moves_time(&repo, "Write", &file, "Created."));
    assert!(moves_time(&repo, "Bash", &cat, GONE));
    assert!(!moves_time(&repo, "Bash", &cat, "no secret"));
    assert!(!moves_time(&repo, "Read", &file, GONE));
    assert!(!moves_time(&repo, "Edit", &file, "<tool_use_error>Denied.</tool_use_error>"));
    assert!(!moves_time(plain.write("a.txt", KEY), "Edit", &file, "Updated."));
}
