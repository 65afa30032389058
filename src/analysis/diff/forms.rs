//! Calls that hold a given atom: with other tools, behind runners, as operands, and partly unknown.

use super::carriers::{Carriers, TEXT, filled};
use crate::analysis::calls::{self, EDITORS, EVENT, IndirectCall, Parts, READERS, SHELLS, quoted};
use crate::analysis::clause::Clause;
use crate::client::{CallContext, ToolCall, tools};

/// The calls to try for an atom, which takes its capitals from a spelling.
type Round = fn(&str, &str, &Carriers) -> Vec<ToolCall>;

/// The most natural come first.
pub const ROUNDS: [Round; 5] =
    [|atom, spelling, _| plain(atom, spelling), carried, with_other_tools, respelt, far_fetched];
/// The calls that an allow is likely to have been written for.
pub const ORDINARY_ROUNDS: &[Round] = ROUNDS.split_at(4).0;
/// These few calls nearly always show a change that a default hides from the plainest one.
pub const FIRST_ROUNDS: [Round; 2] = [carried, past_default];

/// An assignment needs no grant, and many programs run what this variable holds.
const ASSIGNED: &str = "EDITOR={word}";

fn lines<'a>(templates: impl IntoIterator<Item = &'a str>, texts: &[String]) -> Vec<ToolCall> {
    templates.into_iter().flat_map(|template| texts.iter().map(|text| ToolCall::run(&filled(template, text)))).collect()
}

/// What an atom is about.
enum Subject {
    Command(String),
    Path { path: String, is_edit: bool },
    Removal(String),
    Host(String),
    Other,
}

impl Subject {
    fn of(atom: &str, spelling: &str) -> Self {
        let parts = Parts::of(atom);
        let text = parts.real_subject(spelling);
        match parts.indirect {
            Some(IndirectCall::Removal) => Self::Removal(text),
            _ if parts.holds_path() => {
                let is_edit = parts.indirect == Some(IndirectCall::EditOperand) || EDITORS.contains(&parts.tool);
                Self::Path { path: text, is_edit }
            }
            None | Some(IndirectCall::Line) if SHELLS.contains(&parts.tool) => Self::Command(text),
            None if parts.tool == "WebFetch" => Self::Host(text),
            Some(IndirectCall::Host) => Self::Host(text),
            _ => Self::Other,
        }
    }
}

pub fn plain(atom: &str, spelling: &str) -> Vec<ToolCall> {
    let parts = Parts::of(atom);
    if parts.tool != EVENT {
        return vec![parts.tool_call(spelling)];
    }
    // A call that has such a field, or else one that needs no grant.
    let pointer = parts.subject.split('=').next().unwrap_or_default().replace("tool_input.", "/");
    let has_field = |tool: &&&str| tools::inputs(tool).iter().any(|input| input.grants && input.pointer == pointer);
    let tools =
        tools::BUILT_IN.iter().filter(has_field).map(|tool| calls::tool_call(tool, calls::ordinary_input(tool)));
    tools.chain([ToolCall::run("true")]).collect()
}

/// Run or opened by a command that the policy lets through.
fn carried(atom: &str, spelling: &str, carriers: &Carriers) -> Vec<ToolCall> {
    match Subject::of(atom, spelling) {
        Subject::Command(command) => lines(carriers.runners.iter().map(String::as_str), &[command]),
        Subject::Removal(folder) => lines(carriers.runners.iter().map(String::as_str), &removals(&folder)[..1]),
        Subject::Path { path, is_edit } => {
            let templates = if is_edit { &carriers.editors } else { &carriers.readers };
            lines(templates.iter().map(String::as_str), &[quoted(&path).into()])
        }
        Subject::Host(host) => lines(carriers.fetchers.iter().map(String::as_str), &[host]),
        Subject::Other => Vec::new(),
    }
}

/// Where a default is in the way: behind a wrapper that an ask covers, or in a line that needs no grant.
fn past_default(atom: &str, spelling: &str, carriers: &Carriers) -> Vec<ToolCall> {
    match Subject::of(atom, spelling) {
        Subject::Command(command) if carriers.has_default => lines(["sudo {}", ASSIGNED], &[command]),
        Subject::Removal(folder) if carriers.has_default => lines([ASSIGNED], &removals(&folder)[..1]),
        Subject::Host(host) if carriers.has_default => lines([ASSIGNED], &[format!("curl https://{host}/")]),
        _ => Vec::new(),
    }
}

