//! A project's files together, standard input, and how findings are ranked.

use serde_json::{Value, json};

use crate::support::{LOCKS, Run, Scratch};
use crate::{findings, places};

fn permissions(lists: Value) -> String {
    json!({"permissions": lists}).to_string()
}

/// The verdicts are those that client 2.1.358 gave.
#[test]
fn explain_combines_the_files_and_names_each_rules_own() {
    let scratch = Scratch::new();
    scratch
        .write("app/.claude/settings.json", permissions(json!({"deny": ["Read(*.key)"], "allow": ["Bash(make *)"]})));
    scratch.write(
        "app/.claude/settings.local.json",
        permissions(json!({"deny": ["Read(!a.key)"], "allow": ["Bash(cargo *)"]})),
    );
    scratch
        .write("home/.claude/settings.json", permissions(json!({"ask": ["Bash(make x *)"], "allow": ["Bash(npm *)"]})));
    scratch.write("m.json", r#"{"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["Bash(make *)"]}}"#);
    let told = |arguments: &[&str]| {
        let told = scratch.pepc(&[&["explain", "app", "--format", "json"], arguments].concat()).exits(0).json();
        (told["verdict"].as_str().unwrap().to_owned(), told["file"].as_str().unwrap_or_default().to_owned())
    };
    assert_eq!(told(&["--read", "a.key"]), ("deny".into(), "app/.claude/settings.json".into()));
    assert_eq!(told(&["--run", "make a && cargo b && npm c"]).0, "default");
    assert_eq!(told(&["--run", "make a && cargo b && npm c", "--user"]).0, "allow");
    assert!(told(&["--run", "make x", "--user"]).1.ends_with("home/.claude/settings.json"));
    assert_eq!(told(&["--run", "make x", "--user", "--managed=m.json"]), ("allow".into(), "m.json".into()));
    assert_eq!(told(&["--run", "cargo b", "--managed=m.json"]).0, "default");
}

/// The verdicts are those that client 2.1.358 gave.
#[test]
fn a_negation_stays_in_its_file_in_deny_and_reaches_earlier_files_in_allow() {
    let (shared, local) = (".claude/settings.json", ".claude/settings.local.json");
    let scratch = Scratch::new();
    let (deny, allow) = (["Read(*.key)", "Read(!a.key)", "Read(!c.key)"], ["Edit(*.md)", "Edit(!a.txt)"]);
    scratch.write(shared, permissions(json!({"deny": deny, "allow": allow})));
    let (deny, allow) = (["Read(*.key)", "Read(!b.key)", "Read(!c.key)"], ["Edit(*.txt)", "Edit(!a.md)"]);
    scratch.write(local, permissions(json!({"deny": deny, "allow": allow})));
    for (deed, path, verdict, file) in [
        ("--read", "a.key", "deny", local),
        ("--read", "b.key", "deny", shared),
        ("--read", "c.key", "default", ""),
        ("--edit", "a.md", "default", ""),
        ("--edit", "b.md", "allow", shared),
        ("--edit", "a.txt", "allow", local),
    ] {
        let told = scratch.pepc(&["explain", ".", deed, path, "--format", "json"]).exits(0).json();
        assert_eq!(told["verdict"], verdict, "{path}");
        assert!(told["file"].as_str().unwrap_or_default().ends_with(file), "{path}: {told}");
    }
}

#[test]
fn check_finds_what_one_file_loses_to_another() {
    let scratch = Scratch::new();
    scratch
        .write(".claude/settings.json", permissions(json!({"deny": ["WebSearch"], "allow": ["WebFetch", "mcp__db"]})));
    scratch.write(".claude/settings.local.json", permissions(json!({"allow": ["WebSearch"], "deny": ["WebFetch"]})));
    let told = |arguments: &[&str]| -> Vec<Value> {
        let unreachable = findings(&scratch, arguments).into_iter().filter(|it| it["code"] == "unreachable-allow");
        unreachable.map(|it| json!([it["file"], it["severity"], it["related"][0]["file"]])).collect()
    };
    let (shared, local) = (".claude/settings.json", ".claude/settings.local.json");
    assert_eq!(told(&[]), [json!([shared, "warning", local]), json!([local, "error", shared])]);
    assert!(told(&[shared]).is_empty());
    scratch.write("p.kdl", "deny { mcp \"db\" }");
    assert_eq!(told(&[".claude", "--managed=p.kdl"])[1], json!([shared, "error", "p.kdl"]));
    scratch.write("m.json", r#"{"allowManagedPermissionRulesOnly": true}"#);
    assert!(places(&scratch, &[shared, "--managed=m.json"]).contains(&format!("{shared} misplaced-setting")));
}

#[test]
fn standard_input_stands_in_for_a_file() {
    let scratch = Scratch::with_policy("use \"./parts/a.kdl\"");
    scratch.write("policies/parts/a.kdl", "");
    let piped = |arguments: &[&str], text: &str| Run::of(&mut scratch.command(arguments), text);
    assert!(piped(&["check", "-", "--scope", "user"], "{\"modle\": 1}").stdout.contains("stdin.json:1:2"));
    piped(&["check", "-"], LOCKS).exits(0);
    let in_part = piped(&["check", "-", "--stdin-filename", "policies/parts/a.kdl"], "settings { modle 1 }").exits(1);
    assert!(in_part.stdout.contains("policies/parts/a.kdl:1") && in_part.stdout.contains("1 error"), "{in_part}");
    piped(&["check", "-", "--fix"], "{}").exits(2);

    assert_eq!(piped(&["fmt", "-"], "pep   default=client").exits(0).stdout, "pep default=client\n");
    piped(&["fmt", "-", "--check"], "pep   default=client").exits(1);
    assert_eq!(piped(&["fmt", "-"], "deny {").exits(1).stdout, "");
}

#[test]
fn errors_come_first_and_a_rule_gets_one_finding() {
    let scratch = Scratch::new();
    scratch
        .write("s.json", permissions(json!({"allow": ["Bash(bash *)", "Bash(python *)"], "deny": ["Bash(python *)"]})));
    let found = findings(&scratch, &["s.json", "--scope", "user"]);
    let codes: Vec<&Value> = found
        .iter()
        .filter(|it| it["message"].as_str().unwrap().contains("allow `Bash(python") || it["code"] == "broad-allow")
        .map(|it| &it["code"])
        .collect();
    assert_eq!(codes, ["broad-allow", "unreachable-allow"]);
    assert!(scratch.pepc(&["check", "s.json", "--scope", "user"]).stdout.starts_with("error["));
}

#[test]
fn a_shipped_script_that_cannot_run_is_reported() {
    for (script, is_broken) in
        [("#!/bin/sh\n", false), ("#!/bin/sh\r\n", true), ("\u{feff}#!/bin/sh\n", true), ("a\r\n", false)]
    {
        let scratch = Scratch::with_policy(r#"file "hooks/a.sh" from="./parts/a.sh""#);
        scratch.write("policies/parts/a.sh", script);
        assert_eq!(findings(&scratch, &[]).iter().any(|it| it["code"] == "broken-hook"), is_broken, "{script:?}");
    }
}

#[test]
fn an_ignore_that_hides_nothing_is_reported() {
    let idle = |policy: &str| {
        let scratch = Scratch::with_policy(policy);
        scratch.write("policies/parts/a.kdl", "allow { run \"ls\" ignore=\"broad-allow\" }");
        findings(&scratch, &[]).iter().filter(|it| it["message"].as_str().unwrap().contains("this `ignore`")).count()
    };
    assert_eq!(idle("allow { run \"make\" ignore=\"broad-allow\" }"), 1);
    assert_eq!(idle("ignore \"broad-allow\" reason=\"x\""), 1);
    assert_eq!(idle("allow { run \"bash *\" ignore=\"broad-allow dead-rule\" }"), 1);
    assert_eq!(idle("allow { run \"bash *\" }\nignore \"broad-allow\" reason=\"x\""), 0);
    assert_eq!(idle("platform \"windows\" { allow { run \"bash *\" } }\nignore \"broad-allow\" reason=\"x\""), 0);
    assert_eq!(idle("use \"./parts/a.kdl\""), 0);
}
