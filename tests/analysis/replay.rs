//! `pepc diff --replay`.

use serde_json::json;

use crate::support::{Run, Scratch};

const OLD: &str = r#"pep default=client; deny { run "curl *" }"#;
const NEW: &str = r#"pep default=client
deny "push" { run "git push *" }
ask "secrets" { read "./secrets/**" "~/.ssh/**" }"#;

fn replay(scratch: &Scratch, log: &str, format: &str) -> Run {
    scratch.write("old/p.kdl", OLD).write("new/p.kdl", NEW);
    scratch.pepc(&["diff", "old/p.kdl", "new/p.kdl", "--format", format, "--replay", log])
}

#[test]
fn transcripts_and_events_are_counted_by_rule() {
    let said = |cwd: &str, tool: &str, input| {
        let content = json!([{ "type": "text", "text": "Next." }, { "type": "tool_use", "id": "1", "name": tool, "input": input }]);
        json!({ "type": "assistant", "sessionId": "s", "cwd": cwd, "message": { "content": content } }).to_string()
    };
    let event = |name: &str| {
        json!({ "hook_event_name": name, "tool_name": "Bash", "tool_input": { "command": "git push origin main" } })
            .to_string()
    };
    let lines = [
        said("/Users/ann/app", "Bash", json!({ "command": "curl -H 'Authorization: Bearer abc123def456ghi789' x" })),
        said("/Users/ann/app/api", "Read", json!({ "file_path": "/Users/ann/app/secrets/db" })),
        said("/Users/ann/app", "Read", json!({ "file_path": "/Users/ann/.ssh/config" })),
        said("/Users/ann/app", "Bash", json!({ "command": "make && git -C api push" })),
        said("/Users/ann/app", "Bash", json!({ "command": "make" })),
        json!({ "type": "user", "message": { "content": "Go on." } }).to_string(),
        event("PreToolUse"),
        event("PostToolUse"),
        String::new(),
        "{\"cut\": ".into(),
    ];
    let scratch = Scratch::new();
    scratch.write("logs/app/session.jsonl", format!("\u{feff}{}", lines.join("\r\n")));
    let run = replay(&scratch, "logs", "human").exits(0);
    insta::assert_snapshot!(run.stdout[run.stdout.find("Replayed").unwrap()..]);
}

#[test]
fn the_hooks_own_log_replays_only_where_it_has_content() {
    for (content, calls, unusable) in [("#true", 1, json!({})), ("#false", 0, json!({ "no-content": 1 }))] {
        let scratch = Scratch::built(&format!("audit path=\"~/audit.jsonl\" content={content}"));
        let event = json!({
            "hook_event_name": "PreToolUse", "cwd": "/repo", "tool_name": "Bash", "tool_input": { "command": "git push" }
        });
        scratch.write("home/.keep", "");
        Run::of(&mut scratch.command(&["hook", "--table", "out/default/linux/pep-table.json"]), event.to_string());
        let report = replay(&scratch, "home/audit.jsonl", "json").json();
        assert_eq!((&report["replay"]["calls"], &report["replay"]["unusable"]), (&json!(calls), &unusable));
        assert_eq!(report["replay"]["shifts"].as_array().unwrap().len(), calls);
    }
}

#[test]
fn the_record_of_an_event_that_the_hook_could_not_read_is_still_a_record() {
    let scratch = Scratch::built("audit path=\"~/audit.jsonl\" content=#true");
    scratch.write("home/.keep", "");
    Run::of(&mut scratch.command(&["hook", "--table", "out/default/linux/pep-table.json"]), "{");
    assert_eq!(replay(&scratch, "home/audit.jsonl", "json").json()["replay"]["unusable"], json!({ "no-content": 1 }));
}

#[test]
fn repeats_are_counted_across_batches() {
    let call = |n: usize| {
        let input = json!({ "command": format!("git push origin b{}", n % 30), "description": "x".repeat(50_000) });
        format!("{}\n", json!({ "tool_name": "Bash", "tool_input": input }))
    };
    let scratch = Scratch::new();
    scratch.write("log", (0..90).map(|n| call(n / 2)).collect::<String>());
    let shift = &replay(&scratch, "log", "json").json()["replay"]["shifts"][0];
    assert_eq!(shift["count"], 90);
    assert_eq!(shift["examples"][2]["tool_input"]["command"], "git push origin b2");
}

#[test]
fn an_endless_line_is_skipped_and_the_rest_is_read() {
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git push" } });
    let scratch = Scratch::new();
    scratch.write("log", format!("{}\n{call}", "x".repeat(17 << 20)));
    let report = replay(&scratch, "log", "json").json();
    assert_eq!((&report["replay"]["calls"], &report["replay"]["unusable"]), (&json!(1), &json!({ "too-long": 1 })));
    replay(&scratch, "missing", "json").exits(2);
}
