use pepc::client::{event_fields, events};

use crate::errors;
use crate::support::{Scratch, project_path};

fn refusal(policy: &str) -> String {
    let scratch = Scratch::with_policy(policy);
    let run = scratch.pepc(&["build"]).exits(1);
    assert!(!scratch.path("out").exists());
    run.stderr
}

#[test]
fn every_usual_slip_is_named_in_one_run() {
    insta::assert_snapshot!(refusal(
        r#"# a comment
settings { includeCoAuthoredBy true; minimumVersion 2.1.358 }
deny {
    read /etc/passwd
    read src/*.rs
    run 'git push *'
    run “rm *”
    read "C:\Users\me"
    fetch "a.com", "b.com"
}
telemetry endpoint=https://otel.example.com
on "PostToolUse" { redact "ids" regex="\d+" }"#
    ));
}

#[test]
fn grammar_faults_and_lints_come_in_one_run() {
    insta::assert_snapshot!(refusal(
        r#"pep defualt=deny mode=watch
alow { run "ls" }
allow { run git; run "npm *" { with "-g" } }
deny "a" { raed ".env"; run "git:* push" }
deny "a" { edit "infra\new" }
settings { cleanupPeriodDays "thirty" }
waive "a" until="01/03/2027""#
    ));
}

#[test]
fn each_bad_line_is_named_however_deep_it_stands() {
    let scratch =
        Scratch::with_policy("settings {\n  env {\n    A = = 1\n    B \"1\"\n    C 1x\n  }\n}\n/-deny { run (\"a\" }");
    let report = scratch.pepc(&["check", "--format", "json"]).exits(1).json();
    let lines: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|fault| &fault["line"]).collect();
    assert_eq!(lines, [3, 5, 8]);
}

#[test]
fn an_unclosed_block_or_string_points_at_its_start() {
    insta::assert_snapshot!(
        ["deny {\n run \"a\"", "deny { read \"dir\\\" }", "deny { run \"a\" } }", "/* open"].map(refusal).join("\n")
    );
}

#[test]
fn what_nothing_enforces_is_an_error_and_its_near_miss_is_not() {
    let remote = r#"pep url="https://pep.example.com/hook""#;
    let cases = [
        (r#"on "Stop" { deny }"#.to_owned(), r#"on "PreCompact" { deny }"#.to_owned()),
        (r#"on "SessionEnd" { deny }"#.into(), r#"on "TaskCreated" { deny }"#.into()),
        (r#"on "Stop" { context "x" }"#.into(), r#"on "SessionStart" { context "x" }"#.into()),
        (r#"on "PreCompact" { ask }"#.into(), r#"on "PreModelSwitch" { ask }"#.into()),
        (r#"on "PreToolUse" { allow }"#.into(), r#"on "ConfigChange" { allow }"#.into()),
        (r#"on "PreCompact" { deny { run "ls" } }"#.into(), r#"on "PostToolUse" { deny { run "ls" } }"#.into()),
        (
            r#"on "UserPromptSubmit" { redact "k" regex="k" }"#.into(),
            r#"on "PostToolUse" { redact "k" regex="k" }"#.into(),
        ),
        (r#"pep #false; deny { run "rm *" { with "-r" } }"#.into(), r#"pep #false; deny { run "rm *" }"#.into()),
        (r#"pep #false; deny mode=monitor { run "rm *" }"#.into(), r#"deny mode=monitor { run "rm *" }"#.into()),
        (
            r#"pep #false; on "PreCompact" { deny }"#.into(),
            r#"pep #false; on "PreCompact" { deny ignore="unenforceable-rule" }"#.into(),
        ),
        (r#"allow { read "./[!a]" }"#.into(), r#"deny { read "./[!a]" }"#.into()),
        (
            format!(r#"{remote}; on "SessionStart" {{ context "x" }}"#),
            format!(r#"{remote}; on "UserPromptSubmit" {{ context "x" }}"#),
        ),
        (
            format!(r#"{remote}; deny {{ edit "./a"; except {{ edit "./a/b" }} }}"#),
            format!(r#"{remote}; deny {{ edit "./a" }}"#),
        ),
    ];
    for (bad, good) in cases {
        assert_eq!(errors(&Scratch::with_policy(&bad)), ["unenforceable-rule"], "{bad}");
        assert_eq!(errors(&Scratch::with_policy(&good)), [""; 0], "{good}");
    }
}

#[test]
fn a_field_that_the_event_never_has_is_a_dead_rule() {
    let errors_of = |event: &str, rule: &str, field: &str| {
        let rule = rule.replace("FIELD", &format!("field \"{field}\" regex=\"AKIA\""));
        errors(&Scratch::with_policy(&format!("on \"{event}\" {{ {rule} }}")))
    };
    let cases = [
        ("UserPromptSubmit", "promt", "prompt"),
        ("UserPromptSubmit", "prompt.text", "agent_type"),
        ("PreToolUse", "command", "tool_input.command"),
        ("PreToolUse", "tool_response", "tool_input"),
        ("PreToolUse", "tool_input.*", "mcp_server.name"),
        ("PostToolUse", "Tool_Response", "tool_response.file.content"),
        ("PostToolBatch", "tool_name", "tool_calls.tool_name"),
    ];
    for (event, dead, live) in cases {
        assert_eq!(errors_of(event, "deny { FIELD }", dead), ["dead-rule"], "{dead}");
        assert_eq!(errors_of(event, "deny { except { FIELD } }", dead), ["dead-rule"], "{dead}");
        assert_eq!(errors_of(event, "deny { FIELD }", live), [""; 0], "{live}");
    }
}

#[test]
fn every_field_of_a_captured_event_is_known() {
    for event in events::EVENTS.iter().filter(|event| event.deny.is_some()) {
        let fields = event_fields::of(event.name).unwrap();
        let Ok(json) = std::fs::read(project_path(&format!("tests/fixtures/events/{}.json", event.name))) else {
            assert_eq!(event.name, "TeammateIdle");
            continue;
        };
        let captured: serde_json::Map<_, _> = serde_json::from_slice(&json).unwrap();
        for (key, value) in captured {
            let inner = value.as_object().into_iter().flatten().map(|(inner, _)| format!("{key}.{inner}"));
            for path in inner.chain([key.clone()]) {
                assert!(fields.iter().any(|field| event_fields::reaches(&path, field)), "{} {path}", event.name);
            }
        }
    }
}

#[test]
fn the_console_has_no_local_hook() {
    let on_console = |policy: &str| {
        let scratch = Scratch::with_policy(policy);
        scratch.write("pepc.toml", r#"platforms = ["console"]"#);
        scratch
    };
    assert_eq!(errors(&on_console("pep default=deny")), ["unenforceable-rule"]);
    assert_eq!(errors(&on_console(r#"pep default=client; deny { run "rm *" { with "-r" } }"#)), ["unenforceable-rule"]);

    let accepted = on_console(r#"pep default=client; deny ignore="unenforceable-rule" { run "rm *" { with "-r" } }"#);
    accepted.pepc(&["build"]).exits(0);
    assert_eq!(crate::settings(&accepted, "console").get("hooks"), None);
    assert!(!accepted.path("out/default/console/pep-table.json").exists());
}

#[test]
fn a_remote_pep_needs_tls_and_room_in_the_allowlists() {
    let cases = [
        (r#"pep url="http://pep.example.com/hook""#, vec!["syntax"]),
        (r#"pep url="http://127.0.0.1.example.com/hook""#, vec!["syntax"]),
        (r#"pep url="http://127.0.0.1:8080/hook""#, vec![]),
        (
            r#"pep url="https://a.example.com/hook"; settings { allowedHttpHookUrls "https://b.example.com/*" }"#,
            vec!["policy-conflict"],
        ),
        (r#"pep url="https://a.example.com/hook"; settings { allowedHttpHookUrls "https://a.example.com/*" }"#, vec![]),
        (r#"pep token-env="PEPC_TOKEN""#, vec!["policy-conflict"]),
    ];
    for (policy, expected) in cases {
        assert_eq!(errors(&Scratch::with_policy(policy)), expected, "{policy}");
    }
}

#[test]
fn a_bad_config_names_its_place() {
    let refusal = |config: &str| Scratch::with_policy("").write("pepc.toml", config).pepc(&["build"]).exits(1).stderr;
    let configs =
        ["platfroms = []", "platforms = [\"bsd\"]", "platforms = []", "[install.linux]\nbinary = \"bin/pepc\""];
    insta::assert_snapshot!(configs.map(refusal).join("\n"));
}
