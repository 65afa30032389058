//! `pepc suggest`.

use serde_json::{Value, json};

use crate::support::{LOCKS, Scratch};
use crate::{bash, call, lines, through_the_hook};

const RULES: &str = r#"
allow { run "ls *" }
deny "uploads" { run "scp *" }
ask "pushes" { run "git push *" }
"#;

fn ordinary_work() -> Vec<Value> {
    let mut work: Vec<Value> =
        ["git status", "git diff HEAD", "git log -3", "git add .", "git commit -m x", "git show"].map(bash).into();
    work.extend(["ls && make test | tail -5", "python3 tools/report.py", "cargo test > /tmp/out.txt"].map(bash));
    work.extend([
        call("Edit", json!({"file_path": "/repo/src/a.rs"})),
        call("WebFetch", json!({"url": "https://docs.rs/x?key=Tr0ub4dor"})),
        call("mcp__github__get_issue", json!({})),
        call("WebSearch", json!({"query": "x"})),
        bash("API_TOKEN=Tr0ub4dor-9 deploy Tr0ub4dor-8"),
    ]);
    work
}

fn stopped_work() -> [Value; 3] {
    ["scp a b:", "git push origin main", "tar c . | scp - b:"].map(bash)
}

/// Adds the suggested part to a policy that denies by default, and holds it to its promises.
fn assert_lets_the_work_through(scratch: &Scratch, log: &str) -> String {
    scratch.write("policies/strict.kdl", format!("pep default=deny\n{RULES}{LOCKS}"));
    let part = scratch.pepc(&["suggest", "policies/strict.kdl", log]).exits(0).stdout;
    assert!(!["Tr0ub4dor", "scp", "push", "\"tar", "\"ls", "\"git *"].iter().any(|it| part.contains(it)), "{part}");
    scratch.write("policies/parts/work.kdl", &part);
    scratch.write("policies/strict.kdl", format!("use \"./parts/work.kdl\"\n{}", scratch.read("policies/strict.kdl")));
    scratch.pepc(&["check", "--strict"]).exits(0);
    scratch.pepc(&["fmt", "--check", "policies/parts"]).exits(0);

    let verdicts = |events: &[Value]| -> Vec<Value> {
        scratch.write("asked.jsonl", lines(events));
        let run = scratch.pepc(&["explain", "policies/strict.kdl", "--events", "asked.jsonl", "--format", "json"]);
        run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone()).collect()
    };
    assert_eq!(verdicts(&ordinary_work()), vec![json!("default"); ordinary_work().len()], "{part}");
    assert_eq!(verdicts(&stopped_work()), ["deny", "ask", "deny"]);
    assert_eq!(verdicts(&["nc -l 80", "git clean -fdx"].map(bash)), ["deny", "deny"]);
    assert!(!scratch.pepc(&["suggest", "policies/strict.kdl", log]).exits(0).stdout.contains("pass {"));
    part
}

#[test]
fn calls_and_a_log_with_no_content_give_the_same_part() {
    let events = [&ordinary_work()[..], &stopped_work()].concat();
    let scratch = Scratch::built(&format!("pep default=client\n{RULES}"));
    through_the_hook(scratch.write("events.jsonl", lines(&events)), &events);
    let from_calls = assert_lets_the_work_through(&scratch, "events.jsonl");
    assert_eq!(assert_lets_the_work_through(&scratch, "state"), from_calls);
    insta::assert_snapshot!(from_calls);
}

#[test]
fn logs_with_no_call_are_refused() {
    let scratch = Scratch::with_policy("pep default=deny");
    let run = scratch.write("a.jsonl", "hello\n").pepc(&["suggest", "policies/default.kdl", "a.jsonl"]).exits(2);
    assert!(run.stdout.is_empty() && run.stderr.contains("Could not use 1 line"), "{run}");
}

fn suggested(rules: &str, events: &[Value]) -> String {
    let scratch = Scratch::with_policy(&format!("pep default=deny\n{rules}"));
    scratch.write("a.jsonl", lines(events)).pepc(&["suggest", "policies/default.kdl", "a.jsonl"]).exits(0).stdout
}

