//! `unreachable-allow`, `unreachable-ask` and `redundant-rule`.

use serde_json::{Value, json};

use crate::support::Scratch;

pub const CODES: [&str; 3] = ["unreachable-allow", "unreachable-ask", "redundant-rule"];

fn findings(scratch: &Scratch, file: &str) -> Vec<Value> {
    let mut all = scratch.pepc(&["check", file, "--format", "json"]).json()["diagnostics"].as_array().unwrap().clone();
    assert!(all.iter().all(|finding| finding["code"] != "syntax"), "{all:?}");
    all.retain(|finding| CODES.contains(&finding["code"].as_str().unwrap()));
    all
}

#[test]
fn each_case_gives_just_its_findings() {
    let scratch = Scratch::new();
    let wrong = include_str!("../fixtures/analysis/coverage.jsonl").lines().filter(|line| {
        let mut case: Value = serde_json::from_str(line).unwrap();
        let expected = case.as_object_mut().unwrap().remove("finds").unwrap();
        let (file, text) = match case["policy"].as_str() {
            Some(policy) => ("case.kdl", policy.to_owned()),
            None => ("case.json", json!({ "permissions": case }).to_string()),
        };
        findings(scratch.write(file, text), file).iter().map(|finding| finding["code"].clone()).collect::<Value>()
            != expected
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_finding_shows_every_rule_that_takes_part_and_no_other() {
    let policy = r#"allow { run "make release *" }
deny "exact" { run "make release" }
deny "unrelated" { run "make release now" }
ask "longer" { run "make * * *" }"#;
    insta::assert_snapshot!(Scratch::with_policy(policy).pepc(&["check"]).exits(1));
}

#[test]
fn a_profile_may_deny_what_it_inherits_but_a_part_may_not_contradict_itself() {
    let scratch = Scratch::with_policy("use \"./parts/base.kdl\"\ndeny { run \"npm *\" }");
    scratch.write(
        "policies/parts/base.kdl",
        "allow { run \"npm test\" }\nallow { run \"pip list\" }\ndeny { run \"pip *\" }",
    );
    let lines: Vec<Value> = findings(&scratch, "policies/default.kdl").iter().map(|it| it["line"].clone()).collect();
    assert_eq!(lines, [2]);
}

#[test]
fn an_ask_that_spells_out_a_denied_command_is_said_to_weaken_the_deny() {
    let scratch = Scratch::new();
    let permissions = json!({ "deny": ["Bash(npm *)"], "ask": ["Bash(npm publish)", "Bash(npm login *)"] });
    let found = findings(scratch.write("a.json", json!({ "permissions": permissions }).to_string()), "a.json");
    let weakens = found.iter().map(|finding| finding["message"].as_str().unwrap().contains("prompts for exactly"));
    assert_eq!(weakens.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_waived_deny_covers_nothing() {
    let scratch =
        Scratch::with_policy("use \"./parts/base.kdl\"\nwaive \"npm\" reason=\"Needed.\"\nallow { run \"npm test\" }");
    scratch.write("policies/parts/base.kdl", "deny \"npm\" { run \"npm *\" }");
    assert_eq!(findings(&scratch, "policies/default.kdl"), [Value::Null; 0]);
}

#[test]
fn one_covered_rule_is_found_among_thousands_that_look_alike() {
    let mut deny: Vec<String> =
        (0..1500).flat_map(|n| [format!("Bash(aws s{n} rm *)"), format!("Bash(* --flag{n} *)")]).collect();
    deny.push("Read(//**/*.pem)".into());
    let allow = ["Bash(aws s1499 rm --dry-run)", "Bash(aws s1500 rm *)", "Bash(aws *)", "Read(/src/**)"];
    let scratch = Scratch::new();
    scratch.write("large.json", json!({ "permissions": { "allow": allow, "deny": deny } }).to_string());
    let found = findings(&scratch, "large.json");
    let unreachable: Vec<_> = found.iter().filter(|finding| finding["code"] == CODES[0]).collect();
    assert!(matches!(unreachable[..], [only] if only["message"].as_str().unwrap().contains("--dry-run")), "{found:?}");
}

#[test]
fn a_repeat_is_found_in_a_crowd_of_rules_that_are_nearly_alike() {
    let with = |n: usize| format!("deny \"w{n}\" {{ run \"git push *\" {{ with \"--flag-{}\" }} }}\n", n % 250);
    let remove = |n: usize| format!("deny \"r{n}\" {{ remove \"/data/d{}\" }}\n", n % 250);
    let policy: String = (0..=250).flat_map(|n| [with(n), remove(n)]).collect();
    let report = Scratch::with_policy(&policy).pepc(&["check", "--format", "json"]).json();
    let repeats = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "redundant-rule");
    assert_eq!(repeats.map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>(), [501, 502]);
}
