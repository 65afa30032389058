//! What `pepc explain` prints.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

const POLICY: &str = r#"
allow "everyday" { run "git *" "npm test *" "aws *"; edit "./**" }
pass "search" { tool "WebSearch" }
ask "deploys" reason="Deploys need a person's yes." { run "kubectl apply *" }
deny "force-push" reason="Open a pull request instead." final=#true { run "git push *" { with "--force" "-f" } }
deny "aws-writes" { run "aws *"; except { run "aws s3 ls *" } }
deny "dotenv" { read ".env" }
deny "tags" mode=monitor { run "git tag *" }
on "UserPromptSubmit" { deny "keys" { field "prompt" regex="AKIA" } }
on "PreToolUse" { deny "skipped-tests" { field "tool_input.command" regex="--skip-all" } }
"#;

const SETTINGS: &str = r#"{ "permissions": {
  "allow": ["Bash(git *)", "Bash(npm test *)"],
  "ask": ["Bash(git push *)"],
  "deny": ["Bash(git push --force *)"]
} }"#;

const PROFILE: &str = "policies/default.kdl";

fn explain(scratch: &Scratch, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    let mut command = scratch.command(&[&["explain", "--cwd", "/repo"], arguments].concat());
    Run::of(command.env("HOME", "/home/dev"), stdin)
}

fn transcript(scratch: &Scratch, policy: &str, calls: &[[&str; 2]]) -> String {
    let shown = |[option, value]: &[&str; 2]| explain(scratch, &[policy, option, value], "").exits(0).stdout + "\n";
    calls.iter().map(shown).collect()
}

#[test]
fn a_policy_names_the_rule_the_commands_and_the_enforcer() {
    let calls = [
        ["--run", "git push --force origin"],
        ["--run", "npm test && sudo git -C api push -uf origin main"],
        ["--run", "git push $FLAGS"],
        ["--run", "kubectl apply -f x.yaml"],
        ["--run", "npm test | head"],
        ["--run", "aws s3 ls"],
        ["--run", "git tag v1"],
        ["--run", "git commit -m \"$MESSAGE\""],
        ["--run", "git diff .env"],
        ["--read", ".env"],
        ["--edit", "src/main.rs"],
        ["--fetch", "https://example.com/"],
        ["--tool", "WebSearch"],
        ["--tool", "Read"],
    ];
    insta::assert_snapshot!(transcript(&Scratch::with_policy(POLICY), PROFILE, &calls));
}

#[test]
fn settings_are_explained_by_the_clients_rules_alone() {
    let scratch = Scratch::new();
    scratch.write("settings.json", SETTINGS);
    let calls = ["npm test && git push --force", "git -C . push --force", "git status; make", "\u{1b}[2J"];
    insta::assert_snapshot!(transcript(&scratch, "settings.json", &calls.map(|line| ["--run", line])));
}

#[test]
fn a_build_gives_its_profiles_verdict() {
    let scratch = Scratch::built(POLICY);
    let ruling = |policy: &str| {
        let told = explain(&scratch, &[policy, "--run", "git -C . push -f", "--format", "json"], "").exits(0).json();
        json!([told["verdict"], told["rule"], told["enforced_by"]])
    };
    for policy in [PROFILE, "out/default/linux", "out/default/linux/pep-table.json"] {
        assert_eq!(ruling(policy), json!(["deny", "force-push", "hook"]), "{policy}");
    }
    assert_eq!(ruling("out/default/linux/managed-settings.json"), json!(["allow", "Bash(git *)", "client"]));
}

