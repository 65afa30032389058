use super::written::{self, Site};
use crate::client::rules::Form;
use crate::client::{Effect, tools};
use crate::lint::{Example, Lint, Subject};
use crate::pattern::command;
use crate::shell::program_name;
use crate::shell::programs::{self, Program};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::BroadAllow,
    summary: "An allow that amounts to running anything",
    explanation: "\
`Bash(npx *)` lets the agent run any program with no prompt. So does an allow on a shell, an
interpreter or a wrapper such as `env`.

The client's denies do not look inside `npx`, `bash -c` or `python -c`. Allow only the script or
package that you need.",
    bad: Example::Json(r#"{ "permissions": { "allow": ["Bash(npx *)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "allow": ["Bash(npx tsc *)"] } }"#),
    check,
};

const PAYLOAD: &str = "ANYTHING";

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for native in written::natives(subject).iter().filter(|native| native.site.effect == Effect::Allow) {
        let Ok(rule) = &native.parsed else { continue };
        findings.extend(match &rule.form {
            Form::WholeTool if tools::is_shell(&rule.tool) => Some(every_command(native.site, native.text)),
            Form::Command(pattern) if pattern.is_open_ended() => {
                in_pattern(native.site, native.text, pattern.head(), |line| pattern.matches(line))
            }
            _ => None,
        });
    }
    for (site, target) in written::targets(subject).filter(|(site, _)| site.effect == Effect::Allow) {
        if let Some(run) = target.plain_run()
            && let Some((head, _)) = run.split_once('*')
        {
            findings.extend(in_pattern(site, &target.to_string(), head, |line| command::matches(run, line)));
        }
    }
    findings
}

/// `head` is the pattern's text before its first `*`.
fn in_pattern(site: Site<'_>, shown: &str, head: &str, matches: impl Fn(&str) -> bool) -> Option<Diagnostic> {
    let words: Vec<&str> = head.split_whitespace().collect();
    if words.is_empty() {
        return matches(&format!("{PAYLOAD} {PAYLOAD}")).then(|| every_command(site, shown));
    }
    entry_of(&program_name(words[0]))?;
    // `uv *` covers `uv run`, and `npm *` covers `npm exec`.
    let starts = [words.clone(), vec![words[0], "run"], vec![words[0], "exec"]];
    let may_match = |start: &Vec<&str>| words.iter().zip(start).all(|(own, word)| word.starts_with(own));
    let example = starts.into_iter().filter(may_match).find_map(|start| example(start, &matches))?;
    let finding = site.finding(LINT.code, format!("`{shown}` covers any program, as in `{example}`"));
    Some(finding.help("allow only the scripts, packages or commands that it should run"))
}

/// A line that starts with some of `words`, runs anything, and `matches`.
fn example(words: Vec<&str>, matches: impl Fn(&str) -> bool) -> Option<String> {
    // `uv run python *` is as open as `python *`.
    let behind_wrapper = runners(&words).filter(|(_, option)| option.is_empty()).map(|(length, _)| length).take(1);
    [0].into_iter().chain(behind_wrapper).find_map(|start| {
        let example = |(length, option): (usize, String)| {
            let tail = [&option, PAYLOAD].into_iter().filter(|word| !word.is_empty());
            words[..start + length].iter().copied().chain(tail).collect::<Vec<_>>().join(" ")
        };
        runners(&words[start..]).map(example).find(|example| matches(example))
    })
}

/// For each way in which `words` start a program that runs anything: how many words name it, and what
/// stands between those and what it runs.
fn runners(words: &[&str]) -> impl Iterator<Item = (usize, String)> + use<> {
    let name = program_name(words.first().unwrap_or(&""));
    let program = entry_of(&name);
    let mut path = program.and_then(|program| program.shares).unwrap_or(&name).to_owned();
    let mut found: Vec<_> = program.iter().flat_map(|it| it.ways_to_run_anything()).map(|way| (1, way)).collect();
    for (at, subcommand) in words.iter().enumerate().skip(1) {
        path = format!("{path}/{subcommand}");
        let Some(entry) = programs::find(&path) else { break };
        found.extend(entry.ways_to_run_anything().into_iter().map(|way| (at + 1, way)));
    }
    found.into_iter()
}

fn entry_of(name: &str) -> Option<&'static Program> {
    programs::find_versioned(name).or_else(|| programs::find(programs::find(&["powershell/", name].concat())?.like?))
}

fn every_command(site: Site<'_>, shown: &str) -> Diagnostic {
    let finding = site.finding(
        LINT.code,
        format!("`{shown}` runs every command without a prompt, unless a deny or an ask matches it"),
    );
    finding.help("allow the commands that are needed, one rule for each")
}
