//! `pepc check` on one settings file, printing for a terminal.

use serde_json::json;

use crate::harness::{Bench, Case};

pub fn run(bench: &Bench) {
    // Set `AGNIX` to the program itself where a version manager puts a slow shim on the path.
    let agnix = bench.peer("agnix");
    for (rules, rounds) in [(30, 300), (500, 50)] {
        let path = write_settings(bench, rules);
        let peer = agnix.as_ref().map(|agnix| Case {
            label: "agnix".into(),
            command: bench.command(agnix, &[&path]),
            stdin: None,
            expect: "Validating",
        });
        bench.compare(
            &format!("check, {rules} rules"),
            rounds,
            [check(bench, "pepc", &path)].into_iter().chain(peer).collect(),
        );
    }
    let case = |rules| check(bench, &format!("{rules} rules"), &write_settings(bench, rules));
    bench.compare("check, ten times the rules", 11, vec![case(1_000), case(10_000)]);
}

fn check(bench: &Bench, label: &str, path: &str) -> Case {
    let command = bench.command(&bench.pepc, &["check", path]);
    Case { label: label.into(), command, stdin: None, expect: "unreachable-allow" }
}

/// A project's settings with a hook, and rules in teams of ten: commands, paths, hosts and MCP tools, with
/// allows that are partly denied. One allow in the file is denied entirely.
fn write_settings(bench: &Bench, rules: usize) -> String {
    let (mut allow, mut ask, mut deny) = (Vec::new(), Vec::new(), Vec::new());
    for team in 0..rules / 10 {
        allow.extend([
            format!("Bash(tool{team} *)"),
            format!("Bash(npm run task{team}:*)"),
            format!("Edit(/services/s{team}/**)"),
            format!("WebFetch(domain:docs{team}.example.com)"),
            format!("mcp__server{team}__get_issue"),
        ]);
        ask.push(format!("Bash(tool{team} deploy *)"));
        deny.extend([
            format!("Bash(tool{team} destroy *)"),
            format!("Bash(danger{team}:*)"),
            format!("Read(**/secrets{team}/**)"),
            format!("Edit(/services/s{team}/*.lock)"),
        ]);
    }
    allow[1] = "Bash(tool0 destroy --dry-run)".into();
    let hook = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "make format" }] });
    let settings = json!({
        "env": { "NODE_ENV": "development" },
        "hooks": { "PostToolUse": [hook] },
        "permissions": { "allow": allow, "ask": ask, "deny": deny },
    });
    let path = format!("check-{rules}/.claude/settings.json");
    bench.write(&path, format!("{settings:#}"));
    path
}
