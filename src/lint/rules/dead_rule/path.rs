//! Read and Edit rules that match nothing, or only a name that no file has.

use super::{Advice, Cause};
use crate::client::rules::{Access, Anchor, Dead, Entry, Form, Rule, RuleSet, from_windows};
use crate::client::settings::Scope;
use crate::client::{CallContext, ToolCall};
use crate::lint::rules::path_anchor;
use crate::lint::rules::written::Native;
use crate::pattern::path::expand_braces;
use crate::source::{Code, Diagnostic, Node, Severity};

const HOME_VARIABLES: [&str; 4] = ["$HOME/", "${HOME}/", "%USERPROFILE%/", "$env:USERPROFILE/"];
const ANCHORS: &str = "start with `~/` for the home folder, `/` for the project or `//` for the root";

/// Syntax from elsewhere, which the client takes for part of a name.
pub(super) fn read_literally(tool: &str, content: &str) -> Option<Cause> {
    let is_plain = content.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/*._-".contains(&byte));
    if is_plain || path_anchor::misspelt_drive(content).is_some() {
        return None;
    }
    let content = &*from_windows(content);
    let rule = |path: &str| format!("{tool}({path})");
    let forward = content.replace(r"\\", "/").replace('\\', "/");
    let mut segments = forward.split('/');
    let after_backslash = |at: usize| content[at + 1..].starts_with(|c: char| c.is_alphanumeric() || c == '\\');
    Some(if let Some(rest) = HOME_VARIABLES.iter().find_map(|variable| forward.strip_prefix(variable)) {
        Cause::write("the client expands no variables in a path", rule(&format!("~/{rest}")))
    } else if segments.clone().any(is_variable) {
        Cause::help("the client expands no variables in a path", ANCHORS)
    } else if content == "~" {
        Cause::write("`~` is the home folder only before a `/` and a pattern", rule("~/**"))
    } else if content.starts_with(' ') {
        Cause::write("the space is taken as part of the name", rule(content.trim()))
    } else if content.contains('/')
        && segments.next().is_some_and(|first| first.len() > 1 && first.starts_with('~') && !first.contains('*'))
    {
        Cause::help("the client does not expand `~user`", ANCHORS)
    } else if content.len() > 2
        && ['"', '\''].iter().any(|&quote| content.starts_with(quote) && content.ends_with(quote))
    {
        Cause::write("the quotes are taken as part of the name", rule(&content[1..content.len() - 1]))
    } else if content.starts_with('^') || content.ends_with('$') && content.contains(['*', '\\']) {
        Cause::help("a path is a glob, not a regular expression", "write `*` for any text in a name, as in `*.env`")
    } else if let Some(paths) = listed(content) {
        let advice = Advice::Write(paths.into_iter().map(rule).collect());
        Cause { fact: "a rule holds one path, so all of this is taken for one name".into(), advice }
    } else if content.match_indices('\\').any(|(at, _)| after_backslash(at)) || content.ends_with(r"\**") {
        Cause::write("a backslash is an escape, and never separates folders", rule(&forward))
    } else if let Some(cause) = extended_glob(tool, content) {
        cause
    } else if content.contains("[[:") {
        Cause::help("the client has no named classes", "list the characters, as in `[0-9]`")
    } else {
        let paths = content.contains('{').then(|| expand_braces(content).ok())?.filter(|paths| paths.len() > 1)?;
        let advice = Advice::Write(paths.iter().map(|path| rule(path)).collect());
        Cause { fact: "braces are taken as part of the name".into(), advice }
    })
}

/// The paths of `.env, .env.local` and `.env|.env.local`. A real name may have a comma too, between plain words.
fn listed(content: &str) -> Option<Vec<&str>> {
    let paths: Vec<&str> = content.split([',', '|']).map(str::trim).collect();
    let is_path = |path: &&str| path.contains(['.', '*', '/']) && !path.contains([' ', '(', ')', '{', '}', '[', ']']);
    if paths.len() > 1 && paths.iter().all(is_path) { Some(paths) } else { None }
}

/// `*.@(pem|key)`, `!(public)` and the regular expression's `(pem|key)`.
fn extended_glob(tool: &str, content: &str) -> Option<Cause> {
    // An earlier pair of brackets may be a real name, as in `app/(admin)`.
    content.match_indices('(').find_map(|(at, _)| in_brackets(tool, &content[..at], &content[at + 1..]))
}

/// `before` and `rest` stand on each side of a `(`.
fn in_brackets(tool: &str, before: &str, rest: &str) -> Option<Cause> {
    let (choices, after) = rest.split_once(')')?;
    let fact = "the client has no extended globs or alternatives, so the brackets are taken as part of the name";
    if before.ends_with(['!', '+', '?']) || before.ends_with('*') && choices.contains('|') {
        return Some(Cause::help(fact, "write a rule for each name, with `*` for any text"));
    }
    if !before.ends_with('@') && !choices.contains('|') {
        return None;
    }
    let meant = choices.split('|').map(|choice| format!("{tool}({}{choice}{after})", before.trim_end_matches('@')));
    Some(Cause { fact: fact.into(), advice: Advice::Write(meant.collect()) })
}

fn is_variable(segment: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let percent = segment.strip_prefix('%').and_then(|rest| rest.strip_suffix('%'));
    segment.starts_with("${") || segment.strip_prefix('$').or(percent).is_some_and(is_name)
}

pub(super) fn unreadable(dead: Dead, tool: &str, content: &str) -> Option<Cause> {
    if path_anchor::misspelt_drive(content).is_some() {
        return None;
    }
    Some(match dead {
        Dead::NoPath | Dead::DotSegment if content.starts_with("!/") || content.starts_with("!./") => {
            Cause::help("a `!` works only before a relative pattern with no `./`", "write it as in `!docs/public.md`")
        }
        Dead::NoPath | Dead::DotSegment if matches!(content, "." | "./" | "/" | "//" | "~/") => {
            let folder = content.strip_suffix('/').unwrap_or(content);
            Cause::write("a pattern must name something below its starting folder", format!("{tool}({folder}/**)"))
        }
        Dead::DotSegment => {
            Cause::help("a call's path has its `.` and `..` resolved, and the rule's does not", ANCHORS)
        }
        Dead::Comment => Cause::write("a leading `#` makes it a comment", format!("{tool}(\\{content})")),
        Dead::UnclosedClass => Cause::help("its `[` is not closed", "close it, or write `\\[` for a real bracket"),
        Dead::EmptyClass => {
            Cause::help("its `[…]` can match no character", "list characters or ranges, as in `[a-z0-9]`")
        }
        Dead::BadEscape => Cause::help(
            "the client cannot read `\\?`, `[?]` or `[*]`",
            "write `?` for any one character, or `\\*` for a real star",
        ),
        _ => Cause::help("it names no path", "write a pattern, such as `src/**`"),
    })
}

/// Entries of `additionalDirectories` that are written like patterns.
pub(super) fn unusable_folders(settings: &Node) -> Vec<Diagnostic> {
    let finding = |folder: &Node| {
        let path = folder.as_str().filter(|path| path.contains('*') || path.split(['/', '\\']).any(is_variable))?;
        let message = format!("the client expands no globs or variables here, so `{path}` adds no folder");
        let finding = Diagnostic::new(Code::DeadRule, folder.span.clone(), message).severity(Severity::Warning);
        Some(finding.help("name the folder itself, which covers all below it; `~/` is the home folder"))
    };
    let folders = settings.at(&["permissions", "additionalDirectories"]).map_or(&[][..], Node::items);
    folders.iter().filter_map(finding).collect()
}

/// `!` rules with nothing to take a path out of.
pub(super) fn idle_negations(natives: &[Native<'_>]) -> Vec<Diagnostic> {
    let relative = natives.iter().filter_map(|native| match &native.parsed {
        Ok(rule @ Rule { form: Form::Path(access, path), .. }) if path.anchor == Anchor::Cwd => {
            Some((native, rule, *access, path.is_negated))
        }
        _ => None,
    });
    let mut findings = Vec::new();
    if !relative.clone().any(|(.., is_negated)| is_negated) {
        return findings;
    }
    let mut lists: Vec<(_, RuleSet)> = Vec::new();
    for (native, rule, access, is_negated) in relative.clone() {
        // A managed file and its drop-ins make one list.
        let key = (rule.effect, access);
        let list = lists.iter().find(|(other, _)| *other == key).map(|(_, list)| list);
        let cause = match (list, is_negated) {
            (None, false) => {
                let members = relative.clone().filter(|it| (it.1.effect, it.2) == key);
                let entries = members.map(|(native, rule, ..)| Entry::new(native.text, rule.clone()));
                lists.push((key, RuleSet::from_entries(entries, Scope::Managed)));
                continue;
            }
            (None, true) => Some(Cause::help(
                "a `!` takes paths only out of earlier relative rules in the same list, and there is none",
                "put it after a rule that starts with neither `/` nor `~/`",
            )),
            (Some(list), true) => still_matched(list, access, native),
            (Some(_), false) => None,
        };
        findings.extend(cause.filter(|_| super::in_native(native).is_none()).and_then(|cause| cause.finding(native)));
    }
    findings
}

fn still_matched(list: &RuleSet, access: Access, native: &Native<'_>) -> Option<Cause> {
    let path = native.content()?.strip_prefix('!')?.trim_end_matches("/**");
    if path.starts_with("~/") {
        return Some(Cause::help("a `!` has no effect on `~/` rules", "narrow the rule that it was meant for"));
    }
    let folder = path.rsplit_once('/').filter(|_| !path.contains(['*', '?', '[', '\\']))?.0;
    let call = if access == Access::Read { ToolCall::read(folder) } else { ToolCall::edit(folder) };
    let rule = &list.deciding(&call, &CallContext::example())?.text;
    let fact = format!("`{rule}` matches the folder `{folder}`, and nothing comes back out of a matched folder");
    Some(Cause::help(fact, format!("make that rule match the folder's contents, as in `{folder}/*`")))
}
