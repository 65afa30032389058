//! A hook that looks for its event where the client does not put it.

use std::sync::LazyLock;

use regex::Regex;

use super::finding;
use super::project_folder::PROJECT;
use crate::client::event_fields;
use crate::lint::Subject;
use crate::source::{Diagnostic, Node};

/// What 2.1.358 sets for every hook besides `CLAUDE_CODE_…`, and the one that people set for it.
const PROVIDED: [&str; 4] = [PROJECT, "CLAUDE_EFFORT", "CLAUDE_PID", "CLAUDE_CONFIG_DIR"];

/// The events whose hooks get `CLAUDE_ENV_FILE`.
const SET_THE_ENVIRONMENT: [&str; 4] = ["SessionStart", "Setup", "CwdChanged", "FileChanged"];

/// The names that people take to hold a part of the event, and where that part is. A final `*` is any text.
const GUESSES: [(&[&str], &str); 10] = [
    (
        &[
            "TOOL_INPUT_FILE*",
            "FILE_PATH*",
            "FILEPATH*",
            "FILE",
            "FILES",
            "FILENAME",
            "FILE_NAME",
            "EDITED_FILE*",
            "CHANGED_FILE*",
            "MODIFIED_FILE*",
        ],
        "tool_input.file_path",
    ),
    (&["TOOL_INPUT_COMMAND*", "TOOL_COMMAND", "COMMAND"], "tool_input.command"),
    (&["TOOL_INPUT*", "TOOL_ARG*", "TOOL_PARAM*", "HOOK_INPUT", "ARGUMENTS"], "tool_input"),
    (&["TOOL_NAME*", "TOOL"], "tool_name"),
    (&["TOOL_OUTPUT*", "TOOL_RES*", "TOOL_SUCCESS", "TOOL_EXIT_CODE"], "tool_response"),
    (&["USER_PROMPT*", "PROMPT"], "prompt"),
    (&["HOOK_EVENT*", "EVENT_TYPE"], "hook_event_name"),
    (&["TRANSCRIPT_PATH*"], "transcript_path"),
    (&["SESSION_ID*"], "session_id"),
    (&["WORKING_DIR*"], "cwd"),
];

/// The names that people, and other tools, give to the project's folder.
const FOLDER_GUESSES: [&str; 4] = ["PROJECT_DIR", "PROJECT_ROOT", "workspaceFolder", "workspaceRoot"];

// Each regex is slow to compile, so it is tried only on a text that could match.

/// A variable as a shell, jq, Node or Python reads one, and the default that it may have.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"\$ENV\.|[ '(]env\.|printenv |\$\{?(?:(?i)env:)?|%|process\.env\.|(?:environ\[|environ\.get\(|getenv\()\\?["']"#;
    Regex::new(&format!(r"(?-u)(?:{start})(?<name>[A-Za-z_]\w*)(?<default>:?[-=][\w/$~.])?")).expect("it is valid")
});

/// `{{tool_input.file_path}}` and `{file_path}`, as a word of their own.
static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?: |=| ")(?<whole>\{\{ ?(?<double>[\w.]+) ?\}\}|\{(?<single>[\w.]+)\})(?:[ "]|$)"#)
        .expect("it is valid")
});

/// A `jq` that takes one field from the hook's own standard input.
static QUERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:^|\$\(|^cat \| )jq(?: -[rcej]+)* ['"]?\.(?<path>[\w.]+)(?: // empty)?['"]? *(?:[|)]|$)"#)
        .expect("it is valid")
});

pub fn check(subject: &Subject<'_>, event: &str, command: &Node) -> Option<Diagnostic> {
    let text = command.as_str()?;
    if let Some(name) = unset_variable(subject, event, text) {
        let help = match meant_field(name) {
            Some(field) => read_instead(field),
            None if FOLDER_GUESSES.contains(&name) || name.contains("PROJECT") || name.contains("ROOT") => {
                format!("the project's folder is `\"${PROJECT}\"`")
            }
            None => "the event is JSON on standard input; a variable of your own can be set under `env`".into(),
        };
        return Some(finding(command, format!("the client does not set `{name}` for this hook, so it is empty"), help));
    }
    unfilled_template(command, text).or_else(|| missing_field(event, command, text))
}

