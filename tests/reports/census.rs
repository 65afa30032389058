//! `pepc report`. The ignored tests need Python's `duckdb` package and Chromium.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, project_path};
use crate::{bash, lines, through_the_hook};

fn report(scratch: &Scratch, arguments: &[&str]) -> Value {
    scratch.pepc(&[&["report", "--format", "json"], arguments].concat()).exits(0).json()
}

/// Each row as its key, then denied, asked, would deny and would ask.
fn rows(report: &Value) -> Vec<Value> {
    let row =
        |row: &Value| ["key", "denied", "asked", "would_deny", "would_ask"].iter().map(|it| row[it].clone()).collect();
    let mut rows: Vec<Value> = report["rows"].as_array().unwrap().iter().map(row).collect();
    rows.sort_by_key(|row| row[0].as_str().unwrap().to_owned());
    rows
}

/// A record of a denied call, with `changes`.
fn record(id: usize, changes: Value) -> Value {
    let mut record = json!({
        "version": 2, "time": "2027-03-01T10:00:00Z", "profile": "dev", "digest": "sha256:a", "user": "ann", "host": "h1",
        "event": "PreToolUse", "session_id": "s", "tool": "Bash", "tool_use_id": format!("t{id}"), "verdict": "deny",
        "basis": "rule", "rule": "uploads", "enforced": true, "programs": ["scp"],
    });
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    record
}

#[test]
fn the_hooks_own_log_is_counted_once_for_each_call() {
    let scratch = Scratch::with_policy(
        r#"pep default=client
shadow "./next/strict.kdl"
allow "builds" { run "make *" }
deny "uploads" { run "scp *" }
ask "deploys" { run "kubectl apply *" }
deny "tags" mode=monitor { run "git tag *" }
deny "idle" { run "nc *" }"#,
    );
    let next =
        format!("pep default=deny\nallow {{ run \"make *\" \"git *\" \"kubectl *\" }}\n{}", crate::support::LOCKS);
    scratch.write("policies/next/strict.kdl", next).pepc(&["build"]).exits(0);
    let event = |name: &str, id: &str, command: &str| {
        let mut event = bash(command);
        (event["hook_event_name"], event["tool_use_id"], event["tool_response"]) = (name.into(), id.into(), json!({}));
        event
    };
    through_the_hook(
        &scratch,
        &[
            event("PreToolUse", "1", "make && scp a b:"),
            event("PreToolUse", "2", "kubectl apply -f a"),
            event("PermissionRequest", "2", "kubectl apply -f a"),
            event("PostToolUse", "2", "kubectl apply -f a"),
            event("PreToolUse", "3", "kubectl apply -f b"),
            event("PreToolUse", "4", "git tag v1"),
            event("PreToolUse", "5", "make"),
            event("PostToolUse", "5", "make"),
            event("PreToolUse", "6", "cargo build"),
        ],
    );
    let by_rule = report(&scratch, &["state", "--policy", "."]);
    assert_eq!(json!([by_rule["calls"], by_rule["approved"], by_rule["unused"]]), json!([6, 1, ["idle"]]));
    assert_eq!(by_rule["digests"][0]["is_old"], false);
    let expected =
        json!([["(default)", 0, 0, 1, 0], ["deploys", 0, 2, 0, 0], ["tags", 0, 0, 1, 0], ["uploads", 1, 0, 0, 0]]);
    assert_eq!(json!(rows(&by_rule)), expected);
    let expected = json!([["cargo", 0, 0, 1, 0], ["git", 0, 0, 1, 0], ["kubectl", 0, 2, 0, 0], ["scp", 1, 0, 0, 0]]);
    assert_eq!(json!(rows(&report(&scratch, &["state", "--by", "program"]))), expected);

    let changed = scratch.read("policies/default.kdl").replace("nc *", "ncat *");
    scratch.write("policies/default.kdl", changed);
    assert_eq!(report(&scratch, &["state", "--policy", "."])["digests"][0]["is_old"], true);
}

