mod input;
mod project_folder;

use crate::client::settings::hooks;
use crate::client::{Platform, events};
use crate::lint::{Example, Lint, Subject};
use crate::policy::ManagedFile;
use crate::source::{Code, Diagnostic, Node, Severity, Value};

pub const LINT: Lint = Lint {
    code: Code::BrokenHook,
    summary: "A hook that cannot work as it is written",
    explanation: "\
`ruff format $CLAUDE_FILE_PATHS` gets no file, because the client sets no such variable. A hook gets
its event as JSON on standard input.

- `$TOOL_INPUT`, `$1`, `{{file_path}}`, `jq .file_path`: the event is not there.
- `$CLAUDE_PROJECT_DIR/x.sh`: with no quotes, it fails in a project whose path has a space.
- `'$CLAUDE_PROJECT_DIR/x.sh'`, `%CLAUDE_PROJECT_DIR%`: the variable is not expanded.
- `.claude/hooks/x.sh`: the script is not found after the agent runs `cd`.
- `\"timeout\": 5000`: a timeout is in seconds, so this is 83 minutes.
- `exit 1`, or `exit 2` with `async`, on `PreToolUse`: the call goes ahead.

A variable is fine if the command sets it, or if `env` in the settings does.

A script that a policy ships with `file` cannot run on Linux or macOS if it has CRLF line ends or a
byte-order mark. That is an error.",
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

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for hook in hooks::registrations(subject.settings) {
        let event = hook.event.key.as_str();
        for handler in hook.handlers() {
            let arguments = handler.get("args").map_or(&[][..], Node::items);
            for text in handler.get("command").into_iter().chain(arguments) {
                findings.extend(input::check(subject, event, text));
                findings.extend(project_folder::check(event, handler, text));
            }
            findings.extend(input::missing_argument(handler));
            findings.extend(handler.get("timeout").and_then(milliseconds));
            findings.extend(refusal_in_vain(event, handler));
        }
    }
    let on_unix = subject.policy.filter(|policy| matches!(policy.platform, Platform::Linux | Platform::Macos));
    findings.extend(on_unix.into_iter().flat_map(|policy| &policy.files).filter_map(unrunnable_script));
    findings
}

/// A script that an editor on Windows has saved. Linux and macOS take its first line byte for byte.
fn unrunnable_script(file: &ManagedFile) -> Option<Diagnostic> {
    let first_line = file.bytes.split(|byte| *byte == b'\n').next()?;
    let (flaw, help) = if first_line.starts_with(b"\xef\xbb\xbf#!") {
        ("has a byte-order mark before its `#!`", "save it as UTF-8 with no byte-order mark")
    } else if first_line.starts_with(b"\xff\xfe#\0!") {
        ("is in UTF-16", "save it as UTF-8 with no byte-order mark")
    } else if first_line.starts_with(b"#!") && first_line.ends_with(b"\r") {
        ("has CRLF line ends", "save it with LF line ends, and mark it `eol=lf` in .gitattributes")
    } else {
        return None;
    };
    let message = format!("the script `{}` {flaw}, so it cannot run on Linux or macOS", file.from);
    Some(Diagnostic::new(LINT.code, file.name.span.clone(), message).severity(Severity::Error).help(help))
}

fn finding(place: &Node, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(LINT.code, place.span.clone(), message.into()).help(help.into())
}

/// People count long waits in whole minutes, and milliseconds in tenths of a second.
fn milliseconds(timeout: &Node) -> Option<Diagnostic> {
    let Value::Number(number) = &timeout.value else { return None };
    let seconds = number.as_u64()?;
    let is_round = seconds % 500 == 0 || seconds % 100 == 0 && seconds % 60 != 0;
    if seconds < 1000 || !is_round {
        return None;
    }
    let message = format!("a timeout is in seconds, so a stuck hook is given {} minutes", seconds / 60);
    Some(finding(timeout, message, format!("for {seconds} milliseconds, write {}", seconds.div_ceil(1000))))
}

/// A command that plainly means to refuse a tool call, in a way that the client does not take for a refusal.
fn refusal_in_vain(event: &str, handler: &Node) -> Option<Diagnostic> {
    let command = handler.get("command")?;
    let line = command.as_str()?;
    let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let exits_with = |code: &str| words.windows(2).any(|pair| pair == ["exit", code]);
    let runs_in_background = handler.get("async").and_then(Node::as_bool) == Some(true);
    let blocks_on_failure = handler.get("onFailure").and_then(Node::as_str) == Some("block");
    if event != events::BEFORE_CALL {
        None
    } else if runs_in_background && exits_with("2") {
        Some(finding(command, "an `async` hook is not waited for, so its `exit 2` stops nothing", "remove `async`"))
    } else if exits_with("1") && !exits_with("2") && !blocks_on_failure && !line.contains("deny") {
        Some(finding(command, "`exit 1` does not refuse a call, so the tool still runs", "write `exit 2`"))
    } else {
        None
    }
}
