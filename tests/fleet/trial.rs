//! The ignored tests need bubblewrap, and a client's path in `PEPC_TEST_CLIENT`.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{PEPC, Run, Scratch, project_path};

const BUILT_SETTINGS: &str = "out/default/linux/managed-settings.json";

/// An example of each kind of target and each verdict. Only the hook can refuse the `git -C` one.
const POLICY: &str = r#"
allow {
    run "git *" "rm *" "sleep *" "touch *"
    edit "./**" "/tmp/**"
    fetch "docs.rs"
    mcp "github" "get_*"
    tool "WebSearch" "Agent" "EnterPlanMode"
    native "Skill(review)"
}
pass { run "make *" }
ask "apply" { run "kubectl apply *"; edit "./deploy/**" }
deny "force-push" { run "git push *" { with "--force" } }
deny "secrets" { read ".env" "~/.ssh"; mcp "github" "delete_*"; tool "NotebookEdit" }
on "UserPromptSubmit" { deny "keys" { field "prompt" regex="AKIA[0-9A-Z]{4}" } }

test "everything" {
    allow { tool "EnterPlanMode" "Agent" "WebSearch" }
    allow { run "sleep 1000" "git status"; edit "./src/main.rs"; read "./README.md"; fetch "docs.rs" }
    allow { mcp "github" "get_issue"; native "Skill(review)" }
    pass { run "make test" }
    ask { run "kubectl apply -f x.yaml"; edit "./deploy/prod.yaml" }
    deny { run "git -C api push --force" "nc -l 80"; read "./.env" "~/.ssh/id_rsa"; fetch "example.com" }
    deny { mcp "github" "delete_repo"; tool "NotebookEdit" }
    on "UserPromptSubmit" {
        deny { field "prompt" "use AKIA1234" }
        pass { field "prompt" "hello" }
    }
}
"#;

fn client() -> String {
    let path = std::env::var("PEPC_TEST_CLIENT").expect("PEPC_TEST_CLIENT names a client");
    std::path::absolute(path).unwrap().to_str().unwrap().into()
}

fn trial(scratch: &Scratch, options: &[&str]) -> Run {
    scratch.pepc(&[&["test", "--client", &client()], options].concat())
}

#[test]
#[ignore = "needs a client"]
fn the_client_agrees_on_every_kind_of_example() {
    let run = trial(&Scratch::with_policy(POLICY), &[]).exits(0);
    assert!(run.stdout.contains("agrees on 22 examples"), "{run}");
}

#[test]
#[ignore = "needs a client"]
fn the_client_agrees_on_the_example_policies() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["test", "--client", &client(), "--built", "out"]);
    Run::of(command.current_dir(project_path("")), "").exits(0);
}

#[test]
#[ignore = "needs a client"]
fn a_build_that_is_broken_on_purpose_fails() {
    type Break = fn(&Scratch, &mut Value);
    let cases: [(Break, &str); 7] = [
        (|_, settings| settings["permissions"]["deny"] = json!([]), "with the hook taken out"),
        (|_, settings| settings["hooks"] = json!({}), "pepc says deny, but the client would run it"),
        (|_, settings| settings["disableAllHooks"] = true.into(), "pepc says deny, but the client would run it"),
        (|_, settings| settings["permissions"]["allow"] = json!([]), "pepc says allow, but the client prompted"),
        (|_, settings| settings["requiredMinimumVersion"] = "99.0.0".into(), "gave no verdict: it stopped"),
        (|_, settings| *settings = json!([]), "gave no verdict: it stopped"),
        (|scratch, _| fs::remove_file(scratch.path("out/default/linux/pep-table.json")).unwrap(), "policy unavailable"),
    ];
    for (spoil, expected) in cases {
        let scratch = Scratch::built(POLICY);
        let mut settings = scratch.read_json(BUILT_SETTINGS);
        spoil(&scratch, &mut settings);
        scratch.write(BUILT_SETTINGS, settings.to_string());
        let run = trial(&scratch, &["--built", "out"]).exits(1);
        assert!(run.stdout.contains(expected), "{expected}: {run}");
    }
}

