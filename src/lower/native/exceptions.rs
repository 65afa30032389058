//! Which of a rule's exceptions may touch one of its targets. A native rule has no exceptions, so
//! it must stay clear of every one that does.

use crate::client::tools;
use crate::pattern::path::{self, Anchor, PathPattern};
use crate::pattern::{Match, host};
use crate::policy::Rule;
use crate::table::Target;

/// The calls that a target speaks of.
enum Domain<'t> {
    Command(&'t str),
    Path(&'t str),
    Host(&'t str),
    /// Whole tools, by a name pattern.
    Tools(String),
    Opaque,
}

/// The exceptions that the lowering of a path may be able to go round. `None` where another is in the way.
pub fn paths_to_avoid<'r>(rule: &'r Rule, target: &Target) -> Option<Vec<&'r str>> {
    let mut paths = Vec::new();
    for exception in &rule.except {
        let is_clear = match (domain(target), domain(exception)) {
            (Domain::Path(_), Domain::Path(theirs)) => {
                paths.push(theirs);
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
            return None;
        }
    }
    Some(paths)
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

/// Any folder could hold a `.env.example`, even one named `.env`. Where the exception names files that
/// another target matches and `ours` does not, it is taken to be about that target, so that `.env` keeps the
/// native rule which alone stops an `@.env` mention.
pub fn is_meant_for_a_sibling(rule: &Rule, ours: PathPattern<'_>, exception: PathPattern<'_>) -> bool {
    // An exception inside a folder is about that folder's name.
    let exception = PathPattern { glob: path::segments(exception.glob).next().unwrap_or_default(), ..exception };
    let is_file_name = |pattern: PathPattern<'_>| pattern.anchor == Anchor::Anywhere && !pattern.glob.contains('/');
    let is_literal = |pattern: PathPattern<'_>| !pattern.glob.contains(['*', '?', '[']);
    let names = |pattern: PathPattern<'_>, name: &str| {
        is_file_name(pattern)
            && pattern.matches(&path::segments(&name.to_lowercase()).collect::<Vec<_>>()) == Match::Yes
    };
    let are_apart =
        is_literal(exception) && !names(ours, exception.glob) || is_literal(ours) && !names(exception, ours.glob);
    let example = exception.glob.replace('*', "");
    let is_sibling =
        |other: &Target| matches!(domain(other), Domain::Path(other) if names(path::parse(other), &example));
    is_file_name(ours) && is_file_name(exception) && are_apart && rule.targets.iter().any(|other| is_sibling(other))
}