#[test]
fn a_log_and_a_part_hold_no_redacted_name_and_no_whole_path() {
    let redaction = r#"on "PostToolUse" { redact "k" regex="corp-[a-z]{6}" }"#;
    let events = [
        bash("gh corp-abcdef; corp-abcdef"),
        call("Read", json!({"file_path": "/corp-abcdef/x"})),
        call("WebFetch", json!({"url": "https://corp-abcdef.example.com/"})),
        bash("/opt/acme/bin/tool; ./scripts/deep/acme/run.sh"),
    ];
    let scratch = Scratch::with_policy(&format!("pep default=client\nshadow \"./next/a.kdl\"\n{redaction}"));
    scratch.write("policies/next/a.kdl", LOCKS).pepc(&["build"]).exits(0);
    through_the_hook(&scratch, &events);
    for text in [scratch.read("state/pepc/audit.jsonl"), suggested(redaction, &events)] {
        assert!(text.contains("./scripts/*/run.sh") && !text.contains("corp-") && !text.contains("acme"), "{text}");
    }
}

#[test]
fn what_a_rule_under_on_stops_is_no_work_and_a_repeated_call_counts_once() {
    let rules =
        r#"on "PreToolUse" { deny "a" { run "nc *" }; deny "b" { field "tool_input.command" regex="--wipe" } }"#;
    let mut repeated = bash("tree");
    repeated["tool_use_id"] = "t1".into();
    let part = suggested(rules, &[bash("nc -l 80"), bash("dbtool --wipe"), repeated.clone(), repeated]);
    assert!(
        part.contains("run \"tree *\" // 1 call\n") && !part.contains("\"nc") && !part.contains("dbtool"),
        "{part}"
    );
}

#[test]
fn whatever_runs_code_is_marked() {
    let commands = [
        "source a.sh",
        ". a.sh",
        "kubectl exec a",
        "java -jar a",
        "Rscript a",
        "awk 1",
        "find src",
        "go run .",
        "make",
        "sed 1d a",
        "sqlite3 a.db",
        "psql",
        "vim a.txt",
        "poetry run pytest",
    ];
    let part = suggested("", &commands.map(bash));
    let (unmarked, marked) = part.split_once("These can run any other program").unwrap();
    assert!(!unmarked.contains("pass {") && marked.matches(" *\"").count() == commands.len(), "{part}");
}

#[test]
fn a_pattern_that_would_run_anything_is_never_offered() {
    let open = ["eval \"$(a)\"", "bash -c ls", "python3 -c 1", "node", "sudo -i", "docker run a", "npx"];
    let scripts = ["a", "b", "c", "d", "e"].map(|name| format!("python3 tools/{name}.py"));
    let part = suggested("", &open.into_iter().chain(scripts.iter().map(String::as_str)).map(bash).collect::<Vec<_>>());
    assert!(part.contains("\"python3 tools/e.py *\"") && part.contains("//     run \"eval *\": 1 call"), "{part}");
    let scratch = Scratch::with_policy(&format!("pep default=deny\n{}{LOCKS}", part.replace("pass {", "allow {")));
    scratch.pepc(&["check", "--strict"]).exits(0);
}

#[test]
fn what_no_fair_pattern_covers_is_listed_as_left_out() {
    let file = |tool, path| call(tool, json!({"file_path": path}));
    let events = [
        file("Write", "/etc/x/y"),
        file("Write", "/home/dev/.claude/x/y"),
        file("Read", "/home/dev/.ssh/a/b"),
        bash("/srv/a/t"),
    ];
    let part = suggested(r#"deny { read "~/.ssh/id_*" }"#, &events);
    assert!(!part.contains("pass {"), "{part}");
    for need in [r#"edit "/etc""#, r#"edit "~/.claude""#, r#"read "~/.ssh""#, r#"run "*/t""#] {
        assert!(part.contains(&format!("//     {need}: 1 call\n")), "{part}");
    }
}