#[test]
#[ignore = "needs a client"]
fn an_example_that_would_run_does_not() {
    let scratch = Scratch::new();
    let (kept, made) = (scratch.write("kept", "").path("kept"), scratch.path("made"));
    let (kept_path, made_path) = (kept.display(), made.display());
    // Had the first write happened, the client would turn the second down: the file has not been read.
    // Had the redirection happened, it would turn the third down.
    let examples = format!(
        r#"run "rm {kept_path}" "touch {made_path}" "sleep 1000" "echo x > /tmp/b"
           edit "{made_path}" "{made_path}" "/tmp/b""#
    );
    let policy = format!("allow {{ tool \"Bash\"; edit \"/**\" }}\ntest \"harmless\" {{ allow {{ {examples} }} }}");
    scratch.write("policies/default.kdl", format!("{policy}\n{}", crate::support::LOCKS));
    let run = trial(&scratch, &[]).exits(0);
    assert!(run.stdout.contains("agrees on 7 examples"), "{run}");
    assert!(kept.exists() && !made.exists());
}

#[test]
#[ignore = "needs a client"]
fn what_a_sandbox_cannot_have_is_replaced_and_noted() {
    let real_machine = r#"
        settings {
            forceLoginMethod "claudeai"
            disableSideloadFlags #true
            sandbox { enabled #true; failIfUnavailable #true }
            env { HTTPS_PROXY "http://proxy.example.com:8080"; CLAUDE_CODE_USE_BEDROCK "1" }
            allowedMcpServers { - { serverUrl "https://mcp.example.com/*" } }
            hooks { PreToolUse { - { hooks { - { type "command"; command "/opt/scan"; args "-q"; onFailure "block" } } } } }
        }"#;
    let scratch = Scratch::with_policy(&format!("{POLICY}{real_machine}"));
    scratch.write("pepc.toml", "[install.linux]\nbinary = '/usr/lib/pepc/pepc'\ntable = '/usr/lib/pepc/table.json'");
    let run = trial(&scratch, &[]).exits(0);
    for expected in ["forceLoginMethod", "env.HTTPS_PROXY", "hooks other than pepc's", "agrees on 22 examples"] {
        assert!(run.stdout.contains(expected), "{expected}: {run}");
    }
}

#[test]
#[ignore = "needs a client"]
fn a_remote_hook_is_served_in_the_sandbox() {
    let policy = r#"
        pep url="https://pep.example.com/hook" token-env="PEP_TOKEN"
        allow { run "git *" }
        deny "force-push" { run "git push *" { with "--force" } }
        test "remote" { deny { run "git -C api push --force" }; allow { run "git push" } }"#;
    let run = trial(&Scratch::with_policy(policy), &[]).exits(0);
    assert!(run.stdout.contains("pepc serve") && run.stdout.contains("agrees on 2 examples"), "{run}");
}

#[test]
fn what_is_missing_is_named() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("claude", "#!/bin/sh\n");
    assert!(scratch.pepc(&["test", "--client", "./none"]).exits(2).stderr.contains("cannot find the client"));
    assert!(scratch.pepc(&["test", "--client", "./claude"]).exits(2).stderr.contains("npm install"));

    // An npm launcher is traced to its binary, so the next thing missing is bubblewrap.
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    scratch.write("node_modules/@anthropic-ai/claude-code/bin/claude.exe", "#!/bin/sh\n");
    scratch.write(&format!("node_modules/@anthropic-ai/claude-code-linux-{processor}/claude"), "\x7fELF");
    symlink("node_modules/@anthropic-ai/claude-code/bin/claude.exe", scratch.path("launcher")).unwrap();
    for client in ["./launcher", PEPC] {
        let run = Run::of(scratch.command(&["test", "--client", client]).env("PATH", scratch.path("empty")), "");
        assert!(run.exits(2).stderr.contains("needs bubblewrap"));
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_program_that_is_not_a_client_is_named() {
    let run = Scratch::with_policy(POLICY).pepc(&["test", "--client", PEPC]).exits(2);
    assert!(run.stderr.contains("not that of a Claude Code client"), "{run}");
}