#[test]
fn a_drop_in_with_no_valid_deny_loses_only_its_own_allows() {
    let scratch = Scratch::new();
    scratch.write("managed-settings.json", r#"{"permissions": {"allow": ["Bash(make *)"]}}"#);
    scratch.write("managed-settings.d/a.json", r#"{"permissions": {"allow": ["Bash(npm *)"], "deny": ["bash"]}}"#);
    for (line, expected) in [("make x", "allow"), ("npm x", "default")] {
        assert_eq!(explain(&scratch, &[".", "--run", line, "--format", "json"], "").json()["verdict"], expected);
    }
}

#[test]
fn the_platform_picks_the_rules() {
    let scratch = Scratch::with_policy("pep default=client\nplatform \"windows\" { deny { run \"reg *\" } }");
    for (platform, expected) in [("windows", "deny"), ("linux", "default")] {
        let run = explain(&scratch, &[PROFILE, "--platform", platform, "--run", "reg add x", "--format", "json"], "");
        assert_eq!(run.json()["verdict"], expected);
    }
}

#[test]
fn events_of_any_kind_and_encoding_get_one_line_each() {
    let scratch = Scratch::with_policy(POLICY);
    let events = [
        json!({ "tool_name": "Bash", "tool_input": { "command": "git push -f" } }),
        json!({ "tool_name": "Bash", "tool_input": { "command": "npm test --skip-all" } }),
        json!({ "hook_event_name": "PreToolUse", "cwd": "/srv", "tool_name": "Write", "tool_input": { "file_path": "/srv/a" } }),
        json!({ "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": "git push -f" } }),
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": "AKIA" }),
        json!({ "hook_event_name": "Stop" }),
    ];
    let plain = events.map(|event| event.to_string()).join("\n");
    let windows = format!("\u{feff}{}\r\n", plain.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [plain.as_bytes(), windows.as_bytes(), &utf16] {
        let run = explain(&scratch, &[PROFILE, "--events", "-", "--format", "json"], bytes).exits(0);
        let told = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let rulings: Value = told.map(|told| json!([told["verdict"], told["rule"]])).collect();
        let expected = json!([
            ["deny", "force-push"],
            ["deny", "skipped-tests"],
            ["allow", "everyday"],
            ["default", null],
            ["deny", "keys"],
            ["default", null]
        ]);
        assert_eq!(rulings, expected);
    }
    insta::assert_snapshot!(explain(&scratch, &[PROFILE, "--events", "-"], plain));
}

#[test]
fn bad_input_names_its_place_and_prints_no_verdict() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("broken.json", "{\"permissions\": {\"deny\": [\"Bash\",]}}");
    let good = r#"{"tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
    for (arguments, stdin, code, expected) in [
        (
            &[PROFILE, "--events", "-"][..],
            format!("{good}\n\n{{\"tool_name\": }}\n"),
            2,
            "standard input:3: this is not valid JSON",
        ),
        (&[PROFILE, "--events", "-"], format!("{good}\n{{}}\n"), 2, "standard input:2: the event has no usable"),
        (&[PROFILE, "--events", "missing.jsonl"], String::new(), 2, "cannot read missing.jsonl"),
        (&["missing.kdl", "--run", "ls"], String::new(), 2, "cannot read missing.kdl"),
        (&["policies", "--run", "ls"], String::new(), 2, "policies/default.kdl"),
        (&[PROFILE, "--scope", "user", "--run", "ls"], String::new(), 2, "--scope is for a settings file"),
        (&["broken.json", "--run", "ls"], String::new(), 1, "broken.json:1:"),
    ] {
        let run = explain(&scratch, arguments, stdin).exits(code);
        assert!(run.stdout.is_empty() && run.stderr.contains(expected), "{run}");
    }
}

#[test]
fn a_wrong_value_voids_a_project_file_and_not_a_managed_one() {
    let scratch = Scratch::new();
    scratch.write("s.json", r#"{"cleanupPeriodDays": "30", "permissions": {"deny": ["Bash(curl *)"]}}"#);
    let explain =
        |scope| scratch.pepc(&["explain", "s.json", "--run", "curl x", "--scope", scope, "--format", "json"]).json();
    assert_eq!(explain("managed")["verdict"], "deny");
    let skipped = explain("project");
    assert_eq!(skipped["verdict"], "default");
    assert!(skipped["next"][0].as_str().unwrap().contains("`cleanupPeriodDays`"), "{skipped}");
}
