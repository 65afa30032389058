//! One call of `pepc hook`, with the decision log on.

use serde_json::json;

use crate::harness::{Bench, Case};
use crate::workload::{self, FORBIDDEN, HARMLESS, LOCKS};

pub fn run(bench: &Bench) {
    beside_longline(bench);
    with_packs(bench);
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

const PACKS: &str = r#"
use "std:housekeeping"; use "std:read-only-shell"; use "std:secrets"; use "std:git-safety"
use "std:destructive-shell"; use "std:cloud-safety"; use "std:no-publish"; use "std:tamper-guard"
pep default=client
"#;

fn with_packs(bench: &Bench) {
    let table = bench.table("packs", &format!("{PACKS}{LOCKS}"));
    let output = json!({ "stdout": "test result: ok\n".repeat(50), "stderr": "", "interrupted": false });
    let cases = vec![
        hook(bench, "a shell line", &table, &workload::bash(HARMLESS), "{}"),
        hook(bench, "a line with paths", &table, &workload::bash("cp src/a.rs ~/b.rs > log"), "{}"),
        hook(bench, "a tool's output", &table, &workload::event("PostToolUse", "tool_response", output), "{}"),
        hook(bench, "a stop", &table, &workload::event("Stop", "cwd", json!("/repo")), "{}"),
    ];
    bench.compare("hook, every built-in pack", 300, cases);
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
