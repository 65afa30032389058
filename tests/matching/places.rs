//! What a verdict depends on besides the call: links, homes, the project, the date and the modes.

use jiff::civil::date;
use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide::{self, Cause, StepKind};
use pepc::table::{Rule, Table, Waiver};

use crate::hook::Hook;

const SECRETS: &str = r#"
pep default=client
deny "secrets" { read "~/.ssh/**" "./vault/**" }
"#;

fn verdict(table: &Table, call: &ToolCall, place: &CallContext<'_>) -> Verdict {
    decide::call(table, call, place).unwrap().enforced.verdict
}

#[cfg(unix)]
#[test]
fn a_symlink_is_judged_by_both_ends() {
    use serde_json::json;
    let mut hook = Hook::new(
        r#"allow { read "./**"; run "cat *"; }
        deny "dotenv" { read ".env*"; except { read ".env.example"; }; }"#,
    );
    hook.scratch.write("project/.env", "").write("project/plain", "").write("outside/file", "");
    let links =
        [("notes", ".env"), (".env.example", ".env"), (".env.link", "plain"), ("out", "../outside"), ("fine", "plain")];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, hook.scratch.path("project").join(link)).unwrap();
    }
    hook.project = hook.scratch.path("project").to_str().unwrap().into();
    let cases = [
        ("deny", "notes"),
        ("deny", ".env.example"),
        ("deny", ".env.link"),
        ("deny", "out/file"),
        ("deny", "out/../plain"),
        ("pass", "fine"),
    ];
    hook.expect(cases.map(|(expected, path)| {
        (expected.into(), json!({ "tool_name": "Read", "tool_input": { "file_path": path } }))
    }));
    assert_eq!(hook.run("cat notes"), "deny");
    assert_eq!(hook.run("cat fine"), "pass");
}

#[test]
fn every_home_counts_and_windows_ones_in_any_spelling() {
    let table = Hook::new(SECRETS).table();
    let homes = [r"D:\moved".to_owned(), r"C:\Users\dev".to_owned()];
    let place = CallContext { cwd: r"C:\work", project: Some(r"C:\work"), homes: &|| &homes, ..CallContext::example() };
    for path in [r"~\.ssh\id", r"..\Users\dev\.ssh\id", r"\users\DEV\.ssh", "/c/Users/dev/.ssh/id", "d:/moved/.ssh/id"]
    {
        assert_eq!(verdict(&table, &ToolCall::read(path), &place), Verdict::Deny, "{path}");
    }
    assert_eq!(verdict(&table, &ToolCall::read(r"C:\Users\other\.ssh\id"), &place), Verdict::Default);
}

#[test]
fn a_remote_pep_assumes_any_home_and_any_project_above() {
    let table = Hook::new(SECRETS).table();
    let place = CallContext { cwd: "/srv/app/src", project: None, homes: &|| &[], ..CallContext::example() };
    let cases = [
        ("cat ~/.ssh/id", Verdict::Deny),
        ("cat /Users/ann/.ssh/id", Verdict::Deny),
        ("cat /data/ann/.ssh/id", Verdict::Ask),
        ("cat ../vault/key", Verdict::Deny),
        ("cat /other/vault/key ~/notes", Verdict::Default),
    ];
    for (line, expected) in cases {
        assert_eq!(verdict(&table, &ToolCall::run(line), &place), expected, "{line}");
    }
}

#[test]
fn a_waiver_lasts_through_its_last_day() {
    let mut table = Hook::new(SECRETS).table();
    let waiver = Some(Waiver { reason: "migration".into(), until: Some(date(2027, 3, 1)), only: Vec::new() });
    table.rules = table.rules.iter().map(|rule| Rule { waiver: waiver.clone(), ..rule.clone() }).collect();
    let on = |today| verdict(&table, &ToolCall::read("vault/key"), &CallContext { today, ..CallContext::example() });
    assert_eq!((on(date(2027, 3, 1)), on(date(2027, 3, 2))), (Verdict::Default, Verdict::Deny));
}

#[test]
fn monitoring_records_and_does_nothing() {
    let watched =
        Hook::new("pep default=client\ndeny \"a\" mode=monitor { run \"rm *\"; }\nask \"b\" { run \"rm -r *\"; }")
            .table();
    let idle = Hook::new("pep default=deny mode=monitor\nallow { run \"ls *\"; }").table();
    let verdicts = |table, line| {
        let decision = decide::call(table, &ToolCall::run(line), &CallContext::example()).unwrap();
        (decision.enforced.verdict, decision.monitored.map(|ruling| ruling.verdict))
    };
    assert_eq!(verdicts(&watched, "rm -r a"), (Verdict::Ask, Some(Verdict::Deny)));
    assert_eq!(verdicts(&watched, "ls"), (Verdict::Default, None));
    assert_eq!(verdicts(&idle, "rm a"), (Verdict::Default, Some(Verdict::Deny)));
    assert_eq!(verdicts(&idle, "ls"), (Verdict::Default, None));
}

#[test]
fn a_trace_names_each_step_and_the_rules_that_lost() {
    let table =
        Hook::new("allow \"git\" { run \"git *\"; edit \"./log\"; }\ndeny \"push\" { run \"git push *\"; }").table();
    let steps = decide::trace(&table, &ToolCall::run("git push > log"), &CallContext::example()).unwrap();
    let [command, file] = steps.as_slice() else { panic!("{steps:?}") };
    assert!(matches!(command.ruling.as_ref().unwrap().cause, Cause::Rule(rule) if rule.id == "push"));
    assert_eq!(command.lost.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>(), ["git"]);
    assert_eq!((file.kind, file.text.as_str(), file.ruling.is_none()), (StepKind::Edit, "/repo/log", true));
}

#[test]
fn a_windows_home_counts_under_wsl_and_a_share_can_be_the_project() {
    let table = Hook::new(SECRETS).table();
    let read = |path, place: &CallContext<'_>| verdict(&table, &ToolCall::read(path), place);
    assert_eq!(read("/mnt/c/Users/Ann/.ssh/id", &CallContext::example()), Verdict::Deny);
    assert_eq!(read("/mnt/c/backup/Ann/.ssh/id", &CallContext::example()), Verdict::Default);
    let share =
        CallContext { cwd: r"\\files\team\app\src", project: Some(r"\\files\team\app"), ..CallContext::example() };
    for path in [r"..\vault\key", "//FILES/team/app/vault/key", r"\\?\UNC\files\team\app\vault\key"] {
        assert_eq!(read(path, &share), Verdict::Deny, "{path}");
    }
    assert_eq!(read(r"\\other\team\app\vault\key", &share), Verdict::Default);
}
