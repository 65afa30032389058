use serde_json::{Value, json};

use crate::settings;
use crate::support::Scratch;

fn lowered(effect: &str, targets: &str, platform: &str) -> Value {
    let scratch = Scratch::built(&format!("{effect} {{ {targets} }}"));
    settings(&scratch, platform)["permissions"].get(effect).cloned().unwrap_or(json!([]))
}

#[test]
fn targets_become_what_the_client_really_matches() {
    let cases = [
        ("deny", r#"read "/etc/x""#, json!(["Read(//etc/x)"])),
        ("deny", r#"edit "./Makefile""#, json!(["Edit(/Makefile)"])),
        ("deny", r#"read "~/.ssh/""#, json!(["Read(~/.ssh)"])),
        ("deny", r#"read ".env" "**/id""#, json!(["Read(//**/.env)", "Read(//**/id)"])),
        ("deny", r#"read "./**/*.{pem,key}""#, json!(["Read(/**/*.pem)", "Read(/**/*.key)"])),
        ("deny", r#"read "./a:*""#, json!(["Read(/a[:]*)", "Read(/.claude/worktrees/*/a[:]*)"])),
        ("deny", r#"read "D:/finance/**" "./[!a]""#, json!([])),
        ("allow", r#"edit "./"; read "~/""#, json!(["Edit(/**)", "Read(~/**)"])),
        (
            "allow",
            r#"run "aws * ls *""#,
            json!(["Bash(aws * ls *)", "Bash(aws * ls)", "PowerShell(aws * ls *)", "PowerShell(aws * ls)"]),
        ),
        ("allow", r#"run "npm  run test:**""#, json!(["Bash(npm run test:**)", "PowerShell(npm run test:**)"])),
        ("allow", r#"run "make * *""#, json!(["Bash(make **)", "PowerShell(make **)"])),
        (
            "allow",
            r#"fetch "Bücher.Example" "*.github.com""#,
            json!(["WebFetch(domain:xn--bcher-kva.example)", "WebFetch(domain:*.github.com)"]),
        ),
        ("ask", r#"mcp "my.tracker" "delete_*"; mcp "db""#, json!(["mcp__my_tracker__delete_*", "mcp__db"])),
        ("ask", r#"native "Skill(deploy)"; tool "WebSearch""#, json!(["Skill(deploy)", "WebSearch"])),
        ("pass", r#"run "make *""#, json!([])),
    ];
    for (effect, targets, expected) in cases {
        assert_eq!(lowered(effect, targets, "linux"), expected, "{effect} {targets}");
    }
}

#[test]
fn a_deny_with_conditions_is_lowered_only_where_that_is_sound() {
    let cases = [
        (r#"run "git push *" { with "-f" "+*" }"#, json!(["Bash(git push -f *)", "Bash(git push +*)"])),
        (
            r#"run "rm *" { with "-r"; with "-f" }"#,
            json!(["Bash(rm -rf *)", "Bash(rm -fr *)", "Bash(rm -r -f *)", "Bash(rm -f -r *)"]),
        ),
        (r#"run "aws <service> delete *""#, json!([])),
        (r#"run "aws *" "az *"; except { run "aws s3 ls *" }"#, json!(["Bash(az *)"])),
        (r#"fetch "*.a.com" "b.com"; except { fetch "docs.a.com" }"#, json!(["WebFetch(domain:b.com)"])),
        (r#"mcp "a"; mcp "ab"; except { mcp "a" "get_*" }"#, json!(["mcp__ab"])),
        (r#"run "git push *"; when { branch "main" }"#, json!([])),
        (r#"run "helm uninstall *"; except { run "*" { with "--dry-run" } }"#, json!([])),
        (r#"remove "~""#, json!([])),
        (r#"read ".env"; except { read ".env/{bin,lib}" }"#, json!(["Read(.env)", "Read(!.env/)"])),
        (r#"read ".env" "*.env"; except { read "*example.env" }"#, json!(["Read(//**/.env)"])),
        (r#"tool "Bash"; except { run "ls *" }"#, json!([])),
        (r#"edit "./secrets" "docs"; except { edit "README.md" }"#, json!([])),
        (
            r#"edit "./a/**" "./b"; except { edit "./a/ok" }"#,
            json!(["Edit(/a/[a-np-z0-9._-]*)", "Edit(/a/o[a-jl-z0-9._-]*)", "Edit(/a/ok[a-z0-9._-]*)", "Edit(/b)"]),
        ),
    ];
    for (targets, expected) in cases {
        assert_eq!(lowered("deny", targets, "linux"), expected, "{targets}");
    }
}

#[test]
fn windows_gets_drives_and_powershell_twins() {
    assert_eq!(
        lowered("deny", r#"run "scp *"; read "D:/finance/**""#, "windows"),
        json!(["Bash(scp *)", "PowerShell(scp *)", "Read(//d/finance/**)"])
    );
    assert_eq!(
        lowered("allow", r#"run "git status""#, "windows"),
        json!(["Bash(git status)", "PowerShell(git status)"])
    );
    assert_eq!(lowered("deny", r#"read "/etc/x""#, "windows"), json!(["Read(//etc/x)", "Read(//*/etc/x)"]));
}

#[test]
fn no_twin_depends_on_letter_case_where_that_could_do_harm() {
    assert_eq!(lowered("ask", r#"run "git branch -D *""#, "windows"), json!(["Bash(git branch -D *)"]));
    let hookless = Scratch::built(r#"pep #false; allow { run "git branch -d *" }; deny { run "git clean -f *" }"#);
    let permissions = settings(&hookless, "windows")["permissions"].take();
    assert_eq!(permissions["allow"], json!(["Bash(git branch -d *)"]));
    assert_eq!(permissions["deny"], json!(["Bash(git clean -f *)", "PowerShell(git clean -f *)"]));
}

#[test]
fn an_ask_that_would_soften_a_native_deny_is_left_out() {
    let scratch = Scratch::built(r#"pep #false; deny { run "npm *" }; ask { run "npm ci" "yarn ci" }"#);
    assert_eq!(settings(&scratch, "linux")["permissions"]["ask"], json!(["Bash(yarn ci)"]));
}

#[test]
fn nothing_monitored_is_lowered_or_fails_closed() {
    let one = Scratch::built(r#"deny mode=monitor { run "scp *" }; deny { run "nc *" }"#);
    assert_eq!(settings(&one, "linux")["permissions"]["deny"], json!(["Bash(nc *)"]));

    let all =
        settings(&Scratch::built(r#"pep mode=monitor; allow { run "git status" }; deny { run "nc *" }"#), "linux");
    assert_eq!(all["permissions"], json!({ "disableBypassPermissionsMode": "disable" }));
    assert!(!all.to_string().contains("onFailure"));
}

#[test]
fn only_gates_that_can_deny_fail_closed() {
    let blocking = |policy: &str| -> Vec<String> {
        let hooks = settings(&Scratch::built(policy), "linux")["hooks"].take();
        assert_eq!(hooks.as_object().unwrap().len(), 32);
        let blocks = |(_, groups): &(&String, &Value)| groups[0]["hooks"][0]["onFailure"] == "block";
        hooks.as_object().unwrap().iter().filter(blocks).map(|(event, _)| event.clone()).collect()
    };
    assert_eq!(blocking("pep default=client"), ["PermissionRequest", "PreSkillShellCommand", "PreToolUse"]);
    assert!(blocking(r#"deny { read "*.pem" }"#).contains(&"UserPromptSubmit".into()));
    assert_eq!(
        blocking(r#"on "PreCompact" { deny }"#),
        ["ConfigChange", "PermissionRequest", "PreCompact", "PreSkillShellCommand", "PreToolUse"]
    );
}

#[test]
fn the_hook_is_registered_locally_or_over_http() {
    let local = Scratch::with_policy("");
    local.write("pepc.toml", "[install.macos]\nbinary = \"/usr/local/bin/pepc\"").pepc(&["build"]).exits(0);
    let remote = Scratch::built(r#"pep url="https://pep.example.com/hook" token-env="PEPC_TOKEN""#);
    let handlers = [(&local, "linux"), (&local, "macos"), (&local, "windows"), (&remote, "linux")]
        .map(|(scratch, platform)| settings(scratch, platform)["hooks"]["PreToolUse"].to_string());
    insta::assert_snapshot!(handlers.join("\n"));
    assert_eq!(settings(&remote, "linux")["hooks"].get("SessionStart"), None);
}

#[test]
fn settings_take_the_shape_that_the_catalog_gives() {
    let scratch = Scratch::built(
        r#"pep #false
        settings {
            availableModels "sonnet"
            deniedMcpServers { - serverName="a"; - { serverCommand "b" } }
            allowedMcpServers {}
            attribution {}
            permissions { deny "WebSearch" }
        }
        telemetry endpoint="https://otel.example.com:4318" protocol="http/protobuf""#,
    );
    insta::assert_snapshot!(scratch.read("out/default/linux/managed-settings.json"));
}

#[test]
fn a_build_says_where_the_client_stops_more_and_what_redaction_misses() {
    let rules = r#"
        deny "infra" { edit "./infra/**" }
        deny "force" { run "git * --force" }
        deny "dotenv" { read ".env" ".env.*"; except { read ".env.example" } }
        on "PostToolUse" { redact "key" regex="sk-[a-z]{20}" }"#;
    let summary = |policy: &str| Scratch::with_policy(policy).pepc(&["build", "--verbose"]).exits(0).stdout.clone();
    insta::assert_snapshot!(summary(rules));

    let closed = r#"
        deny { tool "Monitor" }
        settings { disableSkillShellExecution #true; env { CLAUDE_CODE_DISABLE_ATTACHMENTS "1" } }"#;
    assert!(!summary(&[rules, closed].concat()).contains("redaction misses"));
}

#[test]
fn with_no_hook_native_rules_also_cover_worktrees_and_resources() {
    let scratch = Scratch::built(r#"pep #false; deny { edit "./infra/**"; mcp "db" }"#);
    let expected = json!([
        "Edit(/infra/**)",
        "Edit(/.claude/worktrees/*/infra/**)",
        "mcp__db",
        "ListMcpResourcesTool(server:db)",
        "ReadMcpResourceDirTool(server:db)",
        "ReadMcpResourceTool(server:db)",
    ]);
    assert_eq!(settings(&scratch, "linux")["permissions"]["deny"], expected);
}
