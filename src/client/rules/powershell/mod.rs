//! What the PowerShell rules, and the path rules beside them, make of a line.
//!
//! The client ignores letter case in the whole command, and takes an alias for its cmdlet. So rules and
//! commands are both *folded* before they are compared.

mod cmdlets;
mod command;
mod outline;

pub use command::Command;
pub use outline::Outline;

use super::command_forms::View;
use super::files::File;
use super::list::List;
use super::{Access, CommandPattern, Entry, Form, Piece, RuleSet};
use crate::client::CallContext;
use crate::shell::as_cmdlet;

pub const TOOL: &str = "PowerShell";

/// The options of git that a deny or an ask looks past, and those of them that take the next word.
#[rustfmt::skip]
const GIT_FLAGS: &[&str] = &[
    "--bare", "--literal-pathspecs", "--no-optional-locks", "--no-pager", "--no-replace-objects", "--paginate", "-p",
];
const GIT_OPTIONS: &[&str] = &["--config-env", "--exec-path", "--git-dir", "--namespace", "--work-tree", "-c"];

/// The deciding rule among those with content. Rules on the whole tool are the caller's to weigh.
pub(super) fn decide<'r>(rules: &'r RuleSet, line: &str, context: &CallContext<'_>) -> Option<&'r Entry> {
    let [deny, ask, allow] = rules.powershell.get_or_init(|| [&rules.deny, &rules.ask, &rules.allow].map(folded_list));
    let outline = Outline::of(line);
    let whole = [View::of(fold(line.trim()))];
    let views: Vec<View<'_>> = outline.commands.iter().flat_map(for_deny).map(View::of).collect();
    let stopping =
        |list: &'r List| list.command(TOOL, &views, |_| true).or_else(|| list.command(TOOL, &whole, |_| true));
    let file = |path: &str| File::at(&path.replace('\\', "/"), context.cwd, context, rules.scope);
    let files: Vec<_> = outline.files().map(|(access, path)| (access, file(&path))).collect();
    let by_path = || files.iter().find_map(|(access, file)| rules.denying(*access, file));
    if let Some(stopped) = stopping(deny).or_else(by_path).or_else(|| stopping(ask)) {
        return Some(stopped);
    }

    let may_touch = |(access, file): &(Access, File)| {
        *access == Access::Read && file.is_in_project() || rules.allowing(*access, file).is_some()
    };
    if outline.has_blocks || !files.iter().all(may_touch) {
        return None;
    }
    if let Some(exact) = allow.command(TOOL, &whole, CommandPattern::is_exact) {
        return Some(exact);
    }
    if outline.has_unknowns {
        return None;
    }
    let mut first = None;
    for command in &outline.commands {
        if cmdlets::always_prompts(command, outline.commands.len() == 1) {
            return None;
        }
        // To an exact rule, a redirection is part of the command.
        let fits = |pattern: &CommandPattern| !(pattern.is_exact() && line.contains('>'));
        match allow.command(TOOL, &[View::of(fold(&command.written.join(" ")))], fits) {
            Some(entry) => _ = first.get_or_insert(entry),
            None if cmdlets::is_harmless(command) => {}
            None => return None,
        }
    }
    first
}

/// Whether a rule's pattern matches one command, given as its text.
pub(super) fn matches(pattern: &CommandPattern, restricts: bool, text: &str) -> bool {
    let pattern = fold_pattern(pattern);
    let mut views = vec![fold(text)];
    if restricts {
        views.extend(Outline::of(text).commands.iter().flat_map(for_deny));
    }
    views.iter().any(|view| pattern.matches(view))
}

/// As written, and unquoted with the program's plain name.
fn for_deny(command: &Command) -> Vec<String> {
    let mut views = vec![fold(&command.written.join(" "))];
    let program = command.program();
    let mut arguments = command.values.get(1..).unwrap_or_default();
    loop {
        views.push(fold(&[std::slice::from_ref(&program), arguments].concat().join(" ")));
        let option = arguments.first().map(|word| word.to_lowercase()).unwrap_or_default();
        let name = option.split('=').next().unwrap_or_default();
        let length = match (GIT_FLAGS.contains(&name), GIT_OPTIONS.contains(&name)) {
            (_, true) if name == option => 2,
            (true, _) | (_, true) => 1,
            _ => return views,
        };
        match arguments.get(length..) {
            Some(rest) if program == "git" && views.len() < MAX_VIEWS => arguments = rest,
            _ => return views,
        }
    }
}

/// It keeps a huge line's cost linear.
const MAX_VIEWS: usize = 32;

fn fold(command: &str) -> String {
    let lower = command.to_lowercase();
    // The client leaves that name to the program.
    if lower.split(' ').next() == Some("sort") { lower } else { as_cmdlet(command).unwrap_or(lower) }
}

fn fold_pattern(pattern: &CommandPattern) -> CommandPattern {
    match pattern {
        CommandPattern::Exact(text) => CommandPattern::Exact(fold(text)),
        CommandPattern::Prefix(text) => CommandPattern::Prefix(fold(text)),
        CommandPattern::Wildcard(pieces) => {
            let folded = pieces.iter().enumerate().map(|(at, piece)| match piece {
                Piece::Text(text) if at == 0 && text.contains(' ') => Piece::Text(fold(text)),
                Piece::Text(text) => Piece::Text(text.to_lowercase()),
                gap => gap.clone(),
            });
            CommandPattern::Wildcard(folded.collect())
        }
    }
}

fn folded_list(list: &List) -> List {
    List::new(list.entries.iter().filter_map(|entry| match &entry.rule.form {
        Form::Command(pattern) if entry.rule.tool == TOOL => {
            let mut folded = entry.clone();
            folded.rule.form = Form::Command(fold_pattern(pattern));
            Some(folded)
        }
        _ => None,
    }))
}
