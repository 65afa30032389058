//! Predictions against verdicts that client 2.1.358 really gave.

use pepc::client::rules::{Form, Rule, RuleSet, spell};
use pepc::client::settings::Scope;
use pepc::client::{CallContext, Effect, ToolCall, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Run, Scratch};

#[derive(Deserialize)]
struct Recording {
    set: String,
    permissions: Value,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    tool: String,
    input: Value,
    verdict: String,
    /// Model-labelled: `rule`, `default` (no rule, so it prompted) or `builtin` (the client's own heuristics).
    basis: String,
}

fn disagreements(recording: &Recording) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("settings.json", json!({ "permissions": recording.permissions }).to_string());
    let event =
        |call: &Call| json!({ "cwd": "/repo", "tool_name": call.tool, "tool_input": call.input }).to_string() + "\n";
    let mut command = scratch.command(&["explain", "settings.json", "--events", "-", "--format", "json"]);
    let run = Run::of(command.env("HOME", "/home/dev"), recording.calls.iter().map(event).collect::<String>()).exits(0);
    assert_eq!(run.stdout.lines().count(), recording.calls.len(), "{}", recording.set);
    let compare = |(call, line): (&Call, &str)| {
        let predicted = serde_json::from_str::<Value>(line).unwrap()["verdict"].take();
        let agrees = match call.basis.as_str() {
            "rule" => predicted == call.verdict,
            "default" => predicted == "default",
            _ => predicted == "default" || predicted == call.verdict,
        };
        (!agrees).then(|| format!("{}: {} {}: {}, not {predicted}", recording.set, call.tool, call.input, call.verdict))
    };
    recording.calls.iter().zip(run.stdout.lines()).filter_map(compare).collect()
}

