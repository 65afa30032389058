//! `remove`, `when`, `unless`, `given` and `pep contact=`, from the policy to the table.

use serde_json::json;

use crate::errors;
use crate::support::Scratch;

#[test]
fn every_fact_reaches_the_table() {
    let scratch = Scratch::built(
        r##"pep contact="#ai-help"
deny "all" {
    remove "~"
    when {
        branch "main" "release/*"; remote "github.com/acme/*"; file "./pnpm-lock.yaml"; env "AWS_PROFILE" "prod*"
        platform "macos" { user "alice" }
    }
    unless { kube-context "*dev*"; agent "*"; mode "plan"; input "sql" regex=#"(?i)\bdrop\b"# }
}
ask { run "make *"; when { branch "main" } }
on "UserPromptSubmit" { deny { when { mode "bypassPermissions" } } }"##,
    );
    let table = scratch.read_json("out/default/linux/pep-table.json");
    assert_eq!(table["contact"], "#ai-help");
    assert_eq!(table["events"][0]["rules"][0]["id"], r#"deny when mode "bypassPermissions" on UserPromptSubmit"#);
    assert_eq!(table["rules"][0]["targets"], json!([{ "remove": "~" }]));
    let rules = table["rules"].as_array().unwrap().iter().map(|rule| format!("{rule}\n"));
    insta::assert_snapshot!(rules.collect::<String>());
}

#[test]
fn each_misuse_says_what_to_write() {
    let scratch = Scratch::with_policy(
        r#"pep contact=""
allow { remove "dist"; run "ls"; when { branch "main" } }
deny { when { branch "main" } }
deny { run "a"; when {}; unless { brunch "main" } }
deny { run "b"; unless { user "a" }; unless { user "b" } }
deny { run "c" { when { branch "main" } }; when { env "CI"; env "$CI" "1"; input "sql" "DROP" } }
deny { run "d"; when { mode "manual"; branch "refs/heads/main"; remote "git@github.com:acme/app.git" } }
on "PreCompact" { deny { when { input "sql" regex="a" } } }
test "a" { given { branch "a" "b" }; deny { run "a"; when { user "a" } } }
test "b" { given { branch "a" } }"#,
    );
    let report = scratch.pepc(&["check", "--format", "json"]).exits(1).json();
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let lines = errors.map(|it| format!("{} {}: {} / {}\n", it["line"], it["code"], it["message"], it["help"]));
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn a_condition_needs_a_hook_that_can_see_its_fact() {
    let remote = r#"pep url="https://pep.example.com/hook""#;
    for (pep, line, is_enforceable) in [
        ("pep #false", r#"mode "plan""#, false),
        (remote, r#"branch "main""#, false),
        (remote, r#"env "CI" "*""#, false),
        (remote, r#"agent "*"; mode "plan"; input "url" regex="a""#, true),
        ("", r#"branch "main""#, true),
    ] {
        let errors = errors(&Scratch::with_policy(&format!("{pep}\ndeny {{ fetch \"a.com\"; unless {{ {line} }} }}")));
        assert_eq!(errors, if is_enforceable { vec![] } else { vec!["unenforceable-rule"] }, "{pep} {line}");
    }
}
