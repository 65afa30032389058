//! One call of `pepc hook`, with the decision log on.

use std::{env, fs};

use serde_json::{Value, json};

use crate::harness::{Bench, Case};
use crate::workload::{self, FORBIDDEN, HARMLESS};

pub fn run(bench: &Bench) {
    beside_longline(bench);
    with_packs(bench);
    features(bench);
    large_inputs(bench);
}

fn hook(bench: &Bench, label: &str, table: &str, event: &str, expect: &'static str) -> Case {
    let stdin = Some(bench.write(&format!("events/{label}.json"), event));
    Case { label: label.to_owned(), command: bench.command(&bench.pepc, &["hook", "--table", table]), stdin, expect }
}

fn beside_longline(bench: &Bench) {
    let longline = bench.peer("longline");
    for (rules, rounds) in [(6, 1000), (100, 500), (1000, 200)] {
        let table = bench.table(&format!("rules-{rules}"), &workload::policy(rules));
        bench.write("longline.yaml", workload::longline_rules(rules));
        for (line, expect, peer_says) in [(HARMLESS, "{}", "\"allow\""), (FORBIDDEN, "git-push", "git-push")] {
            let pepc = hook(bench, "pepc", &table, &workload::bash(line), expect);
            let rival =
                |label: &str, command, expect| Case { label: label.into(), command, stdin: pepc.stdin.clone(), expect };
            let empty = rival("an empty static program", bench.command(bench.path("empty"), &[]), "");
            let peer = longline
                .as_ref()
                .map(|it| rival("longline", bench.command(it, &["--config", "longline.yaml"]), peer_says));
            bench.compare(
                &format!("hook, {rules} rules: {line}"),
                rounds,
                [pepc, empty].into_iter().chain(peer).collect(),
            );
        }
    }
}

/// The most calls that are taken from a file of them, evenly spaced.
const SAMPLED_CALLS: usize = 1000;

fn with_packs(bench: &Bench) {
    assert!(bench.command(&bench.pepc, &["init", "starter"]).output().unwrap().status.success());
    let table = bench.table("starter", &fs::read_to_string(bench.path("starter/policies/default.kdl")).unwrap());
    let output = json!({ "stdout": "test result: ok\n".repeat(50), "stderr": "", "interrupted": false });
    let cases = vec![
        hook(bench, "a shell line", &table, &workload::bash(HARMLESS), "{}"),
        hook(bench, "a line with paths", &table, &workload::bash("cp src/a.rs ~/b.rs > log"), "{}"),
        hook(bench, "a refusal", &table, &workload::bash(FORBIDDEN), "force-push"),
        hook(bench, "a file to write", &table, &workload::call("Write", json!({ "file_path": "/repo/a.rs" })), "{}"),
        hook(bench, "a tool's output", &table, &workload::event("PostToolUse", "tool_response", output), "{}"),
        hook(bench, "a stop", &table, &workload::event("Stop", "cwd", json!("/repo")), "{}"),
    ];
    bench.compare("hook, the starter policy", 300, cases);

    let Some(longline) = bench.peer("longline") else { return };
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/matching/starter-calls.jsonl");
    let calls = fs::read_to_string(env::var("PEPC_CALLS").unwrap_or(fixture.into())).unwrap();
    let write = |(number, line): (usize, &str)| {
        let call: Value = serde_json::from_str(line).unwrap();
        bench.write(
            &format!("calls/{number}.json"),
            workload::call(call["tool_name"].as_str().unwrap(), call["tool_input"].clone()),
        )
    };
    let inputs: Vec<_> =
        calls.lines().step_by(calls.lines().count().div_ceil(SAMPLED_CALLS)).enumerate().map(write).collect();
    let peer = Case { label: "longline".into(), command: bench.command(longline, &[]), stdin: None, expect: "{" };
    bench.compare_on_each("hook, each tool's defaults", &inputs, hook(bench, "pepc", &table, "", "{"), peer);
}

/// Each at one size and at ten times it.
fn features(bench: &Bench) {
    let scale = |what: &str, unit: &str, expect, setup: &dyn Fn(usize) -> (String, String)| {
        let case = |count: usize| {
            let (policy, event) = setup(count);
            hook(bench, &format!("{count} {unit}"), &bench.table(&format!("{what}-{count}"), &policy), &event, expect)
        };
        bench.compare(&format!("hook, {what}"), 200, vec![case(10), case(100), case(1000)]);
    };
    let powershell = |line: String| workload::call("PowerShell", json!({ "command": line }));
    let listing = "Get-ChildItem src -Recurse | Where-Object { $_.Length -gt 1kb } | Select-Object -First 5\n";
    scale("PowerShell", "rules", "git-push", &|rules| {
        (workload::policy(rules), powershell(format!("{listing}{FORBIDDEN}")))
    });
    scale("a PowerShell script", "lines", "git-push", &|lines| {
        (workload::policy(100), powershell(listing.repeat(lines) + FORBIDDEN))
    });
    scale("conditions", "rules on the call", "{}", &|rules| {
        let rule = |n| format!("deny \"r{n}\" {{ run \"git status *\"; when {{ branch \"release/{n}\" }} }}\n");
        (workload::policy(0) + &(0..rules).map(rule).collect::<String>(), workload::bash(HARMLESS))
    });
    scale("a shadow", "rules", "{}", &|rules| {
        let next = bench.write(&format!("next-{rules}.kdl"), workload::policy(rules));
        (
            format!("{}shadow \"../../{}\"\n", workload::policy(rules), next.file_name().unwrap().display()),
            workload::bash(HARMLESS),
        )
    });
}

fn large_inputs(bench: &Bench) {
    let redaction = r#"on "PostToolUse" { redact "keys" regex="AKIA[0-9A-Z]{16}"; }"#;
    let table = bench.table("large", &format!("{}{redaction}", workload::policy(100)));
    let fill = |unit: &str, bytes: usize| unit.repeat(bytes / unit.len());
    let scale = |what: &str, bytes: usize, expect, event: &dyn Fn(usize) -> String| {
        let case = |bytes: usize| hook(bench, &format!("{} kB", bytes / 1000), &table, &event(bytes), expect);
        bench.compare(&format!("hook, {what}"), 11, vec![case(bytes / 10), case(bytes)]);
    };
    scale("a long heredoc", 1_000_000, "git-push", &|bytes| {
        workload::bash(&format!("cat > notes <<'EOF'\n{}EOF\n{FORBIDDEN}", fill("a line of text\n", bytes)))
    });
    scale("a long list of commands", 1_000_000, "git-push", &|bytes| {
        workload::bash(&format!("{}{FORBIDDEN}", fill("git add src/file.rs; ", bytes)))
    });
    scale("redacting a large output", 10_000_000, "REDACTED", &|bytes| {
        let stdout = fill(&format!("{}AKIAIOSFODNN7EXAMPLE\n", "a line of output\n".repeat(60)), bytes);
        workload::event("PostToolUse", "tool_response", json!({ "stdout": stdout, "stderr": "", "interrupted": false }))
    });
}
