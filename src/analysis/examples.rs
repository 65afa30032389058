//! Turns the bare form of an example into one that a person might have typed.

use super::automata::HOLE;
use super::calls::{self, Parts, SEPARATOR};

/// What ordinarily follows a word in a command.
#[rustfmt::skip]
const FOLLOWERS: &[(&[&str], &str)] = &[
    (&["git"], "fetch"),
    (&["push", "pull", "fetch", "--force"], "origin"),
    (&["checkout", "switch", "merge", "rebase"], "main"),
    (&["npm", "pnpm", "yarn", "bun", "pip", "pip3", "brew"], "install"),
    (&["cargo", "go", "make", "docker", "dotnet", "run"], "build"),
    (&["kubectl"], "get pods"),
    (&["terraform", "tofu"], "plan"),
    (&["aws"], "s3 ls"),
    (&["aws"], "ec2"),
    (&["gh"], "pr list"),
    (&["curl", "wget"], "https://example.com"),
    (&["ssh", "scp", "nc", "ping"], "example.com"),
    (&["sudo", "doas", "env", "xargs", "nohup", "nice", "time", "exec", "command"], "make"),
    (&["timeout"], "5 make"),
    (&["python", "python3"], "main.py"),
    (&["node"], "index.js"),
    (&["bash", "sh", "zsh"], "build.sh"),
    (&["rm", "-rf", "-r", "cat", "head", "tail", "touch", "add", "tee"], "file"),
];

/// Ways to fill the holes of `template`, the most natural first. None need be a member of anything.
pub fn fillings(template: &str) -> impl Iterator<Item = String> {
    let mut seen = Vec::new();
    let styles = [Style::Natural, Style::Short, Style::Neutral];
    styles.into_iter().map(move |style| fill(template, style)).filter(move |text| {
        let is_new = !seen.contains(text);
        seen.push(text.clone());
        is_new
    })
}

/// `text` with a hole wherever the search put its filler letter for a whole word.
pub fn template_of(text: &str) -> String {
    let is_boundary = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
    let hole_or_letter = |(at, c): (usize, char)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_flag = before.ends_with(" -");
        let is_filler = c == 'x' && is_boundary(before.chars().next_back()) && is_boundary(after.chars().next());
        if is_filler && !is_flag { HOLE } else { c }
    };
    text.char_indices().map(hole_or_letter).collect()
}

/// The search finds the shortest call. This writes out what it cut short of the rule's `spelling`: an
/// option's full name, and something for a `*` to stand for. It need not be a member of anything.
pub fn completed(text: &str, spelling: &str) -> String {
    let parts = Parts::of(text);
    if parts.holds_path() {
        return match text.rsplit_once("/.") {
            Some((folder, ending)) if ending == "ipynb" || spelling.contains(&format!("*.{ending}")) => {
                format!("{folder}/file.{ending}")
            }
            _ => text.into(),
        };
    }
    let written = || spelling.split([' ', '"']);
    let complete = |word: &str| match word {
        "+" | ":" if written().any(|it| it.strip_suffix('*') == Some(word)) => format!("origin {word}main"),
        _ if word.starts_with("--") && !written().any(|it| it == word) => {
            written().find(|it| it.starts_with(word)).unwrap_or(word).trim_end_matches('*').into()
        }
        _ => word.into(),
    };
    text.split(' ').map(complete).collect::<Vec<String>>().join(" ")
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Natural,
    /// Leaves out a last word or name.
    Short,
    /// Uses a word that no rule is likely to name.
    Neutral,
}

fn fill(template: &str, style: Style) -> String {
    let mut filled = String::with_capacity(template.len() + 16);
    let mut stretches = template.split(HOLE).peekable();
    while let Some(stretch) = stretches.next() {
        filled.push_str(stretch);
        let Some(&after) = stretches.peek() else { break };
        match word(&filled, after, style) {
            "" if after.is_empty() && filled.ends_with([' ', '/']) => _ = filled.pop(),
            word => filled.push_str(word),
        }
    }
    filled
}

fn word(before: &str, after: &str, style: Style) -> &'static str {
    if !before.contains(SEPARATOR) {
        return match before {
            _ if after.starts_with("__") => "server",
            "" if after.starts_with(SEPARATOR) => "WebSearch",
            "mcp__" => "server__tool",
            _ if before.ends_with("__") => "tool",
            _ if before.ends_with('_') => "item",
            _ => "",
        };
    }
    let parts = Parts::of(before);
    match style {
        _ if parts.subject.is_empty() && after.is_empty() && style != Style::Neutral => {
            calls::ordinary_input(parts.tool)
        }
        Style::Neutral => "example",
        Style::Short if after.is_empty() => "",
        _ if parts.subject.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) => "",
        _ if parts.holds_path() && parts.subject.ends_with('.') => "txt",
        _ if parts.holds_path() => {
            if after.starts_with('/') {
                "folder"
            } else {
                "file"
            }
        }
        _ if parts.tool == "WebFetch" => "api",
        _ if calls::SHELLS.contains(&parts.tool) => argument(parts.subject, after),
        _ => "example",
    }
}

fn argument(command: &str, after: &str) -> &'static str {
    let previous = command.strip_suffix(' ').and_then(|words| words.rsplit(' ').next());
    let mut followers =
        FOLLOWERS.iter().filter(|(words, _)| previous.is_some_and(|previous| words.contains(&previous)));
    match followers.find(|(_, follower)| after.is_empty() || !follower.contains(' ')) {
        _ if after.starts_with('-') => "",
        _ if command.is_empty() => "make",
        _ if command.ends_with('/') || after.starts_with('.') => "file",
        Some((_, follower)) => follower,
        None if previous.is_some() && after.is_empty() => "",
        _ => "example",
    }
}
