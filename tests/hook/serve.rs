//! `pepc serve`, on loopback.

use std::io::ErrorKind;
use std::process::Command;

use crate::http::{Server, request};
use pepc::client::events::EVENTS;
use pepc::pep::audit::{KEPT_FILES, MAX_LOG_BYTES};
use serde_json::{Value, json};

use crate::support::{Run, Scratch};
use crate::{KEY, LOG, POLICY, TABLE, answer, bash, event, hook_command, permission, records};

fn start(repo: &Scratch, options: &[&str]) -> Server {
    Server::start(repo.command(&["serve", "--table", TABLE]).args(options))
}

fn exchange(server: &Server, start: &str, headers: &str, body: &str) -> (u16, Value) {
    let (status, body) = server.connect().send(&request(start, headers, body)).receive().unwrap();
    (status, serde_json::from_str(&body).unwrap())
}

#[track_caller]
fn post(server: &Server, event: &Value) -> Value {
    let (status, answer) = exchange(server, "POST /hook", "", &event.to_string());
    assert_eq!(status, 200, "{answer}");
    answer
}

#[track_caller]
fn assert_unavailable((status, answer): (u16, String), cause: &str) {
    assert_eq!((status, permission(&serde_json::from_str(&answer).unwrap())), (200, "deny"));
    assert!(answer.contains("policy unavailable") && answer.contains(cause), "{answer}");
}

fn signal(name: &str, process: impl ToString) {
    assert!(Command::new("sh").args(["-c", "kill -$0 $1", name, &process.to_string()]).status().unwrap().success());
}

#[test]
fn the_answers_are_the_hook_s() {
    let repo = Scratch::built(POLICY);
    let server = start(&repo, &[]);
    let calls = ["git status", "git push", "git reset", "make"].map(bash);
    let others = [event("PostToolUse", json!({ "tool_response": KEY })), event("SomethingNew", json!({}))];
    for input in EVENTS.iter().map(|known| event(known.name, json!({}))).chain(calls).chain(others) {
        assert_eq!(post(&server, &input), answer(&repo, &input), "{input}");
    }
    for (start, status) in [("GET /healthz", 200), ("POST /healthz", 405), ("GET /hook", 405), ("POST /other", 404)] {
        assert_eq!(exchange(&server, start, "", "").0, status, "{start}");
    }
}

#[test]
fn a_fault_is_answered_in_the_event_s_form() {
    let server = start(&Scratch::built(POLICY), &[]);
    let mut connection = server.connect();
    for (body, cause) in [("{oops".to_owned(), "JSON"), ("[".repeat(100_000), "JSON"), (" ".repeat(17 << 20), "limit")]
    {
        assert_unavailable(connection.send(&request("POST /hook", "", &body)).receive().unwrap(), cause);
    }
    let endless = "POST /hook HTTP/1.1\r\nHost: pepc\r\nContent-Length: 99999999999\r\n\r\n";
    assert_unavailable(connection.send(endless).receive().unwrap(), "limit");

    let damaged = |name| exchange(&server, &format!("POST /hook?x=1&event={name}"), "", "{oops");
    assert_eq!(damaged("PermissionRequest").1["hookSpecificOutput"]["decision"]["behavior"], "deny");
    let (status, withheld) = damaged("PostToolUse");
    assert!(status == 200 && withheld["hookSpecificOutput"]["updatedToolOutput"].is_string());
    assert_eq!([damaged("Stop").0, damaged("UserPromptSubmit").0], [500, 500]);
}

#[test]
fn only_a_listed_token_is_admitted() {
    let repo = Scratch::built(POLICY);
    let server = start(repo.write("tokens", "\u{feff}old-token\r\n\r\nnew-token\n"), &["--token-file", "tokens"]);
    for (credentials, status) in [
        ("Bearer old-token", 200),
        ("bearer new-token", 200),
        ("Bearer new-toke", 401),
        ("Bearer new-tokens", 401),
        ("Digest new-token", 401),
        ("Bearer ", 401),
    ] {
        let header = format!("Authorization: {credentials}\r\n");
        assert_eq!(exchange(&server, "POST /hook", &header, &bash("git log").to_string()).0, status, "{credentials}");
    }
    assert_eq!([exchange(&server, "POST /hook", "", "").0, exchange(&server, "GET /healthz", "", "").0], [401, 200]);
}

