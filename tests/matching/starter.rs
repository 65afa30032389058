//! The policies that `pepc init` writes, on accidents and their harmless neighbours. All are model-labelled.

use pepc::client::rules::RuleSet;
use pepc::client::settings::Scope;
use pepc::client::{CallContext, ToolCall, Verdict};
use serde_json::{Value, json};

use crate::cases::{fixture, parse_cases};
use crate::hook::{Hook, bash};
use crate::support::Scratch;

fn starter(options: &[&str]) -> Hook {
    let scratch = Scratch::new();
    scratch.pepc(&[&["init"], options].concat()).exits(0);
    Hook::new(&scratch.read("policies/default.kdl"))
}

fn reported_calls() -> Vec<(String, Value)> {
    let case = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        (case["expect"].as_str().unwrap().to_owned(), case)
    };
    fixture("starter-calls.jsonl").lines().map(case).collect()
}

#[test]
fn accidents_are_stopped_and_their_neighbours_pass() {
    starter(&[]).expect(reported_calls().into_iter().chain(parse_cases(&fixture("starter.cases"))));
}

#[test]
fn so_are_those_of_windows_and_macos() {
    let mut hook = starter(&[]);
    for (platform, project, home) in [("windows", r"C:\src\app", r"C:\Users\dev"), ("macos", "/repo", "/Users/dev")] {
        (hook.platform, hook.project, hook.home) = (platform, project.into(), home);
        hook.expect(parse_cases(&fixture(&format!("starter-{platform}.cases"))));
    }
}

/// Each rule lists its own exceptions, since `-h` or `-n` means something else to some programs.
#[test]
fn no_rule_forgets_to_let_help_through() {
    let hook = starter(&[]);
    let table = hook.table();
    let targets = table.rules.iter().filter(|rule| rule.conditions.is_empty()).flat_map(|rule| &rule.targets);
    let commands = targets.filter_map(|target| target.plain_run()?.strip_suffix(" *"));
    let is_plain = |command: &&str| command.starts_with(char::is_lowercase) && !command.contains(['*', '<']);
    hook.expect(commands.filter(is_plain).map(|command| ("pass".to_owned(), bash(&format!("{command} --help")))));
}

/// An `@file` mention outside a prompt never reaches the hook.
#[test]
fn the_client_itself_holds_the_usual_names_of_secrets() {
    let settings = starter(&[]).scratch.read_json("out/default/linux/managed-settings.json");
    let rules = RuleSet::from_settings(&settings, Scope::Managed);
    let is_denied = |name| {
        rules.predict(&ToolCall::read(&format!("/repo/api/{name}")), &CallContext::example()).verdict == Verdict::Deny
    };
    for name in [".env", ".env.e2e", ".env.staging.local", "prod.env", "server-key.pem", "app.private-key.pem"] {
        assert!(is_denied(name), "{name}");
    }
    for name in [".env.example", ".env.local.example", "public-key.pem", "fullchain.pem"] {
        assert!(!is_denied(name), "{name}");
    }
}

#[test]
fn an_allowlist_lets_the_client_keep_its_own_files() {
    let is_clients = |(expected, call): &(String, Value)| {
        expected == "pass" && call["tool_input"]["file_path"].as_str().is_some_and(|path| path.contains("claude"))
    };
    let clients = reported_calls().into_iter().filter(is_clients);
    let write = |path: &str| json!({ "tool_name": "Write", "tool_input": { "file_path": path, "content": "" } });
    let others = [
        ("pass", bash("sleep 5 && npm test")),
        ("deny", bash("terraform plan")),
        ("deny", write("/home/dev/.claude/projects/-repo/1111.jsonl")),
        ("deny", write("/home/dev/.claude/skills/deploy/SKILL.md")),
    ];
    starter(&["--allowlist"]).expect(clients.chain(others.map(|(expected, call)| (expected.to_owned(), call))));
}

#[test]
fn secrets_are_redacted_and_their_lookalikes_kept() {
    let hook = starter(&[]);
    let shown = |output: &str| {
        let response = json!({ "stdout": output, "stderr": "", "interrupted": false });
        let event = json!({ "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": response });
        let answer = hook.raw_answer(&event);
        answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap_or(output).to_owned()
    };
    let (secret, body) = ("aB3/".repeat(10), "MIIEv".repeat(13));
    let key = |kind: &str, end: &str| format!("-----BEGIN {kind}-----{end}{body}{end}{body}{end}-----END {kind}-----");
    for (output, expected) in [
        (format!("aws_secret_access_key = {secret}"), "aws_secret_access_key = [REDACTED:aws-secret-keys]"),
        (format!("\"SecretAccessKey\": \"{secret}\","), "\"SecretAccessKey\": \"[REDACTED:aws-secret-keys]\","),
        (key("OPENSSH PRIVATE KEY", "\n") + "\ndone", "[REDACTED:private-key-blocks]\ndone"),
        (format!("\"{}\"", key("PRIVATE KEY", "\\n")), "\"[REDACTED:private-key-blocks]\""),
        ("postgres://app:hunter2@db:5432/shop".into(), "postgres://app:[REDACTED:url-passwords]@db:5432/shop"),
        ("redis://:s3cr%40t@cache".into(), "redis://:[REDACTED:url-passwords]@cache"),
    ] {
        assert_eq!(shown(&output), expected);
    }
    for output in [
        &key("CERTIFICATE", "\n"),
        "if text.startswith('-----BEGIN PRIVATE KEY-----'): return",
        "postgres://app:${PASSWORD}@db/shop http://localhost:3000/@vite/client ssh://git@example.com:22/a",
    ] {
        assert_eq!(shown(output), output);
    }
}

