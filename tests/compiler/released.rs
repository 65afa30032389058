//! What release 0.1.0 wrote, or shipped as an example, still works.
//!
//! In `built`, that release made `out`, and its hook gave the answers and wrote the log. Never regenerate them.

use serde_json::{Value, json};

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

/// An answer, less the wording of its reason. A fault denies too, and must not pass for a verdict.
fn decision(mut answer: Value) -> Value {
    for pointer in ["/reason", "/hookSpecificOutput/permissionDecisionReason"] {
        if let Some(reason) = answer.pointer_mut(pointer) {
            assert!(!reason.to_string().contains("policy unavailable"), "{reason}");
            *reason = Value::Null;
        }
    }
    answer
}

#[test]
fn the_hook_answers_as_it_did_from_its_table_and_from_a_rebuilt_one() {
    let scratch = copy_of("built");
    let table = "out/default/linux/pep-table.json";
    let replay = || {
        for line in scratch.read("answers.jsonl").lines() {
            let recorded: Value = serde_json::from_str(line).unwrap();
            let answer = Run::of(&mut scratch.command(&["hook", "--table", table]), recorded["event"].to_string());
            assert_eq!(decision(answer.exits(0).json()), decision(recorded["answer"].clone()), "{line}");
        }
    };
    assert_eq!(scratch.read_json(table)["version"], 1);
    replay();
    scratch.pepc(&["build"]).exits(0);
    replay();
}

#[test]
fn its_build_can_be_compared_and_installed() {
    let scratch = copy_of("built");
    let diff = scratch.pepc(&["diff", "out", "--replay", "audit.jsonl", "--format", "json"]).exits(0).json();
    assert_eq!(json!([diff["replay"]["calls"], diff["replay"]["shifts"]]), json!([17, []]));
    // That build is for Linux, and so must its hook be.
    if cfg!(target_os = "linux") {
        scratch.pepc(&["install", "out/default/linux", "--root", "host"]).exits(0);
        scratch.pepc(&["doctor", "--root", "host", "--against", "out"]).exits(0);
    }
}

#[test]
fn its_logs_open_with_content_and_without() {
    let scratch = copy_of("");
    for (log, calls, denied) in [("audit.jsonl", 2, 1), ("built/audit.jsonl", 17, 9)] {
        let report = scratch.pepc(&["report", log, "--format", "json"]).exits(0).json();
        assert_eq!(
            json!([report["calls"], report["denied"], report["rows"][0]["key"], report["unusable"]]),
            json!([calls, denied, "force-push", {}])
        );
    }
}

#[test]
#[cfg(unix)]
fn its_manuals_transcripts_end_as_they_did() {
    let outcome = |run: Run| {
        let first_word = run.stdout.split_whitespace().next().map(|word| format!(" {word}"));
        format!("exit {}:{}\n", run.code, first_word.unwrap_or_default())
    };
    for name in ["readme.md", "getting-started.md"] {
        let page = copy_of("manual").read(name);
        assert_eq!(crate::transcripts::rerun(&Scratch::new(), &page, outcome), page);
    }
}
