//! Random policies over a small alphabet, judged on every call: by the table, and by the model of
//! the client on the lowered rules.

use fastrand::Rng;
use pepc::client::rules::RuleSet;
use pepc::client::settings::Scope;
use pepc::client::{CallContext, Effect, Platform, ToolCall, Verdict};
use pepc::compile::config::Config;
use pepc::lower::native::{self, Excess};
use pepc::policy::Policy;
use pepc::source::Source;
use pepc::{compile, decide};
use serde_json::json;

const POLICIES: u64 = 60;

struct Domain {
    target: fn(&mut Rng, Role) -> String,
    calls: Vec<ToolCall>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Grant,
    Restriction,
    Exception,
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn several(random: &mut Rng, choices: &[&str], count: std::ops::RangeInclusive<usize>, separator: &str) -> String {
    (0..random.usize(count)).map(|_| format!("{separator}{}", pick(random, choices))).collect()
}

/// Every sequence of up to `length` words, each after `separator`.
fn sequences(words: &[&str], length: usize, separator: &str) -> Vec<String> {
    let mut all = vec![String::new()];
    let mut longest = 0..1;
    for _ in 0..length {
        let longer: Vec<String> = all[longest]
            .iter()
            .flat_map(|head| words.iter().map(move |word| format!("{head}{separator}{word}")))
            .collect();
        longest = all.len()..all.len() + longer.len();
        all.extend(longer);
    }
    all
}

fn holds(domain: &Domain) {
    let config = Config { platforms: vec![Platform::Linux], ..Config::default() };
    let mut native_verdicts = std::collections::BTreeSet::new();
    for seed in 0..POLICIES {
        let random = &mut Rng::with_seed(seed);
        let mut text = "pep default=client\n".to_owned();
        let mut is_plain = true;
        for _ in 0..random.usize(1..=3) {
            let effect = pick(random, &["allow", "ask", "deny", "deny"]);
            let role = if effect == "allow" { Role::Grant } else { Role::Restriction };
            let mut targets = (domain.target)(random, role);
            if role == Role::Restriction && random.u8(..3) == 0 {
                targets += &format!("; except {{ {} }}", (domain.target)(random, Role::Exception));
            }
            if role == Role::Restriction && random.u8(..8) == 0 {
                targets += pick(random, &["; when { branch \"main\" }", "; unless { agent \"*\" }"]);
            }
            is_plain &= !["except", "with", "<", "when", "unless", "remove"]
                .iter()
                .any(|condition| targets.contains(condition));
            text += &format!("{effect} {{ {targets} }}\n");
        }
        let build = compile::translate(&Source::new("p.kdl", &text), &config, &|_| unreachable!()).unwrap().remove(0);
        let targets = build.policy.rules.iter().flat_map(|rule| rule.targets.iter().map(move |it| (rule, it)));
        let excesses: Vec<Excess> =
            targets.flat_map(|(rule, target)| native::of_target(rule, target, Platform::Linux).excess).collect();
        // With no hook there are more native rules, and those must be sound too.
        let hookless = Policy { pep: None, ..build.policy.clone() };
        let lists = Effect::NATIVE.map(|effect| (effect.to_string(), native::list(&hookless, effect).into()));
        let settings = json!({ "permissions": serde_json::Map::from_iter(lists) });
        let (client, table) = (RuleSet::from_settings(&settings, Scope::Managed), build.table.unwrap());
        for call in &domain.calls {
            let native = client.predict(call, &CallContext::example()).verdict;
            let policy = decide::call(&table, call, &CallContext::example()).unwrap().enforced.verdict;
            let is_sound = match native {
                Verdict::Deny | Verdict::Ask => policy <= native || excesses.iter().any(|it| explains(*it, call)),
                // Where the policy is stricter, the hook stops the call.
                Verdict::Allow => policy != Verdict::Default,
                Verdict::Default => policy != Verdict::Allow || is_read_only(&table, call) || may_prompt(call),
            };
            // Only the hook sees past options before a subcommand.
            let is_respelt = call.text("command").is_some_and(|line| line.contains(" -"));
            let is_backed =
                !is_plain || is_respelt || has_operands(call) || policy != Verdict::Deny || native == Verdict::Deny;
            assert!(
                is_sound && is_backed,
                "{text}{}\n{call:?}: native {native}, policy {policy}",
                settings["permissions"]
            );
            native_verdicts.insert(native);
        }
    }
    assert_eq!(native_verdicts.len(), 4, "the policies never reach some verdict");
}

/// Whether `call` is of the kind that `build` names under this excess.
fn explains(excess: Excess, call: &ToolCall) -> bool {
    let line = call.text("command").unwrap_or_default();
    let starts = |programs: &[&str]| programs.iter().any(|program| line.starts_with(program));
    match excess {
        Excess::AcrossCommands => line.contains('|'),
        Excess::EditedOperands => starts(&["sed -n /", "cp -r "]),
        Excess::ReadOperands => starts(&["ls ", "cd ", "find "]),
        Excess::InsideFolders => call.text("file_path").is_some_and(|path| path.matches('/').count() > 2),
    }
}

/// An allow of the project's paths reaches a worktree only while the session works in it.
fn may_prompt(call: &ToolCall) -> bool {
    call.text("file_path").is_some_and(|path| path.contains("/.claude/worktrees/"))
}

/// The hook knows more about a program's files than the client does.
fn has_operands(call: &ToolCall) -> bool {
    call.text("command").is_some_and(|line| !line.starts_with("prog"))
}

/// The client lets an allow to edit grant a read only where editing is not restricted.
fn is_read_only(table: &pepc::table::Table, call: &ToolCall) -> bool {
    let edit = call.text("file_path").filter(|_| call.tool_name == "Read").map(ToolCall::edit);
    edit.is_some_and(|edit| {
        decide::call(table, &edit, &CallContext::example()).unwrap().enforced.verdict <= Verdict::Ask
    })
}

#[test]
fn commands() {
    let target = |random: &mut Rng, role| {
        let words: &[&str] = match role {
            Role::Grant => &["a", "b", "a*", "*", "a:**"],
            Role::Restriction => &["a", "b", "a*", "*", "<n>", "a:**"],
            Role::Exception => &["a", "b", "<n>"],
        };
        let pattern = format!("prog{}{}", several(random, words, 0..=2, " "), pick(random, &["", " *", " *"]));
        let most = if role != Role::Grant && random.bool() { 2 } else { 0 };
        let conditions = several(random, &["with \"-f\"", "with \"-r\" \"b\"", "with \"a*\""], 0..=most, "\n");
        if conditions.is_empty() {
            format!("run \"{pattern}\"")
        } else {
            format!("run \"{pattern}\" {{ {conditions} }}")
        }
    };
    let lines = sequences(&["a", "b", "a:b", "-f", "-rf", "--"], 3, " ");
    let stages = sequences(&["a", "b"], 2, " ");
    let pipes = stages.iter().flat_map(|first| stages.iter().map(move |second| format!("{first} | prog{second}")));
    let lines = lines.into_iter().chain(pipes);
    holds(&Domain { target, calls: lines.map(|line| ToolCall::run(&format!("prog{line}"))).collect() });
}

#[test]
fn paths() {
    let target = |random: &mut Rng, role| {
        let anchor =
            pick(random, if role == Role::Grant { &["./", "~/", "/srv/"] } else { &["./", "~/", "/srv/", ""] });
        let glob = several(random, &["a", "a", "ab", "*", "**", "a*", "?b", "{a,b}", "[a-b]"], 1..=3, "/");
        let kinds: &[&str] =
            if role == Role::Grant { &["read", "edit"] } else { &["read", "read", "edit", "edit", "remove"] };
        let kind = pick(random, kinds);
        format!("{kind} \"{anchor}{}\"", &glob[1..])
    };
    let tails = sequences(&["a", "b", "AB"], 3, "/");
    let paths = ["/repo", "/repo/.claude/worktrees/w", "/home/dev", "/srv"]
        .into_iter()
        .flat_map(|root| tails[1..].iter().map(move |tail| format!("{root}{tail}")));
    let mut calls: Vec<_> = paths.flat_map(|path| [ToolCall::read(&path), ToolCall::edit(&path)]).collect();
    let commands = [
        "cat @",
        "ls @",
        "cd @",
        "find @",
        "sed -n 1p @",
        "sed -n /x/p @",
        "sed -i s/x/y/ @",
        "cp @ /tmp/c",
        "cp -r @ /tmp/c",
        "mv @ /tmp/c",
        "rm -r @",
        "touch @",
        "echo >@",
        "grep x @ | sort",
    ];
    for path in ["a", "b", "a/a", "a/b", "~/a", "/srv/a/b"] {
        calls.extend(commands.map(|command| ToolCall::run(&command.replace('@', path))));
    }
    holds(&Domain { target, calls });
}

#[test]
fn hosts() {
    let target = |random: &mut Rng, _| {
        format!("fetch \"{}{}\"", pick(random, &["", "*."]), &(several(random, &["a", "b"], 1..=2, ".") + ".com")[1..])
    };
    let hosts = sequences(&["a", "B"], 3, ".");
    holds(&Domain {
        target,
        calls: hosts[1..].iter().map(|host| ToolCall::fetch(&format!("https://{}.com/x", &host[1..]))).collect(),
    });
}

#[test]
fn mcp_tools() {
    let target = |random: &mut Rng, _| {
        format!(
            "mcp \"{}\" {}",
            pick(random, &["s", "st", "s.t"]),
            pick(random, &["", "\"get\"", "\"get*\"", "\"*_x\""])
        )
    };
    let names = ["s", "st", "s_t"]
        .into_iter()
        .flat_map(|server| ["get", "get_x", "put_x"].map(|tool| format!("mcp__{server}__{tool}")));
    let resources = ["s", "st", "s.t"].map(|server| ToolCall::new("ReadMcpResourceTool", json!({ "server": server })));
    let calls = names.map(|name| ToolCall::new(name, json!({}))).chain(resources).collect();
    holds(&Domain { target, calls });
}
