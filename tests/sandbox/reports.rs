use crate::support::{LOCKS, Scratch};

const POLICY: &str = r#"
sandbox { connect "packages.test"; write "~/.cache/**" }
deny "dotenv" { read ".env.*"; except { read ".env.example" } }
deny "vault" { read "~/vault/**" }
deny "infra" { edit "./infra/**" }
deny "locks" { edit "*.lock" }
deny "paste" { fetch "*.paste.test" }
"#;

#[test]
fn build_and_explain_say_how_far_each_rule_holds() {
    let scratch = Scratch::with_policy(POLICY);
    let built = scratch.pepc(&["build", "--verbose"]).exits(0).to_string();
    let words = built.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "linux, wholly: infra, paste, vault",
        "linux, in the project only: dotenv",
        "linux, not at all: locks",
        "macos, wholly: infra, locks, paste, vault",
        "windows, not at all: native Windows has no sandbox",
        "Linux skips globs on writing: locks: *.lock",
    ] {
        assert!(words.contains(expected), "{expected} is not in {built}");
    }
    let explained = scratch.pepc(&["explain", "policies/default.kdl", "--platform", "linux", "--read", ".env.local"]);
    assert!(explained.stdout.contains("in the project only on linux"), "{explained}");
}

#[test]
fn a_program_claim_holds_only_where_the_sandbox_does() {
    let cases = [
        (
            "deny",
            r#"read "./api/.env.local" "~/vault/**"; edit "./infra/**" "/etc/**"; fetch "*.paste.test" "a.test""#,
            0,
        ),
        ("allow", r#"read "./.env.example" "./infra/a"; edit "~/.cache/pip/a" "./src/a.rs"; fetch "packages.test""#, 0),
        ("deny", r#"read "./.env.*""#, 1),
        ("deny", r#"read "~/.env.local""#, 1),
        ("deny", r#"edit "./Cargo.lock""#, 1),
        ("deny", r#"edit "./.env.local""#, 1),
        ("deny", r#"fetch "*.test""#, 1),
        ("allow", r#"edit "./**""#, 1),
    ];
    for (effect, deeds, code) in cases {
        let test = format!("test \"t\" {{ {effect} {{ program {{ {deeds} }} }} }}");
        let run = Scratch::with_policy(&format!("{POLICY}\n{test}")).pepc(&["test"]);
        assert_eq!(run.code, code, "{test}: {run}");
    }
    let unconfined = r#"deny { read ".env" }; test "t" { deny { program { read "./.env" } } }"#;
    Scratch::with_policy(unconfined).pepc(&["test"]).exits(1);
}

#[test]
fn a_writable_folder_reopens_a_deny_that_must_leave_the_project_alone() {
    for (exception, code) in [("./a.key", 0), ("./**", 1)] {
        let policy = format!(
            r#"sandbox {{ write "~/work/**" }}
            deny {{ read "~/work/**"; except {{ read "{exception}" }} }}
            test "t" {{ deny {{ program {{ read "~/work/a.txt" }} }} }}"#
        );
        Scratch::with_policy(&policy).pepc(&["test"]).exits(code);
    }
}

#[test]
fn diff_shows_what_programs_gain() {
    let cases = [
        (r#"sandbox { connect "new.test" }"#, Some("programs can connect")),
        (r#"sandbox { write "~/work/**" }"#, Some("programs can write")),
        (r#"sandbox { exclude "docker *" }"#, Some("outside the sandbox")),
        (r#"allow { edit "~/notes/**" }"#, Some("now lets programs write")),
        (r#"allow { fetch "docs.test" }"#, Some("now lets programs connect")),
        (r#"deny { read ".env" }"#, None),
        (r#"deny { read "./private/**"; except { read "./private/README.md" } }"#, None),
    ];
    for (line, gain) in cases {
        let scratch = Scratch::new();
        scratch.write("old/p.kdl", format!("{POLICY}{LOCKS}")).write("parts/all.kdl", format!("{POLICY}{LOCKS}"));
        scratch.write("new/p.kdl", format!("use \"../parts/all.kdl\"\n{line}"));
        let run = scratch.pepc(&["diff", "old/p.kdl", "new/p.kdl", "--format", "json"]);
        match gain {
            Some(words) => assert!(run.stdout.contains(words), "{line}: {run}"),
            None => assert!(run.stdout.contains("narrow") && !run.stdout.contains(r#""direction": "widen""#), "{run}"),
        }
    }
}

#[test]
fn one_more_deny_beside_the_packs_only_narrows() {
    let base = format!("use \"std:secrets\"\nsandbox\n{LOCKS}");
    for rule in [r#"read "./private/**""#, r#"read "./private/**"; except { read "./private/public/**" }"#] {
        let scratch = Scratch::new();
        scratch.write("old/p.kdl", &base).write("new/p.kdl", format!("{base}\ndeny {{ {rule} }}"));
        let run = scratch.pepc(&["diff", "old/p.kdl", "new/p.kdl", "--fail-on", "widen"]).exits(0);
        assert!(run.stdout.contains("Narrows") && !run.stdout.contains("git commit"), "{run}");
    }
}

#[test]
fn lints_read_the_node_too() {
    let cases = [
        (r#"sandbox { write "~/*/cache" }"#, "skipped-by-sandbox"),
        (r#"sandbox { connect "https://a.test/" }"#, "skipped-by-sandbox"),
        (r#"sandbox { exclude "docker" }"#, "bare-exclusion"),
        (r#"sandbox { connect "a.paste.test" }; deny { fetch "*.paste.test" }"#, "host-conflict"),
        (r#"sandbox; deny { read "*.json" }"#, "costly-sandbox-glob"),
        (r#"sandbox; settings { sandbox { allowUnsandboxedCommands #true } }"#, "unlocked-sandbox"),
    ];
    for (policy, lint) in cases {
        let run = Scratch::with_policy(policy).pepc(&["check"]).to_string();
        assert!(run.contains(lint), "{policy}: {run}");
    }
    let scratch = Scratch::built(POLICY);
    scratch.pepc(&["check", "--strict"]).exits(0);
    scratch.pepc(&["check", "--strict", "out/default/linux/managed-settings.json"]).exits(0);
}
