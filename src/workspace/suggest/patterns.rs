//! From what calls needed to patterns: wide enough for the next day's work, and no wider.

use std::collections::BTreeMap;

use crate::audit::{Unmatched, UnmatchedKind};
use crate::client::{CallContext, ToolCall, tools};
use crate::pattern::{command, host, name, path};
use crate::policy::kdl::quote;
use crate::shell::{program_name, programs};
use crate::source::secrecy::hidden_input;
use crate::table::{Table, Target};

/// A program that is used in this many ways gets one pattern for all of its uses.
const MANY_SUBCOMMANDS: usize = 5;
/// With work in this many of its folders, the whole project gets one pattern.
const MANY_FOLDERS: usize = 3;
const PROJECT: &str = "./**";
/// A pattern for one of these would be a blanket, or would open the system's own files.
#[rustfmt::skip]
const TOO_WIDE: &[&str] = &[
    "", "/", "~", "/home", "/Users", "/root", "/mnt", "/Volumes", "/etc", "/usr", "/var", "/opt", "/bin", "/sbin", "/lib",
    "/boot", "/dev", "/proc", "/sys", "/run", "/private", "/System", "/Library", "/Applications", "~/Library", "~/AppData",
];

/// What the part says nothing for, each with its number of calls.
pub type LeftOut = BTreeMap<String, u64>;

/// Patterns that share a line of the part, since they are about one program, server or kind of access.
pub struct Group {
    pub kind: UnmatchedKind,
    /// What comes before the patterns: `run`, or `mcp "github"`.
    pub head: String,
    /// Each with its number of calls.
    pub patterns: BTreeMap<String, u64>,
}

impl Group {
    pub fn calls(&self) -> u64 {
        self.patterns.values().sum()
    }
}

