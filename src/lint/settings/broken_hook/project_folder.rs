//! A hook that does not find its script in the project.

use super::finding;
use crate::client::rules::Outline;
use crate::shell::syntax::{self, Part, Word};
use crate::source::{Diagnostic, Node};

pub const PROJECT: &str = "CLAUDE_PROJECT_DIR";

/// They come before the agent can have left the project's folder.
const AT_START: [&str; 2] = ["SessionStart", "Setup"];

/// `text` is the handler's `command` or one of its `args`.
pub fn check(event: &str, handler: &Node, text: &Node) -> Option<Diagnostic> {
    let line = text.as_str()?;
    let has_shell = handler.get("args").is_none();
    let is_bash = has_shell && handler.get("shell").and_then(Node::as_str) != Some("powershell");
    let (message, help) = if line.contains(&format!("%{PROJECT}%")) && !line.starts_with("cmd") {
        (format!("the client does not run a hook in cmd.exe, so `%{PROJECT}%` stays as it is"), spelling(has_shell))
    } else if !has_shell && line.starts_with(&format!("${PROJECT}/")) {
        (format!("with `args` there is no shell, so `${PROJECT}` stays as it is"), spelling(has_shell))
    } else if is_bash && line.contains(PROJECT) {
        let message = Outline::of(line).commands.iter().find_map(|simple| misquoted(&simple.text))?;
        (message, spelling(has_shell))
    } else if !AT_START.contains(&event) && !line.contains("cd ") {
        let script =
            line.split(' ').take(3).find(|word| word.trim_start_matches("./").starts_with(".claude/hooks/"))?;
        let message = format!("a hook runs in the agent's current folder, so after a `cd` it does not find `{script}`");
        let folder = if is_bash { format!("\"${PROJECT}\"") } else { format!("${{{PROJECT}}}") };
        (message, format!("write `{folder}/{}`", script.trim_start_matches("./")))
    } else {
        return None;
    };
    Some(finding(text, message, help))
}

fn spelling(has_shell: bool) -> String {
    if has_shell { format!("write `\"${PROJECT}\"`") } else { format!("write `${{{PROJECT}}}`") }
}

/// What is wrong with the quotes around the variable.
fn misquoted(simple_command: &str) -> Option<String> {
    let body = syntax::read_line(simple_command, syntax::read).body;
    let nodes = match &body {
        syntax::Node::Sequence(nodes) => nodes,
        only => std::slice::from_ref(only),
    };
    let [syntax::Node::Simple(simple)] = nodes else { return None };
    if matches!(simple.words.first()?.written.as_str(), "echo" | "export" | "local") {
        return None;
    }
    let mut parts = simple.words.iter().flat_map(|word| &word.parts);
    if parts.any(|part| matches!(part, Part::Parameter(parameter) if parameter.name == PROJECT)) {
        Some(format!("`${PROJECT}` is not in quotes, so this hook fails in a project whose path has a space"))
    } else if simple.words.iter().take(2).any(is_in_single_quotes) {
        Some(format!("in single quotes `${PROJECT}` stays as it is, so this hook does not find its script"))
    } else {
        None
    }
}

fn is_in_single_quotes(word: &Word) -> bool {
    word.written.strip_prefix("'$").is_some_and(|rest| rest.trim_start_matches('{').starts_with(PROJECT))
}