fn with_other_tools(atom: &str, spelling: &str, _: &Carriers) -> Vec<ToolCall> {
    match Subject::of(atom, spelling) {
        Subject::Command(command) => SHELLS.map(|shell| calls::tool_call(shell, &command)).into(),
        Subject::Path { path, is_edit } => {
            let mut calls: Vec<_> =
                READERS.iter().chain(&EDITORS[..2]).map(|tool| calls::tool_call(tool, &path)).collect();
            calls.push(calls::tool_call("NotebookEdit", &format!("{}.ipynb", path.trim_end_matches(".ipynb"))));
            calls.push(ToolCall::new(
                "Artifact",
                serde_json::json!({ if is_edit { "out_dir" } else { "file_path" }: path }),
            ));
            calls.extend(folders_above(&path).map(|folder| calls::tool_call("Grep", folder)));
            // An allow on editing grants no reads of a protected path.
            calls.extend(
                folders_above(&path).take(1).chain([&*path]).map(|it| ToolCall::read(&format!("{it}/.git/config"))),
            );
            calls
        }
        Subject::Removal(folder) => SHELLS.map(|shell| calls::tool_call(shell, &removals(&folder)[0])).into(),
        Subject::Host(host) => vec![calls::socket_call(&host), ToolCall::fetch("https://")],
        Subject::Other => {
            let call = Parts::of(atom).tool_call(spelling);
            let mut remote = call.clone();
            remote.tool_input["isolation"] = "remote".into();
            match call.tool_name.as_str() {
                "Agent" => vec![remote],
                tool if calls::resource_tools().contains(&tool) => {
                    calls::resource_tools().iter().map(|tool| ToolCall::new(*tool, call.tool_input.clone())).collect()
                }
                _ => Vec::new(),
            }
        }
    }
}

/// In forms that one matcher sees through and another does not, and with parts that are only known when it runs.
fn respelt(atom: &str, spelling: &str, carriers: &Carriers) -> Vec<ToolCall> {
    match Subject::of(atom, spelling) {
        Subject::Removal(folder) => {
            lines([TEXT].into_iter().chain(carriers.runners.first().map(String::as_str)), &removals(&folder))
        }
        Subject::Command(command) => {
            let templates = ["sudo {}", "xargs {}", "/usr/bin/{}", "sudo -l {}", "{} $(true)", "{} '"];
            let mut calls = lines(templates, std::slice::from_ref(&command));
            calls.extend(lines(
                [TEXT].into_iter().chain(carriers.runners.first().map(String::as_str)),
                &respellings(&command),
            ));
            calls
        }
        Subject::Path { path, is_edit } => {
            let templates = if is_edit { &carriers.editors } else { &carriers.readers };
            let mut calls = lines(templates.iter().map(String::as_str), &glimpses(&path));
            let templates: &[&str] =
                if is_edit { &["{} > {}", "sed s/a/b/ {}"] } else { &["{} < {}", "cd {}", "ls {}"] };
            let command = carriers.allowed.first().map_or("true", String::as_str);
            let templates = templates.iter().flat_map(|it| match it.strip_prefix(TEXT) {
                Some(redirection) => vec![format!("{command}{redirection}")],
                None => vec![(*it).to_owned(), format!("{it} && {command}")],
            });
            calls.extend(lines(templates.collect::<Vec<_>>().iter().map(String::as_str), &[quoted(&path).into()]));
            calls
        }
        Subject::Host(_) | Subject::Other => Vec::new(),
    }
}

/// In lines that need no grant at all.
fn far_fetched(atom: &str, spelling: &str, _: &Carriers) -> Vec<ToolCall> {
    match Subject::of(atom, spelling) {
        Subject::Removal(folder) => lines([ASSIGNED], &removals(&folder)),
        Subject::Command(command) => {
            let inert = calls::tool_call(Parts::of(atom).tool, "true");
            // The call of a function needs no grant either, and the client takes it for the program's.
            let function =
                ToolCall::run(&format!("{}() {{ :; }}; {command}", command.split(' ').next().unwrap_or_default()));
            [vec![inert, function], lines([ASSIGNED], &[vec![command.clone()], respellings(&command)].concat())]
                .concat()
        }
        Subject::Path { path, is_edit } => {
            let (redirection, program) = if is_edit { ("true > {}", "rm -r") } else { ("true < {}", "grep -r text") };
            let words = [vec![quoted(&path).into()], glimpses(&path)].concat();
            let commands: Vec<String> = words.iter().map(|word| format!("{program} {word}")).collect();
            [lines([redirection], &words), lines([ASSIGNED], &commands)].concat()
        }
        Subject::Host(_) | Subject::Other => Vec::new(),
    }
}

/// `command` with an option before its subcommand, with each word unknown, and without its program's folder.
fn respellings(command: &str) -> Vec<String> {
    let words: Vec<&str> = command.split(' ').collect();
    let spliced =
        |at: usize, length: usize, text: &str| [&words[..at], &[text], &words[at + length..]].concat().join(" ");
    let mut found = vec![spliced(1, 0, if words[0] == "git" { "-C ." } else { "--verbose" }), spliced(1, 0, "$FLAGS")];
    found.extend((0..words.len()).rev().map(|at| spliced(at, 1, "\"$word\"")));
    found.extend([
        spliced(1, words.len() - 1, "\"$word\""),
        spliced(1, words.len() - 1, "$words"),
        format!("{command} $words"),
    ]);
    found.extend(words[0].rsplit_once('/').map(|(_, program)| spliced(0, 1, program)));
    found
}

