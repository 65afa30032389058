//! The exact analysis: coverage lints, `pepc diff` and `--replay`.

use std::ops::Range;

use serde_json::json;

use crate::harness::{Bench, Case};

const EDITED_RULES: usize = 20;

pub fn run(bench: &Bench) {
    for extension in ["json", "kdl"] {
        let sides = |count: usize| {
            [("old", 0), ("new", EDITED_RULES / 2)].map(|(side, shift)| {
                let (name, rules) = (format!("{side}-{count}/p.{extension}"), shift..count + shift);
                bench.write(&name, if extension == "json" { settings(rules) } else { policy(rules) });
                name
            })
        };
        let sized = [1_000, 10_000].map(|count| (format!("{count} rules"), sides(count)));
        let checks = sized
            .iter()
            .map(|(label, [old, _])| case(bench, label, &["check", old, "--format", "json"], "diagnostics"));
        bench.compare(&format!("check, {extension}"), 5, checks.collect());
        let diffs = sized.iter().map(|(label, [old, new])| case(bench, label, &["diff", old, new], "Widens"));
        bench.compare(&format!("diff, {extension}: {EDITED_RULES} rules edited"), 5, diffs.collect());
    }
    let tested = [1_000, 10_000].map(|count| {
        let name = format!("claims-{count}/p.kdl");
        bench.write(&name, policy(0..count) + &(0..count / 100).map(claims).collect::<String>());
        case(bench, &format!("{count} rules"), &["test", &name], "passed")
    });
    bench.compare("test, with two claims for each hundred rules", 3, tested.into());
    crowded(bench);
    replay(bench);
}

/// Inputs in which every rule or hook has much in common with all the others.
fn crowded(bench: &Bench) {
    let with_rules = [100, 1_000].map(|count| {
        let rule = |n| format!("deny \"r{n}\" {{ run \"git push *\" {{ with \"--flag-{n}\" }} }}\n");
        let name = format!("with-{count}/p.kdl");
        bench.write(&name, (0..count).map(rule).collect::<String>());
        case(bench, &format!("{count} rules"), &["check", &name, "--format", "json"], "diagnostics")
    });
    bench.compare("check, `with` rules on one program", 5, with_rules.into());
    let hooks = [500, 5_000].map(|count| {
        let [old, new] = [0, 1].map(|first| {
            let group =
                |n| json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": format!("/opt/check{n}") }] });
            let name = format!("hooks-{count}/{first}.json");
            bench.write(
                &name,
                json!({ "hooks": { "PreToolUse": (first..first + count).map(group).collect::<Vec<_>>() } }).to_string(),
            );
            name
        });
        case(bench, &format!("{count} hooks"), &["diff", &old, &new], "/opt/check0")
    });
    bench.compare("diff, hooks", 5, hooks.into());
}

/// The new side lacks the first ten rules.
fn replay(bench: &Bench) {
    let replay = |rules: usize, count: usize, first_rule: usize, what: &str| {
        let [old, new, log] =
            ["old/p.kdl", "new/p.kdl", "log"].map(|name| format!("replay-{rules}-{count}-{first_rule}/{name}"));
        bench.write(&old, policy(0..rules));
        bench.write(&new, policy(10..rules + 10));
        bench.write(&log, (0..count).map(|n| past_call(n, first_rule)).collect::<String>());
        case(bench, &format!("{rules} rules, {what}"), &["diff", &old, &new, "--replay", &log], "new denials")
    };
    let logs = vec![
        replay(10, 100_000, 0, "half change"),
        replay(1_000, 100_000, 0, "half change"),
        replay(1_000, 100_000, EDITED_RULES, "few change"),
        replay(1_000, 1_000_000, EDITED_RULES, "ten times the calls"),
    ];
    bench.compare("replay of 100,000 calls", 1, logs);
}

fn case(bench: &Bench, label: &str, arguments: &[&str], expect: &'static str) -> Case {
    Case { label: label.into(), command: bench.command(&bench.pepc, arguments), stdin: None, expect }
}

/// Its effect, as a native rule, and as a target. Many share a first word, and some start with a wildcard.
fn rule(n: usize) -> (&'static str, String, String) {
    let run = |effect, pattern: String| (effect, format!("Bash({pattern})"), format!("run {pattern:?}"));
    match n % 10 {
        0 | 1 => run("allow", format!("aws service{n} get *")),
        2 => run("deny", format!("aws service{} get secret{n} *", n - 2)),
        3 => run("ask", format!("tool{n} deploy *")),
        4 => run("deny", format!("* --unsafe-{n}")),
        5 => run("allow", format!("tool{n} *")),
        6 => ("deny", format!("Read(//**/*.key{n})"), format!("read \"*.key{n}\"")),
        7 => ("allow", format!("Edit(/part{n}/**)"), format!("edit \"./part{n}/**\"")),
        8 => ("allow", format!("WebFetch(domain:*.host{n}.com)"), format!("fetch \"*.host{n}.com\"")),
        _ => ("ask", format!("mcp__server{n}__delete_*"), format!("mcp \"server{n}\" \"delete_*\"")),
    }
}

fn settings(rules: Range<usize>) -> String {
    let list = |effect| rules.clone().map(rule).filter(|rule| rule.0 == effect).map(|rule| rule.1).collect::<Vec<_>>();
    format!("{:#}", json!({ "permissions": { "allow": list("allow"), "ask": list("ask"), "deny": list("deny") } }))
}

fn policy(rules: Range<usize>) -> String {
    rules.map(rule).map(|(effect, _, target)| format!("{effect} {{ {target} }}\n")).collect()
}

/// One that no other rule comes near, and one that overlaps every rule on a path.
fn claims(n: usize) -> String {
    let (host, key) = (n * 10 + 8, n * 10 + 6);
    format!("test \"t{n}\" {{ allow {{ fetch \"*.host{host}.com\" }}; deny {{ read \"*.key{key}\" }} }}\n")
}

/// Few of these calls meet an edited rule. One that does is judged in full on both sides.
/// Half of the calls are granted by two of the ten rules from `first_rule` on.
fn past_call(n: usize, first_rule: usize) -> String {
    let (part, tool) = (first_rule + 7, first_rule + 5);
    let (tool, input) = match n % 4 {
        0 => ("Read", json!({ "file_path": format!("/repo/part{part}/file{n}.rs") })),
        1 => ("Bash", json!({ "command": format!("tool{tool} build --jobs {n} && tool15 test 2>&1 | tool35 -n 20") })),
        _ => ("Bash", json!({ "command": format!("aws service{} get item-{n}", n % 1000) })),
    };
    format!("{}\n", json!({ "hook_event_name": "PreToolUse", "cwd": "/repo", "tool_name": tool, "tool_input": input }))
}