/// The most used first, within each kind.
pub fn of(needs: &BTreeMap<&Unmatched, u64>, table: &Table) -> (Vec<Group>, LeftOut) {
    let mut groups: BTreeMap<(UnmatchedKind, &str), Group> = BTreeMap::new();
    let mut left_out = LeftOut::new();
    for (Unmatched { kind, name }, count) in needs {
        if holds_a_secret(name) {
            *left_out.entry("names that look like credentials".into()).or_default() += count;
            continue;
        }
        let Some((family, head, pattern)) =
            pattern(*kind, name).filter(|(.., pattern)| !is_sensitive(*kind, pattern, table))
        else {
            *left_out.entry(format!("{} {}", format!("{kind:?}").to_lowercase(), quote(name))).or_default() += count;
            continue;
        };
        let group = groups.entry((*kind, family)).or_insert(Group { kind: *kind, head, patterns: BTreeMap::new() });
        *group.patterns.entry(pattern).or_default() += count;
    }
    for ((kind, family), group) in &mut groups {
        if *kind == UnmatchedKind::Run {
            generalise_program(family, group, table);
        } else if *family == "." && (group.patterns.len() >= MANY_FOLDERS || group.patterns.contains_key(PROJECT)) {
            group.patterns = [(PROJECT.into(), group.calls())].into();
        }
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by_key(|group| (group.kind, u64::MAX - group.calls()));
    (groups, left_out)
}

fn generalise_program(program: &str, group: &mut Group, table: &Table) {
    let whole = format!("{program} *");
    let is_subcommand =
        |pattern: &String| pattern.split(' ').nth(1).is_some_and(|word| word.starts_with(char::is_alphabetic));
    let has_subcommands =
        programs::find(program).is_some_and(|it| it.subcommands.is_some()) || group.patterns.keys().any(is_subcommand);
    let is_many = group.patterns.len() >= MANY_SUBCOMMANDS && !program.contains('=') && !is_restricted(program, table);
    if !runs_anything(program) && (is_many || !has_subcommands && group.patterns.contains_key(&whole)) {
        group.patterns = [(whole, group.calls())].into();
    } else if has_subcommands && let Some(calls) = group.patterns.remove(&whole) {
        // It was run with options alone, which says nothing for its subcommands.
        group.patterns.insert(format!("{program} -*"), calls);
    }
}

/// Whether it, or one of its subcommands, runs whatever it is handed. Its narrower patterns must then stay apart.
fn runs_anything(program: &str) -> bool {
    let name = program_name(program);
    let Some(entry) = programs::find_versioned(&name) else { return false };
    let below = format!("{}/", entry.shares.unwrap_or(&name));
    let subcommands = programs::all().filter(|(key, _)| key.starts_with(&below)).map(|(_, subcommand)| subcommand);
    subcommands.chain([entry]).any(|entry| !entry.ways_to_run_anything().is_empty())
}

/// The log leaves arguments out, but a program or a folder may be named like a credential.
fn holds_a_secret(name: &str) -> bool {
    let without_values = name.replace("=*", "=");
    hidden_input(&without_values) != without_values
}

/// The family of a need, the head of its line, and its pattern. `None` where no fair pattern can be written.
fn pattern(kind: UnmatchedKind, name: &str) -> Option<(&str, String, String)> {
    let (family, head, pattern, is_valid) = match kind {
        UnmatchedKind::Run => {
            let (program, pattern) = (name.split(' ').next()?, format!("{name} *"));
            let is_valid =
                command::validate(&pattern).is_ok() && !program.starts_with(['*', '$']) && !program.is_empty();
            (program, "run".into(), pattern, is_valid)
        }
        UnmatchedKind::Read | UnmatchedKind::Edit => {
            let pattern = format!("{name}/**");
            let is_valid =
                !TOO_WIDE.contains(&name) && !name.contains(['*', '?', '[', '{']) && path::validate(&pattern).is_ok();
            let head = if kind == UnmatchedKind::Read { "read" } else { "edit" };
            (if name.starts_with('.') { "." } else { "" }, head.into(), pattern, is_valid)
        }
        UnmatchedKind::Fetch => ("", "fetch".into(), name.into(), !name.contains('*') && host::validate(name).is_ok()),
        UnmatchedKind::Mcp => {
            let (server, tool) = tools::mcp_parts(name)?;
            (server, format!("mcp \"{server}\""), tool.into(), !name.contains('*') && name::validate(name).is_ok())
        }
        // A tool with a command, a path or a URL is governed by those.
        UnmatchedKind::Tool => {
            let is_governed = tools::inputs(name).iter().any(|input| input.grants);
            ("", "tool".into(), name.into(), tools::is_built_in(name) && !is_governed)
        }
    };
    if is_valid { Some((family, head, pattern)) } else { None }
}

/// Whether a pattern opens a folder outside the project that holds configuration, or in which a deny or an ask names something.
fn is_sensitive(kind: UnmatchedKind, pattern: &str, table: &Table) -> bool {
    let Some(folder) = pattern.strip_suffix("/**").filter(|folder| !folder.starts_with('.')) else { return false };
    let is_inside = |path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut targets = table.rules.iter().filter(|rule| rule.effect.restricts()).flat_map(|rule| &rule.targets);
    (kind == UnmatchedKind::Edit && folder.starts_with("~/.") && folder != "~/.cache")
        || targets.any(|target| match target {
            Target::Read(path) => is_inside(path),
            Target::Edit(path) => kind == UnmatchedKind::Edit && is_inside(path),
            _ => false,
        })
}

/// Whether a deny or an ask is about some use of the program.
fn is_restricted(program: &str, table: &Table) -> bool {
    let mut targets = table.rules.iter().filter(|rule| rule.effect.restricts()).flat_map(|rule| &rule.targets);
    targets.any(|target| matches!(target, Target::Run { pattern, .. } if pattern.split(' ').next() == Some(program)))
}

/// A plain call with that need, on the machine of [`CallContext::example`].
pub fn example(Unmatched { kind, name }: &Unmatched) -> ToolCall {
    let file = || match name.strip_prefix('~') {
        Some(rest) => format!("{}{rest}/example", CallContext::EXAMPLE_HOME),
        None => format!("{name}/example"),
    };
    match kind {
        UnmatchedKind::Run => ToolCall::run(&format!("{} example", name.replace('*', "example"))),
        UnmatchedKind::Read => ToolCall::read(&file()),
        UnmatchedKind::Edit => ToolCall::edit(&file()),
        UnmatchedKind::Fetch => ToolCall::fetch(&format!("https://{name}/")),
        UnmatchedKind::Mcp | UnmatchedKind::Tool => ToolCall::new(name, serde_json::json!({})),
    }
}
