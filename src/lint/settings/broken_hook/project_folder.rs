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
        let message = match misquoted(line)? {
            Quoting::Missing => {
                format!("`${PROJECT}` is not in quotes, so this hook fails in a project whose path has a space")
            }
            Quoting::Single => {
                format!("in single quotes `${PROJECT}` stays as it is, so this hook does not find its script")
            }
        };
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
#[derive(PartialEq)]
enum Quoting {
    Missing,
    Single,
}

fn misquoted(line: &str) -> Option<Quoting> {
    if is_bare_redirection(line) {
        return Some(Quoting::Missing);
    }
    Outline::of(line).commands.iter().find_map(|simple| in_command(&simple.text))
}

/// `>> $CLAUDE_PROJECT_DIR/log`. An outline's commands have lost their redirections.
fn is_bare_redirection(line: &str) -> bool {
    line.match_indices(PROJECT).any(|(at, _)| {
        let before = line[..at].trim_end_matches('{').strip_suffix('$').unwrap_or_default().trim_end();
        let is_quoted = ['"', '\''].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
        before.ends_with(['>', '<']) && !before.ends_with("<<") && !is_quoted
    })
}

fn in_command(simple_command: &str) -> Option<Quoting> {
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
        Some(Quoting::Missing)
    } else if simple.words.iter().take(2).any(is_in_single_quotes) {
        Some(Quoting::Single)
    } else {
        // The outer shell may have expanded what stands in the inner one's single quotes.
        misquoted(&inner_script(&simple.words)?).filter(|quoting| *quoting == Quoting::Missing)
    }
}

/// The script of `bash -c "…"`, where it is one quoted string.
fn inner_script(words: &[Word]) -> Option<String> {
    let [shell, option, script, ..] = words else { return None };
    let is_shell = matches!(shell.written.rsplit('/').next(), Some("sh" | "bash" | "zsh"));
    if !is_shell || !option.written.starts_with('-') || !option.written.ends_with('c') || script.parts.len() != 1 {
        return None;
    }
    let inside = |quote: char| script.written.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').map(str::to_owned).or_else(|| Some(inside('"')?.replace("\\\"", "\"")))
}

fn is_in_single_quotes(word: &Word) -> bool {
    word.written.strip_prefix("'$").is_some_and(|rest| rest.trim_start_matches('{').starts_with(PROJECT))
}
