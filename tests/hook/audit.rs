//! The decision log.

use std::collections::BTreeSet;
use std::thread;

use pepc::audit::{LoggedCall, Record};
use pepc::client::ToolCall;
use pepc::pep::audit::{KEPT_FILES, MAX_LOG_BYTES};
use serde_json::{Value, json};

use crate::support::{Run, STATE_VARIABLE, Scratch};
use crate::{KEY, LOG, POLICY, TABLE, bash, event, hook, hook_command, records};
#[cfg(unix)]
use crate::{answer, permission};

const WITH_CONTENT: &str = r#"audit content=#true path="~/decisions.log" ignore="content-capture""#;

/// The log after one event of each kind, less the fields that never vary.
fn log_of_a_session(policy: &str, log: &str) -> String {
    let repo = Scratch::built(&format!("{POLICY}\n{policy}"));
    for command in ["git status", "git push", "git push --tags", "git reset", "make private-word", "git $private"] {
        hook(&repo, &bash(command));
    }
    hook(&repo, &event("PostToolUse", json!({ "tool_response": KEY })));
    hook(&repo, &event("UserPromptSubmit", json!({ "prompt": "private" })));
    Run::of(&mut hook_command(&repo, Some("PreToolUse")), "private");

    let schema = jsonschema::validator_for(schemars::schema_for!(Record).as_value()).unwrap();
    let table = repo.read_json(TABLE);
    let brief = |mut record: Value| {
        schema.validate(&record).unwrap();
        let mut take = |name| record.as_object_mut().unwrap().remove(name).unwrap();
        take("time").as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        assert_eq!([take("digest"), take("profile")], [table["digest"].clone(), json!("default")]);
        take("session_id");
        assert!([take("user"), take("host")].iter().all(|name| name.as_str().is_some_and(|name| !name.is_empty())));
        format!("{record}\n")
    };
    records(&repo, log).into_iter().map(brief).collect()
}

