//! `pepc test`, and the tests that `pepc build` runs.

use crate::support::Scratch;

const RULES: &str = r#"
allow "work" { run "git *" "kubectl get *"; read "./**"; mcp "github" "get_*" }
pass "search" { tool "WebSearch" }
ask "apply" { run "kubectl apply *" }
deny "force-push" { run "git push *" { with "--force" "-f" } }
deny "dotenv" { read ".env" }
on "UserPromptSubmit" { deny "keys" { field "prompt" regex="AKIA[0-9A-Z]{16}" } }
"#;

fn holds(expectation: &str) -> bool {
    let run = Scratch::with_policy(&format!("{RULES}\ntest \"t\" {{\n{expectation}\n}}")).pepc(&["test"]);
    assert!(run.stderr.is_empty(), "{run}");
    run.code == 0
}

#[test]
fn each_expectation_holds_and_its_near_miss_does_not() {
    for (right, wrong) in [
        (r#"deny { run "git -C api push -uf origin" }"#, r#"deny { run "git push origin" }"#),
        (r#"deny { run "make && git push -f" }"#, r#"allow { run "git status && make" }"#),
        (r#"deny { run "kubectl delete *" }"#, r#"deny { run "kubectl *" }"#),
        (r#"deny { run "git push --force *" }"#, r#"deny { run "git push * --force" }"#),
        (r#"deny { run "git push *" { with "-f" } }"#, r#"deny { run "git push *" { with "-f" "-d" } }"#),
        (r#"allow { run "git log *" }"#, r#"allow { run "git push *" }"#),
        (
            r#"allow { run "git *"; except { run "git push *" } }"#,
            r#"allow { run "git *"; except { run "git pull *" } }"#,
        ),
        (r#"allow { read "./src/**"; except { read ".env" } }"#, r#"allow { read "./src/**" }"#),
        (r#"allow { read "./**"; except { read ".env" } }"#, r#"allow { edit "./**"; except { read ".env" } }"#),
        (r#"deny { edit ".env"; read "~/.ssh/**" }"#, r#"deny { read "./README.md" }"#),
        (r#"ask { run "kubectl apply -f <file>" }"#, r#"allow { run "kubectl apply -f x" }"#),
        (r#"pass { tool "WebSearch" }"#, r#"allow { tool "WebSearch" }"#),
        (r#"deny { fetch "*"; mcp "slack" }"#, r#"deny { mcp "github" }"#),
        (r#"allow { mcp "github" "get_issue*" }"#, r#"allow { run "git *"; except { run "git *" } }"#),
        (
            r#"on "UserPromptSubmit" { deny { field "prompt" "AKIAIOSFODNN7EXAMPLE" }; allow { field "prompt" "hi" } }"#,
            r#"on "UserPromptSubmit" { deny { field "prompt" "AKIA" } }"#,
        ),
    ] {
        assert!(holds(right), "{right}");
        assert!(!holds(wrong), "{wrong}");
    }
}

#[test]
fn no_claim_is_proven_past_a_rule_too_intricate_to_read() {
    let policy = |stars| {
        let tail = "a*".repeat(stars);
        format!(r#"allow {{ run "make *" }}; deny {{ run "other {tail}" }}; test "t" {{ allow {{ run "make *" }} }}"#)
    };
    Scratch::with_policy(&policy(100)).pepc(&["test"]).exits(0);
    assert!(Scratch::with_policy(&policy(101)).pepc(&["test"]).exits(1).stdout.contains("cannot tell"));
}

#[test]
fn a_failure_shows_the_place_the_verdicts_the_rule_and_a_counterexample() {
    let tests = r#"test "git" {
    allow { run "git status" "git push *" }
    ask { run "terraform apply" }
}
test "files" { deny { read "./api/.env" } }"#;
    let scratch = Scratch::with_policy(&format!("{RULES}{tests}"));
    insta::assert_snapshot!(scratch.pepc(&["test"]).exits(1));
    assert!(scratch.pepc(&["build"]).exits(1).stderr.contains("counterexample"));
    assert!(!scratch.path("out").exists());
}

#[test]
fn monitor_mode_is_tested_as_enforced_and_a_part_as_if_nothing_were_waived() {
    let own = r#"use "./parts/base.kdl"
pep default=client mode=monitor
waive "push" reason="Releases."
test "own" { pass { run "git push *" } }"#;
    let scratch = Scratch::with_policy(own);
    scratch.write(
        "policies/parts/base.kdl",
        "deny \"push\" { run \"git push *\" }\ntest \"base\" { deny { run \"git push *\" } }",
    );
    assert!(scratch.pepc(&["test"]).exits(0).stdout.contains("2 tests passed"));
}

#[test]
fn every_pack_passes_its_own_tests() {
    let packs: Vec<String> = pepc::policy::packs::names().map(|name| format!("std:{name}")).collect();
    let arguments: Vec<&str> = ["test"].into_iter().chain(packs.iter().map(String::as_str)).collect();
    let run = Scratch::new().pepc(&arguments).exits(0);
    assert_eq!(run.stdout.matches(" passed").count(), packs.len(), "{run}");
    assert!(Scratch::new().pepc(&["test", "std:nothing"]).exits(2).stderr.contains("The packs are"));
}

#[test]
fn examples_and_claims_are_judged_under_the_facts_that_a_test_gives() {
    let rules = r#"pep default=client
deny "on-main" { run "git push *"; when { branch "main" } }
deny "no-drops" { mcp "db" "query"; when { input "sql" regex="drop" } }
ask "trees" { remove "~/**"; except { remove "~/tmp" } }"#;
    for (test, code) in [
        (r#"given { branch "main" }; deny { run "git push" "git push origin *" }"#, 0),
        (r#"given { branch "topic" }; pass { run "git push *" }"#, 0),
        (r#"deny { run "git push" }"#, 1),
        (r#"given { branch "main" }; pass { run "git *" }"#, 1),
        (r#"given { input "sql" "drop table a" }; deny { mcp "db" "query" }"#, 0),
        (r#"deny { mcp "db" "query" }"#, 1),
        (r#"ask { remove "~" "~/src/**" }; pass { remove "~/tmp/a" }"#, 0),
        (r#"ask { remove "~/**" }"#, 1),
    ] {
        let run = Scratch::with_policy(&format!("{rules}\ntest \"t\" {{ {test} }}")).pepc(&["test"]);
        assert!(run.code == code && (code == 0 || run.stdout.contains("expected")), "{test}\n{run}");
    }
}
