//! Where a call is made: this machine, or a caller's that cannot be seen.

mod files;
mod git_config;
mod index;
mod links;
mod machine;
mod repository;

use std::cell::{OnceCell, RefCell};
use std::env;
use std::path::Path;

use super::account;
use crate::client::{CallContext, Query};
use crate::host;
use crate::pattern::drive;
use links::Links;

const HOME_VARIABLES: &[&str] = if cfg!(windows) { &["HOME", "USERPROFILE"] } else { &["HOME"] };

/// Runs `judge` with this machine as the place. `cwd` is the event's; without one it is the process's own.
pub fn local<R>(cwd: Option<&str>, judge: impl FnOnce(&CallContext<'_>) -> R) -> R {
    let own_cwd;
    let cwd = match cwd {
        Some(cwd) => cwd,
        None => {
            own_cwd = env::current_dir().map_or_else(|_| "/".to_owned(), |cwd| cwd.to_string_lossy().into_owned());
            &own_cwd
        }
    };
    let project = anchor_in("CLAUDE_PROJECT_DIR");
    let project = project.as_deref().unwrap_or(cwd);
    let (homes, worktrees, links) = (OnceCell::new(), OnceCell::new(), RefCell::new(Links::default()));
    let now = host::now();
    judge(&CallContext {
        cwd,
        project: Some(project),
        worktrees: &|| worktrees.get_or_init(|| repository::worktrees(project).unwrap_or_default()).clone(),
        homes: &|| homes.get_or_init(|| find_homes(&mut links.borrow_mut())).as_slice(),
        facts: &|query| machine::answer(query, home),
        resolve_link: &|path| links.borrow_mut().resolve(path),
        has_links: true,
        may_be_linked: &|folder, name| links.borrow_mut().may_be_linked(folder, name),
        today: now.date(),
        time: now.time(),
    })
}

/// The server's own disk and home say nothing about a caller's.
pub fn remote(cwd: Option<&str>) -> CallContext<'_> {
    let now = host::now();
    CallContext {
        cwd: cwd.unwrap_or("/"),
        project: None,
        worktrees: &Vec::new,
        homes: &|| &[],
        facts: &|query| if matches!(query, Query::Agent | Query::Mode) { Some(Vec::new()) } else { None },
        resolve_link: &|_| None,
        has_links: false,
        may_be_linked: &|_, _| false,
        today: now.date(),
        time: now.time(),
    }
}

/// The home that the shell would use.
pub(super) fn home() -> Option<String> {
    HOME_VARIABLES.iter().copied().find_map(folder_in).or_else(account::home)
}

pub(super) fn folder_in(variable: &str) -> Option<String> {
    let folder = env::var_os(variable).filter(|folder| Path::new(folder).has_root())?;
    Some(folder.to_string_lossy().into_owned())
}

/// One that rules are anchored at. It may be a Windows folder on any system, to explain a Windows call.
fn anchor_in(variable: &str) -> Option<String> {
    folder_in(variable).or_else(|| env::var(variable).ok().filter(|folder| drive::is_rooted(folder)))
}

/// A user's settings can change the hook's `HOME`, and a home can be a link, as `/home` is on some systems.
fn find_homes(links: &mut Links) -> Vec<String> {
    let mut homes = Vec::new();
    for home in HOME_VARIABLES.iter().copied().filter_map(anchor_in).chain(account::home()) {
        if !home.is_empty() && !homes.contains(&home) {
            let far_end = links.resolve(&home).filter(|far_end| !homes.contains(far_end));
            homes.push(home);
            homes.extend(far_end);
        }
    }
    homes
}
