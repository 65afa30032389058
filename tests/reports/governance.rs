//! `pepc show`, `require`, `required-version`, shipped files, and test results for programs.

use serde_json::json;

use crate::support::{LOCKS, Run, Scratch};

const BASE: &str = r#"
deny "uploads" owner="security" control="CC6.1 CC6.7" reason="Use the | gateway." final=#true { run "scp *" }
ask "deploys" { run "kubectl apply *"; except { run "kubectl apply --help" }; when { branch "main" } }
on "PostToolUse" { redact "keys" regex="AKIA[A-Z]{16}" }
"#;

fn fleet() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("policies/parts/base.kdl", format!("{BASE}{LOCKS}"));
    scratch.write(
        "policies/dev.kdl",
        "use \"./parts/base.kdl\"\nplatform \"windows\" { deny \"registry\" { run \"reg *\" } }",
    );
    let waiver = r#"waive "deploys" reason="On call." until="2099-03-01T14:00:00Z" { when { user "alice" } }"#;
    scratch.write("policies/sre.kdl", format!("use \"./parts/base.kdl\"\npep default=client\n{waiver}"));
    scratch
}

#[test]
fn show_lists_a_profiles_rules_and_a_repos_by_profile() {
    let scratch = fleet();
    let shown = |arguments: &[&str]| scratch.pepc(&[&["show"], arguments].concat()).exits(0).stdout;
    let views =
        [&["policies/sre.kdl"][..], &["policies/sre.kdl", "--format", "markdown"], &[], &[".", "--format", "csv"]];
    insta::assert_snapshot!(views.map(shown).join("\n"));
    let rule = &scratch.pepc(&["show", "policies/dev.kdl", "--format", "json"]).json()["profiles"][0]["rules"][0];
    assert_eq!(json!([rule["id"], rule["controls"], rule["final"]]), json!(["uploads", ["CC6.1", "CC6.7"], true]));
    assert!(shown(&["std:git-safety"]).contains("run \"git push *\" { with"));
}

#[test]
fn every_profile_must_use_a_required_part() {
    let scratch = fleet();
    scratch.write("pepc.toml", "require = [\"policies/parts/base.kdl\"]\n[lints]\nmissing-required-part = \"off\"");
    scratch.pepc(&["check"]).exits(0);
    Run::of(scratch.command(&["check", "dev.kdl"]).current_dir(scratch.path("policies")), "").exits(0);
    scratch
        .write("policies/parts/unused.kdl", "deny { run \"nc *\" }")
        .pepc(&["check", "policies/parts/unused.kdl"])
        .exits(0);
    for profile in [LOCKS.to_owned(), format!("platform \"linux\" {{ use \"./parts/base.kdl\" }}\n{LOCKS}")] {
        scratch.write("policies/new.kdl", profile);
        assert!(scratch.pepc(&["check"]).exits(1).stdout.contains("missing-required-part"));
        scratch.pepc(&["build"]).exits(1);
    }
    let unguarded = fleet();
    std::fs::remove_file(scratch.path("policies/new.kdl")).unwrap();
    let run = scratch.pepc(&["diff", ".", unguarded.path("").to_str().unwrap(), "--fail-on", "widen"]).exits(1);
    assert!(run.stdout.contains("is no longer required"), "{run}");
}

#[test]
fn another_release_refuses_the_repo() {
    let scratch = fleet();
    scratch
        .write("pepc.toml", format!("required-version = \">={}\"", env!("CARGO_PKG_VERSION")))
        .pepc(&["check"])
        .exits(0);
    scratch.write("pepc.toml", "required-version = \">=99\"\nkey-of-the-future = 1");
    for command in ["check", "build", "test", "fmt", "show"] {
        assert!(scratch.pepc(&[command]).exits(2).stderr.contains("required-version = \">=99\""), "{command}");
    }
    assert!(
        scratch
            .write("pepc.toml", "required-version = \"new\"")
            .pepc(&["check"])
            .exits(1)
            .stdout
            .contains("pepc.toml:1")
    );
}

#[test]
fn shipped_files_are_built_checked_and_compared() {
    let files =
        "file \"managed-mcp.json\" from=\"./parts/mcp.json\"\nfile \"hooks/a/tidy.sh\" from=\"./parts/tidy.sh\"";
    let scratch = Scratch::with_policy(files);
    let servers =
        |token: &str| json!({"mcpServers": {"db": {"command": "db", "env": {"DB_TOKEN": token}}}}).to_string();
    scratch.write("policies/parts/mcp.json", servers("${DB_TOKEN}")).write("policies/parts/tidy.sh", "#!/bin/sh\n");
    scratch.pepc(&["build"]).exits(0);
    scratch.pepc(&["diff", "out", "--fail-on", "change"]).exits(0);

    scratch.write("policies/parts/mcp.json", servers("Tr0ub4dor-3"));
    for (arguments, words) in [
        (&["check"][..], "inline-secret"),
        (&["diff", "out", "--text", "--fail-on", "widen"], "file managed-mcp.json changes"),
    ] {
        let run = scratch.pepc(arguments).exits(1);
        assert!(run.stdout.contains(words) && !run.stdout.contains("Tr0ub4dor"), "{run}");
    }
    assert!(scratch.write("policies/parts/mcp.json", "{,}").pepc(&["check"]).exits(1).stdout.contains("mcp.json:1"));

    scratch.write("policies/default.kdl", LOCKS).pepc(&["diff", "out", "--fail-on", "widen"]).exits(1);
    scratch.pepc(&["build"]).exits(0);
    assert!(!scratch.path("out/default/linux/hooks").exists());
}

#[test]
fn test_writes_json_and_junit() {
    let tests = "test \"holds\" { deny { run \"scp a b:\" } }\ntest \"<a & \\\"b\\\">\" { allow { run \"make\" } }";
    let scratch = Scratch::with_policy(&format!("deny \"uploads\" {{ run \"scp *\" }}\n{tests}"));
    let run = scratch.pepc(&["test", "--format", "json"]).exits(1).json();
    let results = &run["profiles"][0]["tests"];
    assert_eq!(json!([run["passed"], results[0]["passed"], results[1]["passed"]]), json!([false, true, false]));
    insta::assert_snapshot!(scratch.pepc(&["test", "--format", "junit"]));
}

#[test]
fn explain_takes_facts_and_says_which_conditions_hold() {
    let rule =
        r#"deny "prod" { run "deploy *"; when { branch "main"; env "STAGE" "prod*" }; unless { user "root-cause" } }"#;
    let scratch = Scratch::with_policy(&format!("pep default=client\n{rule}"));
    let explain = |facts: &[&str]| {
        let given = facts.iter().flat_map(|fact| ["--given", fact]);
        scratch.pepc(
            &["explain", "policies/default.kdl", "--run", "deploy", "--format", "json"]
                .into_iter()
                .chain(given)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(explain(&["branch=main", "env.STAGE=production"]).json()["verdict"], "deny");
    assert_eq!(explain(&["branch=main", "env=STAGE=production", "user=root-cause"]).json()["verdict"], "default");
    let told = explain(&["branch=main", "env.STAGE=test"]).json();
    assert_eq!(
        told["conditions"][1],
        json!({"rule": "prod", "condition": "when env \"STAGE\" \"prod*\"", "holds": false})
    );
    explain(&["weather=fine"]).exits(2);
}
