//! The text of the suggested part. The lints say which patterns are faulty, and which run anything.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::patterns::{Group, LeftOut};
use crate::audit::UnmatchedKind;
use crate::client::Platform;
use crate::compile;
use crate::compile::config::Config;
use crate::policy::kdl::quote;
use crate::report::counted;
use crate::shell::program_name;
use crate::shell::programs::{self, Kind, Program, Role};
use crate::source::{Code, Severity, Source};

const MAX_WIDTH: usize = 100;
/// Programs with fewer calls share their lines.
const FEW_CALLS: u64 = 10;

/// These run a file, or a command somewhere else, which the table has no reason to follow.
#[rustfmt::skip]
const RUN_SCRIPTS: &[&str] = &[
    "source", "java", "rscript", "make", "gmake", "just", "go/run", "cargo/run", "dotnet/run", "kubectl/exec", "kubectl/run",
    "docker/exec", "docker/run", "podman/exec", "podman/run",
];

const OPEN_ENDED: &str = "\
// These can run any other program, so the default cannot hold back what is started through them.
// Narrow each to the scripts or subcommands that it should run, or leave it out.";

pub fn text(calls: u64, groups: Vec<Group>, mut left_out: LeftOut) -> String {
    let (plain, open_ended) = vetted(groups, &mut left_out);
    let mut text = format!(
        "// Suggested from {calls} logged calls. Review it, then `use` it in the profile.\n\
         // A `pass` grants nothing: it leaves a call to the client's own prompts, and no deny or ask is lifted.\n"
    );
    if plain.is_empty() && open_ended.is_empty() && left_out.is_empty() {
        text += "// The policy already covers all the work that no deny or ask stops.\n";
    }
    for groups in plain.chunk_by(|one, other| title(one.kind) == title(other.kind)) {
        text += &block(&format!("// {}", title(groups[0].kind)), groups);
    }
    if !open_ended.is_empty() {
        text += &block(OPEN_ENDED, &open_ended);
    }
    if !left_out.is_empty() {
        text += "\n// Left out, since any pattern for these would be too wide. Write narrower rules for those that are needed.\n";
        text.extend(left_out.iter().map(|(need, calls)| format!("//     {need}: {}\n", counted(*calls, "call"))));
    }
    text
}

fn title(kind: UnmatchedKind) -> &'static str {
    match kind {
        UnmatchedKind::Run => "Commands",
        UnmatchedKind::Read | UnmatchedKind::Edit => "Files",
        UnmatchedKind::Fetch => "The web",
        UnmatchedKind::Mcp | UnmatchedKind::Tool => "Other tools",
    }
}

/// Lints each pattern as an allow, on a line of its own. Gives those that are sound, and those that run anything.
fn vetted(groups: Vec<Group>, left_out: &mut LeftOut) -> (Vec<Group>, Vec<Group>) {
    let lines = groups.iter().flat_map(|group| {
        // In `X=* bash *` or `xargs * sh *`, it is the last program that runs anything.
        let last_program = |pattern: &str| pattern.rsplit_once("* ").map(|(_, last)| format!(" {}", quote(last)));
        group
            .patterns
            .keys()
            .map(move |it| format!("{} {}{}\n", group.head, quote(it), last_program(it).unwrap_or_default()))
    });
    let source = Source::new("suggested.kdl", format!("allow {{\n{}}}\n", lines.collect::<String>()));
    let config = Config { platforms: vec![Platform::Linux], ..Config::default() };
    let (_, findings) = compile::check(&source, &config, &|_| Err(std::io::ErrorKind::NotFound.into()), None);
    let mut is_faulty_by_line: BTreeMap<usize, bool> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.severity > Severity::Note) {
        *is_faulty_by_line.entry(finding.span.position().0).or_default() |= finding.code != Code::BroadAllow;
    }
    let (mut plain, mut open_ended, mut line) = (Vec::new(), Vec::new(), 1);
    for Group { kind, head, patterns } in groups {
        let [mut sound, mut broad] = [(); 2].map(|()| Group { kind, head: head.clone(), patterns: BTreeMap::new() });
        for (pattern, calls) in patterns {
            line += 1;
            match is_faulty_by_line.get(&line) {
                Some(true) => left_out.insert(format!("{head} {}", quote(&pattern)), calls),
                None if kind != UnmatchedKind::Run || !runs_code(&pattern) => sound.patterns.insert(pattern, calls),
                None | Some(false) => broad.patterns.insert(pattern, calls),
            };
        }
        plain.push(sound);
        open_ended.push(broad);
    }
    [&mut plain, &mut open_ended].into_iter().for_each(|groups| groups.retain(|group| !group.patterns.is_empty()));
    (plain, open_ended)
}

/// Whether the program table, or [`RUN_SCRIPTS`], says that the pattern's last program runs code that it is handed.
fn runs_code(pattern: &str) -> bool {
    let words: Vec<String> =
        pattern.split(' ').filter(|word| !word.contains('*') && !word.starts_with('-')).map(program_name).collect();
    let is_code = |role: &Role| matches!(role, Role::Code | Role::Inline | Role::Command | Role::Script);
    let takes_code = |program: &Program| {
        let mut roles = program.operands.iter().chain(program.options.iter().filter_map(|(_, role)| role.as_ref()));
        !program.is_wrapper() && (program.kind.is_some_and(|kind| kind != Kind::Builtin) || roles.any(is_code))
    };
    let key = words.join("/");
    let starts_with =
        |start: &&str| key.strip_prefix(*start).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    pattern.starts_with(". ")
        || RUN_SCRIPTS.iter().any(starts_with)
        || programs::find_versioned(&key).is_some_and(takes_code)
}

fn block(comment: &str, groups: &[Group]) -> String {
    let (mut text, mut rare) = (format!("\n{comment}\npass {{\n"), Vec::new());
    for group in groups {
        let mut patterns: Vec<(&String, &u64)> = group.patterns.iter().collect();
        patterns.sort_by_key(|(_, calls)| u64::MAX - **calls);
        if group.kind == UnmatchedKind::Run && group.calls() < FEW_CALLS {
            rare.extend(patterns);
        } else {
            write_lines(&mut text, &group.head, &patterns);
        }
    }
    rare.sort();
    write_lines(&mut text, "run", &rare);
    text + "}\n"
}

/// As many patterns on each line as fit, with their calls.
fn write_lines(text: &mut String, head: &str, patterns: &[(&String, &u64)]) {
    let mut lines: Vec<(String, u64)> = Vec::new();
    for (pattern, calls) in patterns {
        let quoted = quote(pattern);
        match lines.last_mut() {
            Some((line, total)) if line.len() + quoted.len() < MAX_WIDTH => {
                (*line, *total) = (format!("{line} {quoted}"), *total + **calls)
            }
            _ => lines.push((format!("    {head} {quoted}"), **calls)),
        }
    }
    for (line, calls) in lines {
        let _ = writeln!(text, "{line} // {}", counted(calls, "call"));
    }
}
