//! The text of the suggested part. It offers no pattern that the lints would fault in an allow, such as `eval *`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::patterns::{Group, LeftOut};
use crate::audit::UnmatchedKind;
use crate::client::Platform;
use crate::compile;
use crate::compile::config::Config;
use crate::policy::kdl::quote;
use crate::report::counted;
use crate::shell::program_name;
use crate::shell::programs::{self, Kind, Program, Role, Switch};
use crate::source::{Severity, Source};

const MAX_WIDTH: usize = 100;
/// Programs with fewer calls share their lines.
const FEW_CALLS: u64 = 10;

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

/// Lints each pattern as an allow, on a line of its own. Gives those that are sound: the plain ones, and those that run code.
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
    let faults = findings.iter().filter(|finding| finding.severity > Severity::Note);
    let faulty_lines: BTreeSet<usize> = faults.map(|finding| finding.span.position().0).collect();
    let (mut plain, mut open_ended, mut line) = (Vec::new(), Vec::new(), 1);
    for Group { kind, head, patterns } in groups {
        let [mut sound, mut broad] = [(); 2].map(|()| Group { kind, head: head.clone(), patterns: BTreeMap::new() });
        for (pattern, calls) in patterns {
            line += 1;
            if faulty_lines.contains(&line) {
                left_out.insert(format!("{head} {}", quote(&pattern)), calls);
            } else if kind == UnmatchedKind::Run && runs_code(&pattern) {
                broad.patterns.insert(pattern, calls);
            } else {
                sound.patterns.insert(pattern, calls);
            }
        }
        plain.push(sound);
        open_ended.push(broad);
    }
    [&mut plain, &mut open_ended].into_iter().for_each(|groups| groups.retain(|group| !group.patterns.is_empty()));
    (plain, open_ended)
}

/// Whether the program table says that the pattern's last program can start another.
fn runs_code(pattern: &str) -> bool {
    let words: Vec<String> =
        pattern.split(' ').filter(|word| !word.contains('*') && !word.starts_with('-')).map(program_name).collect();
    let is_code = |role: &Role| matches!(role, Role::Code | Role::Inline | Role::Sed | Role::Command | Role::Script);
    let takes_code = |program: &Program| {
        let mut roles = program.operands.iter().chain(program.options.iter().filter_map(|(_, role)| role.as_ref()));
        !program.is_wrapper() && (program.kind.is_some_and(|kind| kind != Kind::Builtin) || roles.any(is_code))
    };
    let entry = |words: &[String]| programs::find_versioned(&words.join("/"));
    // The program may follow a wrapper, as in `timeout * sed *`.
    (0..words.len()).map(|first| &words[first..]).any(|command| {
        let mut starts = (1..=command.len()).filter_map(|length| entry(&command[..length]));
        starts.any(|start| start.is_always(Switch::RunsScripts)) || entry(command).is_some_and(takes_code)
    })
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
