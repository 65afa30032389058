//! Facts that are stated and not read: by a test's `given`, by `explain --given`, and by an event.

use crate::client::{CallContext, Query};
use crate::pattern::path::{self, Anchor};
use crate::pattern::remote;
use crate::table::Fact;

/// Runs `judge` with these facts. One that is not among them is whatever `context` says.
pub fn with_facts<R>(
    given: &[(Fact, String)],
    context: &CallContext<'_>,
    judge: impl FnOnce(&CallContext<'_>) -> R,
) -> R {
    let facts = |query: Query<'_>| answer(given, query, context).or_else(|| (context.facts)(query));
    judge(&CallContext { facts: &facts, homes: &|| (context.homes)(), ..*context })
}

/// `None` where nothing is given for it.
fn answer(given: &[(Fact, String)], query: Query<'_>, context: &CallContext<'_>) -> Option<Vec<String>> {
    let fact = match query {
        Query::Branch { .. } => Fact::Branch,
        Query::Remotes { .. } => Fact::Remote,
        Query::Exists { .. } | Query::Entries { .. } => Fact::File,
        Query::Variable { name } => Fact::Env(name.into()),
        Query::KubeContext { .. } => Fact::KubeContext,
        Query::Agent => Fact::Agent,
        Query::Mode => Fact::Mode,
        Query::User => Fact::User,
        Query::Tracked { .. } => return tracked(given, context),
        Query::Checkout { .. } | Query::BranchNamed { .. } => return None,
    };
    let mut values = given.iter().filter(|(given, _)| *given == fact).map(|(_, value)| value).peekable();
    values.peek()?;
    Some(match query {
        Query::Remotes { .. } => values.map(|url| remote::of_url(url)).collect(),
        Query::Exists { path } => values.filter_map(|file| below(path, file, context)).take(1).collect(),
        Query::Entries { folder } => {
            values.filter_map(|file| Some(path::segments(&below(folder, file, context)?).next()?.to_owned())).collect()
        }
        _ => values.cloned().collect(),
    })
}

/// One file in each folder that is given.
fn tracked(given: &[(Fact, String)], context: &CallContext<'_>) -> Option<Vec<String>> {
    let folders = given.iter().filter(|(fact, _)| matches!(fact, Fact::TrackedIn(_)));
    let files: Vec<String> =
        folders.filter_map(|(_, folder)| Some(format!("/{}/file", below("", folder, context)?))).collect();
    if files.is_empty() { None } else { Some(files) }
}

/// The rest of a given file's path, where it is `folder` or lies in it.
fn below(folder: &str, file: &str, context: &CallContext<'_>) -> Option<String> {
    let parsed = path::parse(file);
    let root = match parsed.anchor {
        Anchor::Root => "",
        Anchor::Drive(_) => file.get(..2)?,
        Anchor::Home => (context.homes)().first()?,
        Anchor::Project | Anchor::Anywhere => context.project.unwrap_or(context.cwd),
    };
    let mut names = path::segments(root).chain(path::segments(parsed.glob));
    let is_within = path::segments(folder).filter(|name| *name != ".").all(|name| names.next() == Some(name));
    if is_within { Some(names.collect::<Vec<_>>().join("/")) } else { None }
}
