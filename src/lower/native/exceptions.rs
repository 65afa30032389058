//! Which of a rule's exceptions may touch one of its targets. A native rule has no exceptions, so
//! it must stay clear of every one that does.

use crate::client::tools;
use crate::pattern::path::{self, Anchor};
use crate::pattern::{Match, host};
use crate::policy::Rule;
use crate::table::Target;

pub enum Overlap<'r> {
    None,
    /// These path patterns, which the lowering may be able to go round.
    Paths(Vec<&'r str>),
    Inseparable,
}

/// The calls that a target speaks of.
enum Domain<'t> {
    Command(&'t str),
    Path(&'t str),
    Host(&'t str),
    /// Whole tools, by a name pattern.
    Tools(String),
    Opaque,
}

pub fn overlap<'r>(rule: &'r Rule, target: &Target) -> Overlap<'r> {
    let mut paths = Vec::new();
    for exception in &rule.except {
        let is_clear = match (domain(target), domain(exception)) {
            (Domain::Path(ours), Domain::Path(theirs)) => {
                paths.extend(Some(theirs).filter(|_| !is_meant_for_a_sibling(rule, ours, theirs)));
                true
            }
            (Domain::Command(ours), Domain::Command(theirs)) => start_apart(&normalised(ours), &normalised(theirs)),
            (Domain::Host(ours), Domain::Host(theirs)) => hosts_are_apart(ours, theirs),
            (Domain::Tools(ours), Domain::Tools(theirs)) => start_apart(&ours, &theirs),
            (Domain::Opaque, _) | (_, Domain::Opaque) => false,
            (Domain::Tools(name), _) | (_, Domain::Tools(name)) => name.starts_with(tools::MCP_PREFIX),
            (Domain::Host(_), _) | (_, Domain::Host(_)) => true,
            // A command's operands are paths, so one kind can carve the other; unless it has its own kind to carve.
            (Domain::Command(_), Domain::Path(_)) => {
                rule.targets.iter().any(|other| matches!(domain(other), Domain::Path(_)))
            }
            (Domain::Path(_), Domain::Command(_)) => {
                rule.targets.iter().any(|other| matches!(domain(other), Domain::Command(_)))
            }
        };
        if !is_clear {
            return Overlap::Inseparable;
        }
    }
    if paths.is_empty() { Overlap::None } else { Overlap::Paths(paths) }
}

fn domain(target: &Target) -> Domain<'_> {
    match target {
        Target::Run { pattern: run, .. } => Domain::Command(run),
        Target::Read(pattern) | Target::Edit(pattern) => Domain::Path(pattern),
        Target::Fetch(pattern) => Domain::Host(pattern),
        Target::Mcp { server, tool } => Domain::Tools(tools::mcp_name(server, tool)),
        Target::Tool(name) => Domain::Tools(name.clone()),
        Target::Remove(_) | Target::Native(_) | Target::Field { .. } => Domain::Opaque,
    }
}

/// With single spaces and a final one, so that `git push *` and `git pushes` differ in their literal start.
fn normalised(command: &str) -> String {
    command.split_whitespace().flat_map(|word| [word, " "]).collect()
}

/// Whether two patterns differ before either has a wildcard.
fn start_apart(ours: &str, theirs: &str) -> bool {
    let start = |pattern: &'_ str| pattern.find(['*', '<']).unwrap_or(pattern.len());
    let differs = ours.bytes().take(start(ours)).zip(theirs.bytes().take(start(theirs))).any(|(a, b)| a != b);
    let ends_first = |short: &str, long: &str| start(short) == short.len() && short.len() < start(long);
    differs || ends_first(ours, theirs) || ends_first(theirs, ours)
}

fn hosts_are_apart(ours: &str, theirs: &str) -> bool {
    let holds = |outer: &str, inner: &str| match host::parse(inner) {
        Ok(inner) => host::matches(outer, &inner.to_string().replace('*', "any")),
        Err(_) => true,
    };
    !holds(ours, theirs) && !holds(theirs, ours)
}

/// Any folder could hold a `.env.example`, even one named `.env`. Where the exception names a file
/// that another target matches, it is taken to be about that target, so that `.env` keeps the native
/// rule which alone stops an `@.env` mention.
fn is_meant_for_a_sibling(rule: &Rule, ours: &str, exception: &str) -> bool {
    let exception = path::parse(exception);
    let name = exception.glob.to_lowercase();
    let names_it = |pattern: &str| {
        let pattern = path::parse(pattern);
        pattern.anchor == Anchor::Anywhere && pattern.matches(&path::segments(&name).collect::<Vec<_>>()) == Match::Yes
    };
    let is_file_name =
        |pattern: path::PathPattern<'_>| pattern.anchor == Anchor::Anywhere && !pattern.glob.contains('/');
    is_file_name(exception)
        && !name.contains(['*', '?', '[', '{'])
        && is_file_name(path::parse(ours))
        && !names_it(ours)
        && rule.targets.iter().any(|other| matches!(domain(other), Domain::Path(pattern) if names_it(pattern)))
}
