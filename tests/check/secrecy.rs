//! No command shows a credential, in any format.

use serde_json::{Value, json};

use crate::findings;
use crate::support::Scratch;

/// Each holds `SECRET`.
const RECOGNISED: [&str; 19] = [
    r#"{"env": {"AZURE_OPENAI_KEY": "SECRET"}}"#,
    r#"{"env": {"DB_PASS": "SECRET"}}"#,
    r#"{"env": {"MYSQL_PWD": "SECRET"}}"#,
    r#"{"env": {"DB_PASSWORD": "$SECRET"}}"#,
    r#"{"env": {"AZURE_DEVOPS_PAT": "SECRET"}}"#,
    r#"{"env": {"VENDOR": "SECRET0f1e2d3c4b5a6978"}}"#,
    r#"{"env": {"OTEL_EXPORTER_OTLP_HEADERS": "signoz-ingestion-key=SECRET"}}"#,
    r#"{"env": {"SENTRY_URL": "https://SECRET@errors.example.com/1"}}"#,
    r#"{"env": {"STORAGE": "AccountName=a;AccountKey=SECRET;Suffix=b"}}"#,
    r#"{"permissions": {"allow": ["Bash(curl -u admin:SECRET https://ci.example.com)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(mysql -pSECRET db)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(sshpass -p 'SECRET' ssh build)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(docker login -u ci -p SECRET)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(redis-cli -a SECRET ping)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(aws configure set aws_secret_access_key SECRET)"]}}"#,
    r#"{"permissions": {"allow": ["Bash(curl https://api.example.com/v1?key=SECRET)"]}}"#,
    r#"{"allowedMcpServers": [{"serverCommand": ["npx", "server", "--token", "SECRET"]}]}"#,
    r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify --password SECRET"}]}]}}"#,
    r#"{"apiKeyHelper": "PGPASSWORD=SECRET psql -c x"}"#,
];

/// Nothing but their place says that these may be secret.
const UNRECOGNISED: [&str; 6] = [
    r#"{"env": {"VENDOR": "SECRET"}}"#,
    r#"{"env": {"A": "1", "a.b": ["x", "SECRET"]}}"#,
    r#"{"Env": {"vendor": "SECRET"}}"#,
    r#"{"VENDOR_LOGIN": "SECRET"}"#,
    r#"{"managedMcpServers": {"db": {"type": "http", "url": "https://a.example.com", "headers": {"X-Who": "SECRET"}}}}"#,
    r#"{"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "https://a.example.com", "headers": {"X-Who": "SECRET"}}]}]}}"#,
];

#[track_caller]
fn assert_hidden(scratch: &Scratch, arguments: &[&str], secret: &str) -> String {
    let run = scratch.pepc(arguments).to_string();
    assert!(!run.contains(secret) && !run.starts_with("exit 2"), "{arguments:?}: {run}");
    run
}