#[test]
fn damaged_mixed_and_packed_logs_are_read() {
    let format_1 = json!({
        "time": "2027-01-01T00:00:00Z", "profile": "dev", "digest": "sha256:0", "event": "PreToolUse", "session_id": "s",
        "tool": "Bash", "tool_use_id": "old", "verdict": "ask", "basis": "cannot-tell", "rule": null, "enforced": true,
    });
    let plain = |id| record(id, json!({}));
    let gzip = |text: String| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let packed = gzip(lines(&[plain(5), plain(6)]));
    let scratch = Scratch::new();
    scratch.write(
        "logs/a.jsonl",
        format!("\u{feff}{format_1}\r\n\r\n{}\r\nhello\n{}", plain(1), &plain(2).to_string()[..50]),
    );
    scratch.write("logs/b.jsonl.1.gz", [gzip(lines(&[plain(1), plain(3)])), gzip(lines(&[plain(4)]))].concat());
    scratch.write("logs/c.jsonl.gz", &packed[..packed.len() - 60]);
    scratch.write("logs/e.jsonl.gz", &packed[..3]).write("logs/f.jsonl.gz", b"\x1f\x8b\x07 is no gzip header");
    scratch.write(
        "logs/d.jsonl",
        format!("Mar  1 10:00:00 h1 pepc[7]: {}\n{}\n{}\n", plain(7), "x".repeat(17 << 20), plain(8)),
    );
    let found = report(&scratch, &["logs", "logs/a.jsonl"]);
    assert_eq!(json!(rows(&found)), json!([["(cannot tell)", 0, 1, 0, 0], ["uploads", 6, 0, 0, 0]]));
    assert_eq!(found["unusable"], json!({"cut": 4, "unreadable": 1, "too-long": 1}));
    assert_eq!(report(&scratch, &["logs", "--since", "2027-02-01"])["calls"], 6);
    scratch.pepc(&["report", "logs", "--since", "soon"]).exits(2);
    scratch.pepc(&["report", "missing.jsonl"]).exits(2);
}

#[test]
fn a_machine_is_behind_if_another_has_moved_on_from_its_build() {
    let seen = |id, host: &str, digest: &str, day: u8| {
        record(id, json!({"host": host, "digest": digest, "time": format!("2027-03-0{day}T10:00:00Z")}))
    };
    let scratch = Scratch::new();
    scratch.write(
        "a.jsonl",
        lines(&[seen(1, "h1", "b", 2), seen(2, "h1", "a", 1), seen(3, "h2", "a", 3), seen(4, "mac", "m", 1)]),
    );
    let shown = scratch.pepc(&["report", "a.jsonl"]).exits(0).stdout;
    assert!(
        shown.ends_with("\nAn old build of dev, a, is on 1 machine: h2\n") && shown.matches("old").count() == 1,
        "{shown}"
    );
}

#[test]
fn calls_with_no_record_are_judged_by_the_policy() {
    let scratch = Scratch::with_policy("pep default=client\ndeny \"uploads\" { run \"scp *\" }");
    scratch.write("events.jsonl", lines(&[bash("cd a && scp a b:"), bash("make")]));
    assert_eq!(report(&scratch, &["events.jsonl"])["calls"], 2);
    let judged = report(&scratch, &["events.jsonl", "--policy", "policies/default.kdl", "--by", "program"]);
    assert_eq!(json!([rows(&judged), judged["unused"]]), json!([[["scp", 0, 0, 1, 0]], []]));
}

const AWKWARD: &str = "=1+1\"</td><script>document.title='x'</script><img src=x>&amp;\u{1b}[2J\n,|";

fn awkward_log() -> Scratch {
    let names = json!({"rule": AWKWARD, "user": AWKWARD, "profile": AWKWARD, "host": AWKWARD, "digest": AWKWARD, "programs": [AWKWARD]});
    let mut records = vec![record(0, names)];
    records.extend((1..11).map(|id| record(id, json!({"rule": if id < 3 { "two" } else { "eight" }}))));
    let scratch = Scratch::new();
    scratch.write("a.jsonl", lines(&records));
    scratch
}