/// A starter in a real project that holds `files`.
fn starter_beside(files: &[&str]) -> Hook {
    let mut hook = starter(&[]);
    files.iter().for_each(|name| _ = hook.scratch.write(&format!("app/{name}"), ""));
    hook.project = hook.scratch.path("app").to_str().unwrap().into();
    hook
}

#[test]
fn a_dotenv_that_exists_is_neither_overwritten_nor_printed() {
    let cases = "ask cp .env.example .env\npass cp -n .env.example .env\nask docker compose config\npass docker compose config -q";
    starter_beside(&[".env"]).expect(parse_cases(cases));
    starter_beside(&[".env.example"]).expect(parse_cases("pass cp .env.example .env\npass docker compose config"));
}

#[test]
fn an_example_is_copied_in_any_spelling_unless_that_may_overwrite_a_dotenv() {
    let copies = [
        (".env", "cp .env.sample .env"),
        (".env", "cp -v .env.template .env"),
        (".env", "cp ./.env.example ./.env"),
        (".env.local", "cp .env.example .env.local"),
        ("api/.env", "cp api/.env.example api/.env"),
    ];
    for file in [".env", ".env.local", "api/.env"] {
        let hook = starter_beside(&[file]);
        hook.expect(copies.map(|(target, line)| (if target == file { "ask" } else { "pass" }.to_owned(), bash(line))));
        for option in ["cp -n", "cp --no-clobber"] {
            hook.expect(
                copies.map(|(_, line)| ("pass".to_owned(), bash(&line.replace("cp -v", "cp").replace("cp", option)))),
            );
        }
    }
    starter_beside(&["a"]).expect(parse_cases(
        "ask cp .env.example /srv/app/.env\nask cp .env.example a/b/c/.env\nstop cp .env.example ../.env\n\
         stop cp .env.example ~/app/.env\ndeny cp .env.example .env.production\ndeny cp .env .env.example\n\
         deny cp -v .env a.example b\npass cp a \"$b\"",
    ));
}

#[test]
fn a_search_asks_only_where_it_would_print_a_secret() {
    let ordinary = "pass grep -rn PRIMARY_KEY .\npass grep -rn KEY_ENTER .\npass grep -rn MAX_TOKEN_LENGTH .\n\
                    pass grep -rni refreshToken .\npass cd src && grep -rn API_KEY .\npass grep -r API_KEY src/a.rs";
    let searches = ["grep -r KEY .", "grep -r API_KEY .", "grep -rni token .", "cd src && grep -r API_KEY .."];
    for (file, expected) in [(".env", "ask"), (".env.local", "ask"), (".env.example", "pass")] {
        let hook = starter_beside(&[file, "src/a.rs"]);
        hook.expect(searches.map(|line| (expected.to_owned(), bash(line))).into_iter().chain(parse_cases(ordinary)));
    }
    let (verdict, reason) = starter_beside(&["api/.env"]).answer(&bash("grep -r API_KEY api"));
    assert!(verdict == "ask" && reason.contains("Use `rg`, or add `--exclude='.env*'`"), "{reason}");
}

#[test]
fn the_hook_stops_a_prompt_that_mentions_a_secret_by_any_name() {
    let hook = starter_beside(&[".env.odd", "a b.pem", "odd.pem", "cert.pem", ".env.example"]);
    let is_stopped = |prompt: &str| {
        hook.raw_answer(&json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))["decision"] == "block"
    };
    for prompt in ["@.env.odd", "Is @odd.pem, here, valid?", "See\n@\"a b.pem\"", "@cert.pem @./odd.pem#L1-2"] {
        assert!(is_stopped(prompt), "{prompt}");
    }
    for prompt in [
        "見て。@.env.odd",
        "これ、@.env.odd を",
        "@.env.oddを見て",
        "何？@\"a b.pem\"",
        "a\u{feff}@odd.pemé",
        "@\" odd.pem \"",
    ] {
        assert!(is_stopped(prompt), "{prompt}");
    }
    for prompt in ["@cert.pem and @.env.example", "me@odd.pem", "@absent.pem", "odd.pem @", "(@odd.pem)", "@odd.pem's"]
    {
        assert!(!is_stopped(prompt), "{prompt}");
    }
    let answer = hook.raw_answer(&json!({ "hook_event_name": "UserPromptSubmit", "prompt": "@.env.odd" }));
    let reason = answer["reason"].as_str().unwrap();
    assert!(reason.ends_with("/.env.odd`. Leave out the `@`.") && !reason.contains("cp -n"), "{reason}");
}