fn assert_hidden_everywhere(template: &str, secret: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    // The misspelt key puts a finding on the secret's line.
    scratch
        .write("empty.json", "{}")
        .write("s.json", template.replace("SECRET", secret).replacen('{', r#"{"modle": 1, "#, 1));
    for format in ["human", "markdown", "json"] {
        assert_hidden(&scratch, &["diff", "empty.json", "s.json", "--text", "--format", format], secret);
    }
    for format in ["human", "github"] {
        assert_hidden(&scratch, &["check", "s.json", "--format", format], secret);
    }
    findings(&scratch, &["s.json"])
}

#[test]
fn a_credential_is_reported_and_never_shown() {
    for template in RECOGNISED {
        let found = assert_hidden_everywhere(template, "tr0ub4dor7x");
        assert!(found.iter().any(|finding| finding["code"] == "inline-secret"), "{template}");
    }
}

#[test]
fn variables_and_headers_are_hidden_whatever_they_hold() {
    for template in UNRECOGNISED {
        assert_hidden_everywhere(template, "opensesame");
    }
    let scratch = Scratch::with_policy("settings { env { VENDOR #\"opensesame\"#; OTHER opensesame }; modle 1 }");
    assert_hidden(&scratch, &["check"], "opensesame");
    assert_hidden(&scratch, &["build"], "opensesame");
}

#[test]
fn values_that_are_known_to_be_harmless_are_shown_and_not_reported() {
    let env = json!({
        "OTEL_EXPORTER_OTLP_ENDPOINT": "https://otel.example.com:4317", "AWS_REGION": "eu-west-1", "VENDOR_FLAG": "true",
        "GH_TOKEN": "${TOKEN}", "ANTHROPIC_MODEL": "claude-opus-4-1-20250805",
    });
    let allow =
        ["Bash(mysql -p orders)", "Bash(curl -u $CI_LOGIN *)", "Bash(ssh -p 2222 *)", "Bash(sort --key=2,2n *)"];
    let scratch = Scratch::new();
    scratch.write("empty.json", "{}").write("s.json", json!({"env": env, "permissions": {"allow": allow}}).to_string());
    let shown = scratch.pepc(&["diff", "empty.json", "s.json", "--text"]).stdout;
    assert!(shown.contains("eu-west-1") && !shown.contains("[hidden]"), "{shown}");
    assert!(findings(&scratch, &["s.json"]).iter().all(|finding| finding["code"] != "inline-secret"));
}

#[test]
fn a_recorded_call_shows_only_what_is_harmless() {
    let bash = |command: &str| ("Bash", json!({"command": command}));
    let calls = [
        ("mcp__x__y", json!({"password": "opensesame"})),
        ("mcp__x__y", json!({"rows": [{"note": "opensesame"}]})),
        ("Write", json!({"file_path": "/repo/a", "content": "opensesame"})),
        ("WebFetch", json!({"url": "https://example.com/a?who=opensesame", "prompt": "opensesame"})),
        bash("LOGIN='please opensesame' deploy"),
        bash("curl -H 'X-Who: opensesame' https://example.com"),
        bash("deploy admin opensesame7x9"),
    ];
    let scratch = Scratch::new();
    let denying = json!({"permissions": {"deny": ["mcp__x", "Bash", "Write", "WebFetch"]}});
    scratch.write("old.json", "{}").write("new.json", denying.to_string());
    for (tool, input) in calls {
        let event = json!({"hook_event_name": "PreToolUse", "cwd": "/repo", "tool_name": tool, "tool_input": input});
        scratch.write("calls.jsonl", event.to_string());
        for format in ["human", "json"] {
            let replay = ["diff", "old.json", "new.json", "--replay", "calls.jsonl", "--format", format];
            let shown = assert_hidden(&scratch, &replay, "opensesame");
            assert!(shown.contains("1 new denial") || shown.contains(r#""count": 1"#), "{shown}");
            assert_hidden(
                &scratch,
                &["explain", "new.json", "--events", "calls.jsonl", "-v", "--format", format],
                "opensesame",
            );
        }
    }
}

#[test]
fn tests_and_builds_hide_the_rules_that_they_quote() {
    let rule = "run \"mysql -pTr0ub4dor-6 db\"";
    let scratch = Scratch::with_policy(&format!("ignore \"inline-secret\" reason=\"x\"\nallow {{ {rule} }}"));
    assert!(assert_hidden(&scratch, &["test"], "Tr0ub4dor").contains("[hidden]"));
    assert_hidden(&scratch, &["build", "--verbose"], "Tr0ub4dor");
}

#[test]
fn a_password_is_found_by_its_place_in_a_command() {
    for command in [
        "curl -H 'Cookie: theme=dark; sid=SECRET' https://example.com",
        "vault login SECRET",
        "sqlplus scott/SECRET@db",
        "openssl enc -pass pass:SECRET",
        "aws configure set aws_secret_access_key SECRET",
        "gh secret set KEY --body SECRET",
        "echo SECRET | docker login --password-stdin",
        "notify --token SECRET",
        "notify --pw SECRET",
    ] {
        let settings = json!({"permissions": {"allow": [format!("Bash({command})")]}}).to_string();
        let found = assert_hidden_everywhere(&settings, "OpenSesame");
        assert!(found.iter().any(|finding| finding["code"] == "inline-secret"), "{command}");
    }
}

#[test]
fn a_helper_or_a_hook_shows_its_program_and_no_operand() {
    let hook = |handler: Value| json!({"hooks": {"Stop": [{"hooks": [handler]}]}});
    for settings in [
        json!({"apiKeyHelper": "echo SECRET"}),
        json!({"otelHeadersHelper": "echo '{\"x-k\":\"SECRET\"}'"}),
        json!({"awsAuthRefresh": "WHO=SECRET refresh --as=SECRET"}),
        hook(json!({"type": "command", "command": "notify SECRET"})),
        hook(json!({"type": "command", "command": "notify", "args": ["--who", "SECRET"]})),
    ] {
        assert_hidden_everywhere(&settings.to_string(), "opensesame");
    }
    let scratch = Scratch::new();
    scratch
        .write("empty.json", "{}")
        .write("s.json", json!({"apiKeyHelper": "bash /opt/key.sh --quiet $USER x9y"}).to_string());
    assert!(scratch.pepc(&["diff", "empty.json", "s.json"]).stdout.contains("bash /opt/key.sh --quiet $USER [hidden]"));
}