/// A `$1` in a handler that has no `args`.
pub fn missing_argument(handler: &Node) -> Option<Diagnostic> {
    let command = handler.get("command")?;
    let line = command.as_str()?;
    let reads_it = line.split_whitespace().any(|word| matches!(word.trim_matches(['"', ';']), "$1" | "${1}"));
    // A function, an inner shell and a quoted program have a `$1` of their own.
    let has_its_own = ["()", "function ", "set ", "sh -", "'"].iter().any(|sign| line.contains(sign));
    if !reads_it || has_its_own || handler.get("args").is_some() {
        return None;
    }
    Some(finding(
        command,
        "the client gives a hook no arguments, so `$1` is empty",
        "read the event, which is JSON on standard input",
    ))
}

fn read_instead(field: &str) -> String {
    format!("read the event from standard input: `jq -r .{field}` gives that")
}

fn unset_variable<'t>(subject: &Subject<'_>, event: &str, text: &'t str) -> Option<&'t str> {
    if !text.contains(['$', '%']) && !text.contains("env") {
        return None;
    }
    VARIABLE.captures_iter(text).find_map(|reading| {
        let name = reading.name("name")?.as_str();
        let is_provided = PROVIDED.contains(&name)
            || name.starts_with("CLAUDE_CODE_") && meant_field(name).is_none_or(|field| field == "session_id")
            || name == "CLAUDE_ENV_FILE" && SET_THE_ENVIRONMENT.contains(&event);
        let is_guess = name.starts_with("CLAUDE_") || FOLDER_GUESSES.contains(&name);
        // One with a default is most likely a switch of the hook's own.
        let is_expected = meant_field(name).is_some() || is_guess && reading.name("default").is_none();
        let is_missing = || subject.settings.at(&["env", name]).is_none() && !is_set_in(text, name);
        if is_expected && !is_provided && is_missing() { Some(name) } else { None }
    })
}

fn meant_field(variable: &str) -> Option<&'static str> {
    let name = variable.to_ascii_uppercase().replace('.', "_");
    let name = name.trim_start_matches("CLAUDE_").trim_start_matches("CODE_");
    let fits = |guess: &&str| guess.strip_suffix('*').map_or(name == *guess, |start| name.starts_with(start));
    GUESSES.iter().find(|(guesses, _)| guesses.iter().any(fits)).map(|(_, field)| *field)
}

/// Whether the name also stands without a `$`, as it does in an assignment, a `read` or a `for`. PowerShell and jq
/// keep the `$` there.
fn is_set_in(command: &str, name: &str) -> bool {
    let command = command.replace(&format!("printenv {name}"), "");
    let mut words = command.split(|c: char| c.is_whitespace() || "=;&|()".contains(c));
    let with_dollar = [format!("${name} = "), format!("${name}="), format!("${name} in "), format!("as ${name}")];
    words.any(|word| word.trim_start_matches(['"', '\'']) == name) || with_dollar.iter().any(|it| command.contains(it))
}

fn unfilled_template(command: &Node, text: &str) -> Option<Diagnostic> {
    // jq has the same braces.
    if !text.contains('{') || text.contains("jq ") {
        return None;
    }
    TEMPLATE.captures_iter(text).find_map(|template| {
        let name = template.name("double").or(template.name("single"))?.as_str();
        let field = meant_field(name)?;
        let message = format!("the client fills in no templates, so this hook gets the text `{}`", &template["whole"]);
        Some(finding(command, message, read_instead(field)))
    })
}

fn missing_field(event: &str, command: &Node, text: &str) -> Option<Diagnostic> {
    if !text.contains("jq ") {
        return None;
    }
    let path = QUERY.captures(text)?.name("path")?.as_str();
    let fields = event_fields::of(event)?;
    if fields.iter().any(|field| event_fields::reaches(path, field)) {
        return None;
    }
    let meant = meant_field(path).or_else(|| meant_field(path.rsplit('.').next()?))?;
    if !fields.iter().any(|field| event_fields::reaches(meant, field)) {
        return None;
    }
    Some(finding(command, format!("`{event}` has no field `{path}`, so jq gives nothing"), format!("write `.{meant}`")))
}
