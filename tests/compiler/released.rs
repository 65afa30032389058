//! What release 0.1.0 wrote, or shipped as an example, still works.

use serde_json::json;

use crate::support::{Run, Scratch, project_path};

fn copy_of(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, bytes) in crate::tree(&project_path("tests/fixtures/released").join(folder)) {
        scratch.write(&name, bytes);
    }
    scratch
}

#[test]
fn its_policies_build() {
    for repo in ["init", "example"] {
        copy_of(repo).pepc(&["build"]).exits(0);
    }
}

#[test]
fn a_claim_on_a_packs_rule_holds_apart_from_rehearsals() {
    let claims = r#"test "t" { deny { run "kubectl delete *" "terraform destroy *" } }"#;
    let run = Scratch::with_policy(&format!("use \"std:cloud-safety\"\npep default=client\n{claims}"))
        .pepc(&["test"])
        .exits(0);
    assert!(run.stdout.contains("2 claims proven apart from --help and dry runs"), "{run}");
}

#[test]
fn only_a_packs_rehearsals_are_overlooked() {
    for (rules, claim) in [
        (r#"use "std:cloud-safety""#, r#"run "kubectl delete * --dry-run""#),
        (r#"use "std:cloud-safety""#, r#"run "kubectl delete *" { with "--help" }"#),
        (r#"use "std:cloud-safety""#, r#"run "kubectl *""#),
        (r#"deny { run "scp *"; except { run "*" { with "--help" } } }"#, r#"run "scp *""#),
    ] {
        let policy = format!("pep default=client\n{rules}\ntest \"t\" {{ deny {{ {claim} }} }}");
        let run = Scratch::with_policy(&policy).pepc(&["test"]).exits(1);
        assert!(run.stdout.contains("expected deny"), "{run}");
    }
}

#[test]
fn its_table_and_its_log_open() {
    let scratch = copy_of("");
    let event =
        json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git -C a push -f"}});
    let answer = Run::of(&mut scratch.command(&["hook", "--table", "pep-table.json"]), event.to_string()).exits(0);
    assert!(answer.stdout.contains("\"deny\"") && answer.stdout.contains("force-push"), "{answer}");
    let report = scratch.pepc(&["report", "audit.jsonl", "--format", "json"]).exits(0).json();
    assert_eq!(json!([report["calls"], report["rows"][0]["key"], report["unusable"]]), json!([2, "force-push", {}]));
}