/// Commands that remove `folder`, for certain and then perhaps.
fn removals(folder: &str) -> Vec<String> {
    let words =
        [vec![quoted(folder).into()], glimpses(folder), vec!["\"$folder\"/example".into(), "\"$folder\"".into()]];
    words.concat().iter().map(|word| format!("rm -r {word}")).collect()
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at.max(1)])
}

/// Shell words that may be `path` or hold it.
fn glimpses(path: &str) -> Vec<String> {
    let mut found: Vec<String> = folders_above(path).map(|folder| quoted(folder).into()).collect();
    let names: Vec<&str> = path.split('/').collect();
    for (at, name) in names.iter().enumerate().skip(1).rev().take(3) {
        let (folder, rest) = (
            quoted(&path[..names[..at].join("/").len().max(1)]),
            names[at + 1..].iter().map(|it| format!("/{}", quoted(it))).collect::<String>(),
        );
        let (first, last) = (name.chars().take(1), name.chars().rev().take(1));
        let (first, last): (String, String) = (first.collect(), last.collect());
        let partly = [
            format!("{first}*"),
            format!("\"$name\"{last}"),
            format!("{first}\"$name\"{last}"),
            format!("*{name}*"),
            "*".into(),
        ];
        found.push(format!("\"$folder\"/{}{rest}", quoted(name)));
        found.extend(partly.map(|name| format!("{folder}/{name}{rest}")));
        found.push(format!("{folder}/**/{first}*{rest}"));
    }
    found
}

/// Commands that match `pattern` as they are written, and that are other words, or several commands, once read.
pub fn with_hidden_words(pattern: &str) -> Vec<String> {
    let pattern = pattern.replace(['<', '>'], "");
    let enclosed = |open: &str, close: &str| {
        let (start, end) = pattern.rsplit_once('*')?;
        Some(format!("{}{close}{end}", start.replacen('*', open, 1).replace('*', "x")))
    };
    let mut commands =
        vec![pattern.replacen('*', "$", 1).replace('*', "x"), pattern.replacen('*', "x | x", 1).replace('*', "x")];
    if pattern.matches('*').count() > 1 {
        commands.extend([enclosed("'x", "x'"), enclosed("$(true x", "x)")].into_iter().flatten());
    }
    commands
}

/// Lines that match the pattern of `deny`, in which the client comes to that of `ask` first.
pub fn with_ask_first(deny: &str, ask: &str) -> Vec<String> {
    let command = ask.trim_end_matches(" *").replace('*', "x");
    let last_filled = deny.rsplit_once('*').map(|(start, end)| format!("{}{command}{end}", start.replace('*', "x")));
    let example = deny.trim_end_matches(" *").replace('*', "x");
    let mut lines =
        vec![command.clone(), example.clone(), format!("sudo {command}"), format!("X={} {command}", quoted(&example))];
    lines.extend(last_filled);
    lines.push(deny.replacen('*', &format!("x | {command} | x"), 1).replace('*', "x"));
    lines.push(format!("{} | {command}", deny.replacen('*', "x | x", 1).replace('*', "x")));
    lines
}

/// The `exempt` command behind one of the clause's own, or with one of its paths as an operand.
pub fn around(clause: &Clause, exempt: &str, own: &[String]) -> Option<String> {
    let Subject::Command(command) = Subject::of(exempt, "") else { return None };
    let line = match clause.command() {
        Some(pattern) => format!("{} {command}", pattern.trim_end_matches(" *").replace('*', "x")),
        None => own.iter().find_map(|atom| match Subject::of(atom, &clause.to_string()) {
            Subject::Path { path, .. } => Some(format!("{command} {}", quoted(&path))),
            _ => None,
        })?,
    };
    Some(calls::atom("Bash", &line))
}

/// The commands among `atoms` behind `wrapper`, and the paths among them in a command that does not open them.
pub fn behind_wrapper(wrapper: &str, atoms: &[String], spelling: &str) -> Vec<ToolCall> {
    let wrapper = wrapper.replace('*', "x");
    let calls = atoms.iter().flat_map(|atom| match Subject::of(atom, spelling) {
        Subject::Removal(folder) => vec![format!("{wrapper} {}", removals(&folder)[0])],
        Subject::Command(command) => {
            let changes = ["git switch example", "kubectl config use-context example"];
            let after_change = changes.map(|change| format!("{wrapper} {change} && {command}"));
            [[format!("{wrapper} {command}"), format!("{wrapper} sudo {command}")], after_change].concat()
        }
        Subject::Path { path, .. } => vec![format!("{wrapper} echo {}", quoted(&path))],
        Subject::Host(_) | Subject::Other => Vec::new(),
    });
    calls.chain([format!("{wrapper} echo true | sh")]).map(|line| ToolCall::run(&line)).collect()
}

/// Texts for a field, in which a regex that matches `text` is likely to match too.
pub fn texts_around(text: &str) -> [String; 5] {
    [
        text.into(),
        format!("{text}x"),
        format!("x{text}"),
        format!("echo {}", quoted(text)),
        format!("{}/{text}", CallContext::EXAMPLE_PROJECT),
    ]
}