#[test]
fn text_from_a_log_stays_text() {
    let scratch = awkward_log();
    let shown = |format| scratch.pepc(&["report", "a.jsonl", "--format", format]).exits(0).stdout;
    let (page, csv) = (shown("html"), shown("csv"));
    assert!(page.matches("<script").count() == 1 && !page.contains("<img"), "{page}");
    let records: Vec<csv::StringRecord> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert!(records.len() == 3 && records[2][0].starts_with("'=1+1\"</td>"), "{csv}");
    assert!([page, csv, shown("human"), shown("json")].iter().all(|text| !text.contains('\u{1b}')));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_sorts_in_a_browser() {
    const PROBE: &str = r#"<script>
        const table = document.querySelector("table");
        const column = () => [...table.tBodies[0].rows].map((row) => row.cells[1].textContent).join();
        const orders = [0, 1].map(() => (table.querySelectorAll("button")[1].click(), column()));
        const bars = [...document.querySelectorAll("rect")].filter((bar) => bar.getBoundingClientRect().height > 0);
        document.body.textContent = [document.title, document.images.length, bars.length, ...orders].join(" | ");
    </script>"#;
    let scratch = awkward_log();
    scratch.write("page.html", scratch.pepc(&["report", "a.jsonl", "--format", "html"]).stdout + PROBE);
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", scratch.path("browser").display())).arg(scratch.path("page.html"));
    let page = Run::of(&mut browser, "").exits(0).stdout;
    assert!(page.contains("Policy report | 0 | 1 | 8,2,1 | 1,2,8"), "{page}");
}

#[test]
#[ignore = "needs Python's duckdb"]
fn the_manuals_query_gives_the_same_counts() {
    let mut random = fastrand::Rng::with_seed(15);
    let ruling = |random: &mut fastrand::Rng| {
        let (basis, rule) = random
            .choice([("rule", Some("a")), ("rule", Some("b")), ("default", None), ("cannot-tell", None)])
            .unwrap();
        json!({"verdict": random.choice(["deny", "ask", "default", "allow"]), "basis": basis, "rule": rule})
    };
    let mut records = Vec::new();
    for id in 0..20_000 {
        let mut changes = ruling(&mut random);
        changes["event"] = json!(random.choice(["PreToolUse", "PreToolUse", "PermissionRequest", "PostToolUse"]));
        changes["enforced"] = random.bool().into();
        if changes["enforced"] == false && changes["verdict"] == "deny" && random.bool() {
            changes["applied"] = "ask".into();
        }
        if random.bool() {
            changes["shadow"] = ruling(&mut random);
        }
        records.extend(vec![record(id, changes); random.usize(1..3)]);
    }
    let manual = std::fs::read_to_string(project_path("docs/logs.md")).unwrap();
    let query = manual.split("```sql by-rule.sql").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    scratch.write("logs/h1/audit.jsonl", lines(&records) + "{\"cut");
    let script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.stdin.read()).fetchall()))";
    let theirs =
        Run::of(Command::new("python3").args(["-c", script]).current_dir(scratch.path("")), query).exits(0).json();
    assert_eq!(json!(rows(&report(&scratch, &["logs"]))), theirs);
    assert_eq!(theirs.as_array().unwrap().len(), 4);
}

#[test]
fn a_calls_record_wins_over_its_event_and_its_transcript_in_any_order() {
    let scratch = Scratch::new();
    scratch.write("policies/a.kdl", "pep default=client\nask \"first\" { run \"make *\" }");
    scratch.write("policies/default.kdl", "pep default=client\nask \"asks\" { run \"scp *\" }");
    let mut event = bash("scp a b:");
    event["tool_use_id"] = "t1".into();
    let line = |uuid| {
        let block = json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": event["tool_input"]});
        json!({"type": "assistant", "uuid": uuid, "sessionId": "s", "message": {"content": [block]}})
    };
    scratch
        .write("transcript.jsonl", lines(&[line("u1"), line("u2")]))
        .write("log.jsonl", lines(&[record(1, json!({}))]));
    scratch.write("events.jsonl", lines(&[event]));
    for logs in [["events.jsonl", "transcript.jsonl", "log.jsonl"], ["log.jsonl", "transcript.jsonl", "events.jsonl"]] {
        let found = report(&scratch, &[&logs[..], &["--policy", "."]].concat());
        assert_eq!(json!([found["calls"], found["would_ask"], rows(&found)]), json!([1, 0, [["uploads", 1, 0, 0, 0]]]));
    }
    let found = report(&scratch, &["transcript.jsonl", "--policy", "."]);
    assert_eq!(json!([found["judged_by"], rows(&found)]), json!(["default", [["asks", 0, 0, 0, 1]]]));
}

#[test]
fn a_policy_adds_owners_and_its_shadows_unused_rules() {
    let scratch = Scratch::with_policy(
        "shadow \"./next/a.kdl\"\ndeny \"uploads\" owner=\"Security\" control=\"CC6.1\" { run \"scp *\" }",
    );
    scratch
        .write("policies/next/a.kdl", "deny \"later\" { run \"nc *\" }")
        .write("a.jsonl", lines(&[record(1, json!({}))]));
    assert_eq!(report(&scratch, &["a.jsonl", "--policy", "."])["unused"], json!(["later"]));
    let csv = scratch.pepc(&["report", "a.jsonl", "--policy", ".", "--format", "csv"]).stdout;
    assert_eq!(
        csv,
        "key,denied,asked,approved,would_deny,would_ask,owner,controls\nuploads,1,0,0,0,0,Security,CC6.1\n"
    );
}