#[test]
fn it_does_not_start_unprotected_or_without_a_table() {
    let repo = Scratch::built(POLICY);
    repo.write("blank", "\n");
    for (options, cause) in [
        (&["--table", TABLE, "--listen", "0.0.0.0:0"][..], "needs a token"),
        (&["--table", TABLE, "--listen", "127.0.0.1:0", "--token-file", "blank"], "one token a line"),
        (&["--table", "blank", "--listen", "127.0.0.1:0"], "cut short"),
    ] {
        let run = repo.pepc(&[&["serve"], options].concat()).exits(2);
        assert!(run.stderr.contains(cause), "{run}");
    }
}

#[test]
fn a_changed_table_is_loaded_and_a_bad_one_is_not() {
    let repo = Scratch::built(POLICY);
    let mut server = start(&repo, &[]);
    let state = |server: &Server| {
        json!([permission(&post(server, &bash("git reset"))), exchange(server, "GET /healthz", "", "").1["stale"]])
    };
    assert_eq!(state(&server), json!(["deny", false]));
    repo.write(TABLE, "{");
    server.wait_for("keeping the last good table");
    assert_eq!(state(&server), json!(["deny", true]));
    repo.write(TABLE, Scratch::built("pep default=client").read(TABLE));
    server.wait_for("now serving");
    assert_eq!(state(&server), json!(["neutral", false]));
}

#[test]
fn a_caller_s_paths_are_never_looked_up_and_any_home_is_covered() {
    let repo = Scratch::built("pep default=client\ndeny { read \"~/vault\" \"/etc/shadow\"; }");
    std::os::unix::fs::symlink("/etc/shadow", repo.path("link")).unwrap();
    let read = |path: Value| event("PreToolUse", json!({ "tool_name": "Read", "tool_input": { "file_path": path } }));
    let server = start(&repo, &[]);
    assert_eq!(permission(&post(&server, &read(json!("/Users/someone/vault/key")))), "deny");
    assert_eq!(permission(&post(&server, &read(json!(repo.path("link"))))), "neutral");
    assert_eq!(permission(&answer(&repo, &read(json!(repo.path("link"))))), "deny");
}

#[test]
fn slow_callers_are_cut_off_and_delay_no_one() {
    let server = start(&Scratch::built(POLICY), &[]);
    let whole = request("POST /hook", "", &bash("git status").to_string());
    let (mut slow_head, mut slow_body) = (server.connect(), server.connect());
    slow_head.send(&whole[..10]);
    slow_body.send(&whole[..whole.len() - 1]);
    assert_eq!(post(&server, &bash("git status")), json!({}));
    assert_unavailable(slow_body.receive().unwrap(), "too slowly");
    assert_eq!(slow_head.receive().unwrap_err().kind(), ErrorKind::UnexpectedEof);
}

#[cfg(target_os = "linux")]
#[test]
fn a_stuck_or_dead_worker_costs_one_denied_call() {
    let server = start(&Scratch::built(POLICY), &[]);
    let allowed = request("POST /hook", "", &bash("git status").to_string());
    let stop_the_worker = || {
        assert_eq!(post(&server, &bash("git status")), json!({}));
        let threads = std::fs::read_dir(format!("/proc/{}/task", server.process.id())).unwrap();
        let lists = threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("children")).ok());
        let workers = lists.collect::<String>();
        signal("STOP", &workers);
        workers
    };
    let worker = stop_the_worker();
    let mut waiting = server.connect();
    waiting.send(&allowed);
    std::thread::sleep(std::time::Duration::from_millis(200));
    signal("KILL", worker);
    assert_unavailable(waiting.receive().unwrap(), "crashed");

    stop_the_worker();
    assert_unavailable(waiting.send(&allowed).receive().unwrap(), "deadline");
    assert_eq!(waiting.send(&allowed).receive().unwrap(), (200, "{}\n".to_owned()));
}