#[test]
fn each_event_is_one_line_with_no_content() {
    let log = log_of_a_session(r#"deny "tags" mode=monitor { run "git push --tags"; }"#, LOG);
    assert!(!log.contains("private") && !log.contains(KEY) && !log.contains("/repo"));
    insta::assert_snapshot!(log);
}

#[test]
fn content_is_kept_on_request_but_never_output() {
    let log = log_of_a_session(WITH_CONTENT, "home/decisions.log");
    assert!(!log.contains(KEY));
    let first: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!(
        json!([first["tool_name"], first["tool_input"], first["cwd"]]),
        json!(["Bash", { "command": "git status" }, "/repo"])
    );
    assert!(log.contains(r#""prompt":"private""#));
}

#[test]
fn content_is_redacted_as_output_is() {
    let repo = Scratch::built(&format!("{POLICY}\n{WITH_CONTENT}"));
    hook(&repo, &bash(&format!("login {KEY}")));
    hook(&repo, &event("UserPromptSubmit", json!({ "prompt": format!("Use {KEY}.") })));
    hook(&repo, &event("PreToolUse", json!({ "tool_input": { "no-command": KEY } })));
    let log = repo.read("home/decisions.log");
    assert!(
        !log.contains(KEY) && log.lines().filter(|line| line.contains("[REDACTED:aws-keys]")).count() == 3,
        "{log}"
    );
}

#[test]
fn an_unmatched_call_leaves_enough_for_a_rule_and_nothing_private() {
    let repo = Scratch::built("pep default=client\ndeny { run \"scp *\" }");
    let lines = [
        "git -C private status private && make private",
        "GOOS=private go build ./private > /tmp/private/out",
        "timeout 5 uv run pytest -k private | python3 -m json.tool private",
        "./scripts/check.sh private; /home/private/bin/tool; $private; echo hi",
        "sudo -u private docker compose up private",
        "ls private; scp private host:",
    ];
    let call = |tool: &str, input: Value| event("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
    let read = |path: &str| call("Read", json!({ "file_path": path }));
    let others = [
        read("/repo/src/private.rs"),
        read("/repo/private.md"),
        read("~/.cache/private/a"),
        call("WebFetch", json!({ "url": "https://private:private@docs.rs/private?private" })),
        call("mcp__github__get_issue", json!({ "a": "private" })),
        call("WebSearch", json!({ "query": "private" })),
    ];
    for input in lines.map(bash).iter().chain(&others) {
        hook(&repo, input);
    }
    assert!(!repo.read(LOG).contains("private"), "{}", repo.read(LOG));
    let brief = |record: &Value| format!("{} {}\n", record["programs"], record["unmatched"]);
    insta::assert_snapshot!(records(&repo, LOG).iter().map(brief).collect::<String>());
}

#[test]
fn a_format_1_record_still_opens() {
    let line = r#"{"time":"2027-01-04T09:12:31Z","profile":"p","digest":"sha256:0","event":"PreToolUse",
        "session_id":"s","tool":"Bash","tool_use_id":"t","verdict":"deny","basis":"rule","rule":"r","enforced":true}"#;
    let record = Record::parse(line.as_bytes()).unwrap();
    assert_eq!((record.version, record.rule.as_deref(), record.user), (1, Some("r"), None));
}

/// In a sandbox, so that `/dev/log` is this test's own.
#[test]
#[ignore = "needs bubblewrap and rsyslog"]
#[cfg(target_os = "linux")]
fn rsyslog_gets_each_record_whole() {
    let repo = Scratch::built(&format!("{POLICY}\n{WITH_CONTENT} to=syslog"));
    let config = r#"module(load="imuxsock")
        template(name="plain" type="string" string="%syslogfacility-text% %programname%%msg%\n")
        action(type="omfile" file="/mnt/system.log" template="plain")"#;
    repo.write("rsyslog.conf", config).write("short", bash("git reset é\n").to_string());
    repo.write("long", bash(&format!("git log {}", "x".repeat(20_000))).to_string());
    let script = r#"/usr/sbin/rsyslogd -n -f /mnt/rsyslog.conf -i /mnt/pid &
        until [ -S /dev/log ]; do sleep 0.05; done
        for event in short long; do /pepc hook --table "/mnt/$0" < /mnt/$event; done
        until [ "$(grep -c pepc /mnt/system.log)" = 2 ]; do sleep 0.05; done"#;
    let mut sandbox = std::process::Command::new("bwrap");
    sandbox.args([
        "--unshare-all",
        "--die-with-parent",
        "--setenv",
        "HOME",
        "/mnt/home",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
    ]);
    for folder in ["/usr", "/bin", "/lib", "/lib64"] {
        sandbox.args(["--ro-bind-try", folder, folder]);
    }
    sandbox.args(["--ro-bind", crate::support::PEPC, "/pepc", "--bind"]).arg(repo.path("")).arg("/mnt");
    Run::of(sandbox.args(["timeout", "60", "sh", "-c", script, TABLE]), "").exits(0);

    let system_log = repo.read("system.log");
    let sent = system_log.lines().filter_map(|line| line.strip_prefix("authpriv pepc "));
    let sent: Vec<Value> = sent.map(|record| serde_json::from_str(record).unwrap()).collect();
    let written = records(&repo, "home/decisions.log");
    assert_eq!(sent[0], written[0]);
    assert_eq!([&sent[1]["time"], &sent[1]["content_omitted"]], [&written[1]["time"], &json!(true)]);
}

#[test]
fn every_line_that_the_hook_writes_is_read_back() {
    let repo = Scratch::built(&format!("{POLICY}\n{WITH_CONTENT}"));
    for input in
        [bash("git status"), event("PermissionRequest", json!({})), bash(&"x".repeat(2 << 20)), json!("no event")]
    {
        hook(&repo, &input);
    }
    let log = repo.read("home/decisions.log");
    let calls: Vec<_> = log.lines().map(|line| Record::parse(line.as_bytes()).unwrap().take_call()).collect();
    let whole = LoggedCall::Whole(ToolCall::run("git status"));
    assert_eq!(calls, [whole, LoggedCall::None, LoggedCall::WithoutInput, LoggedCall::WithoutInput]);
}

#[test]
fn monitor_mode_records_what_it_would_have_done() {
    let repo = Scratch::built(&POLICY.replace("default=deny", "mode=monitor"));
    for input in
        [bash("git reset"), event("ConfigChange", json!({})), event("PostToolUse", json!({ "tool_response": KEY }))]
    {
        hook(&repo, &input);
    }
    let brief = |record: &Value| json!([record["verdict"], record["rule"], record["enforced"], record["would_redact"]]);
    assert_eq!(
        records(&repo, LOG).iter().map(brief).collect::<Value>(),
        json!([["deny", "resets", false, null], ["deny", null, false, null], ["default", null, false, ["aws-keys"]]])
    );
}

#[test]
fn the_log_follows_the_state_folder_and_can_be_turned_off() {
    let repo = Scratch::built(POLICY);
    Run::of(hook_command(&repo, None).env(STATE_VARIABLE, repo.path("state")), bash("git status").to_string());
    assert_eq!(records(&repo, "state/pepc/audit.jsonl").len(), 1);

    let repo = Scratch::built("audit #false");
    hook(&repo, &bash("git status"));
    assert!(!repo.path("home").exists());
}

#[test]
fn fifty_hooks_at_once_write_whole_lines_across_a_rotation() {
    let repo = Scratch::built(&format!("{POLICY}\n{WITH_CONTENT}"));
    let name = |number: usize| format!("home/decisions.log.{number}");
    let filler = format!("{}\n", json!("x".repeat(MAX_LOG_BYTES as usize - 200_000)));
    repo.write("home/decisions.log", filler);
    for number in 1..=KEPT_FILES {
        repo.write(&name(number), number.to_string());
    }
    thread::scope(|scope| {
        for id in 0..50 {
            let input = json!({ "tool_use_id": id.to_string(), "tool_input": { "text": "y".repeat(20_000) } });
            let repo = &repo;
            scope.spawn(move || hook(repo, &event("PermissionDenied", input)));
        }
    });
    let all = [records(&repo, &name(1)).split_off(1), records(&repo, "home/decisions.log")].concat();
    let ids: BTreeSet<_> = all.iter().map(|record| record["tool_use_id"].as_str().unwrap()).collect();
    assert_eq!((all.len(), ids.len()), (50, 50));
    assert_eq!(repo.read(&name(KEPT_FILES)), (KEPT_FILES - 1).to_string(), "it was rotated exactly once");
    assert!(!repo.path(&name(KEPT_FILES + 1)).exists());
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_log() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let repo = Scratch::built(POLICY);
    for _ in ["created", "made private again"] {
        hook(&repo, &bash("git status"));
        assert_eq!(fs::metadata(repo.path(LOG)).unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(repo.path(LOG), PermissionsExt::from_mode(0o644)).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn nothing_at_the_log_s_path_changes_a_verdict_or_is_written_through() {
    for obstacle in ["mkfifo $LOG", "mkdir $LOG", "ln -s $PWD/other $LOG", "ln other $LOG", "rm -r home; : > home"] {
        let repo = Scratch::built(POLICY);
        repo.write("other", "untouched").write(LOG, "");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", &format!("rm $LOG; {obstacle}")]).env("LOG", LOG).current_dir(repo.path(""));
        assert!(shell.status().unwrap().success());
        assert_eq!(permission(&answer(&repo, &bash("git status"))), "neutral", "{obstacle}");
        assert_eq!(permission(&answer(&repo, &bash("git reset"))), "deny", "{obstacle}");
        assert_eq!(repo.read("other"), "untouched");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_changes_no_verdict_and_leaves_no_half_line() {
    let repo = Scratch::built(POLICY);
    for blocks in ["0", "1", "1", "1", "unlimited"] {
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", r#"ulimit -f $2; exec "$0" hook --table "$1""#, crate::support::PEPC]);
        limited.arg(repo.path(TABLE)).arg(blocks).env_clear().env("HOME", repo.path("home"));
        assert_eq!(Run::of(&mut limited, bash("git status").to_string()).exits(0).json(), json!({}));
    }
    assert_eq!(records(&repo, LOG).len(), 2, "one line fits in a block");
}
