use std::sync::LazyLock;

use regex::Regex;

use crate::client::rules::Outline;
use crate::client::settings::hooks;
use crate::lint::{Example, Lint, Subject};
use crate::shell::syntax::{self, Part};
use crate::source::{Code, Diagnostic, Node, Value};

pub const LINT: Lint = Lint {
    code: Code::BrokenHook,
    summary: "A hook that cannot work as it is written",
    explanation: "\
- The client gives a hook its event as JSON on standard input. It sets no variable such as `$CLAUDE_FILE_PATHS` or
  `$TOOL_INPUT`, so a hook that reads one gets nothing, and a guard that does lets everything through.
- An unquoted `$CLAUDE_PROJECT_DIR` falls apart in a project whose path has a space.
- A `timeout` is in seconds. One meant as milliseconds lets a stuck hook hold up the session for hours.

A variable that the command itself or the settings' `env` sets is fine.",
    bad: Example::Json(
        r#"{ "hooks": { "PostToolUse": [{
  "matcher": "Edit",
  "hooks": [{ "type": "command", "command": "ruff format $CLAUDE_FILE_PATHS" }]
}] } }"#,
    ),
    good: Example::Json(
        r#"{ "hooks": { "PostToolUse": [{
  "matcher": "Edit",
  "hooks": [{ "type": "command", "command": "ruff format \"$(jq -r .tool_input.file_path)\"" }]
}] } }"#,
    ),
    check,
};

const PROJECT: &str = "CLAUDE_PROJECT_DIR";

/// What 2.1.358 sets for every hook besides `CLAUDE_CODE_…`, and the one that people set for it.
const PROVIDED: [&str; 4] = [PROJECT, "CLAUDE_EFFORT", "CLAUDE_PID", "CLAUDE_CONFIG_DIR"];

/// The events whose hooks get `CLAUDE_ENV_FILE`.
const SET_THE_ENVIRONMENT: [&str; 4] = ["SessionStart", "Setup", "CwdChanged", "FileChanged"];

/// How people start the name of a variable that they take to hold a part of the event, and where that part is.
const GUESSES: [(&str, &str); 14] = [
    ("TOOL_INPUT_FILE", "tool_input.file_path"),
    ("TOOL_INPUT_COMMAND", "tool_input.command"),
    ("TOOL_INPUT", "tool_input"),
    ("TOOL_ARGS", "tool_input"),
    ("TOOL_NAME", "tool_name"),
    ("TOOL_OUTPUT", "tool_response"),
    ("TOOL_RES", "tool_response"),
    ("FILE_PATH", "tool_input.file_path"),
    ("FILEPATH", "tool_input.file_path"),
    ("USER_PROMPT", "prompt"),
    ("HOOK_EVENT", "hook_event_name"),
    ("TRANSCRIPT_PATH", "transcript_path"),
    ("SESSION_ID", "session_id"),
    ("WORKING_DIR", "cwd"),
];

/// A variable as Bash, PowerShell or cmd.exe reads one, and the default that it may have.
static READING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:\$\{?(?:(?i)env:)?|%)(?<name>[A-Za-z_]\w*)(?<default>:?[-=][\w/$~.])?").expect("it is valid")
});

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for hook in hooks::registrations(subject.settings) {
        for handler in hook.handlers() {
            let arguments = handler.get("args").map_or(&[][..], Node::items);
            let texts = handler.get("command").into_iter().chain(arguments);
            findings.extend(texts.filter_map(|text| unset_variable(subject, &hook.event.key, text)));
            findings.extend(unquoted_project(handler));
            findings.extend(handler.get("timeout").and_then(milliseconds));
        }
    }
    findings
}

fn unset_variable(subject: &Subject<'_>, event: &str, command: &Node) -> Option<Diagnostic> {
    let text = command.as_str()?;
    let name = READING.captures_iter(text).find_map(|reading| {
        let name = reading.name("name")?.as_str();
        let is_provided = PROVIDED.contains(&name)
            || name.starts_with("CLAUDE_CODE_") && meant_field(name).is_none_or(|field| field == "session_id")
            || name == "CLAUDE_ENV_FILE" && SET_THE_ENVIRONMENT.contains(&event);
        // One with a default is most likely a switch of the hook's own.
        let is_expected =
            meant_field(name).is_some() || name.starts_with("CLAUDE_") && reading.name("default").is_none();
        let is_missing = || subject.settings.at(&["env", name]).is_none() && !is_set_in(text, name);
        if is_expected && !is_provided && is_missing() { Some(name) } else { None }
    })?;
    let help = match meant_field(name) {
        Some(field) => format!("read the event from standard input: `jq -r .{field}` gives that"),
        None if name.contains("PROJECT") || name.contains("ROOT") => {
            format!("the project's folder is `\"${PROJECT}\"`")
        }
        None => "the event is JSON on standard input; a variable of your own can be set under `env`".into(),
    };
    let message = format!("the client does not set `{name}` for this hook, so it is empty");
    Some(Diagnostic::new(LINT.code, command.span.clone(), message).help(help))
}

fn meant_field(variable: &str) -> Option<&'static str> {
    let name = variable.to_ascii_uppercase();
    let name = name.trim_start_matches("CLAUDE_").trim_start_matches("CODE_");
    GUESSES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, field)| *field)
}

/// Whether the name also stands without a `$`, as it does in an assignment, a `read` or a `for`.
fn is_set_in(command: &str, name: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || "=;&|()'\"".contains(c));
    words.any(|word| word == name) || command.contains(&format!("${name} = "))
}

fn unquoted_project(handler: &Node) -> Option<Diagnostic> {
    let command = handler.get("command")?;
    // With `args` there is no shell, and PowerShell does not split a value.
    let is_split = handler.get("args").is_none() && handler.get("shell").and_then(Node::as_str) != Some("powershell");
    let line = command.as_str().filter(|line| is_split && line.contains(PROJECT))?;
    if !Outline::of(line).commands.iter().any(|simple| splits_project(&simple.text)) {
        return None;
    }
    let message = format!("`${PROJECT}` is not in quotes, so this hook fails in a project whose path has a space");
    Some(Diagnostic::new(LINT.code, command.span.clone(), message).help(format!("write `\"${PROJECT}\"`")))
}

fn splits_project(simple_command: &str) -> bool {
    let body = syntax::read_line(simple_command, syntax::read).body;
    let nodes = match &body {
        syntax::Node::Sequence(nodes) => nodes,
        only => std::slice::from_ref(only),
    };
    let [syntax::Node::Simple(simple)] = nodes else { return false };
    if simple.words.first().is_some_and(|program| matches!(program.written.as_str(), "echo" | "export" | "local")) {
        return false;
    }
    let mut parts = simple.words.iter().flat_map(|word| &word.parts);
    parts.any(|part| matches!(part, Part::Parameter(parameter) if parameter.name == PROJECT))
}

/// People count long waits in whole minutes or hours, and milliseconds in halves of a second.
fn milliseconds(timeout: &Node) -> Option<Diagnostic> {
    let Value::Number(number) = &timeout.value else { return None };
    let seconds = number.as_u64().filter(|seconds| *seconds >= 1000 && seconds % 500 == 0)?;
    let message = format!("a timeout is in seconds, so a stuck hook is given {} minutes", seconds / 60);
    let help = format!("for {seconds} milliseconds, write {}", seconds.div_ceil(1000));
    Some(Diagnostic::new(LINT.code, timeout.span.clone(), message).help(help))
}