#[test]
fn sigterm_lets_an_open_request_finish_and_be_logged() {
    let repo = Scratch::built(POLICY);
    let mut server = start(&repo, &["--audit-log", "server.log"]);
    let whole = request("POST /hook", "Expect: 100-continue\r\n", &bash("git reset").to_string());
    let (head, body) = whole.split_at(whole.find('{').unwrap());
    let mut open = server.connect();
    assert_eq!(open.send(head).receive().unwrap().0, 100);
    signal("TERM", server.process.id());
    server.wait_for("finishing");
    assert!(open.send(body).receive().unwrap().1.contains("resets"));
    assert!(server.process.wait().unwrap().success());
    assert_eq!(records(&repo, "server.log")[0]["rule"], "resets");
    assert!(!repo.path(LOG).exists());
}

#[test]
fn project_rules_get_the_local_hook_s_verdict() {
    let repo = Scratch::built(r#"allow { edit "./**"; run "touch *" }; deny "generated" { edit "./src/gen/**" }"#);
    let server = start(&repo, &[]);
    let mut verdicts = Vec::new();
    for project in ["/repo", "/home/dev/src/gen/app", "/home/dév/my-app.v2"] {
        let name = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        for cwd in [project.to_owned(), format!("{project}/src"), "/added".into(), format!("{project}-old")] {
            for path in ["README.md", "src/gen/a.rs", "src/src/gen/a.rs", "../outside"] {
                let path = format!("{project}/{path}");
                for (tool, input) in [
                    ("Write", json!({ "file_path": path, "content": "" })),
                    ("Bash", json!({ "command": format!("touch {path}") })),
                ] {
                    let transcript = format!("/home/dev/.claude/projects/{name}/1.jsonl");
                    let call =
                        json!({ "cwd": cwd, "transcript_path": transcript, "tool_name": tool, "tool_input": input });
                    let input = event("PreToolUse", call);
                    let local =
                        Run::of(hook_command(&repo, None).env("CLAUDE_PROJECT_DIR", project), input.to_string());
                    assert_eq!(post(&server, &input), local.json(), "{input}");
                    verdicts.push(permission(&local.json()).to_owned());
                }
            }
        }
    }
    assert!(["deny", "neutral"].iter().all(|verdict| verdicts.iter().filter(|it| it == verdict).count() > 30));
}

#[test]
fn no_record_is_rotated_away_or_lost_to_a_kill() {
    let repo = Scratch::built(POLICY);
    repo.write("server.log", "x".repeat(MAX_LOG_BYTES as usize));
    for number in 1..=KEPT_FILES + 1 {
        repo.write(&format!("server.log.{number}"), number.to_string());
    }
    let server = start(&repo, &["--audit-log", "server.log"]);
    post(&server, &bash("git reset"));
    drop(server);
    assert_eq!(records(&repo, "server.log").len(), 1);
    for number in 1..=KEPT_FILES + 1 {
        assert_eq!(repo.read(&format!("server.log.{}", number + 1)), number.to_string());
    }
}

#[test]
fn a_record_that_the_log_cannot_take_goes_to_standard_error() {
    let repo = Scratch::built(POLICY);
    let mut server = start(repo.write("logs", "in the way"), &["--audit-log", "logs/server.log"]);
    assert_eq!(permission(&post(&server, &bash("git reset"))), "deny");
    server.wait_for("cannot write the decision log");
    server.wait_for(r#""rule":"resets""#);
    std::fs::remove_file(repo.path("logs")).unwrap();
    post(&server, &bash("git status"));
    assert_eq!(records(&repo, "logs/server.log").len(), 1);
}

#[test]
fn several_profiles_named_callers_and_refusals_reach_standard_output_and_the_metrics() {
    let repo = Scratch::with_policy(POLICY);
    repo.write("policies/open team.kdl", format!("pep default=client{}", crate::support::LOCKS));
    repo.write("tokens", "laptops one\nci two\n").pepc(&["build"]).exits(0);
    let other = "out/open team/linux/pep-table.json";
    let mut command =
        repo.command(&["serve", "--table", TABLE, "--table", other, "--token-file", "tokens", "--audit-log", "-"]);
    let server = Server::start(command.stdout(std::fs::File::create(repo.path("stdout")).unwrap()));
    let send = |path: &str, token: &str| {
        let header = format!("Authorization: Bearer {token}\r\n");
        exchange(&server, &format!("POST {path}"), &header, &bash("git reset").to_string())
    };
    assert_eq!(permission(&send("/hook/default", "one").1), "deny");
    assert_eq!(permission(&send("/hook/open%20team", "two").1), "neutral");
    assert_eq!(permission(&send("/hook/default", "two").1), "deny");
    assert_eq!([send("/hook", "one").0, send("/hook/default", "laptops").0], [404, 401]);

    let brief = |record: &Value| json!([record["profile"], record["caller"], record["basis"], record["host"]]);
    assert_eq!(
        records(&repo, "stdout").iter().map(brief).collect::<Value>(),
        json!([
            ["default", "laptops", "rule", "127.0.0.1"],
            ["open team", "ci", "default", "127.0.0.1"],
            ["default", "ci", "rule", "127.0.0.1"],
            ["default", "laptops", "unauthorized", "127.0.0.1"],
            ["default", null, "unauthorized", "127.0.0.1"],
        ])
    );
    let (_, metrics) = server.connect().send(&request("GET /metrics", "", "")).receive().unwrap();
    for sample in [
        r#"pepc_decisions_total{profile="default",verdict="deny"} 2"#,
        r#"pepc_decision_seconds_bucket{le="+Inf"} 3"#,
        "pepc_refused_requests_total 2",
    ] {
        assert!(metrics.lines().any(|line| line == sample), "{sample} in {metrics}");
    }
    assert!(
        repo.pepc(&["serve", "--table", TABLE, "--table", TABLE, "--listen", "127.0.0.1:0"])
            .exits(2)
            .stderr
            .contains("once")
    );
}

#[test]
fn a_shadow_is_logged_and_a_slow_one_changes_no_verdict() {
    for (is_slow, basis) in [(false, "default"), (true, "unavailable")] {
        let repo = crate::rollout::shadowed();
        if is_slow {
            crate::rollout::spoil_shadow(&repo, true);
        }
        let server = start(&repo, &["--audit-log", "server.log"]);
        for _ in 0..2 {
            assert_eq!(post(&server, &bash("cargo test")), json!({}));
        }
        let log = records(&repo, "server.log");
        assert!(log.len() == 2 && log.iter().all(|record| record["shadow"]["basis"] == basis), "{log:?}");
    }
}

#[test]
fn an_event_s_own_facts_are_judged_as_by_the_hook() {
    let repo = Scratch::built(
        r#"pep default=client
        deny { run "make *"; when { agent "*" }; unless { mode "plan" } }
        deny { tool "Bash"; when { input "command" regex="DROP" } }"#,
    );
    let server = start(&repo, &[]);
    for (fields, verdict) in [
        (json!({ "tool_input": { "command": "make" } }), "neutral"),
        (json!({ "tool_input": { "command": "make" }, "agent_type": "Explore" }), "deny"),
        (json!({ "tool_input": { "command": "make" }, "agent_type": "Explore", "permission_mode": "plan" }), "neutral"),
        (json!({ "tool_input": { "command": "psql -c DROP" } }), "deny"),
    ] {
        let input = event("PreToolUse", fields);
        assert_eq!([permission(&post(&server, &input)), permission(&answer(&repo, &input))], [verdict; 2], "{input}");
    }
}