#[test]
fn every_recorded_verdict_is_predicted() {
    let recordings = ["recordings.jsonl", "corners.jsonl"].into_iter().flat_map(crate::fixture::<Recording>);
    // That set's links are not recorded with it; the next test makes its own.
    let usable = recordings.filter(|recording| recording.set != "path-symlink");
    let wrong: Vec<String> = usable.flat_map(|recording| disagreements(&recording)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn verdict(permissions: &Value, scope: Scope, call: &ToolCall, place: &CallContext<'_>) -> Verdict {
    RuleSet::from_settings(&json!({ "permissions": permissions }), scope).predict(call, place).verdict
}

#[test]
fn an_allow_needs_both_ends_of_a_link_and_a_deny_either() {
    let permissions = json!({ "allow": ["Read(//ok/**)"], "deny": ["Read(//no/**)"] });
    for (link, target, expected) in [
        ("/ok/link", "/ok/file", Verdict::Allow),
        ("/ok/link", "/no/file", Verdict::Deny),
        ("/no/link", "/ok/file", Verdict::Deny),
        ("/ok/link", "/other/file", Verdict::Default),
        ("/other/link", "/ok/file", Verdict::Default),
    ] {
        let resolve_link = &|path: &str| (path == link).then(|| target.into());
        let place = CallContext { cwd: "/repo", project: None, homes: &|| &[], resolve_link, ..CallContext::example() };
        assert_eq!(
            verdict(&permissions, Scope::Managed, &ToolCall::read(link), &place),
            expected,
            "{link} to {target}"
        );
    }
}

#[test]
fn anchors_follow_the_scope_and_the_working_folder() {
    let permissions = json!({ "deny": ["Edit(/a)", "Edit(x/c)"], "allow": ["Edit(e)"] });
    for (scope, cwd, path, expected) in [
        (Scope::Project, "/repo", "/repo/a", Verdict::Deny),
        (Scope::User, "/repo", "/repo/a", Verdict::Default),
        (Scope::User, "/repo", "/home/dev/.claude/a", Verdict::Deny),
        (Scope::Managed, "/repo/d", "/repo/d/a", Verdict::Default),
        (Scope::Managed, "/repo/d", "/repo/x/c", Verdict::Deny),
        (Scope::Managed, "/repo/d", "/repo/d/x/c", Verdict::Deny),
        (Scope::Managed, "/repo/d", "/repo/d/e", Verdict::Allow),
        (Scope::Managed, "/repo/d", "/repo/e", Verdict::Default),
    ] {
        let place = CallContext { cwd, ..CallContext::example() };
        assert_eq!(verdict(&permissions, scope, &ToolCall::edit(path), &place), expected, "{scope} {cwd} {path}");
    }
}

#[test]
fn only_a_managed_list_with_nothing_valid_withholds_the_allows() {
    for (deny, scope, expected) in [
        (json!(["Bash(x"]), Scope::Managed, Verdict::Default),
        (json!([1]), Scope::Managed, Verdict::Default),
        (json!("Bash"), Scope::Managed, Verdict::Default),
        (json!(["Bash(x"]), Scope::Project, Verdict::Allow),
        (json!(["Bash(x", "Shell"]), Scope::Managed, Verdict::Allow),
        (json!([]), Scope::Managed, Verdict::Allow),
        (Value::Null, Scope::Managed, Verdict::Allow),
    ] {
        let permissions = json!({ "deny": deny, "allow": ["Bash(npm *)"] });
        assert_eq!(
            verdict(&permissions, scope, &ToolCall::run("npm x"), &CallContext::example()),
            expected,
            "{permissions}"
        );
    }
}

#[test]
fn spelt_text_is_read_back_as_itself() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5000 {
        let mut text = || {
            (0..random.usize(1..5)).map(|_| random.choice(['a', '\\', '(', ')', '/', ':']).unwrap()).collect::<String>()
        };
        let (start, end) = (text(), text());
        let matches = |texts: &[&str], line: String| {
            let spelt = spell::command(texts);
            let Ok(Rule { form: Form::Command(pattern), .. }) = Rule::parse(&spelt, Effect::Deny) else {
                panic!("{spelt}")
            };
            pattern.matches(&line)
        };
        assert!(matches(&[&start], start.clone()) && !matches(&[&start], format!("{start}z")), "{start}");
        assert!(matches(&[&start, &end], format!("{start}z{end}")), "{start} {end}");
        assert!(!matches(&[&start, &end], format!("{start}z")), "{start} {end}");
        assert!(matches(&[&start, ""], format!("{start}z")), "{start}");
    }
}

#[test]
fn huge_lines_and_paths_are_judged() {
    let permissions = json!({ "deny": ["Bash(* push *)", "Read(**/a/**/b)"], "allow": ["Bash(make *)"] });
    for (call, expected) in [
        (ToolCall::run(&("make a; ".repeat(20_000) + "git push x")), Verdict::Deny),
        (ToolCall::run(&("sudo ".repeat(100_000) + "git push x")), Verdict::Deny),
        (ToolCall::run(&("$(".repeat(10_000) + "make")), Verdict::Default),
        (ToolCall::read(&("a/".repeat(100_000) + "b")), Verdict::Deny),
    ] {
        assert_eq!(verdict(&permissions, Scope::Managed, &call, &CallContext::example()), expected);
    }
}

#[test]
fn an_anchored_deny_follows_the_links_in_its_own_path() {
    let permissions = json!({
        "deny": ["Read(~/.Aws/**)", "Read(/keys/*.pem)", "Read(./relative)", "Read(/w*/k)"],
        "allow": ["Read(//ok/**)"],
    });
    const LINKS: [&str; 5] = ["/home/dev/.Aws", "/repo/keys", "/repo/relative", "/repo/wild", "/ok"];
    let resolve_link = &|path: &str| LINKS.iter().position(|link| *link == path).map(|number| format!("/far/{number}"));
    let place = CallContext { resolve_link, ..CallContext::example() };
    let rules =
        RuleSet::from_settings(&json!({ "permissions": permissions }), Scope::Managed).with_links_resolved(&place);
    for (path, expected) in [
        ("/far/0/credentials", Verdict::Deny),
        ("/far/1/a.pem", Verdict::Deny),
        ("/far/1/a.txt", Verdict::Default),
        ("/far/2/k", Verdict::Default),
        ("/far/3/k", Verdict::Default),
        ("/far/4/k", Verdict::Default),
    ] {
        assert_eq!(rules.predict(&ToolCall::read(path), &place).verdict, expected, "{path}");
    }
}

#[test]
fn only_a_rule_on_the_reading_tool_stops_a_servers_resources() {
    let permissions = json!({ "deny": ["mcp__whole", "ReadMcpResourceTool(server:my.dot)"] });
    for (server, expected) in [("whole", Verdict::Default), ("my.dot", Verdict::Deny), ("my_dot", Verdict::Deny)] {
        let call = ToolCall::new("ReadMcpResourceTool", json!({ "server": server }));
        assert_eq!(verdict(&permissions, Scope::Managed, &call, &CallContext::example()), expected, "{server}");
    }
}
